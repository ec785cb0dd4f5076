#include "core/check.hpp"

#include "core/check/guesses.hpp"
#include "core/diagnose/causes.hpp"
#include "core/workload/long_sums.hpp"

namespace gridlens {
namespace {

Checked check_case(const Case& of, const std::optional<std::vector<SweepAxis>>& axes, bool explains,
                   const Setup& setup, const OnFindings& on_findings) {
    Task task = task_of(of, setup);
    Checked checked{of, run_task(task, {}, setup)};
    if (auto exact = on_whole_numbers(task, checked.execution, setup))
        std::tie(task, checked.execution) = std::move(*exact);
    if (of.guessed && checked.execution.verdict() != Verdict::pass) {
        checked.execution = with_guesses_doubted(std::move(checked.execution));
        return checked;
    }
    // Host code that crashes or hangs at the case's own shape would only do so again and again.
    if (axes && checked.execution.ending == Ending::finished) {
        const Sweep& swept = checked.sweep.emplace(sweep(of, *axes, setup));
        if (!checked.execution.failed() && swept.smallest_failure) {
            checked.of = case_at(of, swept.sizes, swept.results[*swept.smallest_failure].shape);
            task = task_of(*checked.of, setup);
            checked.execution = run_task(task, {}, setup);
        }
    }
    if (checked.execution.failed() && on_findings) on_findings(checked);
    if (explains) checked.execution = explain(task, std::move(checked.execution), setup);
    return checked;
}

Checked check_program(const ProgramRequest& request, bool explains, const Setup& setup,
                      const OnFindings& on_findings) {
    Checked checked{.execution = run_program(request, setup)};
    if (checked.execution.failed() && on_findings) on_findings(checked);
    if (explains) checked.execution = explain(request, std::move(checked.execution), setup);
    return checked;
}

} // namespace

Verdict Checked::verdict() const {
    const Verdict own = execution.verdict();
    return !sweep || own == Verdict::fail ? own : worse(own, sweep->verdict());
}

Checked check(const CheckRequest& request, const Setup& setup, const OnFindings& on_findings) {
    if (const Case* of = std::get_if<Case>(&request.subject))
        return check_case(*of, request.sweep, request.explains, setup, on_findings);
    return check_program(std::get<ProgramRequest>(request.subject), request.explains, setup,
                         on_findings);
}

} // namespace gridlens
