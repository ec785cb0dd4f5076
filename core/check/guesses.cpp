#include "core/check/guesses.hpp"

#include <algorithm>

namespace gridlens {
namespace {

/// Where threads stray outside their memory, the launch is not one that the kernel was made for.
bool is_stray(const Finding& finding) {
    using enum FindingKind;
    return finding.kind == out_of_bounds_read || finding.kind == out_of_bounds_write ||
           finding.kind == shared_out_of_bounds;
}

/// Plain stores collide under any grid that is too large, but nobody means an update to be lost.
bool is_about_order(const Finding& finding, bool updates_cells) {
    using enum FindingKind;
    return (finding.kind == write_race && updates_cells) || finding.kind == shared_race ||
           finding.kind == barrier_divergence;
}

void doubt(Report& report, bool updates_cells) {
    const bool strays = std::ranges::any_of(report.findings, is_stray);
    std::erase_if(report.findings, [&](const Finding& finding) {
        if (!strays && is_about_order(finding, updates_cells)) return false;
        report.notes.push_back("With these guesses: " + finding.message);
        return true;
    });
    report.causes.clear();
}

} // namespace

Execution with_guesses_doubted(Execution execution) {
    for (Run& run : execution.launches)
        doubt(run.report, run.launch.output && was_read(run.trace, *run.launch.output));
    doubt(execution.host, false);
    execution.host.unjudged.emplace(execution.host.unjudged.begin(), unconfirmed_words);
    return execution;
}

} // namespace gridlens
