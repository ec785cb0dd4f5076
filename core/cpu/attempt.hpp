// One try at running a launch, and all that its blocks have in common.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

#include "core/base/control.hpp"
#include "core/cpu/code.hpp"
#include "core/cpu/global_memory.hpp"
#include "core/cpu/ordering.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::cpu {

/// What stays the same from one attempt to the next.
struct Job {
    const ptx::Program& program;
    const Launch& launch;
    const Control& control;
    Code code;
    std::uint64_t step_budget = 0;
    bool count_reads = false;
};

/// What an attempt is prepared for. See Watch.
struct Plan {
    std::size_t workers = 1;    ///< with one, blocks run in order and may depend on each other
    std::vector<Watch> watches; ///< by window
};

struct Attempt {
    Attempt(const Job& work, const Plan& preparation);

    /// Marks the variables of a block's threads as unassigned.
    void start_variables(std::int64_t block);

    const Job& job;
    const Plan& plan;
    std::size_t lanes; ///< in each block
    std::deque<Buffer> variables_as_buffers;
    std::vector<std::unique_ptr<GlobalMemory>> memories; ///< by window; null for any other kind
    Flags flags;
    std::shared_ptr<BlockPatterns> threads;
    std::vector<ZeroedArray<std::int64_t>> variables; ///< as Code::holders, and then by thread
    std::atomic<bool> abandoned = false;
};

} // namespace gridlens::cpu
