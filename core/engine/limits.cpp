#include "core/engine/limits.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

namespace gridlens {
namespace {

std::int64_t total_shared_bytes(const ptx::Program& program, const Launch& launch) {
    std::int64_t total = launch.dynamic_shared_bytes;
    for (const ptx::Region& region : program.regions)
        if (region.space == Space::shared) total += region.size_bytes;
    return total;
}

// The limits of every GPU since compute capability 3.0. More than 48 KiB of shared memory has to
// be asked for by the host.
std::optional<Refusal> refusal(const ptx::Program& program, const Launch& launch) {
    using enum Refusal::Limit;
    for (const Refusal extent : {Refusal{block_x, launch.block.x, max_block_threads},
                                 {block_y, launch.block.y, max_block_threads},
                                 {block_z, launch.block.z, 64},
                                 {grid_x, launch.grid.x, INT32_MAX},
                                 {grid_y, launch.grid.y, 65535},
                                 {grid_z, launch.grid.z, 65535}})
        if (extent.asked < 1 || extent.asked > extent.allowed) return extent;
    for (const Refusal total :
         {Refusal{threads_per_block, launch.block.count(), max_block_threads},
          {launch_bounds, launch.block.count(),
           program.max_block_threads.value_or(max_block_threads)},
          {shared_bytes, total_shared_bytes(program, launch), launch.max_shared_bytes},
          {constant_bytes, launch.constant_bytes, max_constant_bytes},
          {registers, launch.block.count(), threads_within_registers(launch.registers)}})
        if (total.asked > total.allowed) return total;
    return std::nullopt;
}

/// A product of matrices with a, b and c cells takes sqrt(a * b * c) multiply-adds.
double likely_work(const Launch& launch) {
    std::vector<double> cells{1, 1, 1};
    for (const Buffer& buffer : launch.buffers)
        cells.push_back(static_cast<double>(buffer.layout.cells()));
    std::ranges::sort(cells, std::greater{});
    return std::max(std::sqrt(cells[0] * cells[1] * cells[2]), cells[0]);
}

} // namespace

std::int64_t threads_within_registers(int registers) {
    // A warp gets them in lots of 8 for each lane, from one of four files of 16,384.
    const int for_warp = (std::max(registers, 1) + 7) / 8 * 8 * 32;
    return std::int64_t{16384 / for_warp} * 4 * 32;
}

std::optional<Trace> refused_trace(const ptx::Program& program, const Launch& launch) {
    Trace trace;
    trace.refusal = refusal(program, launch);
    if (trace.refusal) {
        for (const Buffer& buffer : launch.buffers) trace.buffers.push_back({buffer.content});
        return trace;
    }
    if (launch.grid.count() > max_threads / launch.block.count())
        throw Error(fmt::format("the launch has {} blocks of {} threads; gridlens records at most "
                                "{} threads. Try a smaller shape.",
                                launch.grid.count(), launch.block.count(), max_threads));
    return std::nullopt;
}

std::uint64_t default_step_budget(const Launch& launch) {
    // A guard may leave all the work to one thread in each block, but hardly to fewer.
    const double block_work = likely_work(launch) / static_cast<double>(launch.grid.count());

    // A turn takes longer in a larger block, and an endless loop should end within seconds in any.
    const auto threads = static_cast<double>(launch.block.count());
    const double allowance = (1 << 27) / std::max(threads, 16.0);
    return static_cast<std::uint64_t>(allowance + block_work * (1.5 + 16 / threads));
}

bool streamlines(const Launch& launch, const Recording& recording, double least_work) {
    if (recording.streamlining != Streamlining::if_long)
        return recording.streamlining == Streamlining::always;
    // Unrolled turns are counted late, or not at all, which a small budget would notice.
    constexpr std::uint64_t least_budget = 1 << 16;
    return likely_work(launch) >= least_work &&
           recording.step_budget.value_or(least_budget) >= least_budget;
}

bool records_variables(const ptx::Program& program, const Launch& launch) {
    constexpr std::int64_t max_values = 1 << 22;
    return std::ssize(program.variables) * launch.threads() <= max_values;
}

} // namespace gridlens
