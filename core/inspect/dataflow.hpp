// Follows the value in an output cell back to the input cells that it was made from. It is exact
// to the byte through memory, moves and pairs of halves; other arithmetic mixes a register's bytes.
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
    /// `run` and `control` must outlive it.
    Dataflow(const Run& run, const Control& control);
    ~Dataflow();
    Dataflow(const Dataflow&) = delete;
    Dataflow& operator=(const Dataflow&) = delete;

    /// The run must have an output, and `cell` must be one of its cells.
    TracedCell trace(Cell cell);

private:
    class Block;

    const Run& run_;
    const Control& control_;
    std::unique_ptr<Block> block_;
};

} // namespace gridlens
