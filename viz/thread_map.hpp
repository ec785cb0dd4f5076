// Where each thread of a launch stands over a matrix, the idle ones too. A trace only says where
// stores landed, so the rest of the grid is continued from the steps between neighbours.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/trace/launch.hpp"
#include "viz/box.hpp"

namespace gridlens::viz {

/// Lays out a linear index in two digits, each along an axis of its own or along none.
struct Walk {
    std::int64_t inner_count = 1, outer_count = 1;
    Cell inner_step, outer_step;

    [[nodiscard]] Cell offset_of(std::int64_t index) const {
        return inner_step * (index % inner_count) +
               outer_step * (index / inner_count % outer_count);
    }
    [[nodiscard]] Cell last_offset() const {
        return inner_step * (inner_count - 1) + outer_step * (outer_count - 1);
    }
    /// The last index that lies at or before `offset` on both axes.
    [[nodiscard]] std::int64_t index_before(Cell offset) const;
};

struct ThreadMap {
    /// For a launch that counts through the cells line by line, whatever its blocks are.
    struct Flat {
        std::int64_t line_length = 1;
        std::int64_t step = 1;
        Order order = Order::row;
    };

    std::int64_t block_threads = 1, block_count = 1;
    Cell origin;
    Cell tile{1, 1}; ///< the cells of one thread
    Walk threads, blocks;
    std::optional<Flat> flat; ///< in place of the walks

    [[nodiscard]] Box box_of_thread(ThreadId thread) const;
    /// no_thread where none stands; the first, where several do.
    [[nodiscard]] ThreadId thread_at(Cell spot) const;
    /// All that the launch spans.
    [[nodiscard]] Box extent() const;
    /// About the size of a block.
    [[nodiscard]] Cell block_size() const;
    /// Whether no two threads stand on one spot.
    [[nodiscard]] bool one_to_one() const;
    /// The outlines of the blocks that reach into `visible`, as empty boxes.
    [[nodiscard]] std::vector<Box> block_edges(const Box& visible) const;
};

/// x across and y down, with z below y.
ThreadMap conventional_map(const Launch& launch);

/// The cell that a thread is known to have worked on.
using Anchors = std::function<std::optional<Cell>(std::int64_t thread)>;

/// The map of the launch's grid and block that best fits the anchors. `tiled` says that a thread
/// stores more than once.
ThreadMap fit_thread_map(const Launch& launch, const Layout& layout, const Anchors& anchors,
                         bool tiled);

} // namespace gridlens::viz
