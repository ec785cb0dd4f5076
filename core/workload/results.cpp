#include "core/workload/results.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "core/check/judge.hpp"
#include "core/check/notes.hpp"
#include "core/check/words.hpp"
#include "core/infer/shapes.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens {
namespace {

bool wrote(const Run& run, std::size_t slot) {
    return slot < run.trace.buffers.size() && !run.trace.buffers[slot].writes.empty();
}

/// The device's memory in the shape of one of the case's buffers, if it holds the same cells.
std::optional<Layout> as_copy(const Layout& memory, std::span<const std::byte> held,
                              const Layout& original, std::span<const std::byte> content) {
    const auto layout = infer::as_shape(memory, original.extents, original.order);
    if (!layout || layout->type != original.type ||
        !std::ranges::equal(values_of(*layout, held).bytes, values_of(original, content).bytes))
        return std::nullopt;
    return layout;
}

bool is_about_cells(const Finding& finding) {
    return finding.kind == FindingKind::unwritten || finding.kind == FindingKind::wrong_value;
}

class ResultJudge {
public:
    explicit ResultJudge(Execution& execution)
        : execution_(execution), buffers_(execution.buffers), slots_(buffers_.size()) {
        std::set<const ptx::Program*> programs;
        for (const Run& run : execution.launches)
            if (programs.insert(run.program.get()).second) arithmetic_.add(*run.program);
    }

    void take_own_slots() {
        for (std::size_t index = 0; index < buffers_.size(); ++index) slots_[index] = index;
    }

    /// Stores to host memory are not seen, so one of a right value that equals the junk leaves no
    /// trace.
    void credit_junk_that_is_right() const {
        for (const Expected& expected : execution_.oracle->results) {
            const Layout& layout = buffers_[expected.buffer].layout;
            BufferTrace& after = execution_.after[expected.buffer];
            std::vector<std::uint32_t> writes(after.writes.begin(), after.writes.end());
            for (std::size_t cell = 0; std::cmp_less(cell, layout.cells()); ++cell) {
                const std::int64_t element = layout.element_at(layout.cell_numbered(cell));
                if (expected.left_alone.empty() || expected.left_alone[cell] == 0)
                    writes[std::size_t(element)] |=
                        expected.values[cell] ==
                        load_number(layout.type, after.content.span(), element);
            }
            after.writes = SharedArray(std::move(writes));
        }
    }

    void find_copies() {
        for (std::size_t index = 0; index < buffers_.size(); ++index)
            if (buffers_[index].output) find_source_of_result(index);
        for (std::size_t index = 0; index < buffers_.size(); ++index)
            if (!slots_[index] && buffers_[index].uninitialized.empty()) find_copy_of_input(index);
    }

    void judge_results() {
        Run host{.launch = {.buffers = buffers_},
                 .trace = {.buffers = execution_.after},
                 .oracle = execution_.oracle};
        std::map<Run*, std::vector<std::size_t>> by_writer;
        for (std::size_t index = 0; index < buffers_.size(); ++index) {
            if (!buffers_[index].output) continue;
            Run* writer = last_writer(index);
            if (writer != nullptr) by_writer[writer].push_back(index);
            host.launch.buffers[index].output = writer == nullptr;
        }
        for (auto& [writer, results] : by_writer) judge_in(*writer, results);
        if (by_writer.empty() || std::ranges::any_of(host.launch.buffers, &Buffer::output))
            judge_on_host(host);
        for (std::size_t index = 0; index < buffers_.size(); ++index) check_input(index);
    }

private:
    void find_source_of_result(std::size_t index) {
        for (const Run& run : execution_.launches | std::views::reverse)
            for (const std::size_t slot : written_buffers(run.trace))
                if (adopt(index, slot,
                          as_copy(run.launch.buffers[slot].layout,
                                  run.trace.buffers[slot].content.span(), buffers_[index].layout,
                                  execution_.after[index].content.span())))
                    return;
    }

    void find_copy_of_input(std::size_t index) {
        for (const Run& run : execution_.launches)
            for (std::size_t slot = 0; const Buffer& copy : run.launch.buffers)
                if (adopt(index, slot++,
                          as_copy(copy.layout, copy.content.span(), buffers_[index].layout,
                                  buffers_[index].content.span())))
                    return;
    }

    /// Gives the allocation the buffer's name and shape in every launch, unless it has another's.
    bool adopt(std::size_t index, std::size_t slot, const std::optional<Layout>& layout) {
        if (!layout || std::ranges::count(slots_, slot) > 0) return false;
        slots_[index] = slot;
        const std::string& name = buffers_[index].name;
        for (Run& run : execution_.launches) {
            if (slot >= run.launch.buffers.size()) continue;
            Buffer& copy = run.launch.buffers[slot];
            if (copy.layout.type != layout->type || copy.layout.elements() != layout->elements())
                continue;
            // A copy back of cells that nothing wrote is told better by the result's own finding.
            std::erase_if(execution_.host.findings, [&](const Finding& finding) {
                return buffers_[index].output && finding.kind == FindingKind::unwritten &&
                       finding.memory == copy.name;
            });
            for (Buffer& other : run.launch.buffers)
                if (other.name == name) other.name += '_';
            copy.name = name;
            copy.layout = *layout;
            for (Fault& fault : run.trace.faults)
                if (fault.buffer) fault.memory = run.launch.buffers[*fault.buffer].name;
            run.origin.line = launch_words(*run.program, run.launch);
            report_anew(run, judge(run));
        }
        return true;
    }

