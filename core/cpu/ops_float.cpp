// Single- and double-precision arithmetic. The approximate forms are as exact as the host's.
#include <cfloat>
#include <cmath>
#include <functional>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {
namespace {

/// `operation` with the mode's rounding, flushing and saturation.
template <typename T, typename... Rest>
T arithmetic(const Mode& mode, auto operation, T first, Rest... rest) {
    const auto in = [&]<class Wide>(Wide) {
        return rounded(mode.rounding, operation, Wide{flushed(first, mode)},
                       Wide{flushed(rest, mode)}...);
    };
    T result = in(T{});
    if (mode.ftz && std::fabs(result) == FLT_MIN && is_tiny(in(f64{}), f32_format, mode.rounding))
        result *= 0;
    return canonical(flushed(mode.sat ? static_cast<T>(saturated(result)) : result, mode));
}

constexpr auto fused = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
constexpr auto reciprocal = [](auto a) { return 1 / a; };
constexpr auto square_root = [](auto a) { return std::sqrt(a); };

template <typename Arithmetic>
void add_rounded(Table& table, Opcode opcode) {
    table.add_common<f32, f64>(opcode, "rn? $",
                               []<class T>(T a, T b) { return canonical(Arithmetic{}(a, b)); });
    const auto general = []<class T>(T a, T b, Mode mode) {
        return arithmetic(mode, Arithmetic{}, a, b);
    };
    table.add<f32>(opcode, "rn|rz|rm|rp? ftz? sat? $", general);
    table.add<f64>(opcode, "rz|rm|rp $", general);
}

void add_exact(Table& table) {
    add_rounded<std::plus<>>(table, Opcode::add);
    add_rounded<std::minus<>>(table, Opcode::sub);
    add_rounded<std::multiplies<>>(table, Opcode::mul);
    for (const Opcode opcode : {Opcode::fma, Opcode::mad}) {
        table.add_common<f32, f64>(
            opcode, "rn $", []<class T>(T a, T b, T c) { return canonical(fused(a, b, c)); });
        const auto general = []<class T>(T a, T b, T c, Mode mode) {
            return arithmetic(mode, fused, a, b, c);
        };
        table.add<f32>(opcode, "rn|rz|rm|rp ftz? sat? $", general);
        table.add<f64>(opcode, "rz|rm|rp $", general);
    }

    table.add_common<f32, f64>(Opcode::div, "rn $",
                               []<class T>(T a, T b) { return canonical(a / b); });
    const auto divide = []<class T>(T a, T b, Mode m) {
        return arithmetic(m, std::divides{}, a, b);
    };
    const auto invert = []<class T>(T a, Mode mode) { return arithmetic(mode, reciprocal, a); };
    const auto root = []<class T>(T a, Mode mode) { return arithmetic(mode, square_root, a); };
    table.add<f32>(Opcode::div, "full|rn|rz|rm|rp ftz? $", divide);
    table.add<f64>(Opcode::div, "rz|rm|rp $", divide);
    table.add<f32>(Opcode::rcp, "approx|rn|rz|rm|rp ftz? $", invert);
    table.add<f64>(Opcode::rcp, "rn|rz|rm|rp $", invert);
    table.add<f32>(Opcode::sqrt, "approx|rn|rz|rm|rp ftz? $", root);
    table.add<f64>(Opcode::sqrt, "rn|rz|rm|rp $", root);
}

template <auto function>
void add_approximation(Table& table, Opcode opcode, std::string_view pattern) {
    table.add(opcode, pattern, [](f32 a, Mode mode) {
        return arithmetic(mode, []<class T>(T x) { return static_cast<T>(function(f64{x})); }, a);
    });
}

/// The quick double-precision estimates read and write only the upper half of a number.
f64 upper_half(f64 value) {
    value = std::bit_cast<f64>(std::bit_cast<u64>(value) >> 32 << 32);
    if (std::isnan(value)) return std::bit_cast<f64>(u64{INT32_MAX} << 32);
    return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0, value) : value;
}

