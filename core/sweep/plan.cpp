#include "core/sweep/plan.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/case/launch_line.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens {
namespace {

// Work is counted in multiply-adds, so that a sweep runs the same shapes on every machine.
constexpr double work_of_any_run = 20e3;
/// Each run of host code starts a process, and a reference is run several times.
constexpr double work_of_host_code = 150e3;
constexpr double runs_of_reference = 5;
/// A host function keeps its blocks to itself.
const std::vector<std::int64_t> usual_edges{8, 16, 32};
constexpr double work_of_core = 80e6;
constexpr double max_work_on_ray = 2e6;
constexpr double max_work_of_own_shape = 20e6;
constexpr std::size_t max_tiled_sizes = 3;
constexpr std::size_t default_axis_length = 24;

bool calls_host_function(const Phrase& line) {
    return parse_launch_line(line).calls_host_function();
}

/// Whatever its sizes are.
double fixed_work_of_run(const Case& of) {
    const auto work_of = [](const Phrase& line) {
        return calls_host_function(line) ? work_of_host_code : work_of_any_run;
    };
    return work_of(of.launch) +
           (of.reference.text.empty() ? 0 : runs_of_reference * work_of(of.reference));
}

/// The widest tile by which the grid divides one size; 0 if it divides none.
std::int64_t tile_of(const Case& of) {
    const std::vector<std::string> sizes = shape_sizes(of);
    std::int64_t tile = calls_host_function(of.launch) ? usual_edges[1] : 0;
    for (const std::string& extent : parse_launch_line(of.launch).grid) {
        const auto uses = std::ranges::count_if(
            tokens_of(extent), [&](const auto& token) { return std::ranges::count(sizes, token); });
        if (uses != 1) continue;
        for (const std::int64_t edge : edges_in(of, extent)) tile = std::max(tile, edge);
    }
    return tile;
}

/// What a size is rounded up to on average, since not all of many are cut into tiles.
std::int64_t mean_tile(const Case& of) {
    const auto tile = static_cast<double>(std::clamp<std::int64_t>(tile_of(of), 1, 128));
    const auto sizes = static_cast<double>(std::max(shape_sizes(of).size(), max_tiled_sizes));
    return std::llround(std::pow(tile, max_tiled_sizes / sizes));
}

/// The values of one size that `require` is likely to allow, the most telling first.
std::vector<std::int64_t> telling_values(const Case& of, std::string_view size) {
    const std::int64_t tile = std::clamp<std::int64_t>(tile_of(of), 8, 128);
    const std::int64_t step = required_step(of, size);
    std::vector<std::int64_t> wanted{tile, tile + 1, 1, 2 * tile, 3, tile - 1, 2, 2 * tile + 1};
    // With many sizes, the core has room for two values of each, and only if one is small.
    if (shape_sizes(of).size() > max_tiled_sizes) wanted.insert(wanted.begin(), {3, tile + 1});
    wanted.insert(wanted.end(), {16, 32, 5, 17, 8, 4, 33, 9, 7, 15, 31, 24, 12, 48, 64, 65, 63, 6});
    for (std::int64_t more = 1; more <= 64; ++more) wanted.push_back(more * step);
    std::vector<std::int64_t> values;
    for (const std::int64_t value : wanted)
        if (std::ranges::count(values, round_up(value, step)) == 0)
            values.push_back(round_up(value, step));
    return values;
}

SweepAxis first_values(std::string_view size, std::vector<std::int64_t> values, std::size_t count) {
    values.resize(std::min(count, values.size()));
    std::ranges::sort(values);
    return {std::string(size), std::move(values)};
}

std::vector<Shape> combinations(std::span<const SweepAxis> axes) {
    std::vector<Shape> shapes{{}};
    for (const SweepAxis& axis : axes) {
        if (shapes.size() * axis.values.size() > max_sweep_shapes)
            throw Error(fmt::format("a sweep can run {} shapes at most; narrow its ranges, or give "
                                    "them a step, as in N=16..1024:16",
                                    max_sweep_shapes));
        std::vector<Shape> longer;
        for (const Shape& shape : shapes)
            for (const std::int64_t value : axis.values)
                longer.emplace_back(shape).push_back(value);
        shapes = std::move(longer);
    }
    return shapes;
}

/// Plans the default sweep: a dense core of small shapes, then rays out to large sizes.
class DefaultPlan {
public:
    DefaultPlan(const Case& of, SweepPlan& plan)
        : case_(of), plan_(plan), tile_(mean_tile(of)), exponent_(work_exponent(of)) {}

    void add_core() {
        std::vector<std::vector<std::int64_t>> values;
        for (const std::string& size : plan_.sizes) values.push_back(telling_values(case_, size));
        std::vector<SweepAxis> axes(values.size());
        for (std::size_t count = 2; count <= values.front().size(); ++count) {
            double total = 1;
            double runs = 1;
            std::vector<SweepAxis> wider;
            for (std::size_t axis = 0; axis < values.size(); ++axis) {
                wider.push_back(first_values(plan_.sizes[axis], values[axis], count));
                double along = 0;
                for (const std::int64_t value : wider.back().values) along += work({value});
                total *= along;
                runs *= static_cast<double>(wider.back().values.size());
            }
            if (count > 2 && total + runs * fixed_work_of_run(case_) > work_of_core) break;
            axes = std::move(wider);
        }
        plan_.shapes = combinations(axes);
    }

