// All that one block has to draw besides its matrices: fragments, tiles, a pipeline's stages,
// rounds and divergence.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/inspect/divergence.hpp"
#include "core/inspect/pipeline.hpp"
#include "core/inspect/rounds.hpp"
#include "core/inspect/tile_map.hpp"
#include "core/inspect/warp_matrices.hpp"

namespace gridlens::inspect {

/// A product or a transfer in the source, which some whole warp has executed.
struct WarpInstruction {
    bool is_product = false;
    std::vector<WarpStep> executions;

    /// Those of that warp, or if it has none, of the first that has.
    [[nodiscard]] std::vector<WarpStep> turns_of(int warp) const;
};

struct Diagram {
    std::string name;  ///< for lessons and bookmarks: "ldmatrix", "ldmatrix-2", "tile_a", "stages"
    std::string title; ///< "ldmatrix from tile_a"
    SourceLine where;  ///< the instruction, a tile's first store, or the wait for the first stage
    std::variant<WarpInstruction, TileMap, Pipeline, Rounds, Divergence> subject;
};

/// The instructions in the order of their first execution, then the stages, the rounds, the tiles
/// and the divergence, which every block has.
std::vector<Diagram> diagrams_of(const ptx::Program& program, const Launch& launch,
                                 const BlockLog& log);

/// The one of that name, or else the first product, or else the first.
const Diagram& diagram_to_show(const std::vector<Diagram>& diagrams, std::string_view name);

} // namespace gridlens::inspect
