#include "core/check/findings.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

namespace gridlens {
namespace {

constexpr std::size_t max_examples = 3;

bool has_fault(const Trace& trace, FindingKind kind) {
    return std::ranges::find(trace.faults, kind, &Fault::kind) != trace.faults.end();
}

/// A read of a shared cell that threads which left early never filled.
bool reads_after_early_exit(const Fault& fault) {
    return fault.kind == FindingKind::barrier_divergence && fault.space == Space::shared;
}

/// The fault as a reader should meet it.
Fault presented(Fault fault) {
    // The early exit gets a finding of its own, at the line to change.
    if (reads_after_early_exit(fault)) {
        fault.kind = FindingKind::uninitialized_read;
        fault.other.reset();
    }
    // A race stands at its write, whichever side an engine happened to see second.
    if (fault.other && fault.other->writes && !fault.party.writes)
        std::swap(fault.party, *fault.other);
    return fault;
}

Example example_of(const Launch& launch, const Fault& fault) {
    Example example{fault.party.thread, fault.other ? fault.other->thread : no_thread};
    if (fault.buffer) {
        const Layout& layout = launch.buffers[*fault.buffer].layout;
        const std::int64_t size_bytes = bytes_of(layout.type);
        const std::int64_t floor_bytes = fault.byte_offset - (fault.byte_offset & (size_bytes - 1));
        example.cell = layout.cell_at(floor_bytes / size_bytes);
    }
    return example;
}

Finding merge_faults(const Launch& launch, std::vector<Fault> faults) {
    std::ranges::sort(faults, {}, [](const Fault& fault) {
        return std::tuple(obscurity_of(fault), fault.party.thread, fault.party.instruction);
    });
    const Fault& first = faults.front();
    Finding finding{.kind = first.kind,
                    .memory = first.memory,
                    .buffer = first.buffer,
                    .where = first.party.where,
                    .fault = first};
    if (first.other) finding.other = first.other->where;
    for (const Fault& fault : faults) {
        finding.count += fault.count;
        const Example example = example_of(launch, fault);
        const bool known = std::ranges::any_of(finding.examples, [&](const Example& other) {
            return other.thread == example.thread && other.cell == example.cell;
        });
        if (!known && finding.examples.size() < max_examples) finding.examples.push_back(example);
    }
    return finding;
}

/// It has no `fault`, which tells it from threads that wait at different barriers.
Finding early_exit_finding(const EarlyExit& early) {
    return {.kind = FindingKind::barrier_divergence,
            .count = early.threads,
            .where = early.exit.where,
            .other = early.barrier.where,
            .examples = {{early.exit.thread, early.barrier.thread}}};
}

Finding finding_of_cells(const Launch& launch, const Trace& trace, const CellResults& cells,
                         FindingKind kind, const auto& counts) {
    const Buffer& buffer = launch.buffers[cells.buffer];
    const SharedArray<ThreadId>& writers = trace.buffers[cells.buffer].lowest_writer;
    Finding finding{.kind = kind, .memory = buffer.name, .buffer = cells.buffer};
    for (std::size_t at = 0; at < cells.states.size(); ++at) {
        if (!counts(at) || ++finding.count > max_examples) continue;
        const Cell cell = buffer.layout.cell_numbered(at);
        const auto element = static_cast<std::size_t>(buffer.layout.element_at(cell));
        finding.examples.push_back(
            {.thread = writers.empty() ? no_thread : writers[element], .cell = cell});
    }
    return finding;
}

} // namespace

Finding detached(const Finding& finding) {
    return {.kind = finding.kind,
            .count = finding.count,
            .memory = finding.memory,
            .where = finding.where,
            .message = finding.message};
}

int obscurity_of(const Fault& fault) {
    const auto* copy = std::get_if<CopyState>(&fault.detail);
    if (copy == nullptr) return 0;
    if (fault.party.writes && fault.other->writes) return 2;
    return copy->stage == CopyState::Stage::unissued ? 1 : 0;
}

bool early_exit_did_harm(const Trace& trace) {
    return trace.early_exit && std::ranges::any_of(trace.faults, reads_after_early_exit);
}

std::vector<Finding> trace_findings(const Launch& launch, const Trace& trace) {
    if (trace.refusal) return {{.kind = FindingKind::launch_refused, .count = 1}};

    std::map<std::tuple<SourceLine, FindingKind, std::string>, std::vector<Fault>> groups;
    for (const Fault& fault : trace.faults | std::views::transform(presented))
        groups[{fault.party.where, fault.kind, fault.memory}].push_back(fault);

    std::vector<Finding> findings;
    if (early_exit_did_harm(trace)) findings.push_back(early_exit_finding(*trace.early_exit));
    if (trace.cut_short && !has_fault(trace, FindingKind::timeout) &&
        !has_fault(trace, FindingKind::barrier_divergence))
        findings.push_back({.kind = FindingKind::timeout, .count = 1});
    for (auto& [key, faults] : groups) findings.push_back(merge_faults(launch, std::move(faults)));

    // What stopped the kernel comes before what it did on the way.
    std::ranges::stable_partition(findings, [](const Finding& finding) {
        return finding.kind == FindingKind::timeout || finding.kind == FindingKind::assertion ||
               finding.kind == FindingKind::barrier_divergence;
    });
    return findings;
}

std::vector<Finding> cell_findings(const Launch& launch, const Trace& trace,
                                   const CellResults& cells) {
    // A race leaves other values on each engine, so the cells that it touched prove nothing, unless
    // they only share a block with it and not one of them is right.
    const bool luck_counts =
        !cells.raced.empty() && (cells.right > 0 || has_fault(trace, FindingKind::write_race));
    std::vector<Finding> findings;
    if (cells.unwritten > 0)
        findings.push_back(
            finding_of_cells(launch, trace, cells, FindingKind::unwritten, [&](std::size_t at) {
                return cells.states[at] == CellState::unwritten;
            }));
    if (cells.wrong > 0)
        findings.push_back(
            finding_of_cells(launch, trace, cells, FindingKind::wrong_value, [&](std::size_t at) {
                return cells.states[at] == CellState::wrong &&
                       !(luck_counts && cells.raced[at] != 0);
            }));
    std::erase_if(findings, [](const Finding& finding) { return finding.count == 0; });
    return findings;
}

} // namespace gridlens
