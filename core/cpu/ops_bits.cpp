// Moves, logic, shifts and bit fields.
#include <algorithm>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {
namespace {

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

template <typename T>
T shifted_right(T value, u32 count) {
    constexpr u32 last = width<T> - 1;
    if constexpr (std::is_signed_v<T>)
        return static_cast<T>(value >> (count < last ? count : last));
    else
        return count <= last ? static_cast<T>(value >> count) : T{0};
}

template <typename T>
T shifted_left(T value, u32 count) {
    return count < width<T> ? static_cast<T>(value << count) : T{0};
}

/// The low `length` bits, with the last of them repeated above if T is signed.
template <typename T>
T extended(T value, u32 length) {
    if (length == 0) return 0;
    const u32 spare = width<T> - std::min<u32>(length, width<T>);
    return shifted_right(shifted_left(value, spare), spare);
}

u32 shift_count(u32 count, const Mode& mode) {
    return mode.clamp ? std::min(count, 32U) : count % 32;
}

/// The position of the highest bit that differs from the sign, or all ones.
template <typename T>
u32 highest_bit(T value) {
    const auto bits = static_cast<Bits<T>>(std::cmp_less(value, 0) ? ~value : value);
    return static_cast<u32>(std::bit_width(bits)) - 1;
}

/// PTX reads only the low byte of a field's start and length, but a GPU's 64-bit forms read it all.
template <typename T>
u32 field_count(u32 count) {
    return width<T> == 64 ? count : count & 0xff;
}

u32 nth_set_bit(u32 mask, u32 base, s32 offset) {
    if (offset == INT32_MIN) return 0; // as on a GPU, where negating it overflows
    if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    const int step = offset > 0 ? 1 : -1;
    for (u32 position = base; position < 32; position += static_cast<u32>(step)) {
        if ((mask >> position & 1) != 0) offset -= step;
        if (offset == 0) return position;
    }
    return ~0U;
}

/// Each nibble of `selectors` picks a byte of b:a, or with its top bit that byte's sign.
u32 permuted(u32 a, u32 b, u32 selectors) {
    const u64 bytes = u64{b} << 32 | a;
    u32 result = 0;
    for (int place = 0; place < 4; ++place, selectors >>= 4) {
        u32 byte = bytes >> (selectors & 7) * 8 & 0xff;
        if ((selectors & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
        result |= byte << 8 * place;
    }
    return result;
}

template <u32... selectors>
void add_permutation(Table& table, const std::string& mode) {
    table.add(Opcode::prmt, "b32 " + mode,
              [](u32 a, u32 b, u32 c) { return permuted(a, b, std::array{selectors...}[c % 4]); });
}

void add_moves(Table& table) {
    table.add_common(Opcode::mov, "pred", [](bool a) { return a; });
    table.add_common(Opcode::mov, "b16|u16|s16", [](u16 a) { return a; });
    table.add_common<u32, u64>(Opcode::mov, "b#|u#|s#|f#", []<class T>(T a) { return a; });
    table.add(Opcode::mov, "pack2 b32", [](u16 low, u16 high) { return u32{high} << 16 | low; });
    table.add(Opcode::mov, "pack2 b64", [](u32 low, u32 high) { return u64{high} << 32 | low; });
    table.add(Opcode::mov, "pack4 b64", [](u16 a, u16 b, u16 c, u16 d) {
        return std::bit_cast<u64>(std::array{a, b, c, d});
    });
    table.add(Opcode::mov, "unpack2 b32",
              [](u32 a) { return std::bit_cast<std::array<u16, 2>>(a); });
    table.add(Opcode::mov, "unpack2 b64",
              [](u64 a) { return std::bit_cast<std::array<u32, 2>>(a); });
    table.add(Opcode::mov, "unpack4 b64",
              [](u64 a) { return std::bit_cast<std::array<u16, 4>>(a); });

    table.add(Opcode::prmt, "b32", [](u32 a, u32 b, u32 c) { return permuted(a, b, c); });
    add_permutation<0x3210, 0x4321, 0x5432, 0x6543>(table, "f4e");
    add_permutation<0x5670, 0x6701, 0x7012, 0x0123>(table, "b4e");
    add_permutation<0x0000, 0x1111, 0x2222, 0x3333>(table, "rc8");
    add_permutation<0x3210, 0x3211, 0x3222, 0x3333>(table, "ecl");
    add_permutation<0x0000, 0x1110, 0x2210, 0x3210>(table, "ecr");
    add_permutation<0x1010, 0x3232, 0x1010, 0x3232>(table, "rc16");
}

void add_logic(Table& table) {
    const auto both = []<class T>(T a, T b) { return T(a & b); };
    const auto either = []<class T>(T a, T b) { return T(a | b); };
    const auto differing = []<class T>(T a, T b) { return T(a ^ b); };
    table.add_common<bool>(Opcode::bit_and, "$", both);
    table.add_common<bool>(Opcode::bit_or, "$", either);
    table.add_common<bool>(Opcode::bit_xor, "$", differing);
    table.add_common(Opcode::bit_not, "pred", [](bool a) { return !a; });
    table.add_common<u16, u32, u64>(Opcode::bit_and, "b#", both);
    table.add_common<u16, u32, u64>(Opcode::bit_or, "b#", either);
    table.add_common<u16, u32, u64>(Opcode::bit_xor, "b#", differing);
    table.add_common<u16, u32, u64>(Opcode::bit_not, "b#", []<class T>(T a) { return T(~a); });
    table.add<u16, u32, u64>(Opcode::cnot, "b#", []<class T>(T a) { return T{a == 0}; });
    table.add(Opcode::lop3, "b32", [](u32 a, u32 b, u32 c, u32 truth_table) {
        u32 result = 0;
        for (u32 row = 0; row < 8; ++row) {
            const auto as_in_row = [&](u32 bit, u32 value) {
                return (row & bit) != 0 ? value : ~value;
            };
            if ((truth_table >> row & 1) != 0)
                result |= as_in_row(4, a) & as_in_row(2, b) & as_in_row(1, c);
        }
        return result;
    });
}

void add_shifts(Table& table) {
    table.add_common<u16, u32, u64>(Opcode::shl, "b#",
                                    []<class T>(T a, u32 b) { return shifted_left(a, b); });
    const auto right = []<class T>(T a, u32 b) { return shifted_right(a, b); };
    table.add_common<u16, u32, u64>(Opcode::shr, "b#|u#", right);
    table.add_common<s16, s32, s64>(Opcode::shr, "$", right);
    table.add(Opcode::shf, "l clamp|wrap b32", [](u32 a, u32 b, u32 c, Mode mode) {
        return static_cast<u32>((u64{b} << 32 | a) << shift_count(c, mode) >> 32);
    });
    table.add(Opcode::shf, "r clamp|wrap b32", [](u32 a, u32 b, u32 c, Mode mode) {
        return static_cast<u32>((u64{b} << 32 | a) >> shift_count(c, mode));
    });
}

void add_fields(Table& table) {
    table.add<u32, u64>(Opcode::popc, "b#", []<class T>(T a) { return std::popcount(a); });
    table.add<u32, u64>(Opcode::clz, "b#", []<class T>(T a) { return std::countl_zero(a); });
    table.add<u32, u64>(Opcode::brev, "b#", []<class T>(T a) {
        T reversed = 0;
        for (int bit = 0; bit < width<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
        return reversed;
    });
    table.add<u32, u64, s32, s64>(Opcode::bfind, "$", []<class T>(T a) { return highest_bit(a); });
    table.add<u32, u64, s32, s64>(Opcode::bfind, "shiftamt $", []<class T>(T a) {
        const u32 bit = highest_bit(a);
        return bit == ~0U ? bit : width<T> - 1 - bit;
    });
    table.add(Opcode::fns, "b32", [](u32 a, u32 b, s32 c) { return nth_set_bit(a, b, c); });
    table.add<u32, u64, s32, s64>(Opcode::bfe, "$", []<class T>(T a, u32 start, u32 length) {
        return extended(shifted_right(a, field_count<T>(start)), field_count<T>(length));
    });
    table.add<u32, u64>(Opcode::bfi, "b#", []<class T>(T field, T into, u32 start, u32 length) {
        start = field_count<T>(start);
        const T mask = shifted_left(static_cast<T>(low_bits(field_count<T>(length))), start);
        return (into & ~mask) | (shifted_left(field, start) & mask);
    });
    table.add<u32, s32>(Opcode::szext, "clamp|wrap $", []<class T>(T a, u32 length, Mode mode) {
        return extended(a, shift_count(length, mode));
    });
    table.add(Opcode::bmsk, "clamp|wrap b32", [](u32 start, u32 length, Mode mode) {
        return static_cast<u32>(low_bits(shift_count(length, mode)) << shift_count(start, mode));
    });
}

} // namespace

void add_ops_bits(Table& table) {
    add_moves(table);
    add_logic(table);
    add_shifts(table);
    add_fields(table);
}

} // namespace gridlens::cpu
