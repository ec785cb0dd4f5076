// A shared tile as it lies, and as it is meant: in the order of the buffer that it was copied from.
#pragma once

#include <cstdint>
#include <vector>

#include "core/inspect/place.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

/// The part of one shared array that came from one buffer, when it was first filled.
struct TileMap {
    /// Bytes that lie together in both, at most 16.
    struct Chunk {
        std::uint64_t address = 0;
        std::uint64_t origin = 0; ///< the address in the buffer
        Cell lies;                ///< the array's row, and the chunk's number in it
        Cell meant;               ///< indices into `lines` and `starts`
    };

    std::int64_t chunk_bytes = 0;
    std::vector<Chunk> chunks; ///< in the order of their addresses; never empty
    /// The buffer's rows that it has, or the columns of a column-major one, and the elements of
    /// them at which chunks start.
    std::vector<std::int64_t> lines, starts;
};

/// Leaves out what was gathered from all over a buffer, and so is no tile of it.
std::vector<TileMap> tile_maps(const ptx::Program& program, const Launch& launch,
                               const BlockLog& log);

/// The tile cut into bands of so many rows as it lies, without the empty ones.
std::vector<TileMap> bands_of(const TileMap& map, std::int64_t rows);

} // namespace gridlens::inspect
