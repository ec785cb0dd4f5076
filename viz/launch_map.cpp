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

    /// Whether one of the element's writers is `thread`, or is in the same group of so many
    /// threads.
    [[nodiscard]] bool is_writer(std::size_t element, ThreadId thread, ThreadId group) const {
        const BufferTrace& after = trace.buffers[output];
        const ThreadId low = after.lowest_writer[element] / group,
                       high = after.highest_writer[element] / group;
        const bool between =
            after.writes[element] > 2 && low < thread / group && thread / group < high;
        return thread != no_thread && (thread / group == low || thread / group == high || between);
    }

    /// Whether the written ones among many cells have one of their writers standing on them.
    [[nodiscard]] bool are_under_writers(const LaunchMap& map) const {
        const std::int64_t cells = layout().cells();
        for (std::int64_t number = 0; number < cells; number += (cells / most_witnesses) | 1) {
            const Cell cell = layout().cell_numbered(static_cast<std::size_t>(number));
            const auto element = static_cast<std::size_t>(layout().element_at(cell));
            if (trace.buffers[output].writes[element] > 0 &&
                !is_writer(element, map.thread_at(slicing.site_of(cell)), 1))
                return false;
        }
        return true;
    }

    /// The same for every cell and its block. A map's block has no gap along a row, so it is enough
    /// to look at the ends of what one block wrote.
    [[nodiscard]] bool are_in_own_blocks(const LaunchMap& map) const {
        const auto group = static_cast<ThreadId>(launch.block.count());
        const SharedArray<ThreadId>& writers = trace.buffers[output].lowest_writer;
        const auto element_at = [&](Site site) {
            return static_cast<std::size_t>(layout().element_at(slicing.cell_at(site)));
        };
        const auto fits = [&](Site site) {
            return writers[element_at(site)] == no_thread ||
                   is_writer(element_at(site), map.thread_at(site), group);
        };
        const Cell size = slicing.matrix().end;
        for (std::int64_t line = 0; line < slicing.count() * size.row; ++line)
            for (Site site{{line % size.row, 0}, line / size.row}; site.at.column < size.column;) {
                const Site start = site;
                const ThreadId block = writers[element_at(site)] / group;
                do ++site.at.column;
                while (site.at.column < size.column && writers[element_at(site)] / group == block);
                if (!fits(start) || !fits({site.at - Cell{0, 1}, site.slice})) return false;
            }
        return true;
    }

    [[nodiscard]] bool bear_out(const LaunchMap& map) const {
        return trace.buffers[output].lowest_writer.empty() ||
               (are_under_writers(map) && are_in_own_blocks(map));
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
        if (const LaunchMap map = matrix_map(stores, own); stores.bear_out(map)) return map;
    } else if (!trace.buffers[output].lowest_writer.empty()) {
        for (const bool by_z : {true, false})
            if (const LaunchMap map = tensor_map(stores, by_z);
                stores.bear_out(map) &&
                (by_z ? stores.are_on_own_slices(map) : stores.reach_every_slice()))
                return map;
    }
    return {.plane = {.block_count = 0}, .slices = 0};
}

} // namespace gridlens::viz
