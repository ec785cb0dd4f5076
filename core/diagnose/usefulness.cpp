#include "core/diagnose/usefulness.hpp"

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
        std::set<ThreadId> writers;
        for (const BufferTrace& buffer : run.trace.buffers)
            writers.insert(buffer.lowest_writer.begin(), buffer.lowest_writer.end());
        writers.erase(no_thread);
        count += std::ssize(writers);
    }
    return count;
}

} // namespace gridlens::diagnose
