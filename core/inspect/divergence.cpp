#include "core/inspect/divergence.hpp"

#include <algorithm>

#include "core/inspect/requests.hpp"

namespace gridlens::inspect {

std::int64_t Divergence::Passage::lanes_of(std::int64_t warp) const {
    return std::ranges::lower_bound(threads, (warp + 1) * warp_lanes) -
           std::ranges::lower_bound(threads, warp * warp_lanes);
}

bool Divergence::splits(const Passage& passage, std::int64_t warp) const {
    const std::int64_t lanes = passage.lanes_of(warp);
    return lanes > 0 &&
           lanes < std::min<std::int64_t>(warp_lanes, block_threads - warp * warp_lanes);
}

std::int64_t Divergence::split_count() const {
    std::int64_t count = 0;
    for (const Passage& passage : passages)
        for (std::int64_t warp = 0; warp * warp_lanes < block_threads; ++warp)
            count += splits(passage, warp) ? 1 : 0;
    return count;
}

Divergence divergence_of(const ptx::Program& program, const Launch& launch, const BlockLog& log) {
    Divergence divergence{launch.block.count()};
    std::vector<Divergence::Passage>& passages = divergence.passages;
    for (const Step& step : log.steps) {
        // A step has only the threads whose guard held, and a jump does no work of a line.
        const ptx::Instruction& instruction = program.code[step.instruction];
        if (instruction.guard || instruction.is(ptx::Opcode::bra, ptx::Opcode::exit) ||
            instruction.location.line == 0 || step.threads.empty())
            continue;
        const SourceLine where = line_in_kernel(program, instruction.location);
        if (passages.empty() || passages.back().threads != step.threads)
            passages.push_back({where, where.line, step.threads});
        Divergence::Passage& passage = passages.back();
        passage.where.line = std::min(passage.where.line, where.line);
        passage.last_line = std::max(passage.last_line, where.line);
    }
    return divergence;
}

} // namespace gridlens::inspect
