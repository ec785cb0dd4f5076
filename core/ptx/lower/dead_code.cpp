#include <algorithm>

#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

bool only_computes(const Draft& draft, const Instruction& instruction) {
    if (instruction.is(Opcode::ld)) {
        const std::optional<Address> target = draft.safe_target(instruction);
        const Space space = target ? draft.program.regions[target->region].space : Space::none;
        return space == Space::local || space == Space::parameter;
    }
    using enum Opcode;
    return instruction.is(mov, cvt, cvta, add, sub, mul, mad, neg, shl, shr, bit_and, bit_or,
                          bit_xor, bit_not, setp, selp, isspacep) &&
           !instruction.has("cc");
}

} // namespace

bool drop_dead_code(Draft& draft) {
    Program& program = draft.program;
    std::vector<int> reads(program.register_bits.size());
    for (const Variable& variable : program.variables) ++reads[variable.holder.index];
    for (const Instruction& instruction : program.code)
        for_each_read(instruction, [&](Register reg) { ++reads[reg.index]; });

    // Backwards, so that a whole chain that feeds nothing goes in one sweep.
    std::vector<bool> dead(program.code.size());
    for (std::size_t index = dead.size(); index-- > 0;) {
        const Instruction& instruction = program.code[index];
        const auto unread = [&](Register result) { return reads[result.index] == 0; };
        dead[index] =
            std::ranges::all_of(instruction.results, unread) && only_computes(draft, instruction);
        if (dead[index]) for_each_read(instruction, [&](Register reg) { --reads[reg.index]; });
    }
    return remove_marked(program, dead);
}

} // namespace gridlens::ptx::lower
