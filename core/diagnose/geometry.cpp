#include "core/diagnose/geometry.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/case/expression.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/builder.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_grids = 12;

std::optional<Cell> first_store(const Run& run, std::int64_t block) {
    const auto count = static_cast<std::size_t>(run.launch.block.count());
    const std::size_t first = static_cast<std::size_t>(block) * count;
    for (std::size_t id = first; id < first + count; ++id)
        if (const ThreadRecord thread = run.trace.threads[id];
            thread.stores > 0 && thread.buffer == run.report.cells()->buffer)
            return run.launch.buffers[thread.buffer].layout.cell_at(thread.element);
    return std::nullopt;
}

/// Runs four blocks of `line` on outputs that are long in one direction each.
Covers measure_covers(const Suspect& suspect, const LaunchLine& line) {
    Build build = with_launch_line(to_string(line));
    build.in_launch.of_launch = [](Launch& launch) { launch.grid = {2, 2}; };
    Covers covers;
    const auto measure = [&](Site& site) {
        if (const auto execution = suspect.trials.run(site, build).execution)
            add_covers(execution->launches[0], covers);
    };
    const std::string shape = product_text(extent_texts(suspect, *suspect.run->launch.output));
    for (auto& [size, site] : suspect.trials.stretched_sites())
        if (mentions(shape, size)) measure(site);
    if (covers == Covers{} && !suspect.trials.screen()->corner) measure(*suspect.trials.screen());
    for (auto& along : covers) std::ranges::stable_sort(along, {}, &Cover::unit);
    return covers;
}

/// A step by the name that the launch line has for it, so that the repair follows that size.
std::string step_text(const Case& of, const LaunchLine& line, std::size_t axis, std::int64_t step) {
    Texts names = line.block;
    if (axis < names.size()) std::swap(names[0], names[axis]);
    names.insert(names.end(), line.template_arguments.begin(), line.template_arguments.end());
    names.insert(names.end(), of.defines.begin(), of.defines.end());
    for (const std::string& name : names)
        if (edges_in(of, name) == std::vector{step} && tokens_of(name).size() == 1) return name;
    return std::to_string(step);
}

} // namespace

void add_covers(const Run& run, Covers& covers) {
    if (run.trace.refusal || !run.report.cells()) return;
    const Layout& layout = run.launch.buffers[run.report.cells()->buffer].layout;
    const auto origin = first_store(run, 0);
    for (std::size_t axis = 0; origin && axis < 2; ++axis) {
        if ((axis == 0 ? run.launch.grid.x : run.launch.grid.y) < 2) continue;
        const auto next = first_store(run, axis == 0 ? 1 : run.launch.grid.x);
        if (!next) continue;
        const Cell moved{next->row - origin->row, next->column - origin->column};
        const auto add = [&](Cover cover) {
            if (cover.step > 0 && std::ranges::count(covers[axis], cover) == 0)
                covers[axis].push_back(cover);
        };
        if (moved.column == 0) add({Cover::Unit::row, moved.row});
        if (moved.row == 0 && layout.rank() > 1) add({Cover::Unit::column, moved.column});
        add({Cover::Unit::cell, layout.order == Order::row
                                    ? moved.row * layout.columns() + moved.column
                                    : moved.column * layout.rows() + moved.row});
    }
}

std::vector<Grid> grids_that_cover(const Suspect& suspect, const LaunchLine& line) {
    const Covers covers = measure_covers(suspect, line);
    const Texts extents = extent_texts(suspect, *suspect.run->launch.output);
    const std::array lengths{extents.rbegin()[1], extents.back(), product_text(extents)};
    std::vector<Grid> grids{{}};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        std::vector<Grid> longer;
        for (const Grid& grid : grids) {
            const auto add = [&](const std::string& extent, std::optional<Cover> cover) {
                longer.push_back(grid);
                longer.back().extents.push_back(extent);
                longer.back().covers.push_back(cover);
            };
            for (const Cover cover : covers[axis])
                add(cdiv_text(lengths[static_cast<std::size_t>(cover.unit)],
                              step_text(suspect.trials.task.of, line, axis, cover.step)),
                    cover);
            if (!covers[axis].empty()) continue;
            add("1", std::nullopt);
            if (axis < line.grid.size()) add(line.grid[axis], std::nullopt);
        }
        grids = std::move(longer);
    }
    for (Grid& grid : grids) {
        if (line.grid.size() == 3) grid.extents.push_back(line.grid[2]);
        if (grid.extents.back() == "1") grid.extents.pop_back();
    }
    grids.resize(std::min(grids.size(), max_grids));
    return grids;
}

Texts block_texts(Dim3 block) {
    if (block.y == 1) return {std::to_string(block.x)};
    return {std::to_string(block.x), std::to_string(block.y)};
}

std::string block_words(Dim3 block) {
    if (block.y == 1 && block.z == 1) return number_words(block.x);
    return fmt::format("{} x {}{}", block.x, block.y,
                       block.z != 1 ? fmt::format(" x {}", block.z) : "");
}

Texts span_terms(const Run& run, const std::vector<std::optional<Cover>>& covers) {
    const Buffer& output = run.launch.buffers[*run.launch.output];
    Texts spans, lengths;
    for (std::size_t axis = 0; axis < covers.size(); ++axis) {
        if (!covers[axis]) continue;
        const std::int64_t blocks = axis == 0 ? run.launch.grid.x : run.launch.grid.y;
        spans.push_back(counted(blocks * covers[axis]->step, covers[axis]->noun()));
        lengths.push_back(counted(covers[axis]->length_in(output.layout), covers[axis]->noun()));
    }
    return {listed(spans), name_words(output.name), listed(lengths)};
}

Texts extent_texts(const Suspect& suspect, std::size_t buffer) {
    const Buffer& bound = suspect.run->launch.buffers[buffer];
    const std::vector<BufferSpec>& specs = suspect.trials.task.of.buffers;
    Texts texts{"1"};
    if (const auto spec = std::ranges::find(specs, bound.name, &BufferSpec::name);
        spec != specs.end())
        for (const Expression& extent : parse_shape(spec->shape)) texts.push_back(extent.text);
    else
        for (const std::int64_t extent : bound.layout.extents)
            texts.push_back(std::to_string(extent));
    return texts;
}

std::optional<Fix> block_flaw(const Suspect& suspect) {
    const Run& run = *suspect.run;
    const Dim3 block = run.launch.block;
    const auto flaw = [&](Mistake mistake, std::int64_t allowed = 0) {
        return Fix{mistake, 0, {}, {block_words(block), number_words(allowed)}, {run.origin.where}};
    };
    if (const auto& refusal = run.trace.refusal) {
        using enum Refusal::Limit;
        if (std::min({block.x, block.y, block.z}) < 1) return flaw(Mistake::block_empty);
        if (refusal->limit == threads_per_block || refusal->limit == block_x ||
            refusal->limit == block_y || refusal->limit == launch_bounds ||
            refusal->limit == registers)
            return flaw(Mistake::block_too_large, refusal->allowed);
        return std::nullopt;
    }
    const bool reads_y = reads_special(*run.program, "%tid.y");
    // One that reads z too is taking its rank in the block, as cooperative groups do.
    if (reads_y && block.y == 1 && run.launch.grid.y == 1 &&
        suspect.found(FindingKind::unwritten) && !reads_special(*run.program, "%tid.z"))
        return flaw(Mistake::block_lacks_y);
    return !reads_y && block.y > 1 ? std::optional(flaw(Mistake::block_has_y)) : std::nullopt;
}

} // namespace gridlens::diagnose
