#include "viz/launch_map.hpp"

#include <algorithm>

namespace gridlens::viz {
namespace {

/// So many cells and threads at most are held against a map.
constexpr std::int64_t most_witnesses = 1 << 15;

/// The number in the launch of a thread of the map's plane.
std::int64_t thread_on(const LaunchMap& map, std::int64_t slice, std::int64_t in_plane) {
    if (!map.by_z) return in_plane;
    const std::int64_t layer = map.plane.block_threads;
    const std::int64_t block = slice / map.block_depth * map.plane.block_count + in_plane / layer;
    return (block * map.block_depth + slice % map.block_depth) * layer + in_plane % layer;
}

/// What a trace says of the stores to the output.
struct Stores {
    const Launch& launch;
    const Trace& trace;
    std::size_t output;
    const Slicing& slicing;

    [[nodiscard]] const Layout& layout() const { return launch.buffers[output].layout; }
    [[nodiscard]] bool are_tiled() const {
        return !trace.threads.empty() && trace.threads[0].stores > 1;
    }

    [[nodiscard]] std::optional<Site> first_of(std::int64_t thread) const {
        if (thread >= std::ssize(trace.threads)) return std::nullopt;
        const ThreadRecord& record = trace.threads[static_cast<std::size_t>(thread)];
        if (record.stores == 0 || record.buffer != output) return std::nullopt;
        return slicing.site_of(layout().cell_at(record.element));
    }

    /// Whether each written cell has one of its writers standing on it.
    [[nodiscard]] bool are_under_writers(const LaunchMap& map) const {
        const BufferTrace& after = trace.buffers[output];
        const std::int64_t cells = layout().cells();
        for (std::int64_t number = 0; number < cells; number += (cells / most_witnesses) | 1) {
            const Cell cell = layout().cell_numbered(static_cast<std::size_t>(number));
            const auto element = static_cast<std::size_t>(layout().element_at(cell));
            if (after.writes[element] == 0) continue;
            const ThreadId thread = map.thread_at(slicing.site_of(cell));
            const ThreadId low = after.lowest_writer[element], high = after.highest_writer[element];
            const bool between = after.writes[element] > 2 && low < thread && thread < high;
            if (thread != low && thread != high && !between) return false;
        }
        return true;
    }

    /// Whether threads have several cells each, which lie apart as those of a fragment do. No grid
    /// of threads shows that, but one that explains stray stores is still worth having.
    [[nodiscard]] bool are_scattered(const LaunchMap& map) const {
        const BufferTrace& after = trace.buffers[output];
        const auto strays = [](const ThreadRecord& one) {
            return (one.deeds & deed::stray_write) != 0;
        };
        return are_tiled() && first_of(0) && layout().rank() == 2 && !map.plane.flat &&
               !after.lowest_writer.empty() && std::ranges::none_of(trace.threads, strays) &&
               layout().contains(layout().cell_at(trace.threads[0].element)) &&
               after.writes[static_cast<std::size_t>(trace.threads[0].element)] == 1 &&
               !are_under_writers(map);
    }

    [[nodiscard]] bool reach_every_slice() const {
        const SharedArray<std::uint32_t>& writes = trace.buffers[output].writes;
        const auto is_reached = [&](std::int64_t slice) {
            for (Site site{.slice = slice}; site.at.row < slicing.matrix().rows(); ++site.at.row)
                for (site.at.column = 0; site.at.column < slicing.matrix().columns();
                     ++site.at.column)
                    if (writes[static_cast<std::size_t>(
                            layout().element_at(slicing.cell_at(site)))] > 0)
                        return true;
            return false;
        };
        for (std::int64_t slice = 0; slice < slicing.count(); ++slice)
            if (!is_reached(slice)) return false;
        return true;
    }

