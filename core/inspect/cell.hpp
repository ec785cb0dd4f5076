// One output cell, explained: the input cells that fed it, beside those that ought to have.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/formula.hpp"
#include "core/check/run.hpp"

namespace gridlens {

/// An input cell whose value reached the output cell, through registers, shuffles, local or shared
/// memory. A cell that only chose an address or a branch is not one.
struct Feed {
    BufferCell from;        ///< outside the matrix for padding and stray reads
    std::int64_t times = 1; ///< how many of its loads, or uses of a staged copy, fed the cell
    SourceLine where;       ///< the load from the buffer
};

struct CellExplanation {
    Cell cell;
    ThreadId writer = no_thread; ///< whose store was followed; no_thread if nothing wrote the cell
    SourceLine store;
    std::vector<Feed> fed;              ///< sorted by cell
    std::vector<BufferCell> due;        ///< what the formula reads; empty without one
    std::vector<BufferCell> missing;    ///< due, but not fed
    std::vector<BufferCell> unexpected; ///< fed, but not due; empty without a formula
    bool fed_by_junk = false;           ///< shared or local memory that nothing had written fed it
    /// False if `fed` may lack cells: more blocks wrote the cell than were followed, or a block ran
    /// too long to be logged. `missing` is then empty.
    bool complete = true;
};

/// Re-runs the blocks that wrote the cell on the CPU engine. Throws Error if the run has no output,
/// or if the cell is not one of the output's.
CellExplanation explain_cell(const Run& run, Cell cell, const Control& control);

/// A few sentences, one for each line, with no final newline.
std::string describe(const Run& run, const CellExplanation& explanation);

} // namespace gridlens
