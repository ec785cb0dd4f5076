#include "core/sweep/sweep.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/parallel.hpp"
#include "core/case/buffers.hpp"
#include "core/check/judge.hpp"
#include "core/check/words.hpp"
#include "core/sweep/plan.hpp"
#include "core/sweep/rule.hpp"
#include "core/sweep/sizes.hpp"
#include "core/workload/task.hpp"

namespace gridlens {
namespace {

using RunShape = std::function<ShapeResult(const Shape&)>;

/// As with a sort of one element: doing nothing is right.
bool had_nothing_to_do(const Execution& execution) {
    const std::vector<ResultView> results = execution.results();
    return execution.ending == Ending::finished && !results.empty() &&
           std::ranges::none_of(execution.launches, has_stored) &&
           std::ranges::all_of(results, [](const ResultView& result) {
               return result.cells.right == std::ssize(result.cells.states);
           });
}

ShapeResult run_shape(const Case& of, std::span<const std::string> sizes, const Shape& shape,
                      const Setup& setup) {
    setup.control.throw_if_stopped();
    ShapeResult result{.shape = shape, .outcome = ShapeOutcome::skipped};
    try {
        const Case reshaped = case_at(of, sizes, shape);
        if (!meets_requirement(reshaped)) return result;
        const Execution execution = run_case(reshaped, setup);
        if (!execution.failed() && had_nothing_to_do(execution)) return result;
        result.kinds = execution.finding_kinds();
        switch (execution.verdict()) {
        case Verdict::pass: result.outcome = ShapeOutcome::pass; break;
        case Verdict::fail: result.outcome = ShapeOutcome::fail; break;
        case Verdict::error: throw Error(execution.incomplete);
        case Verdict::unchecked:
            result.outcome = ShapeOutcome::unchecked;
            result.error = execution.unjudged().front();
        }
    } catch (const EmptyShape&) {
        return result;
    } catch (const Error& error) {
        result.outcome = ShapeOutcome::error;
        result.error = error.what();
    }
    return result;
}

/// Runs the shape unless it has run already.
bool passes_at(const Shape& shape, const RunShape& run, std::vector<ShapeResult>& results) {
    auto known = std::ranges::find(results, shape, &ShapeResult::shape);
    if (known == results.end()) known = results.insert(known, run(shape));
    return known->has_no_finding();
}

/// Where a ray passes up to some size and fails from there on, runs the shapes that find that size.
void find_limit(std::span<const std::size_t> ray, const RunShape& run,
                std::vector<ShapeResult>& results) {
    const auto passed = [&](std::size_t index) { return results[index].has_no_finding(); };
    const auto turn = std::ranges::find_if_not(ray, passed);
    if (turn == ray.begin() || turn == ray.end() || std::any_of(turn, ray.end(), passed)) return;
    Shape good = results[*(turn - 1)].shape;
    Shape bad = results[*turn].shape;
    while (true) {
        Shape middle(good.size());
        for (std::size_t axis = 0; axis < good.size(); ++axis)
            middle[axis] = std::midpoint(good[axis], bad[axis]);
        if (middle == good) return;
        (passes_at(middle, run, results) ? good : bad) = middle;
    }
}

/// Where only whole tiles pass, halves the least size that does until it shows how wide a tile is.
void find_tile(std::size_t axis, const RunShape& run, std::vector<ShapeResult>& results) {
    Shape least;
    for (const ShapeResult& result : results)
        if (result.has_no_finding() && (least.empty() || result.shape[axis] < least[axis]))
            least = result.shape;
    for (bool passes = !least.empty(); passes && least[axis] % 2 == 0;) {
        least[axis] /= 2;
        passes = passes_at(least, run, results);
    }
}

std::optional<std::size_t> smallest_failure(const std::vector<ShapeResult>& results) {
    const auto bulk = [&](std::size_t index) {
        const Shape& shape = results[index].shape;
        return std::pair(
            std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()), shape);
    };
    std::optional<std::size_t> smallest;
    for (std::size_t index = 0; index < results.size(); ++index)
        if (results[index].outcome == ShapeOutcome::fail &&
            (!smallest || bulk(index) < bulk(*smallest)))
            smallest = index;
    return smallest;
}

std::vector<Size> fixed_sizes(const Case& of, const Sweep& sweep) {
    std::vector<Size> fixed;
    for (const std::string& size : shape_sizes(of))
        if (std::ranges::count(sweep.sizes, size) == 0) fixed.push_back(*find_size(of, size));
    return fixed;
}

std::vector<std::string> sweep_notes(const Case& of, const Sweep& sweep, bool by_default) {
    std::vector<std::string> notes;
    if (has_values(of))
        notes.emplace_back(
            "Random inputs stood in for the case's values, which fit one shape only.");
    for (const std::string& size : shape_sizes(of))
        if (by_default && std::ranges::count(sweep.sizes, size) == 0)
            notes.push_back(fmt::format("{0} was not swept, since each value needs a new compile. "
                                        "To sweep it, give its range, as in {0}=1..8.",
                                        size));
    return notes;
}

std::string shapes_counted(std::size_t count) {
    return counted(static_cast<std::int64_t>(count), "shape");
}

} // namespace

