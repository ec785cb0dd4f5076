// Follows the value in an output cell back to the input cells that it was made from. It is exact
// to the byte through memory, and through what contributions.hpp lists.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "core/inspect/cell.hpp"
#include "core/ptx/code_map.hpp"

namespace gridlens {

struct TracedCell : CellExplanation {
    /// For each of `fed`: the loads, stores and shuffles that its value went through, from the
    /// store of the output cell back to the load from the buffer. Of several ways, the last one
    /// taken.
    std::vector<std::vector<ptx::CodeIndex>> routes;
    std::vector<ptx::CodeIndex>
        arithmetic; ///< the floating-point instructions on the way, in code order
};

/// Keeps the log of the last block that it ran, since neighbouring cells share one.
class Dataflow {
public:
    /// `run` and `control` must outlive it. A block that is too long to keep runs again for each
    /// further stretch of its log. A cell that would take more `reruns` than are left is
    /// incomplete.
    Dataflow(const Run& run, const Control& control, std::size_t reruns = 16);
    ~Dataflow();
    Dataflow(const Dataflow&) = delete;
    Dataflow& operator=(const Dataflow&) = delete;

    /// `target` must lie within its buffer. Leaves out what is due.
    TracedCell trace(BufferCell target);

private:
    class Stretch;
    class Block;

    const Run& run_;
    const Control& control_;
    std::size_t reruns_;
    std::unique_ptr<Block> block_;
};

/// Fills in what is due at a cell of the buffer named `output`, and how its feeds differ, if the
/// oracle can tell and `buffers`, which the feeds are numbered by, has all that it names.
void compare_with_due(CellExplanation& traced, const Oracle& oracle,
                      std::span<const Buffer> buffers, std::size_t output, const Control& control);

/// For a cell of the result that the run's report shows, with what its own oracle says is due.
TracedCell trace_result(Dataflow& dataflow, const Run& run, Cell cell, const Control& control);

} // namespace gridlens