    /// Keeps what the stand-in runtime has added to the launch's report.
    static void report_anew(Run& run, Report report) {
        for (Finding& finding : run.report.findings)
            if (is_about_cells(finding) && !run.launch.buffers[*finding.buffer].output)
                report.findings.push_back(std::move(finding));
        report.causes = std::move(run.report.causes);
        std::erase_if(report.notes,
                      [&](auto& note) { return std::ranges::count(run.report.notes, note) > 0; });
        report.notes.insert(report.notes.begin(), run.report.notes.begin(), run.report.notes.end());
        if (run.trace.refusal) return;
        run.report = std::move(report);
        if (const CellResults* shown = run.report.cells()) run.launch.output = shown->buffer;
    }

    /// Null unless the result is as that launch left it.
    [[nodiscard]] Run* last_writer(std::size_t index) const {
        for (Run& run : execution_.launches | std::views::reverse) {
            if (!slots_[index] || !wrote(run, *slots_[index])) continue;
            const Buffer& held = run.launch.buffers[*slots_[index]];
            const bool as_left =
                held.name == buffers_[index].name &&
                as_copy(held.layout, run.trace.buffers[*slots_[index]].content.span(),
                        buffers_[index].layout, execution_.after[index].content.span());
            return as_left ? &run : nullptr;
        }
        return nullptr;
    }

    /// For each element of a result in `last`: whether anything wrote it, in that launch or before.
    [[nodiscard]] SharedArray<std::uint32_t> all_writes(const Run& last, std::size_t index) const {
        const std::size_t slot = *slots_[index];
        const Buffer& held = last.launch.buffers[slot];
        std::vector<std::uint32_t> writes(static_cast<std::size_t>(held.layout.elements()));
        for (const Run& run : execution_.launches)
            if (wrote(run, slot) && run.trace.buffers[slot].writes.size() == writes.size())
                std::ranges::transform(writes, run.trace.buffers[slot].writes, writes.begin(),
                                       std::bit_or{});
        // A memset or a copy writes too.
        for (std::size_t element = 0;
             element < writes.size() && !buffers_[index].uninitialized.empty(); ++element)
            writes[element] |= held.is_uninitialized(static_cast<std::int64_t>(element)) ? 0 : 1;
        return SharedArray(std::move(writes));
    }

    /// Whether the launch makes the results all by itself, from the case's own inputs.
    [[nodiscard]] bool does_it_all(const Run& writer) const {
        const auto is_declared = [&](const Buffer& buffer) {
            return buffer.name.empty() ||
                   std::ranges::count(buffers_, buffer.name, &Buffer::name) > 0;
        };
        return std::ranges::all_of(writer.launch.buffers, is_declared) &&
               std::ranges::all_of(execution_.launches,
                                   [&](const Run& run) { return &run == &writer; });
    }

    void judge_in(Run& writer, std::span<const std::size_t> results) const {
        // As if this launch had done the others' stores too.
        Run whole = writer;
        whole.oracle = execution_.oracle;
        for (const std::size_t index : results) {
            const std::size_t slot = *slots_[index];
            whole.launch.buffers[slot].output = writer.launch.buffers[slot].output = true;
            whole.trace.buffers[slot].writes = all_writes(writer, index);
        }
        report_anew(writer, judge(whole, arithmetic_));
        if (does_it_all(writer)) writer.oracle = execution_.oracle;
    }

    void judge_on_host(const Run& host) const {
        Report report = judge(host, arithmetic_);
        std::ranges::move(execution_.host.findings, std::back_inserter(report.findings));
        std::ranges::move(execution_.host.notes, std::back_inserter(report.notes));
        execution_.host = std::move(report);
    }

    /// A kernel's store to an input is a finding of its launch. This finds those of host code.
    void check_input(std::size_t index) const {
        const Buffer& input = buffers_[index];
        const SharedArray<std::uint32_t>& writes = execution_.after[index].writes;
        const std::int64_t changed = std::ssize(writes) - std::ranges::count(writes, 0U);
        if (!input.read_only || changed == 0 ||
            std::ranges::count(execution_.finding_kinds(), FindingKind::input_overwritten) > 0)
            return;
        execution_.host.findings.push_back(
            {.kind = FindingKind::input_overwritten,
             .count = static_cast<std::uint64_t>(changed),
             .memory = input.name,
             .message = fmt::format("The host function changed {} of {}, which is only an input.",
                                    counted(changed, "element"), name_words(input.name))});
    }

    Execution& execution_;
    const std::vector<Buffer>& buffers_;
    std::vector<std::optional<std::size_t>> slots_; ///< by buffer: where the launches have it
    Arithmetic arithmetic_;
};

} // namespace

Execution with_results_judged(Execution execution, Pointers pointers) {
    if (execution.after.empty()) return execution; // it did not return
    ResultJudge judge(execution);
    if (pointers == Pointers::device) {
        judge.take_own_slots();
    } else {
        judge.credit_junk_that_is_right();
        judge.find_copies();
    }
    judge.judge_results();
    // Host code may have computed the results all by itself.
    if (execution.launch_count > 0 && !execution.failed() &&
        std::ranges::none_of(execution.launches, has_stored))
        execution.host.unjudged = {std::string(no_stores_words)};
    return execution;
}

} // namespace gridlens
