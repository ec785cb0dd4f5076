// Fits a ThreadMap to a trace. The kernel may be wrong, so a step that would shear or fold the grid
// is not believed: the usual one takes its place, and the cells then show the mistake.
#include "viz/thread_map.hpp"

namespace gridlens::viz {
namespace {

constexpr Cell one_across{0, 1};

Cell direction_of(Cell step) { return {step.row != 0 ? 1 : 0, step.column != 0 ? 1 : 0}; }
Cell along(Cell direction, Cell size) {
    return {direction.row * size.row, direction.column * size.column};
}

/// The step from index 0 to `index`, if it goes forward along one axis; otherwise no step.
Cell step_to(const Anchors& anchors, std::int64_t index) {
    const std::optional<Cell> there = anchors(index);
    if (!there) return {};
    const Cell step = *there - *anchors(0);
    return std::min(step.row, step.column) == 0 ? step : Cell{};
}

/// The steps that the anchors show. A one-dimensional index may be split in two by the kernel.
Walk observed_walk(const Dim3& dim, const Anchors& anchors) {
    Walk walk{dim.x, dim.y, dim.x > 1 ? step_to(anchors, 1) : Cell{}, {}};
    for (std::int64_t index = 2; dim.y == 1 && index < dim.x; ++index) {
        const std::optional<Cell> there = anchors(index);
        if (!there || *there == *anchors(0) + walk.inner_step * index) continue;
        if (step_to(anchors, index) != Cell{}) {
            walk.inner_count = index;
            walk.outer_count = (dim.x + index - 1) / index;
        }
        break;
    }
    if (walk.outer_count > 1) walk.outer_step = step_to(anchors, walk.inner_count);
    if (direction_of(walk.outer_step) == direction_of(walk.inner_step)) walk.outer_step = {};
    return walk;
}

/// Gives each step that was not observed the free axis, and `size` along it.
Walk completed(Walk walk, Cell usual_direction, Cell size) {
    Cell inner = usual_direction;
    if (walk.outer_step != Cell{}) inner = transposed(direction_of(walk.outer_step));
    if (walk.inner_step != Cell{}) inner = direction_of(walk.inner_step);
    if (walk.inner_step == Cell{}) walk.inner_step = along(inner, size);
    if (walk.outer_step == Cell{}) walk.outer_step = along(transposed(inner), size);
    return walk;
}

/// Takes away the steps along which all work on the same cell, as the parts of a split sum do.
Walk stacked(Walk walk, const Anchors& anchors) {
    if (walk.inner_count > 1 && anchors(1) == anchors(0)) walk.inner_step = {};
    if (walk.outer_count > 1 && anchors(walk.inner_count) == anchors(0)) walk.outer_step = {};
    return walk;
}

ThreadMap nested_map(const Launch& launch, const Anchors& anchors, bool tiled) {
    ThreadMap map = conventional_map(launch);
    map.origin = *anchors(0);
    const Anchors corners = [&](std::int64_t block) { return anchors(block * map.block_threads); };
    const Walk blocks = observed_walk(launch.grid, corners);
    const Walk seen = observed_walk(launch.block, anchors);
    map.threads = stacked(completed(seen, one_across, {1, 1}), anchors);

    // Threads that only help another, as in a reduction, have no room of their own in the block.
    const Cell room = blocks.inner_step + blocks.outer_step;
    const auto crowded = [&](Cell step, std::int64_t count) {
        const Cell free = along(step, room);
        return free != Cell{} && free.row + free.column < count;
    };
    if (seen.inner_step == Cell{} && crowded(map.threads.inner_step, seen.inner_count))
        map.threads.inner_step = {};
    if (seen.outer_step == Cell{} && crowded(map.threads.outer_step, seen.outer_count))
        map.threads.outer_step = {};

    if (tiled) {
        const Cell steps = map.threads.inner_step + map.threads.outer_step;
        map.tile = {std::max<std::int64_t>(1, steps.row), std::max<std::int64_t>(1, steps.column)};
        // A thread need not store the first cell of its tile first.
        map.origin =
            map.origin - Cell{map.origin.row % map.tile.row, map.origin.column % map.tile.column};
    }
    const Cell first = map.threads.inner_step;
    const Cell usual = first == Cell{} ? one_across : direction_of(first);
    map.blocks = stacked(completed(blocks, usual, map.block_size()), corners);
    return map;
}

/// The share of some thousands of threads, spread over the launch, that stand where they worked.
double agreement(const ThreadMap& map, const Anchors& anchors, std::int64_t threads) {
    const std::int64_t stride = (threads >> 12) | 1;
    double known = 0, agreed = 0;
    for (std::int64_t thread = 0; thread < threads; thread += stride) {
        const std::optional<Cell> anchor = anchors(thread);
        if (!anchor) continue;
        const auto id = static_cast<ThreadId>(thread);
        ++known;
        if (map.box_of_thread(id).contains(*anchor) || map.thread_at(*anchor) == id) ++agreed;
    }
    return known == 0 ? 0 : agreed / known;
}

bool is_linear(const Launch& launch) {
    return launch.block.y == 1 && launch.block.z == 1 && launch.grid.y == 1 && launch.grid.z == 1;
}

/// With no store to go by, a linear launch has a block for each row, or else counts through the
/// cells.
ThreadMap likely_map(const Launch& launch, const Layout& layout) {
    ThreadMap map = conventional_map(launch);
    if (!is_linear(launch) || layout.rows() < 2 || layout.columns() < 1) return map;
    if (launch.grid.x == layout.rows())
        map.blocks = {layout.rows(), 1, {1, 0}, {}};
    else
        map.flat = {layout.columns()};
    return map;
}

} // namespace

ThreadMap fit_thread_map(const Launch& launch, const Layout& layout, const Anchors& anchors,
                         bool tiled) {
    if (!anchors(0)) return likely_map(launch, layout);

    ThreadMap best = conventional_map(launch);
    double best_agreement = agreement(best, anchors, launch.threads());
    const auto consider = [&](const ThreadMap& map, double least) {
        const double share = agreement(map, anchors, launch.threads());
        if (share < least) return;
        best = map;
        best_agreement = share;
    };
    consider(nested_map(launch, anchors, tiled), best_agreement);

    const Cell step = step_to(anchors, 1);
    if (layout.rank() == 1 || step == Cell{}) return best;
    // One block over a small matrix fits a flat map as well as any, and is best drawn as one.
    const bool linear = is_linear(launch);
    const Order order = step.column != 0 ? Order::row : Order::column;
    for (const std::int64_t length :
         {layout.pitch_elements, order == Order::row ? layout.columns() : layout.rows()}) {
        ThreadMap map = conventional_map(launch);
        map.flat = {std::max<std::int64_t>(1, length), step.row + step.column, order};
        map.tile = step + transposed(direction_of(step));
        consider(map, std::max(0.9, best_agreement + (linear ? 0 : 1e-9)));
    }
    return best;
}

} // namespace gridlens::viz
