// What the recorder knows of the launch, the block and the thread, and how it notes a fault.
#pragma once

#include <cstring>

#include "kernels/recorder/plan.hpp"

extern "C" {
__constant__ gridlens::recorder::Plan plan;
extern __shared__ __align__(16) char block_bytes[];
}

namespace gridlens::recorder {

inline constexpr std::uint32_t warp_size = 32;

/// In local memory. The thread's local regions follow it.
struct Thread {
    ThreadId id;
    std::uint32_t index; ///< in its block
    std::uint64_t steps;

    /// Goes up at each barrier for its whole warp or block, so that a warp's lanes agree on it.
    std::uint32_t time;
    std::uint32_t barrier_time;
    bool fenced;
    std::uint8_t stores; ///< as in its ThreadRecord

    std::uint32_t stamp;      ///< see quick.cuh
    std::uint32_t exits;      ///< Block::exits at its last barrier
    std::uint32_t first_exit; ///< likewise

    /// The footprint() of its last faultless load, and store, in a shadowed buffer since `time`
    /// changed. To make one again can race with nothing that the first did not.
    Word repeatable[2];
};
static_assert(sizeof(Thread) <= thread_state_bytes);

/// In shared memory. The block's shared regions follow it.
struct Block {
    Address shadow_at;
    std::uint32_t pool_index;
    std::uint32_t time; ///< the latest of its threads'
    std::uint32_t barrier;
    std::uint32_t ended; ///< threads, whether by an exit or by a failed assertion
    std::uint32_t exits;
    std::uint32_t counted_exits;
    std::uint32_t first_exit; ///< the lowest place_of() at which a thread left
    std::uint32_t waiting[2]; ///< the lowest place_of() at a barrier, and at another one
    bool stopped;
};
static_assert(sizeof(Block) <= block_state_bytes);

/// One thread at one instruction.
struct Witness {
    ThreadId thread = no_thread;
    std::uint32_t instruction = 0;
};

template <typename To, typename From>
__device__ To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <typename T>
__device__ T* array_at(Address address) {
    return static_cast<T*>(__cvta_global_to_generic(address));
}

/// For memory that other threads change meanwhile.
template <typename T>
__device__ volatile T& live(T& value) {
    return value;
}

__device__ inline Block& block() { return *reinterpret_cast<Block*>(block_bytes); }
__device__ inline Status& status() { return *array_at<Status>(plan.status_at); }

__device__ inline ThreadRecord& record_of(const Thread& thread) {
    return array_at<ThreadRecord>(plan.records_at)[thread.id];
}

__device__ inline std::uint32_t place_of(const Thread& thread, std::uint32_t instruction) {
    return thread.index << instruction_bits | instruction;
}

/// Tells accesses apart by their instruction and place. It is never zero.
__device__ inline Word footprint(Site site, std::uint32_t memory, std::uint32_t offset) {
    return Word{(memory + 1) << instruction_bits | site.instruction} << 32 | offset;
}

__device__ inline void count_stores(Thread& thread, int elements) {
    if (thread.stores < UINT8_MAX)
        record_of(thread).stores = thread.stores = min(thread.stores + elements, UINT8_MAX);
}

/// `place` is that of a thread in the same block as `thread`.
__device__ inline Witness witness_at(const Thread& thread, std::uint32_t place) {
    return {thread.id - thread.index + (place >> instruction_bits),
            place & ((1U << instruction_bits) - 1)};
}

__device__ inline bool is_lowest_of(unsigned lanes) {
    unsigned lower_lanes;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
    return (lanes & lower_lanes) == 0;
}

__device__ inline bool stopping() { return live(status().stop) != 0; }

__device__ inline void stop(Stop::Reason reason, std::uint32_t detail = 0) {
    if (!stopping()) atomicCAS(&status().stop, 0, bit_cast<Word>(Stop{reason, detail}));
}

__device__ inline void claim(Claim& of, ThreadId thread, std::uint32_t value) {
    atomicMax(&of.word, Claim::pack(thread, value));
}

__device__ inline FaultEntry* find_fault(Word key) {
    FaultEntry* const table = array_at<FaultEntry>(plan.faults_at);
    const auto hash = static_cast<std::uint32_t>(key * 0x9E3779B97F4A7C15 >> 32);
#pragma unroll 1
    for (std::uint32_t probe = 0; probe < plan.fault_capacity; ++probe) {
        FaultEntry& entry = table[(hash + probe) & (plan.fault_capacity - 1)];
        Word found = live(entry.key);
        if (found == 0) found = atomicCAS(&entry.key, 0, key);
        if (found == 0 || found == key) return &entry;
    }
    stop(Stop::too_many_faults);
    return nullptr;
}

/// Counts a fault, and makes it the example if no lower thread has had it and this one has not.
static __device__ __noinline__ void report(ThreadId thread, Trouble trouble,
                                           std::uint32_t instruction, std::uint32_t memory,
                                           std::int64_t offset, Witness other = {}) {
    // Threads leave a stopping launch as they notice, and what the rest then do wrong is not
    // theirs.
    if (stopping()) return;
    const Word key =
        bit_cast<Word>(FaultKey{instruction, static_cast<std::uint16_t>(memory), trouble});
    const unsigned peers = __match_any_sync(__activemask(), key);
    if (!is_lowest_of(peers)) return;

    FaultEntry* const entry = find_fault(key);
    if (entry == nullptr) return;
    atomicAdd(&entry->count, __popc(peers));
    if (Claim{live(entry->offset_low.word)}.thread() <= thread) return;
    claim(entry->offset_low, thread, static_cast<std::uint32_t>(offset));
    claim(entry->offset_high, thread, static_cast<std::uint32_t>(offset >> 32));
    claim(entry->other_thread, thread, other.thread);
    claim(entry->other_instruction, thread, other.instruction);
}

} // namespace gridlens::recorder