void add_approximations(Table& table) {
    add_approximation<[](f64 a) { return 1 / std::sqrt(a); }>(table, Opcode::rsqrt,
                                                              "approx ftz? f32");
    add_approximation<[](f64 a) { return std::sin(a); }>(table, Opcode::sin, "approx ftz? f32");
    add_approximation<[](f64 a) { return std::cos(a); }>(table, Opcode::cos, "approx ftz? f32");
    add_approximation<[](f64 a) { return std::log2(a); }>(table, Opcode::lg2, "approx ftz? f32");
    add_approximation<[](f64 a) { return std::exp2(a); }>(table, Opcode::ex2, "approx ftz? f32");
    add_approximation<[](f64 a) { return std::tanh(a); }>(table, Opcode::tanh, "approx f32");
    table.add(Opcode::div, "approx ftz? f32", [](f32 a, f32 b, Mode mode) {
        // It multiplies by the reciprocal, which is zero beyond 2^126.
        const auto divide = []<class T>(T x, T y) {
            return std::fabs(y) > 0x1p126F ? x * std::copysign(T{0}, y) : x / y;
        };
        return arithmetic(mode, divide, a, b);
    });
    table.add(Opcode::rsqrt, "approx f64", [](f64 a) { return 1 / std::sqrt(a); });
    table.add(Opcode::rsqrt, "approx ftz f64",
              [](f64 a) { return upper_half(1 / std::sqrt(upper_half(a))); });
    table.add(Opcode::rcp, "approx ftz f64", [](f64 a) { return upper_half(1 / upper_half(a)); });
}

template <bool maximum>
void add_extreme(Table& table, Opcode opcode) {
    const auto pick = []<class T>(T a, T b, Mode mode) {
        const f64 x = flushed(a, mode);
        const f64 y = flushed(b, mode);
        return canonical(static_cast<T>(extreme(x, y, maximum, mode.nan)));
    };
    table.add<f32>(opcode, "ftz? NaN? $", pick);
    table.add<f64>(opcode, "$", pick);
}

void add_signs(Table& table) {
    table.add_common<f32, f64>(Opcode::neg, "$", []<class T>(T a) { return canonical(-a); });
    table.add_common<f32, f64>(Opcode::abs, "$",
                               []<class T>(T a) { return canonical(std::fabs(a)); });
    table.add(Opcode::neg, "ftz f32",
              [](f32 a, Mode mode) { return canonical(-flushed(a, mode)); });
    table.add(Opcode::abs, "ftz f32",
              [](f32 a, Mode mode) { return canonical(std::fabs(flushed(a, mode))); });
    table.add<f32, f64>(Opcode::copysign, "$",
                        []<class T>(T sign, T a) { return std::copysign(a, sign); });
    add_extreme<false>(table, Opcode::min);
    add_extreme<true>(table, Opcode::max);
}

void add_classes(Table& table) {
    table.add<f32, f64>(Opcode::testp, "finite $", []<class T>(T a) { return std::isfinite(a); });
    table.add<f32, f64>(Opcode::testp, "infinite $", []<class T>(T a) { return std::isinf(a); });
    table.add<f32, f64>(Opcode::testp, "number $", []<class T>(T a) { return !std::isnan(a); });
    table.add<f32, f64>(Opcode::testp, "notanumber $", []<class T>(T a) { return std::isnan(a); });
    table.add<f32, f64>(Opcode::testp, "normal $",
                        []<class T>(T a) { return std::isnormal(a) || a == 0; });
    table.add<f32, f64>(Opcode::testp, "subnormal $",
                        []<class T>(T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
}

} // namespace

void add_ops_float(Table& table) {
    add_exact(table);
    add_approximations(table);
    add_signs(table);
    add_classes(table);
}

} // namespace gridlens::cpu
