#include "core/ptx/streamline.hpp"

#include "core/ptx/code_map.hpp"
#include "core/ptx/lower/liveness.hpp"
#include "core/ptx/lower/passes.hpp"
#include "core/ptx/streamline/passes.hpp"

namespace gridlens::ptx {
namespace {

/// Unless a thread might read a cell before it sets it, which only local memory would show.
void keep_arrays_in_registers(Program& program) {
    lower::Draft draft{program};
    for (Instruction& instruction : draft.program.code)
        for (Operand& source : instruction.sources) {
            const auto* constant = std::get_if<Immediate>(&source);
            const auto region =
                constant != nullptr ? region_at(program, constant->bits) : std::nullopt;
            if (region && program.regions[*region].space == Space::local)
                source = draft.address_register({*region, byte_offset_of(constant->bits)});
        }
    Register home{static_cast<std::uint32_t>(draft.program.register_bits.size())};
    if (!lower::promote_frames(draft)) return;
    for (lower::Liveness liveness(draft.program); home.index < liveness.reads.size(); ++home.index)
        if (liveness.follow(home)) return;

    for (Instruction& instruction : draft.program.code)
        for (Operand& source : instruction.sources)
            if (const auto address = draft.address_in(source))
                source = Immediate{region_address(address->region) +
                                   static_cast<std::uint64_t>(address->byte_offset)};
    program = std::move(draft.program);
}

} // namespace

Program streamlined(const Program& program) {
    lower::Draft draft{program};
    for (std::uint32_t index = 0; Instruction& instruction : draft.program.code)
        instruction.origin = index++;
    lower::unroll_loops(draft.program);
    lower::drop_dead_code(draft);
    // While each use of an array still names its address as an operand.
    keep_arrays_in_registers(draft.program);
    lower::number_values(draft.program);
    lower::drop_dead_code(draft);
    lower::renumber_registers(draft.program);
    lower::coalesce_copies(draft.program);
    return std::move(draft.program);
}

} // namespace gridlens::ptx
