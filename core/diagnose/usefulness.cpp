#include "core/diagnose/usefulness.hpp"

#include <algorithm>
#include <set>

namespace gridlens::diagnose {
namespace {

using ptx::Opcode;

std::vector<bool> reached_in(const ptx::Program& program, const Profile& profile) {
    std::vector<bool> reached(program.code.size());
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
        const std::size_t at = pending.back();
        pending.pop_back();
        if (at == reached.size() || reached[at]) continue;
        reached[at] = true;
        const ptx::Instruction& instruction = program.code[at];
        const std::uint8_t ways = instruction.guard ? profile.guards[at] : Profile::held;
        if (instruction.is(Opcode::bra) && (ways & Profile::held) != 0)
            pending.push_back(instruction.target);
        if (!instruction.is(Opcode::bra, Opcode::exit) || (ways & Profile::failed) != 0)
            pending.push_back(at + 1);
    }
    return reached;
}

} // namespace

void Usefulness::add(const Execution& execution) {
    for (const Run& run : execution.launches) {
        if (run.trace.profile.guards.empty()) continue;
        Kernel& kernel = kernels_[run.program->name];
        if (!kernel.program) kernel.program = run.program;
        if (kernel.program->code.size() == run.program->code.size())
            kernel.profile.add(run.trace.profile);
    }
}

Usefulness::Tally Usefulness::tally() const {
    Tally tally;
    for (const auto& [name, kernel] : kernels_) {
        const std::vector<bool> reached = reached_in(*kernel.program, kernel.profile);
        for (std::size_t at = 0; at < reached.size(); ++at) {
            const ptx::Instruction& instruction = kernel.program->code[at];
            const bool tests = instruction.guard && instruction.is(Opcode::bra, Opcode::exit);
            const bool acts = instruction.accesses_memory() || instruction.does(ptx::effect::waits);
            tally.tests += tests ? 1 : 0;
            tally.steady_tests +=
                tests && kernel.profile.guards[at] != (Profile::held | Profile::failed) ? 1 : 0;
            tally.unreached += acts && !reached[at] ? 1 : 0;
        }
    }
    return tally;
}

std::int64_t useful_threads(const Execution& execution) {
    std::int64_t count = 0;
    for (const Run& run : execution.launches) {
        std::vector<bool> writes(run.trace.threads.size());
        for (const BufferTrace& buffer : run.trace.buffers)
            for (const ThreadId thread : buffer.lowest_writer)
                if (thread < writes.size()) writes[thread] = true;
        count += std::ranges::count(writes, true);
    }
    return count;
}

std::int64_t useful_blocks(const Execution& execution) {
    std::int64_t count = 0;
    for (const Run& run : execution.launches) {
        std::set<std::size_t> blocks;
        for (std::size_t thread = 0; thread < run.trace.threads.size(); ++thread) {
            const ThreadRecord& record = run.trace.threads[thread];
            if (record.stores > 0 && record.element >= 0 &&
                record.buffer < run.launch.buffers.size() &&
                record.element < run.launch.buffers[record.buffer].layout.elements())
                blocks.insert(thread / static_cast<std::size_t>(run.launch.block.count()));
        }
        count += std::ssize(blocks);
    }
    return count;
}

} // namespace gridlens::diagnose
