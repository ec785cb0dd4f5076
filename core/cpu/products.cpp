#include "core/cpu/products.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/cpu/simd.hpp"

namespace gridlens::cpu {
namespace {

// A tensor core adds exact products to the sum in one step. It lines all the terms up with the one
// of the largest exponent, cuts off what lies more than `kept_bits` below that, and rounds once.
constexpr int kept_bits = 25;
constexpr int exponent_of_zero = -1000;
constexpr std::size_t strip = 8; ///< every shape's columns come in eights

FloatFormat format_named(std::string_view type) {
    if (type == "f16") return f16_format;
    if (type == "bf16") return bf16_format;
    return type == "tf32" ? tf32_format : f32_format;
}

/// A matrix of reals, each as significand * 2^exponent. A subnormal one is not normalized.
struct Reals {
    std::array<float, 512> significands; ///< zero for what is not finite
    std::array<int, 512> exponents;
    bool finite = true;
};

/// Of tf32, the low bits of each register do not count.
std::uint32_t own_bits(std::uint64_t bits, FloatFormat format) {
    const bool is_padded = format.sign() == tf32_format.sign();
    return static_cast<std::uint32_t>(bits) >> (is_padded ? 13 : 0);
}

void unpack(const std::uint64_t* cells, std::size_t count, FloatFormat format, Reals& reals) {
    const float unit = 1.0F / static_cast<float>(1 << format.fraction_bits);
    unsigned unbounded = 0;
    for (std::size_t cell = 0; cell < count; ++cell) {
        const std::uint32_t bits = own_bits(cells[cell], format);
        unbounded |= (bits & format.infinity()) == format.infinity() ? 1U : 0U;
        const int magnitude = static_cast<int>(bits & ~format.sign());
        const int field = std::max(magnitude >> format.fraction_bits, 1);
        const int units = magnitude - ((field - 1) << format.fraction_bits);
        reals.significands[cell] =
            static_cast<float>((bits & format.sign()) != 0 ? -units : units) * unit;
        reals.exponents[cell] = units == 0 ? exponent_of_zero : field - format.bias();
    }
    reals.finite = unbounded == 0;
}

float power_of_two(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

/// One step over the terms from `first` to `end`, for all cells.
struct Fusion {
    const Reals &a, &b, &c;
    std::size_t rows, columns, depth, first, end;
    int least_exponent;
};

void fuse(const Fusion& step, double* sums) {
    const auto cut = [](float significand, int below) {
        return static_cast<int>(significand * power_of_two(kept_bits - std::min(below, 64)));
    };
    const auto& [a, b, c, rows, columns, depth, first, end, least_exponent] = step;
    for (std::size_t cell = 0; cell < rows * columns; cell += strip) {
        const std::size_t left = cell / columns * depth, top = cell % columns;
        std::array<int, strip> largest{}, total{};
        for (std::size_t j = 0; j < strip; ++j)
            largest[j] = std::max(c.exponents[cell + j], least_exponent);
        for (std::size_t k = first; k < end; ++k) {
            _Pragma("GCC unroll 1") for (std::size_t j = 0; j < strip; ++j) largest[j] =
                std::max(largest[j], a.exponents[left + k] + b.exponents[k * columns + top + j]);
        }
        for (std::size_t k = first; k < end; ++k) {
            _Pragma("GCC unroll 1") for (std::size_t j = 0; j < strip; ++j) total[j] +=
                cut(a.significands[left + k] * b.significands[k * columns + top + j],
                    largest[j] - a.exponents[left + k] - b.exponents[k * columns + top + j]);
        }
        for (std::size_t j = 0; j < strip; ++j) {
            const int old = cut(c.significands[cell + j], largest[j] - c.exponents[cell + j]);
            const auto unit = std::bit_cast<double>(
                static_cast<std::uint64_t>(largest[j] - kept_bits + 1023) << 52);
            sums[cell + j] = (static_cast<double>(total[j]) + old) * unit;
        }
    }
}

/// A float is cut off and a half is rounded. Either overflows to infinity, and has no minus zero.
std::uint32_t finished(double sum, FloatFormat format) {
    const bool is_half = format.sign() == f16_format.sign();
    if (!is_half && std::fabs(sum) >= 0x1p-126) {
        constexpr std::uint64_t spare_bits = (1U << 29) - 1;
        const auto cut = std::bit_cast<double>(std::bit_cast<std::uint64_t>(sum) & ~spare_bits);
        return std::bit_cast<std::uint32_t>(static_cast<float>(cut));
    }
    const std::uint32_t bits =
        narrow(sum, format, is_half ? Rounding::nearest : Rounding::toward_zero);
    return bits == format.sign() ? 0 : bits;
}

Rounding rounding_of(const ptx::Instruction& instruction) {
    if (instruction.has("rz")) return Rounding::toward_zero;
    if (instruction.has("rm")) return Rounding::down;
    return instruction.has("rp") ? Rounding::up : Rounding::nearest;
}

} // namespace

Multiplier::Spread::Spread(const ptx::Fragment& fragment)
    : registers(static_cast<std::size_t>(fragment.registers())),
      mask(~std::uint64_t{0} >> (64 - 8 * fragment.element_bytes())) {
    const int together = fragment.elements_in_register();
    for (std::int64_t row = 0; row < fragment.rows(); ++row)
        for (std::int64_t column = 0; column < fragment.columns(); ++column) {
            const auto [lane, element] = fragment.holder_of({row, column});
            seats.push_back(
                {static_cast<std::uint8_t>(element / together), static_cast<std::uint8_t>(lane),
                 static_cast<std::uint8_t>(element % together * 8 * fragment.element_bytes())});
        }
}

void Multiplier::Spread::gather(std::span<const WarpValues> from, Matrix& matrix) const {
    for (std::size_t cell = 0; const auto [reg, lane, shift] : seats)
        matrix[cell++] = from[reg][lane] >> shift & mask;
}

void Multiplier::Spread::scatter(const Matrix& matrix, std::span<WarpValues> to) const {
    std::ranges::fill(to, WarpValues{});
    for (std::size_t cell = 0; const auto [reg, lane, shift] : seats)
        to[reg][lane] |= (matrix[cell++] & mask) << shift;
}

Multiplier::Multiplier(const ptx::Instruction& instruction, const ptx::Product& product)
    : product_(product), a_(product.a), b_(product.b), c_(product.c), d_(product.d),
      rows_(static_cast<std::size_t>(product.d.rows())),
      columns_(static_cast<std::size_t>(product.d.columns())),
      depth_(static_cast<std::size_t>(product.depth())),
      fused_depth_(instruction.is(Opcode::wmma) && product.a.type == "tf32" ? 4 : depth_),
      mode_{.rounding = rounding_of(instruction), .satfinite = instruction.has("satfinite")},
      add_(product.d.type == "s32"   ? &Multiplier::add_whole
           : product.d.type == "f64" ? &Multiplier::add_doubles
           : product.count > 1       ? &Multiplier::add_floats
                                     : &Multiplier::add_fused) {}

void Multiplier::run(std::span<const WarpValues> sources, std::span<WarpValues> results) const {
    Matrix a, b, sums;
    a_.gather(sources, a);
    b_.gather(sources.subspan(a_.registers), b);
    c_.gather(sources.subspan(a_.registers + b_.registers), sums);
    (this->*add_)(a, b, sums);
    d_.scatter(sums, results);
}

void Multiplier::add_fused(const Matrix& a, const Matrix& b, Matrix& sums) const {
    static auto* const unpack_all = vectorized<unpack>();
    static auto* const fuse_all = vectorized<fuse>();
    const FloatFormat factor = format_named(product_.a.type);
    const FloatFormat given = format_named(product_.c.type), due = format_named(product_.d.type);
    // A `wmma` whose two sums differ in type works in floats.
    const FloatFormat working = given.sign() == due.sign() ? due : f32_format;
    const std::size_t cells = rows_ * columns_;
    Reals left, right, old;
    unpack_all(a.data(), rows_ * depth_, factor, left);
    unpack_all(b.data(), depth_ * columns_, factor, right);
    const auto convert = [&](FloatFormat from, FloatFormat to) {
        for (std::size_t cell = 0; from.sign() != to.sign() && cell < cells; ++cell)
            sums[cell] = narrow(widen(own_bits(sums[cell], from), from), to, Rounding::nearest);
    };
    convert(given, working);

    std::array<double, 256> exact;
    for (std::size_t first = 0; first < depth_; first += fused_depth_) {
        const std::size_t end = first + fused_depth_;
        unpack_all(sums.data(), cells, working, old);
        fuse_all({left, right, old, rows_, columns_, depth_, first, end, -6 - working.bias()},
                 exact.data());
        for (std::size_t cell = 0; cell < cells; ++cell) {
            if (!left.finite || !right.finite || !old.finite) {
                double plain = widen(own_bits(sums[cell], working), working);
                for (std::size_t k = first; k < end; ++k)
                    plain += widen(own_bits(a[cell / columns_ * depth_ + k], factor), factor) *
                             widen(own_bits(b[k * columns_ + cell % columns_], factor), factor);
                if (!std::isfinite(plain)) exact[cell] = plain;
            }
            sums[cell] = finished(exact[cell], working);
        }
    }
    convert(working, due);
}

void Multiplier::add_whole(const Matrix& a, const Matrix& b, Matrix& sums) const {
    const auto value = [](std::uint64_t bits, bool is_signed) {
        return is_signed ? int{static_cast<std::int8_t>(bits)} : static_cast<int>(bits);
    };
    const bool a_is_signed = product_.a.type == "s8", b_is_signed = product_.b.type == "s8";
    for (std::size_t cell = 0; cell < rows_ * columns_; ++cell) {
        std::int64_t sum = static_cast<std::int32_t>(sums[cell]);
        for (std::size_t k = 0; k < depth_; ++k)
            sum += std::int64_t{value(a[cell / columns_ * depth_ + k], a_is_signed)} *
                   value(b[k * columns_ + cell % columns_], b_is_signed);
        if (mode_.satfinite) sum = std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX);
        sums[cell] = static_cast<std::uint64_t>(sum);
    }
}

void Multiplier::add_doubles(const Matrix& a, const Matrix& b, Matrix& sums) const {
    const auto fma = [](double x, double y, double sum) { return std::fma(x, y, sum); };
    for (std::size_t cell = 0; cell < rows_ * columns_; ++cell)
        for (std::size_t k = 0; k < depth_; ++k)
            sums[cell] = std::bit_cast<std::uint64_t>(
                rounded(mode_.rounding, fma, std::bit_cast<double>(a[cell / columns_ * depth_ + k]),
                        std::bit_cast<double>(b[k * columns_ + cell % columns_]),
                        std::bit_cast<double>(sums[cell])));
}

/// GPUs after Volta have no tensor core for these four products, and use ordinary arithmetic.
void Multiplier::add_floats(const Matrix& a, const Matrix& b, Matrix& sums) const {
    const auto real = [](std::uint64_t bits, FloatFormat format) {
        return static_cast<float>(widen(static_cast<std::uint32_t>(bits), format));
    };
    const FloatFormat given = format_named(product_.c.type), due = format_named(product_.d.type);
    for (std::size_t cell = 0; cell < rows_ * columns_; ++cell) {
        const std::size_t row = cell / columns_;
        const auto top = static_cast<std::size_t>(product_.row_of_b(std::int64_t(row), 0));
        float sum = 0;
        for (std::size_t k = 0; k < depth_; ++k)
            sum += real(a[row * depth_ + k], f16_format) *
                   real(b[(top + k) * columns_ + cell % columns_], f16_format);
        sums[cell] = narrow(sum + real(sums[cell], given), due, Rounding::nearest);
    }
}

} // namespace gridlens::cpu
