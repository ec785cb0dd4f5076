#include "app/shown/verdict.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/check/guesses.hpp"
#include "core/check/words.hpp"

namespace gridlens {
namespace {

/// After a race, another run may count otherwise.
std::string tally_of(const CellResults& cells) {
    return tally_words(cells) + (cells.raced.empty() ? "" : ", this time");
}

std::string tallies_of(const Execution& execution) {
    if (execution.kind == Execution::Kind::program)
        return counted(execution.launch_count, "launch");
    const std::vector<ResultView> results = execution.results();
    std::vector<std::string> tallies;
    for (const ResultView& result : results)
        if (!result.cells.expected.empty() || result.cells.unwritten > 0)
            tallies.push_back(tally_of(result.cells) +
                              (results.size() > 1 ? " in " + result.buffer.name : ""));
    return joined(tallies, "; ");
}

Status status_for(Verdict verdict, bool waived, std::int64_t findings, std::string tally) {
    switch (verdict) {
    case Verdict::fail: return {Tone::bad, counted(findings, "finding"), std::move(tally)};
    case Verdict::error: return {Tone::broken, "Could not check"};
    case Verdict::unchecked:
        return {Tone::unchecked, "Unchecked", "no findings, but values were not judged"};
    case Verdict::pass: break;
    }
    return {Tone::good, waived ? fmt::format("No findings, {}", accesses_only) : "No findings",
            std::move(tally)};
}

} // namespace

Status status_of(const Checked& checked) {
    const Execution& execution = checked.execution;
    std::int64_t findings = 0;
    for (const Report* report : execution.reports()) findings += std::ssize(report->findings);
    Status status =
        status_for(checked.verdict(), execution.waived(), findings, tallies_of(execution));
    if (is_doubted(execution)) status.detail = "no run has confirmed this draft's guesses";
    if (status.tone == Tone::broken) status.detail = execution.incomplete;
    return status;
}

Status status_of(const Report& report) {
    const bool judged = report.cells() && !report.cells()->expected.empty();
    Status status = status_for(report.verdict(), report.waived, std::ssize(report.findings),
                               judged ? tally_of(*report.cells()) : "");
    if (status.tone == Tone::good && !judged && !report.waived) status.tone = Tone::neutral;
    return status;
}

std::string launch_words(const Execution& execution, std::size_t launch) {
    if (launch >= execution.launches.size()) return "what the host code left";
    return fmt::format("launch {}, {}", launch + 1, execution.launches[launch].launch.kernel);
}

std::string pass_words(const Execution& execution) {
    if (execution.waived())
        return "Every access is in order. Values were waived, so they may still be wrong.";
    const SharedOracle& oracle = execution.oracle;
    const bool by_formula = !oracle || oracle->formula;
    return fmt::format("Every cell agrees with {}, and every access is in order.",
                       by_formula             ? "the formula"
                       : oracle->text.empty() ? "the expected values"
                                              : "the reference");
}

std::string report_words(const Checked& checked) {
    const Execution& execution = checked.execution;
    std::vector<std::string> lines{status_of(checked).line()};
    const auto add = [&](const std::string& line) {
        if (!line.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
    };
    if (execution.failed()) add(execution.incomplete);
    for (const Cause& cause : execution.causes()) {
        add(cause.message);
        if (cause.launch)
            add("This launch passes: " + *cause.launch);
        else
            add(cause.diff);
    }
    const std::vector<const Report*> reports = execution.reports();
    for (std::size_t launch = 0; launch < reports.size(); ++launch) {
        const bool named = execution.launches.size() > 1 && launch < execution.launches.size();
        for (const Finding& finding : reports[launch]->findings)
            add((named ? "In " + launch_words(execution, launch) + ": " : "") + finding.message);
    }
    std::ranges::for_each(execution.unjudged(), add);
    for (const Report* report : reports) std::ranges::for_each(report->notes, add);
    return joined(lines, "\n");
}

} // namespace gridlens
