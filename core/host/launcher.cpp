#include "core/host/launcher.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "core/engine/limits.hpp"
#include "core/host/blame.hpp"
#include "core/host/copies.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::host {
namespace {

/// Enough for a timing loop with a few kernels in its body. Each holds its buffers twice over.
constexpr std::size_t max_precedents = 4;

std::shared_ptr<const Content> state_of(Allocation& allocation) {
    return allocation.touched() ? allocation.snapshot() : nullptr;
}

bool same_content(const std::shared_ptr<const Content>& a,
                  const std::shared_ptr<const Content>& b) {
    return a == b || (a && b && *a == *b);
}

bool same_request(const Launch& a, const Launch& b) {
    return a.grid == b.grid && a.block == b.block && a.arguments == b.arguments &&
           a.dynamic_shared_bytes == b.dynamic_shared_bytes &&
           a.max_shared_bytes == b.max_shared_bytes;
}

/// An access a little past a buffer seldom faults on a real GPU, so the program goes on as there.
Outcome outcome_of(const Trace& trace, const ptx::Program& program) {
    Outcome outcome{.cut_short = trace.cut_short};
    if (trace.refusal)
        outcome.refusal =
            trace.refusal->limit == Refusal::Limit::shared_bytes ? Status::invalid_value
            : trace.refusal->limit == Refusal::Limit::registers  ? Status::out_of_resources
                                                                 : Status::invalid_configuration;
    for (const Fault& fault : trace.faults) {
        const bool far =
            fault.buffer && std::abs(fault.byte_offset) > std::int64_t{device_memory_bytes};
        if (is_wild(fault) || far) outcome.fault = Status::illegal_address;
        if (fault.space == Space::local &&
            program.code[fault.party.instruction].is(ptx::Opcode::atom, ptx::Opcode::red))
            outcome.fault = Status::launch_failure;
        if (fault.kind == FindingKind::misaligned) outcome.fault = Status::misaligned_address;
        if (fault.kind == FindingKind::assertion)
            outcome.fault = fault.text.empty() ? Status::launch_failure : Status::assertion;
    }
    return outcome;
}

} // namespace

Outcome Launcher::launch(const Call& call, const Kernel& kernel, Launch launch) {
    if (machine_.execution.kind == Execution::Kind::host_function &&
        machine_.launches.count() == max_host_function_launches)
        throw Error(
            fmt::format("it has made {} launches, which is the limit", max_host_function_launches));
    const SourceLine where = machine_.lines.of(call.stack);
    auto precedent = std::ranges::find_if(precedents_, [&](const Precedent& earlier) {
        return earlier.program == kernel.program && earlier.where == where &&
               same_request(earlier.launch, launch) && would_recur(earlier);
    });
    if (precedent != precedents_.end()) {
        machine_.launches.repeat(precedent->entry);
    } else {
        if (precedents_.size() == max_precedents) precedents_.pop_back();
        precedents_.push_front(machine_.child.excused(
            [&] { return run_anew(call, kernel, {kernel.program, where, std::move(launch)}); }));
        precedent = precedents_.begin();
    }
    for (const Effect& effect : precedent->effects) {
        Allocation& allocation = *effect.allocation;
        judge_transfers(machine_.mistakes, allocation);
        if (!effect.writer) continue;
        allocation.restore(effect.after);
        allocation.writer = effect.writer;
        machine_.memory.publish(allocation);
    }
    if (precedent->outcome.refusal == Status::success)
        machine_.streams.submit(call, precedent->launch.kernel, precedent->footprints);
    machine_.child.print(precedent->printed);
    return precedent->outcome;
}

/// A launch is a function of what it reads. Memory that it only writes may also be as it left it.
bool Launcher::would_recur(const Precedent& precedent) {
    return std::ranges::all_of(precedent.effects, [&](const Effect& effect) {
        Allocation& allocation = *effect.allocation;
        if (allocation.freed && machine_.memory.find(allocation.address()) != effect.allocation)
            return false;
        machine_.memory.fetch(allocation);
        const std::shared_ptr<const Content> now = state_of(allocation);
        return (!effect.read && same_content(now, effect.after)) ||
               same_content(now, effect.before);
    });
}

Launcher::Precedent Launcher::run_anew(const Call& call, const Kernel& kernel,
                                       Precedent precedent) {
    refused_trace(*kernel.program,
                  precedent.launch); // throws for too many threads, before any copy
    Run bound{kernel.program,
              kernel.compilation,
              precedent.launch,
              {.where = precedent.where, .library = kernel.library}};
    for (const AllocationPointer& allocation :
         bind_memory(bound.launch, *bound.program, machine_.memory, *kernel.variables))
        precedent.effects.push_back({allocation, state_of(*allocation)});
    if (kernel.library)
        bound.origin.inferred.push_back(fmt::format(
            "{} did not run: a traced kernel with the same contract did.", bound.launch.kernel));
    const std::string stage =
        fmt::format("launch {}: {}", machine_.launches.count() + 1, bound.launch.kernel);
    control_.progress(stage, 0);

    auto [run, exposure, unwritten_are_due] = examine_(std::move(bound));
    const Run& shown = exposure ? *exposure : run;
    store_results(run, unwritten_are_due ? shown.report.cells() : nullptr, machine_.memory,
                  *kernel.variables);
    precedent.printed = run.trace.printed;
    precedent.outcome = outcome_of(run.trace, *run.program);
    const Run own = run;
    if (exposure) run = std::move(*exposure);

    run.origin.line = launch_words(*run.program, run.launch);
    for (std::size_t slot = 0; slot < run.launch.buffers.size() && !run.trace.faults.empty();
         ++slot)
        run.origin.allocations.push_back(
            run.launch.buffers[slot].name.empty()
                ? SourceLine{}
                : machine_.lines.of(machine_.memory.slots()[slot]->allocated));
    // Where the host is to blame, a search of the kernel for a cause would only mislead.
    if (std::optional<Cause> cause = blame_host(machine_, call, run))
        run.report.causes = {std::move(*cause)};
    precedent.entry = machine_.launches.add(run);
    note_effects(precedent, own);
    control_.progress(stage, 1); // the program may print again
    return precedent;
}

void Launcher::note_effects(Precedent& precedent, const Run& run) {
    std::vector<Footprint> footprints = footprints_of(run, machine_.memory);
    const CellResults* cells = run.report.cells();
    for (Effect& effect : precedent.effects) {
        const Allocation& allocation = *effect.allocation;
        effect.after = state_of(*effect.allocation);
        const std::size_t slot = allocation.slot.value_or(run.launch.buffers.size());
        if (!allocation.variable) effect.read = was_read(run.trace, slot);
        if (effect.after == effect.before) continue;
        if (allocation.variable && allocation.host_visible())
            footprints.push_back({effect.allocation, Access::update, {{0, allocation.size_bytes}}});
        Writer& writer =
            effect.writer.emplace(Writer{.kernel = run.launch.kernel, .entry = precedent.entry});
        if (slot < run.launch.buffers.size()) writer.layout = run.launch.buffers[slot].layout;
        if (cells && cells->buffer == slot) writer.unwritten_cells = cells->unwritten;
        if (slot < run.trace.buffers.size()) writer.writes = run.trace.buffers[slot].writes;
    }
    precedent.footprints = std::make_shared<const std::vector<Footprint>>(std::move(footprints));
}

} // namespace gridlens::host
