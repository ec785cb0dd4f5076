// Arithmetic on half and bfloat16, alone or in pairs: done in doubles and rounded once.
#include <cmath>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {
namespace {

template <typename T, typename... Rest>
T part_by_part(const Mode& mode, auto operation, T first, Rest... rest) {
    u32 bits = 0;
    for (int index = 0; index < T::parts; ++index) {
        const double result = operation(first.part(index, mode), rest.part(index, mode)...);
        bits |= narrow_result(result, T::format, mode) << (16 * index);
    }
    return {static_cast<Bits<T>>(bits)};
}

/// Rows for both formats, of which only f16 takes `half_modifiers`.
template <typename Lambda>
void add_halves(Table& table, Opcode opcode, const std::string& start,
                const std::string& half_modifiers, Lambda lambda) {
    table.add<f16, f16x2>(opcode, start + ' ' + half_modifiers + " $", lambda);
    table.add<bf16, bf16x2>(opcode, start + " $", lambda);
}

template <auto operation>
constexpr auto unary = []<class T>(T a, Mode mode) { return part_by_part(mode, operation, a); };

template <auto operation>
constexpr auto binary =
    []<class T>(T a, T b, Mode mode) { return part_by_part(mode, operation, a, b); };

template <bool maximum>
constexpr auto half_extreme = []<class T>(T a, T b, Mode mode) {
    return part_by_part(mode, [&](f64 x, f64 y) { return extreme(x, y, maximum, mode.nan); }, a, b);
};

} // namespace

void add_ops_half(Table& table) {
    const auto sum = binary<[](f64 a, f64 b) { return a + b; }>;
    add_halves(table, Opcode::add, "rn?", "ftz? sat?", sum);
    add_halves(table, Opcode::atom, "add noftz", "", sum);
    add_halves(table, Opcode::sub, "rn?", "ftz? sat?", binary<[](f64 a, f64 b) { return a - b; }>);
    add_halves(table, Opcode::mul, "rn?", "ftz? sat?", binary<[](f64 a, f64 b) { return a * b; }>);
    const auto multiply_add = []<class T>(T a, T b, T c, Mode mode) {
        return part_by_part(
            mode, [](f64 x, f64 y, f64 z) { return sticky_sum(x * y, z); }, a, b, c);
    };
    add_halves(table, Opcode::fma, "rn", "ftz? sat?", multiply_add);
    add_halves(table, Opcode::fma, "rn relu", "ftz?", multiply_add);
    add_halves(table, Opcode::neg, "", "ftz?", unary<[](f64 a) { return -a; }>);
    add_halves(table, Opcode::abs, "", "ftz?", unary<[](f64 a) { return std::fabs(a); }>);
    add_halves(table, Opcode::min, "NaN?", "ftz?", half_extreme<false>);
    add_halves(table, Opcode::max, "NaN?", "ftz?", half_extreme<true>);
    add_halves(table, Opcode::tanh, "approx", "", unary<[](f64 a) { return std::tanh(a); }>);
    const auto power = unary<[](f64 a) { return std::exp2(a); }>;
    table.add<f16, f16x2>(Opcode::ex2, "approx $", power);
    table.add<bf16, bf16x2>(Opcode::ex2, "approx ftz $", power);
}

} // namespace gridlens::cpu
