// A cheap proof that a block's shared memory has no race and no uninitialized read. Where the proof
// fails, which a correct kernel can make it do, the launch runs again with races.cuh.
//
// Each word has two stamps beside it: those of its last write and of a latest read. A stamp holds
// the phase between barriers and the thread's index. A thread leaves its own stamp before it looks
// at the other one, so of a read and a write in one phase at least one notices.
//
// A read in a quiet phase, where the code has no store to shared memory, needs no stamps: it is in
// order unless it finds the junk that the block started with.
#pragma once

#include "kernels/recorder/state.cuh"

namespace gridlens::recorder {

inline constexpr std::uint32_t stamp_phase = 1024;

__device__ inline bool same_phase(std::uint32_t stamp, std::uint32_t other) {
    return (stamp ^ other) < stamp_phase;
}

/// `offset` counts bytes from the start of the block's shared memory.
__device__ inline std::uint32_t& write_stamp(std::uint32_t offset) {
    return *reinterpret_cast<std::uint32_t*>(block_bytes + offset + plan.shared_bytes);
}

__device__ inline std::uint32_t& read_stamp(std::uint32_t offset) {
    return *reinterpret_cast<std::uint32_t*>(block_bytes + offset + 2 * plan.shared_bytes);
}

__device__ inline bool proves_read(std::uint32_t offset, std::uint32_t stamp) {
    live(read_stamp(offset)) = stamp;
    const std::uint32_t written = live(write_stamp(offset));
    return written == stamp || (written != 0 && !same_phase(written, stamp));
}

__device__ inline bool proves_write(std::uint32_t offset, std::uint32_t stamp) {
    const std::uint32_t written = atomicExch(&write_stamp(offset), stamp);
    const std::uint32_t read = live(read_stamp(offset));
    // After the thread's own write, another's read has already failed its own proof.
    return written == stamp || (!same_phase(written, stamp) && !same_phase(read, stamp));
}

} // namespace gridlens::recorder
