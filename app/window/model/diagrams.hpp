// The selected block's diagrams, and the one of them that is drawn.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "app/window/model/inspection.hpp"
#include "core/inspect/diagrams.hpp"
#include "core/lesson/lesson.hpp"

namespace gridlens::window {

struct Diagrams {
    SharedBlock block;
    std::vector<inspect::Diagram> list;
};

Diagrams make_diagrams(SharedBlock block);

struct DiagramChoice {
    std::string name; ///< where the block has none of that name, its foremost is drawn
    /// Which of the times that the warp executed an instruction, or which part of a long diagram.
    std::size_t turn = 0;
    FragmentLabels labels = FragmentLabels::registers;

    bool operator==(const DiagramChoice&) const = default;
};

struct Drawing {
    SharedOutcome outcome;
    std::string name;
    SourceLine where;
    std::string caption; ///< how to read it
    viz::Scene scene;
    Overlay overlay;
    std::size_t turn = 0, turns = 1;
    std::string turn_words; ///< "warp 1, turn 2 of 8"; empty if there is nothing to tell apart
    bool has_fragments = false;
    std::vector<SourceLine> column_lines; ///< of the stages: what began each period
    std::vector<SourceLine> row_lines;    ///< of rounds and divergence
};

/// An instruction is drawn for the warp of `selected`, with its lane
/// outlined; that may be no_thread.
Drawing make_drawing(const Diagrams& diagrams, const DiagramChoice& choice, ThreadId selected);

} // namespace gridlens::window
