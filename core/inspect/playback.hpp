// One block in slow motion: line by line and barrier to barrier, in one legal order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/inspect/place.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

/// A stretch of the log that one source line executed, in one turn of a loop. A bulk copy is one.
struct Moment {
    SourceLine where;
    std::size_t first_step = 0;
    std::size_t end_step = 0;   ///< one past its last step
    std::size_t phase = 0;      ///< how many barriers of the block opened before it
    bool ends_phase = false;    ///< it is a barrier, or the last moment
    bool several_lines = false; ///< in a long block, all that comes before the next barrier
};

std::vector<Moment> moments_of(const ptx::Program& program, const BlockLog& log,
                               const Control& control = {});

/// "Now" is the phase of the frame's moment, up to that moment.
struct TileCell {
    double value = 0;    ///< NaN if it is not known, as from an atomic operation to the next read
    bool filled = false; ///< something has been stored to it
    bool in_flight = false; ///< no wait has yet covered the copy to it
    bool written_now = false;
    bool read_now = false;
    bool read_unfilled = false;
    bool raced = false; ///< now two threads touched it, one writing, and nothing ordered them
    ThreadId writer = no_thread; ///< the last
};

/// A shared array.
struct Tile {
    std::string name;
    std::size_t region = 0;
    ArrayShape shape;
    std::vector<TileCell> cells; ///< by element
};

/// An element of a buffer that the block has touched. It may lie outside the buffer.
struct Touch {
    std::size_t buffer = 0;
    std::int64_t element = 0;
    bool written = false; ///< otherwise it was only read
    bool now = false;     ///< otherwise only in earlier phases
    bool latest = false;  ///< in the frame's own moment
};

/// The block as it stands after one moment.
struct Frame {
    std::vector<Tile> tiles;
    std::vector<Touch> touches;         ///< sorted by buffer and element
    std::vector<std::uint16_t> threads; ///< those that ran the moment, as indices in the block
};

/// Replays the log from its start, so keep the frame while it is shown.
Frame frame_after(const ptx::Program& program, const Launch& launch, const BlockLog& log,
                  const Moment& moment, const Control& control = {});

} // namespace gridlens::inspect
