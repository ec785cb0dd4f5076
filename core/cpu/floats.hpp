// Floating-point formats and rounding as PTX defines them, where C++ has no word for it.
#pragma once

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>

namespace gridlens::cpu {

enum class Rounding : std::uint8_t { nearest, toward_zero, down, up };

/// A binary format narrower than a double.
struct FloatFormat {
    int exponent_bits;
    int fraction_bits;

    [[nodiscard]] constexpr std::uint32_t sign() const {
        return 1U << (exponent_bits + fraction_bits);
    }
    [[nodiscard]] constexpr std::uint32_t infinity() const {
        return sign() - (1U << fraction_bits);
    }
    [[nodiscard]] constexpr std::uint32_t nan() const { return sign() - 1; }
    [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
    /// A subnormal number becomes a zero of its sign.
    [[nodiscard]] constexpr std::uint32_t flushed(std::uint32_t bits) const {
        return (bits & infinity()) == 0 ? bits & sign() : bits;
    }
};

inline constexpr FloatFormat f32_format{8, 23};
inline constexpr FloatFormat f16_format{5, 10};
inline constexpr FloatFormat bf16_format{8, 7};
inline constexpr FloatFormat tf32_format{8, 10}; ///< the upper 19 bits of a float

double widen(std::uint32_t bits, FloatFormat format);
std::uint32_t narrow(double value, FloatFormat format, Rounding rounding);

/// A double's NaN keeps its sign and the top of its payload, and becomes quiet.
std::uint32_t narrow_nan(double nan, FloatFormat format);

/// Whether ftz flushes a result: it is below the least normal number once rounded to full
/// precision.
bool is_tiny(double value, FloatFormat format, Rounding rounding);

double round_to_integer(double value, Rounding rounding);

/// a + b, with the last bit set if that is inexact. Narrowing it then rounds as if only once.
double sticky_sum(double a, double b);

/// Clamps to [0, 1]; a NaN becomes 0.
inline double saturated(double value) { return value > 0 ? std::fmin(value, 1.0) : 0.0; }

/// PTX's min and max: -0 is below +0, and a NaN loses to a number unless `nan_wins`.
double extreme(double a, double b, bool maximum, bool nan_wins);

/// Single-precision arithmetic on a GPU yields only one NaN.
inline float canonical(float value) {
    return std::isnan(value) ? std::bit_cast<float>(f32_format.nan()) : value;
}
inline double canonical(double value) { return value; }

/// Sets the host's rounding direction while it lives.
class RoundingScope {
public:
    explicit RoundingScope(Rounding rounding);
    ~RoundingScope() { std::fesetround(FE_TONEAREST); }
    RoundingScope(const RoundingScope&) = delete;
    RoundingScope& operator=(const RoundingScope&) = delete;
};

/// `operation(operands...)`, rounded in the given direction.
template <typename... Floats>
auto rounded(Rounding rounding, auto operation, Floats... operands) {
    if (rounding == Rounding::nearest) return operation(operands...);
    // Only volatile accesses keep the compiler from moving the arithmetic out of the scope.
    const auto pinned = [](auto value) {
        const volatile auto copy = value;
        return copy;
    };
    const RoundingScope scope(rounding);
    return pinned(operation(pinned(operands)...));
}

} // namespace gridlens::cpu
