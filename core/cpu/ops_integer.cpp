// Integer arithmetic. Everything wraps, and nothing traps.
#include <algorithm>
#include <limits>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {
namespace {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

/// Twice as wide as a 16-bit or 32-bit T.
template <typename T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 2, s32, s64>,
                                std::conditional_t<sizeof(T) == 2, u32, u64>>;

template <typename T>
T low_product(T a, T b) {
    using Unsigned = decltype(1U * Bits<T>{}); // which wraps, and is not promoted to int
    return static_cast<T>(static_cast<Unsigned>(a) * static_cast<Unsigned>(b));
}

template <typename T>
Bits<T> high_product(T a, T b) {
    using Whole = std::conditional_t<std::is_signed_v<T>, s128, u128>;
    return static_cast<Bits<T>>(Whole{a} * b >> width<T>);
}

template <typename T>
Bits<Wide<T>> wide_product(T a, T b) {
    return static_cast<Bits<Wide<T>>>(Wide<T>{a} * b);
}

template <typename T>
s64 product_24(T a, T b) {
    const auto low_24 = [](T value) { return s64{static_cast<T>(value << 8) >> 8}; };
    return low_24(a) * low_24(b);
}

template <typename T>
T negated(T value) {
    return static_cast<T>(u64{0} - static_cast<u64>(value));
}

s32 clamped_to_32(s64 value) {
    return static_cast<s32>(std::clamp<s64>(value, INT32_MIN, INT32_MAX));
}

template <typename T>
Flagged<T> add_with_carry(T a, T b, bool carry) {
    const u128 sum = u128{a} + b + carry;
    return {static_cast<T>(sum), sum >> width<T> != 0};
}

/// Part number `index` of a word that is cut into parts of `bits`, signed if T is.
template <int bits, typename T>
s64 part_of(T word, int index) {
    return static_cast<T>(word << (32 - bits * (index + 1))) >> (32 - bits);
}

template <int a_bits, int first_byte, typename A, typename B>
u32 dot_product(A a, B b, u32 sum) {
    for (int index = 0; index < 32 / a_bits; ++index)
        sum += static_cast<u32>(part_of<a_bits>(a, index) * part_of<8>(b, first_byte + index));
    return sum;
}

template <typename A>
void add_dot_products(Table& table) {
    const std::string types = type_name<A>() + " $";
    table.add<u32, s32>(Opcode::dp4a, types,
                        []<class B>(A a, B b, u32 c) { return dot_product<8, 0>(a, b, c); });
    table.add<u32, s32>(Opcode::dp2a, "lo " + types,
                        []<class B>(A a, B b, u32 c) { return dot_product<16, 0>(a, b, c); });
    table.add<u32, s32>(Opcode::dp2a, "hi " + types,
                        []<class B>(A a, B b, u32 c) { return dot_product<16, 2>(a, b, c); });
}

/// `operation` on each half of two words.
template <typename T, auto operation>
constexpr auto by_halves = [](u32 a, u32 b) {
    const auto half = [&](int index) {
        return static_cast<u32>(operation(part_of<16>(T(a), index), part_of<16>(T(b), index)) &
                                0xFFFF);
    };
    return half(1) << 16 | half(0);
};

void add_pairs(Table& table) {
    constexpr auto least = [](s64 a, s64 b) { return std::min(a, b); };
    constexpr auto most = [](s64 a, s64 b) { return std::max(a, b); };
    table.add(Opcode::add, "u16x2|s16x2", by_halves<u32, std::plus<s64>{}>);
    table.add(Opcode::min, "u16x2", by_halves<u32, least>);
    table.add(Opcode::max, "u16x2", by_halves<u32, most>);
    table.add(Opcode::min, "s16x2", by_halves<s32, least>);
    table.add(Opcode::max, "s16x2", by_halves<s32, most>);
    table.add(Opcode::min, "relu s16x2",
              by_halves<s32, [](s64 a, s64 b) { return std::max<s64>(std::min(a, b), 0); }>);
    table.add(Opcode::max, "relu s16x2",
              by_halves<s32, [](s64 a, s64 b) { return std::max<s64>({a, b, 0}); }>);
}

void add_sums(Table& table) {
    table.add_common<u16, u32, u64>(Opcode::add, "u#|s#",
                                    []<class T>(T a, T b) { return T(a + b); });
    table.add_common<u16, u32, u64>(Opcode::sub, "u#|s#",
                                    []<class T>(T a, T b) { return T(a - b); });
    table.add(Opcode::add, "sat s32", [](s32 a, s32 b) { return clamped_to_32(s64{a} + b); });
    table.add(Opcode::sub, "sat s32", [](s32 a, s32 b) { return clamped_to_32(s64{a} - b); });
    table.add_common<s16, s32, s64>(Opcode::neg, "$", []<class T>(T a) { return negated(a); });
    table.add<s16, s32, s64>(Opcode::abs, "$", []<class T>(T a) { return a < 0 ? negated(a) : a; });
    table.add<u16, u32, u64, s16, s32, s64>(Opcode::sad, "$", []<class T>(T a, T b, Bits<T> c) {
        return static_cast<T>(c + to_bits(std::max(a, b)) - to_bits(std::min(a, b)));
    });

    const auto minimum = []<class T>(T a, T b) { return a < b ? a : b; };
    const auto maximum = []<class T>(T a, T b) { return a < b ? b : a; };
    table.add_common<u32, s32>(Opcode::min, "$", minimum);
    table.add_common<u32, s32>(Opcode::max, "$", maximum);
    table.add<u16, u64, s16, s64>(Opcode::min, "$", minimum);
    table.add<u16, u64, s16, s64>(Opcode::max, "$", maximum);
    table.add(Opcode::min, "relu s32", [](s32 a, s32 b) { return std::max(std::min(a, b), 0); });
    table.add(Opcode::max, "relu s32", [](s32 a, s32 b) { return std::max({a, b, 0}); });
}

void add_products(Table& table) {
    table.add_common<u16, u32, u64>(Opcode::mul, "lo u#|s#",
                                    []<class T>(T a, T b) { return low_product(a, b); });
    table.add_common<u16, u32, u64>(
        Opcode::mad, "lo u#|s#", []<class T>(T a, T b, T c) { return T(low_product(a, b) + c); });
    table.add_common<u16, u32, s16, s32>(Opcode::mul, "wide $",
                                         []<class T>(T a, T b) { return wide_product(a, b); });
    table.add_common<u16, u32, s16, s32>(
        Opcode::mad, "wide $",
        []<class T>(T a, T b, Bits<Wide<T>> c) { return wide_product(a, b) + c; });
    table.add<u16, u32, u64, s16, s32, s64>(Opcode::mul, "hi $",
                                            []<class T>(T a, T b) { return high_product(a, b); });
    table.add<u16, u32, u64, s16, s32, s64>(Opcode::mad, "hi $", []<class T>(T a, T b, Bits<T> c) {
        return T(high_product(a, b) + c);
    });
    table.add(Opcode::mad, "hi sat s32",
              [](s32 a, s32 b, s32 c) { return clamped_to_32((s64{a} * b >> 32) + c); });

    table.add<u32, s32>(Opcode::mul24, "lo $",
                        []<class T>(T a, T b) { return T(product_24(a, b)); });
    table.add<u32, s32>(Opcode::mul24, "hi $",
                        []<class T>(T a, T b) { return T(product_24(a, b) >> 16); });
    table.add<u32, s32>(Opcode::mad24, "lo $",
                        []<class T>(T a, T b, T c) { return T(product_24(a, b) + c); });
    table.add<u32, s32>(Opcode::mad24, "hi $",
                        []<class T>(T a, T b, T c) { return T((product_24(a, b) >> 16) + c); });
    add_dot_products<u32>(table);
    add_dot_products<s32>(table);
}

// PTX leaves division by zero to the machine, which answers with all ones.
/// All ones for a divisor of zero. It has no branch, so that it vectorizes.
template <class T>
T quotient_of(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto by_zero = Unsigned(-int{b == 0});
    const auto negates = Unsigned(-int{std::is_signed_v<T> && b == T(-1)});
    const T divisor = T((Unsigned(b) ^ negates) + ((by_zero | negates) & 1));
    // Doubles divide narrower integers exactly, and several at a time.
    const T plain = sizeof(T) == sizeof(double) ? T(a / divisor) : T(double(a) / double(divisor));
    return T(((Unsigned(plain) ^ negates) - negates) | by_zero);
}

void add_quotients(Table& table) {
    const auto quotient = []<class T>(T a, T b) { return quotient_of(a, b); };
    const auto remainder = []<class T>(T a, T b) {
        using Unsigned = std::make_unsigned_t<T>;
        return T((Unsigned(a) - Unsigned(low_product(quotient_of(a, b), b))) | -Unsigned(b == 0));
    };
    table.add_common<u32, u64, s32, s64>(Opcode::div, "$", quotient);
    table.add_common<u32, u64, s32, s64>(Opcode::rem, "$", remainder);
    table.add<u16, s16>(Opcode::div, "$", quotient);
    table.add<u16, s16>(Opcode::rem, "$", remainder);
}

// The carry flag is the last source, or the last result.
void add_carries(Table& table) {
    table.add<u32, u64>(Opcode::add, "cc u#|s#",
                        []<class T>(T a, T b) { return add_with_carry(a, b, false); });
    table.add<u32, u64>(Opcode::addc, "cc? u#|s#",
                        []<class T>(T a, T b, bool carry) { return add_with_carry(a, b, carry); });
    // A subtraction sets the flag when it does not borrow. nvcc's division of 128-bit integers
    // reads it with an addc, and so depends on that.
    table.add<u32, u64>(Opcode::sub, "cc u#|s#",
                        []<class T>(T a, T b) { return add_with_carry(a, ~b, true); });
    table.add<u32, u64>(Opcode::subc, "cc? u#|s#",
                        []<class T>(T a, T b, bool carry) { return add_with_carry(a, ~b, carry); });
    table.add<u32, u64>(Opcode::mad, "lo cc u#|s#", []<class T>(T a, T b, T c) {
        return add_with_carry(low_product(a, b), c, false);
    });
    table.add<u32, u64>(Opcode::madc, "lo cc? u#|s#", []<class T>(T a, T b, T c, bool carry) {
        return add_with_carry(low_product(a, b), c, carry);
    });
    table.add<u32, u64, s32, s64>(Opcode::mad, "hi cc $", []<class T>(T a, T b, Bits<T> c) {
        return add_with_carry(high_product(a, b), c, false);
    });
    table.add<u32, u64, s32, s64>(Opcode::madc, "hi cc? $",
                                  []<class T>(T a, T b, Bits<T> c, bool carry) {
                                      return add_with_carry(high_product(a, b), c, carry);
                                  });
}

} // namespace

void add_ops_integer(Table& table) {
    add_sums(table);
    add_pairs(table);
    add_products(table);
    add_quotients(table);
    add_carries(table);
}

} // namespace gridlens::cpu
