#include "core/sweep/sweep.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/parallel.hpp"
#include "core/check/run.hpp"
#include "core/check/words.hpp"
#include "core/sweep/plan.hpp"
#include "core/sweep/rule.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens {
namespace {

using RunShape = std::function<ShapeResult(const Shape&)>;

ShapeResult run_shape(const Case& of, std::span<const std::string> sizes, const Shape& shape,
                      Engine& engine, const Control& control) {
    control.throw_if_stopped();
    ShapeResult result{.shape = shape, .outcome = Outcome::skipped};
    try {
        const Case reshaped = case_at(of, sizes, shape);
        if (!meets_requirement(reshaped)) return result;
        const Report report = run_case(reshaped, engine, {.variables = false}, control).report;
        result.outcome = report.passed() ? Outcome::pass : Outcome::fail;
        for (const Finding& finding : report.findings)
            if (std::ranges::count(result.kinds, finding.kind) == 0)
                result.kinds.push_back(finding.kind);
    } catch (const Error& error) {
        result.outcome = Outcome::error;
        result.error = error.what();
    }
    return result;
}

/// Where a ray passes up to some size and fails from there on, runs the shapes that find that size.
void find_limit(std::span<const std::size_t> ray, const RunShape& run,
                std::vector<ShapeResult>& results) {
    const auto passed = [&](std::size_t index) { return results[index].outcome == Outcome::pass; };
    const auto turn = std::ranges::find_if_not(ray, passed);
    if (turn == ray.begin() || turn == ray.end() || std::any_of(turn, ray.end(), passed)) return;
    Shape good = results[*(turn - 1)].shape;
    Shape bad = results[*turn].shape;
    while (true) {
        Shape middle(good.size());
        for (std::size_t axis = 0; axis < good.size(); ++axis)
            middle[axis] = std::midpoint(good[axis], bad[axis]);
        if (middle == good) return;
        auto known = std::ranges::find(results, middle, &ShapeResult::shape);
        if (known == results.end()) known = results.insert(known, run(middle));
        (known->outcome == Outcome::pass ? good : bad) = middle;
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
        if (results[index].outcome == Outcome::fail && (!smallest || bulk(index) < bulk(*smallest)))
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
    if (std::ranges::any_of(of.buffers, [](const auto& buffer) { return !buffer.values.empty(); }))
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

std::size_t Sweep::count(Outcome outcome) const {
    return static_cast<std::size_t>(std::ranges::count(results, outcome, &ShapeResult::outcome));
}

Outcome Sweep::verdict() const {
    if (count(Outcome::fail) > 0) return Outcome::fail;
    return count(Outcome::error) > 0 || count(Outcome::pass) == 0 ? Outcome::error : Outcome::pass;
}

Case case_at(const Case& of, std::span<const std::string> sizes, const Shape& shape) {
    Case reshaped = without_values(of);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        reshaped = with_size(std::move(reshaped), sizes[axis], shape[axis]);
    return reshaped;
}

Sweep sweep(const Case& of, std::span<const SweepAxis> axes, Engine& engine, const Control& control,
            const OnShape& on_shape) {
    const SweepPlan plan = plan_sweep(of, axes);
    const Control quiet = control.silent();
    const RunShape run = [&](const Shape& shape) {
        return run_shape(of, plan.sizes, shape, engine, quiet);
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
    const std::size_t failed = sweep.count(Outcome::fail);
    const std::size_t ran = failed + sweep.count(Outcome::pass);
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
    if (const std::size_t skipped = sweep.count(Outcome::skipped); skipped > 0)
        lines.push_back(fmt::format("The case's `require` skipped {}.", shapes_counted(skipped)));
    const auto error = std::ranges::find(sweep.results, Outcome::error, &ShapeResult::outcome);
    if (error != sweep.results.end())
        lines.push_back(fmt::format("{} could not be checked. At {}: {}",
                                    shapes_counted(sweep.count(Outcome::error)),
                                    describe(sweep.sizes, error->shape), error->error));
    lines.insert(lines.end(), sweep.notes.begin(), sweep.notes.end());
    return fmt::format("{}", fmt::join(lines, "\n"));
}

} // namespace gridlens
