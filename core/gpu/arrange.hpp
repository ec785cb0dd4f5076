// Lays a launch's buffers and the recorder's arrays out in one piece of device memory.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/gpu/job.hpp"
#include "core/gpu/protocol.hpp"
#include "kernels/recorder/plan.hpp"

namespace gridlens::gpu {

/// How closely each memory is watched. It starts from what the survey expects. Where that is too
/// little to be sure of every finding, the recorder stops the launch and asks for more.
struct Tracking {
    Tracking(const Job& job, std::size_t max_shared_bytes);

    /// Returns false if the launch did not stop for the want of closer tracking.
    bool tighten(recorder::Stop stop);

    /// The shared memory of one block, with the recorder's own.
    [[nodiscard]] std::size_t block_bytes(const Job& job) const;

    std::vector<bool> shadowed; ///< by memory: something may write it, so races are looked for
    std::vector<bool> by_byte;  ///< by memory: it is accessed in parts of words
    std::vector<bool> hurried;  ///< loads from it do without the full path; see shortcuts.cuh
    bool exact_shared = false;
    bool loose_warps = false; ///< parts of a warp meet by themselves
};

struct Arrangement {
    struct Upload {
        DeviceAddress to;
        std::span<const std::byte> bytes;
    };

    std::unique_ptr<recorder::Plan> plan;
    std::size_t bytes = 0;
    std::vector<request::Fill> fills;
    std::vector<Upload> uploads; ///< to follow the fills
};

/// `resident_blocks` is how many the GPU runs at once. `bytes` does not depend on `base`.
Arrangement arrange(const Job& job, const Tracking& tracking, std::size_t resident_blocks,
                    DeviceAddress base);

} // namespace gridlens::gpu
