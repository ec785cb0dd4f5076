#include "core/check/execution.hpp"

#include "core/check/guesses.hpp"
#include <algorithm>
#include <tuple>

namespace gridlens {

std::vector<const Report*> Execution::reports() const {
    std::vector<const Report*> all;
    for (const Run& run : launches) all.push_back(&run.report);
    all.push_back(&host);
    return all;
}

Verdict Execution::verdict() const {
    Verdict verdict = Verdict::pass;
    for (const Report* report : reports()) verdict = worse(verdict, report->verdict());
    return incomplete.empty() || verdict == Verdict::fail ? verdict : Verdict::error;
}

bool Execution::waived() const { return std::ranges::any_of(reports(), &Report::waived); }

std::vector<FindingKind> Execution::finding_kinds() const {
    std::vector<FindingKind> kinds;
    const auto add = [&](const Report& report) {
        for (const Finding& finding : report.findings)
            if (std::ranges::count(kinds, finding.kind) == 0) kinds.push_back(finding.kind);
    };
    add(host);
    for (const Run& run : launches) add(run.report);
    return kinds;
}

std::vector<std::string> Execution::unjudged() const {
    std::vector<std::string> all;
    for (const Report* report : reports())
        for (const std::string& sentence : report->unjudged)
            if (std::ranges::count(all, sentence) == 0) all.push_back(sentence);
    std::ranges::stable_partition(all,
                                  [](const std::string& one) { return one == unconfirmed_words; });
    return all;
}

std::vector<Cause> Execution::causes() const {
    std::vector<Cause> all;
    for (const Report* report : reports())
        all.insert(all.end(), report->causes.begin(), report->causes.end());
    std::ranges::stable_partition(all, &Cause::proven);
    return all;
}

std::vector<ResultView> Execution::results() const {
    std::vector<ResultView> views;
    for (const bool bad : {true, false}) {
        const auto add = [&](ResultView view) {
            if ((view.cells.wrong + view.cells.unwritten > 0) == bad) views.push_back(view);
        };
        for (const Run& run : launches)
            for (const CellResults& cells : run.report.results)
                if (const Buffer& buffer = run.launch.buffers[cells.buffer];
                    kind == Kind::kernel || buffer.output)
                    add({buffer, run.trace.buffers[cells.buffer].content.span(), cells, &run});
        for (const CellResults& cells : host.results)
            add({buffers[cells.buffer], after[cells.buffer].content.span(), cells, nullptr});
    }
    return views;
}

std::size_t Execution::foremost_launch() const {
    const auto weight = [&](const Run& run) {
        const bool of_case = kind != Kind::program;
        return std::tuple(
            of_case && std::ranges::any_of(run.report.causes, &Cause::proven), run.report.failed(),
            of_case && !run.report.failed() && run.launch.output ? 1 + (&run - launches.data())
                                                                 : 0);
    };
    return static_cast<std::size_t>(std::ranges::max_element(launches, {}, weight) -
                                    launches.begin());
}

void withhold_fixes(Execution& execution) {
    const auto withhold = [](Report& report) {
        for (Cause& cause : report.causes) {
            if (cause.hint.empty() && (cause.launch || !cause.diff.empty()))
                cause.hint =
                    cause.launch ? "The mistake is in the launch." : "The mistake is here.";
            cause = {
                cause.hint.empty() ? cause.message : cause.hint, cause.proven, {}, cause.lines};
        }
    };
    for (Run& run : execution.launches) withhold(run.report);
    withhold(execution.host);
}

} // namespace gridlens
