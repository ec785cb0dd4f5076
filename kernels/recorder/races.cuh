// Finds the accesses that no barrier orders. Each granule of memory has a shadow that holds enough
// of its accesses for any later one to meet such a rival, if there is one, whichever comes first.
// Whether something else orders the two is for core/gpu/arbitrate.hpp to say.
#pragma once

#include "kernels/recorder/state.cuh"

namespace gridlens::recorder {

/// An access as a shadow holds it. Zero stands for none.
struct Access {
    Word word;

    /// `together`: it stands for other lanes too, so even its own thread can race with it.
    __device__ static Access by(const Thread& thread, std::uint32_t instruction, bool together) {
        return {Word{thread.time} << plan.time_shift | Word{instruction} << plan.instruction_shift |
                (thread.id + 1) << 1 | together};
    }
    __device__ bool together() const { return (word & 1) != 0; }
    __device__ ThreadId thread() const {
        return ((static_cast<ThreadId>(word) & ((1U << plan.instruction_shift) - 1)) >> 1) - 1;
    }
    __device__ std::uint32_t instruction() const {
        return (word & ((Word{1} << plan.time_shift) - 1)) >> plan.instruction_shift;
    }
    __device__ std::uint32_t time() const { return word >> plan.time_shift; }
};

/// Where each sort of access lies in a shadow. Plain writes are in one order unless they race, so
/// the last stands for all. Each of the other sorts may be concurrent, and has two words.
enum Slot : std::uint32_t { plain_write = 0, plain_reads = 1, atomic_writes = 3, atomic_reads = 5 };

__device__ inline void set_time(Thread& thread, std::uint32_t time) {
    thread.time = time;
    thread.repeatable[0] = thread.repeatable[1] = 0;
    if (time >= plan.max_time) stop(Stop::clock_overflow);
}

/// Whether `access` comes before what `thread` does now, by the order of its own thread or by a
/// barrier for a whole warp or block.
__device__ inline bool precedes(Access access, const Thread& thread) {
    if (access.word == 0 || (access.thread() == thread.id && !access.together())) return true;
    const std::uint32_t index = access.thread() - (thread.id - thread.index);
    if (index >= plan.block_threads) return false;
    const bool same_warp = index / warp_size == thread.index / warp_size;
    return access.time() < (same_warp ? thread.time : thread.barrier_time);
}

/// 0 within a warp, 1 within a block, and 2 beyond.
__device__ inline int distance(ThreadId one, ThreadId other) {
    const std::uint32_t index = one % plan.block_threads;
    const std::uint32_t other_index = other - (one - index);
    if (other_index >= plan.block_threads) return 2;
    return index / warp_size != other_index / warp_size;
}

/// Keeps, of all concurrent accesses, two that are farthest apart: whatever synchronizes with both
/// of them does so with the rest. Returns whether the pair changed.
__device__ inline bool remember(Word* pair, Access access, const Thread& thread) {
    while (true) {
        const Access first{live(pair[0])};
        const Access second{live(pair[1])};
        if (first.word == access.word || second.word == access.word) return false;
        const bool replaces_first = precedes(first, thread);
        if (!replaces_first && !precedes(second, thread) &&
            distance(first.thread(), thread.id) <= distance(first.thread(), second.thread()))
            return false;
        const Word old = replaces_first ? first.word : second.word;
        if (atomicCAS(&pair[replaces_first ? 0 : 1], old, access.word) == old) return true;
    }
}

struct Tracked {
    Access rival;   ///< one that it races with
    bool unwritten; ///< nothing had written the granule
};

/// Enters an access first and looks for rivals second, so that of two accesses at the same moment
/// at least one sees the other. That needs no lock.
__device__ inline Tracked track(Word* shadow, Slot slot, Access access, const Thread& thread,
                                bool shared) {
    Access last_write{live(shadow[plain_write])};
    const bool unwritten = last_write.word == 0 && (plan.shadow_words == plain_shadow_words ||
                                                    live(shadow[atomic_writes]) == 0);
    bool changed = last_write.word != access.word;
    if (slot != plain_write)
        changed = remember(shadow + slot, access, thread);
    else if (changed)
        last_write.word = atomicExch(shadow + plain_write, access.word);
    if (changed) shared ? __threadfence_block() : __threadfence();

    // One bit for each word of the shadow that can hold a rival.
    const unsigned rivals = slot == plain_write     ? 0b1111111
                            : slot == plain_reads   ? 0b0011001
                            : slot == atomic_writes ? 0b0000111
                                                    : 0b0000001;
#pragma unroll 1
    for (std::uint32_t word = 0; word < plan.shadow_words; ++word) {
        if ((rivals >> word & 1) == 0) continue;
        const Access other = word == slot ? last_write : Access{live(shadow[word])};
        if (!precedes(other, thread)) return {other, unwritten};
    }
    return {{0}, unwritten};
}

} // namespace gridlens::recorder
