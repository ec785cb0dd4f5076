#include "core/diagnose/geometry.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_grids = 12;
/// Ends a kernel whose few blocks stride over the whole of a long output.
constexpr std::uint64_t max_measured_turns = 1 << 15;

std::optional<Cell> first_store(const Run& run, std::int64_t block) {
    const auto count = static_cast<std::size_t>(run.launch.block.count());
    for (const ThreadRecord& thread :
         run.trace.threads.span().subspan(static_cast<std::size_t>(block) * count, count))
        if (thread.stores > 0 && thread.buffer == run.report.cells()->buffer)
            return run.launch.buffers[thread.buffer].layout.cell_at(thread.element);
    return std::nullopt;
}

/// Runs four blocks of `line` on outputs that are long in one direction each.
Covers measure_covers(Inquiry& inquiry, const LaunchLine& line) {
    Fix change = within_turns(with_grid({2, 2}), max_measured_turns);
    change.launch_line = to_string(line);
    const std::size_t output = *inquiry.run.launch.output;
    const std::string shape = inquiry.rows_text(output) + "," + inquiry.columns_text(output);
    Covers covers;
    for (std::size_t axis = 0; axis < inquiry.probes.sizes().size(); ++axis) {
        if (!mentions(shape, inquiry.probes.sizes()[axis])) continue;
        Site site = inquiry.site_at(inquiry.probes.stretched(axis));
        if (const auto trial = inquiry.attempt(site, change)) add_covers(*trial, covers);
    }
    if (covers == Covers{})
        if (const auto trial = inquiry.attempt(*inquiry.screen(), change))
            add_covers(*trial, covers);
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

std::vector<Grid> grids_that_cover(Inquiry& inquiry, const LaunchLine& line) {
    const Covers covers = measure_covers(inquiry, line);
    const std::string rows = inquiry.rows_text(*inquiry.run.launch.output);
    const std::string columns = inquiry.columns_text(*inquiry.run.launch.output);
    const std::array lengths{rows, columns, inquiry.cells_text(*inquiry.run.launch.output)};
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
                              step_text(inquiry.of, line, axis, cover.step)),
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
    if (block.count() == block.x) return number_words(block.x);
    return fmt::format("{} x {}{}", block.x, block.y,
                       block.z > 1 ? fmt::format(" x {}", block.z) : "");
}

std::string block_flaw(const Inquiry& inquiry) {
    const Run& run = inquiry.run;
    const Dim3 block = run.launch.block;
    if (const auto& refusal = run.trace.refusal) {
        using enum Refusal::Limit;
        if (refusal->limit == threads_per_block || refusal->limit == block_x ||
            refusal->limit == block_y || refusal->limit == launch_bounds)
            return fmt::format(
                "A block of {} threads is more than the {} allowed: the work must be "
                "split over more, smaller blocks.",
                block_words(block), number_words(refusal->allowed));
        return {};
    }
    const bool reads_y = inquiry.code.reads_special("%tid.y");
    const Texts grid = inquiry.line->grid;
    const bool row_for_each_block = grid.size() > 1 && edges_in(inquiry.of, grid[1]).empty();
    // One that reads z too is taking its rank in the block, as cooperative groups do.
    if (reads_y && block.y == 1 && !row_for_each_block && !inquiry.code.reads_special("%tid.z"))
        return "The kernel uses threadIdx.y, but the blocks have only one dimension, so every "
               "thread's y is 0.";
    if (!reads_y && block.y > 1)
        return fmt::format("The blocks are {} threads, but the kernel never uses threadIdx.y, so "
                           "threads with the same x do the same work.",
                           block_words(block));
    return {};
}

bool can_repair_launch(Inquiry& inquiry) {
    return inquiry.line && inquiry.run.launch.output && !inquiry.run.trace.cut_short &&
           inquiry.screen();
}

bool may_try_any_geometry(Inquiry& inquiry) {
    const Run& run = inquiry.run;
    // A race with every value right would merely vanish in a block of one warp.
    return can_repair_launch(inquiry) && inquiry.values_judged &&
           !(finds_only(run, {FindingKind::write_race, FindingKind::shared_race}) &&
             run.report.cells()->wrong == 0);
}

} // namespace gridlens::diagnose
