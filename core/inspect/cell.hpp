// One output cell, explained: the input cells that fed it, beside those that ought to have.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/formula.hpp"
#include "core/check/execution.hpp"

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
    std::vector<BufferCell> due;        ///< what the formula or the reference kernel reads
    std::vector<BufferCell> missing;    ///< due, but not fed
    std::vector<BufferCell> unexpected; ///< fed, but not due
    bool knows_due = false;             ///< else those three are empty
    bool fed_by_junk = false;           ///< shared or local memory that nothing had written fed it
    /// False if `fed` may lack cells: more blocks wrote the cell than were followed, or a block ran
    /// too long to be logged. `missing` is then empty.
    bool complete = true;
    std::size_t work = 0; ///< about how many steps of threads were run again to find all this
};

/// A cell followed back through the launches of a host function, to the case's own buffers.
struct CellHistory : CellExplanation {
    /// Cells of scratch memory, or of an earlier state of a buffer, that one launch passed on.
    struct Relay {
        std::size_t launch = 0;
        std::vector<BufferCell> cells;
    };

    /// What the numbers of buffers stand for: those of the shown launch, and after or among them
    /// those that it cannot reach.
    std::vector<Buffer> buffers;
    std::size_t output = 0;
    std::size_t shown_launch = 0;  ///< whose report has the result
    std::size_t writer_launch = 0; ///< which `writer` is a thread of
    std::vector<Relay> relays;     ///< the latest first
};

/// Re-runs the blocks that wrote the cell on the CPU engine. Throws Error unless it is a cell of
/// one of that launch's results.
CellHistory explain_cell(const Execution& execution, std::size_t launch, BufferCell target,
                         const Control& control);

/// A few sentences, one for each line, with no final newline.
std::string describe(const Execution& execution, const CellHistory& history);

} // namespace gridlens