    void add_ray(std::size_t axis) {
        Shape shape;
        for (const std::string& size : plan_.sizes)
            shape.push_back(round_up(3, required_step(case_, size)));
        const std::int64_t step = required_step(case_, plan_.sizes[axis]);
        std::set<std::int64_t> values{shape[axis]};
        for (std::int64_t edge = 32; edge <= 2048; edge *= 2)
            for (const std::int64_t value : {edge - 1, edge, edge + 1})
                values.insert(round_up(value, step));
        // A thread for each column is a fair launch for a case whose rows are short, so a ray goes
        // beyond the largest block only where the case itself comes near it.
        const std::int64_t reach =
            std::max<std::int64_t>(1024, 2 * find_size(case_, plan_.sizes[axis])->value);
        std::vector<std::size_t>& ray = plan_.rays.emplace_back();
        for (const std::int64_t value : values) {
            shape[axis] = value;
            if (value <= reach && work(shape) <= max_work_on_ray) ray.push_back(add(shape));
        }
    }

    void add_own_shape() {
        Shape shape;
        for (const std::string& size : plan_.sizes) shape.push_back(find_size(case_, size)->value);
        if (work(shape) <= max_work_of_own_shape) add(shape);
    }

private:
    [[nodiscard]] double work(const Shape& shape) const {
        double product = 1;
        for (const std::int64_t value : shape)
            product *= std::pow(static_cast<double>(round_up(value, tile_)), exponent_);
        return product;
    }

    std::size_t add(const Shape& shape) {
        const auto index = std::ranges::find(plan_.shapes, shape) - plan_.shapes.begin();
        if (index == std::ssize(plan_.shapes)) plan_.shapes.push_back(shape);
        return static_cast<std::size_t>(index);
    }

    const Case& case_;
    SweepPlan& plan_;
    std::int64_t tile_;
    double exponent_;
};

void require_size(const Case& of, std::string_view size) {
    if (find_size(of, size)) return;
    std::string names;
    for (const Size& known : of.sizes) names += (names.empty() ? "" : ", ") + known.name;
    throw Error(fmt::format("cannot sweep '{}': the case's sizes are {}", size,
                            names.empty() ? "none" : names));
}

/// Reads a positive number off the front of `rest`; 0 if there is none.
std::int64_t take_number(std::string_view& rest) {
    std::int32_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return error == std::errc{} ? std::max(value, 0) : 0;
}

bool take(std::string_view& rest, std::string_view prefix) {
    if (!rest.starts_with(prefix)) return false;
    rest.remove_prefix(prefix.size());
    return true;
}

} // namespace

SweepAxis default_axis(const Case& of, std::string_view size) {
    require_size(of, size);
    return first_values(size, telling_values(of, size), default_axis_length);
}

SweepAxis parse_axis(const Case& of, std::string_view text) {
    const std::string_view size = text.substr(0, text.find('='));
    if (size == text) return default_axis(of, size);
    require_size(of, size);
    std::set<std::int64_t> values;
    std::string_view rest = text.substr(size.size() + 1);
    bool valid = true;
    do {
        const std::int64_t first = take_number(rest);
        const std::int64_t last = take(rest, "..") ? take_number(rest) : first;
        const std::int64_t step = take(rest, ":") ? take_number(rest) : 1;
        valid = first > 0 && last >= first && step > 0;
        for (std::int64_t value = first; valid && value <= last; value += step) {
            values.insert(value);
            if (values.size() > max_sweep_shapes)
                throw Error(fmt::format("cannot sweep '{}': a sweep can run {} shapes at most",
                                        text, max_sweep_shapes));
        }
    } while (valid && take(rest, ","));
    if (!valid || !rest.empty())
        throw Error(fmt::format("cannot sweep '{0}': write {1}=1..64, {1}=16..256:16 or "
                                "{1}=8,16,32, with positive numbers and the smaller one first",
                                text, size));
    return {std::string(size), {values.begin(), values.end()}};
}

SweepPlan plan_sweep(const Case& of, std::span<const SweepAxis> axes) {
    if (has_expected_arrays(of))
        throw Error({of.file.string()},
                    "an `expected` array fits one shape only, so this case cannot be "
                    "swept. A `reference` fits any.");
    SweepPlan plan{.edges =
                       calls_host_function(of.launch) ? usual_edges : edges_in(of, of.launch.text)};
    for (const SweepAxis& axis : axes) {
        require_size(of, axis.size);
        if (std::ranges::count(plan.sizes, axis.size) > 0)
            throw Error(fmt::format("cannot sweep {} twice", axis.size));
        plan.sizes.push_back(axis.size);
    }
    if (!axes.empty()) {
        plan.shapes = combinations(axes);
        return plan;
    }
    plan.sizes = free_sizes(of);
    if (plan.sizes.empty())
        throw Error({of.file.string()},
                    "nothing to sweep: no buffer's shape has a size that can change without a new "
                    "compile. Name the sizes and their ranges, as in --sweep N=1..8");
    DefaultPlan planner(of, plan);
    planner.add_core();
    for (std::size_t axis = 0; axis < plan.sizes.size(); ++axis) planner.add_ray(axis);
    planner.add_own_shape();
    return plan;
}

} // namespace gridlens
