#include "core/cpu/floats.hpp"

#include <algorithm>

namespace gridlens::cpu {

namespace {

/// std::ldexp, for a power that is a normal double, at a fraction of its cost.
double scaled(double value, int exponent) {
    return value * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

} // namespace

double widen(std::uint32_t bits, FloatFormat format) {
    const std::uint32_t magnitude = bits & ~format.sign();
    if (magnitude > format.infinity()) return std::numeric_limits<double>::quiet_NaN();
    const std::uint32_t exponent = std::max(magnitude >> format.fraction_bits, 1U);
    const std::uint32_t units = magnitude - ((exponent - 1) << format.fraction_bits);
    const double value =
        magnitude == format.infinity()
            ? HUGE_VAL
            : scaled(units, static_cast<int>(exponent) - format.bias() - format.fraction_bits);
    return bits == magnitude ? value : -value;
}

std::uint32_t narrow(double value, FloatFormat format, Rounding rounding) {
    if (std::isnan(value)) return format.nan();
    const bool negative = std::signbit(value);
    const std::uint32_t sign = negative ? format.sign() : 0;
    if (std::isinf(value)) return sign | format.infinity();

    // The leading one of `units` carries into the exponent field, also when rounding made it.
    const auto field = static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff);
    const int exponent = std::max(field - 1023, 1 - format.bias());
    const double units = round_to_integer(scaled(value, format.fraction_bits - exponent), rounding);
    const std::uint64_t magnitude =
        (static_cast<std::uint64_t>(exponent + format.bias() - 1) << format.fraction_bits) +
        static_cast<std::uint64_t>(std::fabs(units));
    if (magnitude < format.infinity()) return sign | static_cast<std::uint32_t>(magnitude);
    const bool stays_finite =
        rounding == Rounding::toward_zero || rounding == (negative ? Rounding::up : Rounding::down);
    return sign | (format.infinity() - (stays_finite ? 1 : 0));
}

std::uint32_t narrow_nan(double nan, FloatFormat format) {
    const std::uint32_t quiet = 1U << (format.fraction_bits - 1);
    const auto payload = std::bit_cast<std::uint64_t>(nan) >> (52 - format.fraction_bits);
    return (std::signbit(nan) ? format.sign() : 0) | format.infinity() | quiet |
           static_cast<std::uint32_t>(payload % quiet);
}

bool is_tiny(double value, FloatFormat format, Rounding rounding) {
    return (narrow(2 * value, format, rounding) & ~format.sign()) >> format.fraction_bits < 2;
}

double round_to_integer(double value, Rounding rounding) {
    switch (rounding) {
    case Rounding::toward_zero: return std::trunc(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    case Rounding::nearest: break;
    }
    return std::nearbyint(value);
}

double sticky_sum(double a, double b) {
    const double sum = a + b;
    const double b_part = sum - a;
    const double lost = (a - (sum - b_part)) + (b - b_part);
    if (!std::isfinite(sum) || lost == 0 || std::bit_cast<std::uint64_t>(sum) % 2 == 1) return sum;
    return std::nextafter(sum, std::copysign(HUGE_VAL, lost));
}

double extreme(double a, double b, bool maximum, bool nan_wins) {
    if (std::isnan(a)) return nan_wins ? a : b;
    if (std::isnan(b)) return nan_wins ? b : a;
    const bool a_is_lower = a == b ? std::signbit(a) : a < b;
    return a_is_lower == maximum ? b : a;
}

RoundingScope::RoundingScope(Rounding rounding) {
    if (rounding == Rounding::toward_zero) std::fesetround(FE_TOWARDZERO);
    if (rounding == Rounding::down) std::fesetround(FE_DOWNWARD);
    if (rounding == Rounding::up) std::fesetround(FE_UPWARD);
}

} // namespace gridlens::cpu