    /// Whether each thread that stands on a cell stored to the slice that it stands on.
    [[nodiscard]] bool are_on_own_slices(const LaunchMap& map) const {
        const std::int64_t threads = std::ssize(trace.threads);
        for (std::int64_t thread = 0; thread < threads; thread += (threads / most_witnesses) | 1) {
            const std::optional<Site> stored = first_of(thread);
            const auto [box, slice] = map.box_of(static_cast<ThreadId>(thread));
            if (stored && stored->slice != slice && slice < slicing.count() &&
                slicing.matrix().contains(box.first))
                return false;
        }
        return true;
    }
};

LaunchMap matrix_map(const Stores& stores, const OwnCoordinates& own) {
    const Anchors anchors = [&](std::int64_t thread) -> std::optional<Cell> {
        const std::optional<Site> landed = stores.first_of(thread);
        if (!landed) return std::nullopt;
        const auto coordinate = [&](std::optional<std::size_t> variable, std::int64_t otherwise) {
            if (!variable) return otherwise;
            const std::int64_t value =
                stores.trace.variables[*variable].values[static_cast<std::size_t>(thread)];
            return value > -(1 << 30) && value < (1 << 30) ? value : otherwise;
        };
        return Cell{coordinate(own.row, landed->at.row), coordinate(own.column, landed->at.column)};
    };
    return {fit_thread_map(stores.launch, stores.layout(), anchors, stores.are_tiled())};
}

LaunchMap tensor_map(const Stores& stores, bool by_z) {
    Launch shape{.grid = stores.launch.grid, .block = stores.launch.block};
    LaunchMap map{.slices = stores.slicing.count(), .by_z = by_z};
    if (by_z) {
        map.block_depth = std::exchange(shape.block.z, 1);
        map.slices = std::exchange(shape.grid.z, 1) * map.block_depth;
    }
    map.plane = conventional_map(shape);
    const Anchors anchors = [&](std::int64_t thread) -> std::optional<Cell> {
        const std::optional<Site> landed = stores.first_of(thread_on(map, 0, thread));
        return landed ? std::optional(landed->at) : std::nullopt;
    };
    const Cell size = stores.slicing.matrix().end;
    const Layout slice =
        Layout::dense(stores.layout().type, {size.row, size.column}, stores.layout().order);
    map.plane = fit_thread_map(shape, slice, anchors, stores.are_tiled());
    return map;
}

} // namespace

ThreadId LaunchMap::thread_at(Site site) const {
    const ThreadId in_plane =
        site.slice >= 0 && site.slice < slices ? plane.thread_at(site.at) : no_thread;
    if (in_plane == no_thread) return no_thread;
    return static_cast<ThreadId>(thread_on(*this, site.slice, in_plane));
}

SliceBox LaunchMap::box_of(ThreadId thread) const {
    if (slices == 0) return {};
    if (!by_z) return {plane.box_of_thread(thread)};
    const std::int64_t layer = plane.block_threads;
    const std::int64_t block = thread / layer / block_depth;
    const std::int64_t in_plane = block % plane.block_count * layer + thread % layer;
    return {plane.box_of_thread(static_cast<ThreadId>(in_plane)),
            block / plane.block_count * block_depth + thread / layer % block_depth};
}

LaunchMap fit_launch_map(const Launch& launch, const Trace& trace, const OwnCoordinates& own,
                         std::size_t output, const Slicing& slicing) {
    const Stores stores{launch, trace, output, slicing};
    if (!slicing.is_tensor()) {
        if (const LaunchMap map = matrix_map(stores, own); !stores.are_scattered(map)) return map;
    } else if (!trace.buffers[output].lowest_writer.empty()) {
        for (const bool by_z : {true, false})
            if (const LaunchMap map = tensor_map(stores, by_z);
                stores.are_under_writers(map) &&
                (by_z ? stores.are_on_own_slices(map) : stores.reach_every_slice()))
                return map;
    }
    return {.plane = {.block_count = 0}, .slices = 0};
}

} // namespace gridlens::viz
