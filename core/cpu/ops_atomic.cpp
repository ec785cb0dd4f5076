// What each atomic operation makes of the old value and its operands. Those on halves are with
// their arithmetic.
#include <algorithm>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {

void add_ops_atomic(Table& table) {
    table.add<u32, u64>(Opcode::atom, "and b#", []<class T>(T old, T a) { return old & a; });
    table.add<u32, u64>(Opcode::atom, "or b#", []<class T>(T old, T a) { return old | a; });
    table.add<u32, u64>(Opcode::atom, "xor b#", []<class T>(T old, T a) { return old ^ a; });
    table.add<u32, u64>(Opcode::atom, "exch b#", []<class T>(T, T a) { return a; });
    table.add<u16, u32, u64>(Opcode::atom, "cas b#", []<class T>(T old, T expected, T a) {
        return old == expected ? a : old;
    });
    table.add<u32, u64, s32, s64>(Opcode::atom, "min $",
                                  []<class T>(T old, T a) { return std::min(old, a); });
    table.add<u32, u64, s32, s64>(Opcode::atom, "max $",
                                  []<class T>(T old, T a) { return std::max(old, a); });
    table.add(Opcode::atom, "inc u32", [](u32 old, u32 last) { return old >= last ? 0 : old + 1; });
    table.add(Opcode::atom, "dec u32",
              [](u32 old, u32 last) { return old == 0 || old > last ? last : old - 1; });
    table.add(Opcode::atom, "add u32|s32", [](u32 old, u32 a) { return old + a; });
    table.add<u64, f64>(Opcode::atom, "add $", []<class T>(T old, T a) { return old + a; });
    table.add(Opcode::atom, "add f32", [](f32 old, f32 a) {
        const Mode mode{.ftz = true};
        return canonical(flushed(flushed(old, mode) + flushed(a, mode), mode));
    });
}

} // namespace gridlens::cpu