std::size_t Sweep::count(ShapeOutcome outcome) const {
    return static_cast<std::size_t>(std::ranges::count(results, outcome, &ShapeResult::outcome));
}

Verdict Sweep::verdict() const {
    if (count(ShapeOutcome::fail) > 0) return Verdict::fail;
    if (count(ShapeOutcome::error) > 0 || count(ShapeOutcome::skipped) == results.size())
        return Verdict::error;
    return count(ShapeOutcome::unchecked) > 0 ? Verdict::unchecked : Verdict::pass;
}

Case case_at(const Case& of, std::span<const std::string> sizes, const Shape& shape) {
    Case reshaped = without_values(of);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        reshaped = with_size(std::move(reshaped), sizes[axis], shape[axis]);
    return reshaped;
}

Sweep sweep(const Case& of, std::span<const SweepAxis> axes, const Setup& setup,
            const OnShape& on_shape) {
    const SweepPlan plan = plan_sweep(of, axes);
    const Control& control = setup.control;
    const Setup quiet{setup.engine, {.variables = false}, control.silent(), setup.patience};
    const RunShape run = [&](const Shape& shape) {
        return run_shape(of, plan.sizes, shape, quiet);
    };
    Sweep result{.sizes = plan.sizes, .results = std::vector<ShapeResult>(plan.shapes.size())};
    std::mutex reporting;
    double ended = 0;
    parallel_for(plan.shapes.size(), [&](std::size_t index) {
        result.results[index] = run(plan.shapes[index]);
        const std::scoped_lock lock(reporting);
        if (on_shape) on_shape(index, result.results[index]);
        control.progress("sweeping", ++ended / static_cast<double>(plan.shapes.size()));
    });
    for (const auto& ray : plan.rays) find_limit(ray, run, result.results);
    for (std::size_t axis = 0; axes.empty() && axis < plan.sizes.size(); ++axis)
        find_tile(axis, run, result.results);
    for (std::size_t index = plan.shapes.size(); on_shape && index < result.results.size(); ++index)
        on_shape(index, result.results[index]);

    result.smallest_failure = smallest_failure(result.results);
    result.rule = find_rule(result.sizes, result.results, plan.edges, fixed_sizes(of, result));
    result.notes = sweep_notes(of, result, axes.empty());
    return result;
}

std::string describe(std::span<const std::string> sizes, const Shape& shape) {
    std::vector<std::string> parts;
    parts.reserve(sizes.size());
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        parts.push_back(fmt::format("{} = {}", sizes[axis], shape[axis]));
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const Sweep& sweep) {
    const std::size_t failed = sweep.count(ShapeOutcome::fail);
    const std::size_t ran =
        failed + sweep.count(ShapeOutcome::pass) + sweep.count(ShapeOutcome::unchecked);
    std::vector<std::string> lines;
    if (ran == 0)
        lines.emplace_back("No shape was checked.");
    else
        lines.push_back(fmt::format("{} ran over {}: {} failed.", shapes_counted(ran),
                                    fmt::join(sweep.sizes, ", "),
                                    failed == 0 ? "none" : shapes_counted(failed)));
    if (!sweep.rule.empty()) lines.push_back(fmt::format("The kernel {}.", sweep.rule));
    if (sweep.smallest_failure) {
        const ShapeResult& smallest = sweep.results[*sweep.smallest_failure];
        std::vector<std::string_view> kinds;
        kinds.reserve(smallest.kinds.size());
        for (const FindingKind kind : smallest.kinds) kinds.push_back(name_of(kind));
        lines.push_back(fmt::format("The smallest failing shape is {} ({}).",
                                    describe(sweep.sizes, smallest.shape), fmt::join(kinds, ", ")));
    }
    if (const std::size_t skipped = sweep.count(ShapeOutcome::skipped); skipped > 0)
        lines.push_back(
            fmt::format("Skipped {} that `require` excludes, or that leave nothing to compute.",
                        shapes_counted(skipped)));
    for (const auto& [outcome, words] :
         {std::pair{ShapeOutcome::error, "could not be checked"},
          {ShapeOutcome::unchecked, "had values that were not judged"}})
        if (const auto first = std::ranges::find(sweep.results, outcome, &ShapeResult::outcome);
            first != sweep.results.end())
            lines.push_back(fmt::format("{} {}. At {}: {}", shapes_counted(sweep.count(outcome)),
                                        words, describe(sweep.sizes, first->shape), first->error));
    lines.insert(lines.end(), sweep.notes.begin(), sweep.notes.end());
    return fmt::format("{}", fmt::join(lines, "\n"));
}

} // namespace gridlens
