#include "app/window/model/inspection.hpp"

#include <numeric>
#include <set>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/inspect/cell.hpp"
#include "core/inspect/steps.hpp"
#include "core/inspect/traffic.hpp"

namespace gridlens::window {
namespace {

using viz::Emphasis;

/// Of several writers the highest, which is the one that the cell's explanation follows.
ThreadId thread_behind(const Outcome& outcome, const BufferCell& at) {
    const Layout& layout = outcome.run.launch.buffers[at.buffer].layout;
    const SharedArray<ThreadId>& writers = outcome.run.trace.buffers[at.buffer].highest_writer;
    const auto element = static_cast<std::size_t>(layout.element_at(at.cell));
    if (element < writers.size() && writers[element] != no_thread) return writers[element];
    const viz::Subject& subject = *outcome.subject;
    if (at.buffer != subject.output || !layout.contains(at.cell) ||
        !is_missed(subject, at.buffer, at.cell))
        return no_thread;
    return subject.map.thread_at(subject.slicing().site_of(at.cell));
}

std::vector<ThreadId> threads_in_scope(const Launch& launch, ThreadId thread, Scope scope) {
    const auto block_threads = static_cast<ThreadId>(launch.block.count());
    const ThreadId within = thread % block_threads;
    ThreadId first = within, end = within + 1;
    if (scope == Scope::warp || scope == Scope::block) {
        const ThreadId width = scope == Scope::warp ? inspect::warp_lanes : block_threads;
        first = within / width * width;
        end = std::min(first + width, block_threads);
    }
    std::vector<ThreadId> threads(end - first);
    std::iota(threads.begin(), threads.end(), thread - within + first);
    return threads;
}

struct Footprint {
    std::set<BufferCell> read, written, stray;
};

/// The cells of buffers that some successive threads of the logged block touched.
Footprint footprint_of(const LoggedBlock& block, std::span<const ThreadId> threads,
                       const Control& control) {
    const Run& run = block.outcome->run;
    const std::int64_t first = threads.front() % run.launch.block.count();
    Footprint footprint;
    const auto follow = [&](std::size_t, const Step& step) {
        const ptx::Instruction& instruction = run.program->code[step.instruction];
        if (!instruction.accesses_memory() || inspect::is_private(*run.program, step)) return;
        for (std::size_t lane = 0; lane < step.addresses.size(); ++lane) {
            if (step.threads[lane] < first || step.threads[lane] >= first + std::ssize(threads))
                continue;
            const inspect::Place place =
                inspect::place_of(*run.program, run.launch, step.addresses[lane]);
            if (!place.buffer) continue;
            const Layout& layout = run.launch.buffers[*place.buffer].layout;
            for (std::int64_t part = 0; part * bytes_of(layout.type) < instruction.access_bytes();
                 ++part) {
                const Cell cell = layout.cell_at(place.element + part);
                auto& cells = instruction.is(ptx::Opcode::ld) ? footprint.read : footprint.written;
                (layout.contains(cell) ? cells : footprint.stray).insert({*place.buffer, cell});
            }
        }
    };
    block.log.for_each_step(follow, control);
    return footprint;
}

void show_footprint(Inspection& inspection, const LoggedBlock& block, ThreadId thread, Scope scope,
                    const Control& control) {
    const Outcome& outcome = *block.outcome;
    const Launch& launch = outcome.run.launch;
    const std::vector<ThreadId> threads = threads_in_scope(launch, thread, scope);
    const Footprint footprint = footprint_of(block, threads, control);
    const char* who = scope == Scope::block ? "block" : scope == Scope::warp ? "warp" : "thread";
    const auto add = [&](const std::set<BufferCell>& cells, Emphasis emphasis, const char* verb) {
        inspection.overlay.add_cells(
            *outcome.subject, std::vector(cells.begin(), cells.end()), emphasis,
            fmt::format("this {} {}: {}{}", who, verb, number_words(std::ssize(cells)),
                        block.log.truncated ? " or more" : ""));
    };
    add(footprint.read, Emphasis::read, "read");
    add(footprint.written, Emphasis::related, "wrote");
    add(footprint.stray, Emphasis::misread, "strayed to");
    inspection.overlay.add_threads(*outcome.subject, threads, Emphasis::selected, "");
    if (threads.size() == 1) return;

    const auto stored = [&](ThreadId id) { return outcome.run.trace.threads[id].stores > 0; };
    const Dim3 index = launch.block_index(thread);
    const std::string name = fmt::format("({}, {}{})", index.x, index.y,
                                         launch.grid.z > 1 ? fmt::format(", {}", index.z) : "");
    inspection.summary = {scope == Scope::block
                              ? "Block " + name
                              : fmt::format("Warp {} of block {}",
                                            thread % launch.block.count() / inspect::warp_lanes,
                                            name),
                          {{"threads", fmt::format("{}, of which {} stored", threads.size(),
                                                   std::ranges::count_if(threads, stored))},
                           {"read", counted(std::ssize(footprint.read), "cell")},
                           {"wrote", counted(std::ssize(footprint.written), "cell")},
                           {"strayed to", counted(std::ssize(footprint.stray), "element")}}};
}

void show_history(Inspection& inspection, const Outcome& outcome, BufferCell cell,
                  const Control& control) {
    const CellHistory history = explain_cell(outcome.execution(), outcome.launch, cell, control);
    inspection.explanation = describe(outcome.execution(), history);
    inspection.overlay.add_history(*outcome.subject, history);
    if (history.writer != no_thread) inspection.lines.push_back(history.store);
}

void tell_of_thread(Inspection& inspection, const LoggedBlock& block, ThreadId thread,
                    const Control& control) {
    const Run& run = block.outcome->run;
    inspection.thread_title = thread_words(run.launch, thread);
    inspection.story = inspect::thread_story(*run.program, run.launch, block.log, thread, control);
    for (const VariableTrace& variable : run.trace.variables)
        if (variable.values[thread] != unassigned)
            inspection.variables.push_back(
                {variable.name, std::to_string(variable.values[thread])});
}

} // namespace

Selection cell_selection(const Launch& launch, BufferCell cell) {
    const viz::Site site = viz::Slicing(launch.buffers[cell.buffer].layout).site_of(cell.cell);
    return {.scope = Scope::cell, .cell = BufferCell{cell.buffer, site.at}, .slice = site.slice};
}

Selection thread_selection(const Launch& launch, ThreadId thread, Scope scope) {
    return {.scope = scope,
            .thread = std::pair{launch.block_index(thread), launch.thread_index(thread)}};
}

Selection selection_at(const Picture& picture, const viz::Layer& layer, viz::Site site) {
    const Run& run = picture.outcome->run;
    if (layer.buffer && !picture.of_threads)
        if (const std::optional<Cell> cell = layer.cell_at(site))
            return cell_selection(run.launch, {*layer.buffer, *cell});
    const ThreadId thread = layer.thread_at ? layer.thread_at(site) : no_thread;
    return thread < run.trace.threads.size() ? thread_selection(run.launch, thread) : Selection{};
}

Focus focus_of(const Outcome& outcome, const Selection& selection) {
    const Run& run = outcome.run;
    Focus focus;
    if (selection.scope == Scope::finding && selection.finding < run.report.findings.size()) {
        const Finding& finding = run.report.findings[selection.finding];
        if (!finding.examples.empty()) {
            const Example& first = finding.examples.front();
            focus.thread = first.thread;
            if (finding.buffer && first.cell) focus.cell = {*finding.buffer, *first.cell};
        }
    } else if (selection.thread) {
        const auto& [block, thread] = *selection.thread;
        focus.thread = thread_id(run.launch, {block, thread}).value_or(no_thread);
    } else if (selection.cell) {
        focus.cell = selection.cell;
        if (focus.cell->buffer == the_output)
            focus.cell->buffer = outcome.subject->output.value_or(0);
        if (focus.cell->buffer >= run.launch.buffers.size()) return {};
        const Layout& layout = run.launch.buffers[focus.cell->buffer].layout;
        // A slice that has shrunk must not hand the selection on to the next.
        const bool below_slice = layout.rank() > 2 && selection.cell->buffer != the_output &&
                                 selection.cell->cell.row >= layout.slice_rows();
        if (layout.cells() == 0 || below_slice) return {};
        focus.cell->cell.row += selection.slice * layout.slice_rows();
        focus.thread = thread_behind(outcome, *focus.cell);
    }
    if (focus.thread >= run.trace.threads.size()) return {focus.cell};
    const ThreadRecord& record = run.trace.threads[focus.thread];
    if (!focus.cell && record.stores > 0)
        focus.cell = {record.buffer,
                      run.launch.buffers[record.buffer].layout.cell_at(record.element)};
    return focus;
}

std::optional<std::int64_t> slice_of(const Outcome& outcome, const Selection& selection) {
    const viz::Subject& subject = *outcome.subject;
    const Focus focus = focus_of(outcome, selection);
    const bool stands_on_one = focus.thread != no_thread && subject.map.by_z;
    if (stands_on_one && (selection.thread || !focus.cell))
        return subject.map.box_of(focus.thread).slice;
    if (!focus.cell || !subject.follows(focus.cell->buffer)) return std::nullopt;
    return subject.slicings[focus.cell->buffer].site_of(focus.cell->cell).slice;
}

Inspection inspect_selection(const Outcome& outcome, const Selection& selection,
                             const LoggedBlock* block, const Control& control) {
    const Run& run = outcome.run;
    const Focus focus = focus_of(outcome, selection);
    Inspection inspection;
    if (block != nullptr) {
        inspection.summary = viz::thread_tip(*outcome.subject, focus.thread);
        tell_of_thread(inspection, *block, focus.thread, control);
    }

    const bool of_cell = selection.scope == Scope::cell || selection.scope == Scope::finding;
    if (of_cell && focus.cell) {
        const auto [buffer, cell] = *focus.cell;
        const Layout& layout = run.launch.buffers[buffer].layout;
        inspection.summary = viz::element_tip(*outcome.subject, buffer, layout.element_at(cell));
        if (run.program && run.report.cells_of(buffer) && layout.contains(cell))
            show_history(inspection, outcome, *focus.cell, control);
        else if (block != nullptr)
            show_footprint(inspection, *block, focus.thread, Scope::thread, control);
        inspection.overlay.add_cells(*outcome.subject, {&*focus.cell, 1}, Emphasis::selected, "");
    } else if (block != nullptr) {
        show_footprint(inspection, *block, focus.thread, selection.scope, control);
    }
    return inspection;
}

} // namespace gridlens::window
