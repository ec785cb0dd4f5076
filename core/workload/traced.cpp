// traced() of workload.hpp: one launch on an engine, with what a single run cannot settle.
#include <algorithm>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/compile/compile.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/engine/limits.hpp"
#include "core/workload/junk.hpp"
#include "core/workload/workload.hpp"

namespace gridlens {
namespace {

/// A loop that is closing in on its end gets up to this many times the default budget.
constexpr double max_extension = 64;

/// Counting registers takes a second compile, which a small block or a refused one can do without.
void add_resources(Run& run, const Control& control) {
    Launch& launch = run.launch;
    launch.constant_bytes = run.compilation->module().constant_bytes();
    launch.registers = 0;
    if (!refused_trace(*run.program, launch) &&
        launch.block.count() > threads_within_registers(max_registers))
        launch.registers = run.compilation->registers(run.program->symbol, control);
}

/// A larger budget, if the launch only ran out of turns in a loop that is going to end.
std::optional<std::uint64_t> extended_budget(const Run& run, const Control& control) {
    const std::vector<Fault>& faults = run.trace.faults;
    const auto timeout = std::ranges::find(faults, FindingKind::timeout, &Fault::kind);
    if (timeout == faults.end() || std::ranges::any_of(faults, [](const Fault& fault) {
            return fault.kind != FindingKind::timeout && !reads_junk(fault);
        }))
        return std::nullopt;

    const std::uint64_t usual = default_step_budget(run.launch);
    const std::uint64_t turns = std::max(usual, run.trace.step_budget);
    const std::optional<double> left =
        cpu::turns_left(*run.program, run.launch, timeout->party.thread, turns, control);
    if (!left) return std::nullopt;
    if (*left == 0) return run.trace.step_budget < usual ? std::optional(usual) : std::nullopt;

    const double needed = static_cast<double>(turns) + 1.1 * *left;
    if (needed > max_extension * static_cast<double>(usual))
        throw Error(timeout->party.where,
                    fmt::format("this loop may yet end, but would take {:.1g} turns or more. "
                                "If that is meant, allow them with --step-budget.",
                                needed));
    return std::max(static_cast<std::uint64_t>(needed), 2 * turns);
}

} // namespace

Run traced(Run run, const LaunchFix& fix, const Setup& setup) {
    if (fix.symbol.empty() || fix.symbol == run.program->symbol) {
        if (fix.of_launch && fix.where == run.origin.where) fix.of_launch(run.launch);
        if (fix.program) run.program = fix.program;
    }
    add_resources(run, setup.control);

    Recording recording = setup.recording;
    const bool may_extend = !recording.step_budget;
    do run.trace = setup.engine.run(*run.program, run.launch, recording, setup.control);
    while (may_extend && (recording.step_budget = extended_budget(run, setup.control)));
    run.trace = with_junk_judged(run, setup);
    return run;
}

} // namespace gridlens
