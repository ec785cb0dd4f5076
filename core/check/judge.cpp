#include "core/check/judge.hpp"

#include <algorithm>

#include "core/check/cells.hpp"
#include "core/check/coordinates.hpp"
#include "core/check/findings.hpp"
#include "core/check/notes.hpp"

namespace gridlens {
namespace {

void add_result(Report& report, const Run& run, std::size_t index, const Arithmetic& arithmetic) {
    const Buffer& buffer = run.launch.buffers[index];
    const Expected* expected = run.oracle ? run.oracle->expected_of(buffer.name) : nullptr;
    std::optional<Tolerance> tolerance;
    if (expected != nullptr) tolerance.emplace(*run.oracle, *expected, arithmetic);
    const CellResults& cells = report.results.emplace_back(
        judge_cells(run.launch, run.trace, index, expected, tolerance ? &*tolerance : nullptr));

    // The cells that a kernel never got to would only bury the reason why it did not.
    if (run.trace.refusal || run.trace.cut_short) return;
    if (buffer.output)
        std::ranges::move(cell_findings(run.launch, run.trace, cells),
                          std::back_inserter(report.findings));
    else if (run.oracle && cells.unwritten > 0)
        report.notes.push_back(partly_written_note(buffer, cells));
    if (cells.wrong > 0)
        if (auto note = other_order_note(run.launch, run.trace, index))
            report.notes.push_back(std::move(*note));
    if (cells.wrong > 0 && !run.oracle->formula)
        if (auto note =
                near_miss_note(buffer, run.trace.buffers[index].content.span(), cells, *tolerance))
            report.notes.push_back(std::move(*note));
    if (expected != nullptr && cells.unchecked > 0)
        std::ranges::move(undecided_words(buffer, cells, *expected, *tolerance),
                          std::back_inserter(report.unjudged));
}

std::vector<std::size_t> marked_outputs(const Launch& launch) {
    std::vector<std::size_t> outputs;
    for (std::size_t index = 0; index < launch.buffers.size(); ++index)
        if (launch.buffers[index].output) outputs.push_back(index);
    return outputs;
}

/// Where no buffer is marked as a result, all that the kernel wrote may be one.
void say_what_is_unjudged(Report& report, const Run& run, const std::vector<std::size_t>& marked) {
    if (!has_stored(run)) {
        if (!report.failed()) report.unjudged = {std::string(no_stores_words)};
        return;
    }
    report.waived = run.oracle->waived;
    std::vector<std::string> names;
    for (const std::size_t index : marked.empty() ? written_buffers(run.trace) : marked)
        if (const std::string& name = run.launch.buffers[index].name;
            !run.oracle->expected_of(name))
            names.push_back(name);
    if (report.results.empty()) names.emplace_back("its __device__ variables");
    if (!names.empty() && !report.waived)
        report.unjudged.push_back(unjudged_words(std::move(names), run.oracle->remedy));
}

} // namespace

std::vector<std::size_t> written_buffers(const Trace& trace) {
    std::vector<std::size_t> written;
    for (std::size_t index = 0; index < trace.buffers.size(); ++index)
        if (std::ranges::any_of(trace.buffers[index].writes, [](auto count) { return count > 0; }))
            written.push_back(index);
    return written;
}

bool has_stored(const Run& run) {
    if (!written_buffers(run.trace).empty()) return true;
    return run.program && std::ranges::any_of(run.program->regions, [&](const ptx::Region& region) {
               const auto after = run.trace.globals.find(region.symbol);
               const auto given = run.launch.globals.find(region.symbol);
               return after != run.trace.globals.end() &&
                      after->second !=
                          (given == run.launch.globals.end() ? region.content : given->second);
           });
}

Report judge(const Run& run, const Arithmetic& arithmetic) {
    Report report{.findings = trace_findings(run.launch, run.trace)};
    const std::vector<std::size_t> marked = marked_outputs(run.launch);
    for (const std::size_t index : marked) add_result(report, run, index, arithmetic);
    if (const auto most = most_written_buffer(run.trace); marked.empty() && most)
        add_result(report, run, *most, arithmetic);
    std::ranges::stable_partition(
        report.results, [](const CellResults& cells) { return cells.wrong + cells.unwritten > 0; });
    if (const CellResults* shown = report.cells())
        report.coordinates = own_coordinates(run.launch, run.trace, shown->buffer);

    const Evidence evidence{run.launch, run.trace, report, run.program.get()};
    for (Finding& finding : report.findings) finding.message = message_for(finding, evidence);
    if (run.trace.refusal) return report;
    if (run.program && run.program->optimized) report.notes.emplace_back(optimized_note);
    if (run.trace.cut_short && !marked.empty()) report.notes.emplace_back(unfinished_note);
    if (!run.trace.cut_short && run.oracle) say_what_is_unjudged(report, run, marked);
    std::ranges::move(notes_for(run.trace), std::back_inserter(report.notes));
    return report;
}

Report judge(const Run& run) {
    return judge(run, run.program ? arithmetic_of(*run.program) : Arithmetic{});
}

Run judged(Run run) {
    run.report = judge(run);
    if (const CellResults* shown = run.report.cells()) run.launch.output = shown->buffer;
    return run;
}

} // namespace gridlens
