#include "app/shown/outcome.hpp"

#include "core/archive/archive.hpp"
#include "core/check/coordinates.hpp"

namespace gridlens {
namespace {

Run left_by_host(const Execution& execution) {
    return {.launch = {.buffers = execution.buffers},
            .trace = {.buffers = execution.after},
            .oracle = execution.oracle,
            .report = execution.host};
}

void put_first(Run& run, const std::string& result) {
    std::vector<CellResults>& results = run.report.results;
    const auto chosen = std::ranges::find(results, result, [&](const CellResults& cells) {
        return run.launch.buffers[cells.buffer].name;
    });
    if (chosen == results.end() || chosen == results.begin()) return;
    std::rotate(results.begin(), chosen, chosen + 1);
    run.launch.output = results.front().buffer;
    run.report.coordinates = own_coordinates(run.launch, run.trace, results.front().buffer);
}

} // namespace

Check check_in_stages(const CheckRequest& request, const Setup& setup,
                      const std::function<void(Check)>& show) {
    SharedChecked found;
    const auto explained =
        std::make_shared<const Checked>(check(request, setup, [&](const Checked& so_far) {
            found = std::make_shared<const Checked>(so_far);
            show({found});
        }));
    return {found ? found : explained, explained};
}

Check reopen(const std::filesystem::path& saved_run, const Control& control) {
    SavedRun saved = load_run(saved_run, control);
    const auto checked =
        std::make_shared<const Checked>(std::move(saved.of), std::move(saved.execution));
    return {checked, checked, std::move(saved.sources)};
}

std::optional<std::size_t> launch_to_show(const Execution& execution, const Part& part) {
    const std::vector<Run>& launches = execution.launches;
    const bool host_has_results = !execution.host.results.empty();
    if (part.launch &&
        (*part.launch == the_host ? host_has_results : *part.launch < launches.size()))
        return part.launch;
    const auto launch_of = [&](const ResultView& result) {
        return result.writer ? static_cast<std::size_t>(result.writer - launches.data()) : the_host;
    };
    const std::vector<ResultView> results = execution.results();
    for (const ResultView& result : results)
        if (result.buffer.name == part.result) return launch_of(result);
    // Where no launch is to blame, it is the result that the user came for.
    const bool any_blamed = std::ranges::any_of(
        launches, [](const Run& run) { return run.report.failed() || !run.report.causes.empty(); });
    if (!any_blamed && !results.empty() && execution.kind == Execution::Kind::host_function)
        return launch_of(results.front());
    return launches.empty() ? std::nullopt : std::optional(execution.foremost_launch());
}

std::vector<std::string> result_names(const Execution& execution) {
    std::vector<std::string> names;
    const std::vector<ResultView> results = execution.results();
    for (const Buffer& buffer : execution.buffers)
        if (std::ranges::any_of(results, [&](auto& one) { return one.buffer.name == buffer.name; }))
            names.push_back(buffer.name);
    return names;
}

Outcome make_outcome(SharedChecked checked, const Part& part) {
    const Execution& execution = checked->execution;
    const std::size_t launch = *launch_to_show(execution, part);
    Run run = launch == the_host ? left_by_host(execution) : execution.launches[launch];
    put_first(run, part.result);
    viz::SharedSubject subject =
        viz::make_subject(run.launch, run.trace, run.report, {checked, &execution}, launch);
    return {std::move(checked), launch, std::move(run), std::move(subject)};
}

} // namespace gridlens
