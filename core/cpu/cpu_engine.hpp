// The CPU engine: interprets a kernel's PTX, a whole block at a time and blocks in parallel.
#pragma once

#include <cstdint>
#include <memory>

#include "core/engine/engine.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::cpu {

std::unique_ptr<Engine> make_engine();
/// Uses at most this many of the pool's workers. The traces are the same.
std::unique_ptr<Engine> make_engine(std::size_t cores);

/// Runs one block by itself, on the buffers as they were before the launch, and logs every step.
/// The launch must be one that a GPU would not refuse, and `program` must outlive the log. Unless
/// the block `may_end`, it is followed only as far as steps are kept.
BlockLog log_block(const ptx::Program& program, const Launch& launch, std::int64_t block,
                   const Control& control, bool may_end = true);

/// What one block does when it runs by itself.
struct BlockTrial {
    /// The content of Launch::output; empty if the block did not end.
    SharedArray<std::byte> output;
    std::uint64_t turns = 0; ///< at least those of its busiest thread
    std::uint64_t faults = 0;
};

/// Far cheaper than a launch of one block, since it makes no trace.
BlockTrial try_block(const ptx::Program& program, const Launch& launch, std::int64_t block,
                     std::uint64_t step_budget, const Control& control);

/// Runs a thread's block by itself for `turns` loop turns, and says how many more the thread seems
/// to need: zero if the block ends, and nothing if the thread is getting nowhere.
std::optional<double> turns_left(const ptx::Program& program, const Launch& launch, ThreadId thread,
                                 std::uint64_t turns, const Control& control);

} // namespace gridlens::cpu
