// One block in slow motion, as pictures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/window/model/inspection.hpp"
#include "core/inspect/playback.hpp"

namespace gridlens::window {

enum class Stride : std::uint8_t { line, barrier, block };

/// Where the playback stands in the selected block.
struct Playhead {
    // Two places that can be named before the block has been logged.
    static constexpr std::size_t last = SIZE_MAX;
    static constexpr std::size_t first_barrier = SIZE_MAX - 1; ///< or the end, if there is none

    std::size_t moment = first_barrier; ///< a block opens with its tiles filled
    Stride stride = Stride::line;
    bool playing = false;
};

struct Replay {
    SharedBlock block;
    std::vector<inspect::Moment> moments; ///< never empty

    /// The index of Playhead::moment in `moments`.
    [[nodiscard]] std::size_t index_of(std::size_t moment) const;
    /// The moment one stride on or back, or nothing if that is in another block.
    [[nodiscard]] std::optional<std::size_t> next(const Playhead& from, int direction) const;
};

Replay make_replay(SharedBlock block, const Control& control = {});

/// The block after one moment.
struct Still {
    SourceLine where;
    std::string caption; ///< who ran the line, and between which barriers
    viz::Scene tiles;    ///< no layers if the kernel has no shared memory
    Overlay overlay;
};

Still make_still(const Replay& replay, std::size_t moment, const Control& control = {});

} // namespace gridlens::window
