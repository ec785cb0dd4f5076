// The focus on one block: every instruction that it executed, in one legal order.
#pragma once

#include <cstdint>
#include <vector>

namespace gridlens {

/// One instruction executed by some threads of the block at once.
struct Step {
    std::uint32_t instruction = 0; ///< index into ptx::Program::code
    /// The threads that reached it and whose guard held, as ascending linear indices in the block.
    /// A barrier is one step, made when it opens.
    std::vector<std::uint16_t> threads;
    /// For each of `threads`: the address that a memory instruction touched, or that a `locate` or
    /// an `mbarrier` was given; for a shuffle the index of the thread whose value it took.
    /// Otherwise empty.
    std::vector<std::uint64_t> addresses;
    /// The bits of each result, or of each value that a store wrote, extended with zeros:
    /// values[n * threads.size() + t] is number n of threads[t].
    std::vector<std::uint64_t> values;
    /// For each of `threads` at an `mbarrier`: how many phases its barrier had completed before.
    std::vector<std::uint32_t> phases;
    /// The address of each component of a shared access that raced with an earlier one.
    std::vector<std::uint64_t> raced;
};

struct BlockLog {
    std::int64_t block = 0; ///< linear index in the grid
    std::vector<Step> steps;
    bool truncated = false; ///< the block went on past the limit on a log's size
};

} // namespace gridlens
