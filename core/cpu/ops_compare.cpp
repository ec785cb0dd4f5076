// Comparisons and selections.
#include <functional>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {
namespace {

template <typename T>
concept HalfType = requires { T::format; };

template <typename T>
bool compares(T a, T b, const Mode& mode, int part = 0) {
    if constexpr (HalfType<T>) {
        return compares(a.part(part, mode), b.part(part, mode), mode);
    } else {
        if constexpr (std::is_floating_point_v<T>) a = flushed(a, mode), b = flushed(b, mode);
        u8 found = a == b ? relation::equal : relation::unordered;
        if (a < b) found = relation::less;
        if (a > b) found = relation::greater;
        return (mode.relations & found) != 0;
    }
}

bool combined(bool a, bool b, const Mode& mode) {
    if (mode.logic == Mode::Logic::conjunction) return a && b;
    return mode.logic == Mode::Logic::disjunction ? a || b : a != b;
}

/// The second result is the opposite of the first or, for a pair of halves, about the upper ones.
template <typename T>
Flagged<bool> predicates(T a, T b, bool other, const Mode& mode) {
    const bool first = compares(a, b, mode);
    const bool second = HalfType<T> && sizeof(T) == 4 ? compares(a, b, mode, 1) : !first;
    return {combined(first, other, mode), combined(second, other, mode)};
}

/// `set` yields `truth` or zero, for each part of a pair.
template <typename Result, u32 truth, typename T>
Result truth_values(T a, T b, const Mode& mode) {
    u32 bits = compares(a, b, mode) ? truth : 0;
    if (HalfType<T> && sizeof(T) == 4)
        bits = (bits & 0xffff) | (compares(a, b, mode, 1) ? truth << 16 : 0);
    return static_cast<Result>(bits);
}

/// `comparisons` and `types` are what the types take before and after a logic operator.
template <typename... Types>
void add_comparisons(Table& table, const std::string& comparisons, const std::string& ftz,
                     const std::string& type) {
    table.add<Types...>(Opcode::setp, comparisons + ftz + type,
                        []<class T>(T a, T b, Mode mode) { return predicates(a, b, true, mode); });
    table.add<Types...>(Opcode::setp, comparisons + " and|or|xor" + ftz + type,
                        []<class T>(T a, T b, bool c, Mode m) { return predicates(a, b, c, m); });
    table.add<Types...>(
        Opcode::set, comparisons + ftz + " u32|s32" + type,
        []<class T>(T a, T b, Mode mode) { return truth_values<u32, ~0U>(a, b, mode); });
    if constexpr ((HalfType<Types> && ...))
        table.add<Types...>(
            Opcode::set, comparisons + ftz + type + type, []<class T>(T a, T b, Mode m) {
                constexpr u32 one = u32{T::format.bias()} << T::format.fraction_bits;
                return truth_values<Bits<T>, one>(a, b, m);
            });
    else
        table.add<Types...>(
            Opcode::set, comparisons + ftz + " f32" + type,
            []<class T>(T a, T b, Mode m) { return compares(a, b, m) ? 1.0F : 0.0F; });
}

template <typename Comparison>
constexpr auto compare_with = []<class T>(T a, T b) { return Comparison{}(a, b); };

/// These have one result. The decoder gives a `setp` with two a logic operator, to pass them over.
void add_common_comparisons(Table& table) {
    table.add_common<u16, u32, u64>(Opcode::setp, "eq b#|u#|s#", compare_with<std::equal_to<>>);
    table.add_common<u16, u32, u64>(Opcode::setp, "ne b#|u#|s#", compare_with<std::not_equal_to<>>);
    table.add_common<u32, u64, s32, s64, f32>(Opcode::setp, "lt $", compare_with<std::less<>>);
    table.add_common<u32, u64, s32, s64, f32>(Opcode::setp, "le $",
                                              compare_with<std::less_equal<>>);
    table.add_common<u32, u64, s32, s64, f32>(Opcode::setp, "gt $", compare_with<std::greater<>>);
    table.add_common<u32, u64, s32, s64, f32>(Opcode::setp, "ge $",
                                              compare_with<std::greater_equal<>>);
}

} // namespace

void add_ops_compare(Table& table) {
    add_common_comparisons(table);
    const std::string ordered = "eq|ne|lt|le|gt|ge";
    const std::string floating = ordered + "|equ|neu|ltu|leu|gtu|geu|num|nan";
    add_comparisons<u16, u32, u64>(table, "eq|ne", "", " b#");
    add_comparisons<u16, u32, u64>(table, ordered + "|lo|ls|hi|hs", "", " $");
    add_comparisons<s16, s32, s64>(table, ordered, "", " $");
    add_comparisons<f32>(table, floating, " ftz?", " $");
    add_comparisons<f64>(table, floating, "", " $");
    add_comparisons<f16, f16x2>(table, floating, " ftz?", " $");
    add_comparisons<bf16, bf16x2>(table, floating, "", " $");

    const auto select = []<class T>(T a, T b, bool c) { return c ? a : b; };
    table.add_common<u16>(Opcode::selp, "b#|u#|s#", select);
    table.add_common<u32, u64>(Opcode::selp, "b#|u#|s#|f#", select);
    table.add<u32, u64>(Opcode::slct, "b#|u#|s#|f# s32",
                        []<class T>(T a, T b, s32 c) { return c >= 0 ? a : b; });
    table.add<u32, u64>(
        Opcode::slct, "ftz? b#|u#|s#|f# f32",
        []<class T>(T a, T b, f32 c, Mode mode) { return flushed(c, mode) >= 0 ? a : b; });
}

} // namespace gridlens::cpu
