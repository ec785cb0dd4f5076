// The calls that stand for a thread's start and end, its loops, barriers, assertions and printf.
#pragma once

#include "kernels/recorder/access.cuh"
#include "kernels/recorder/shuffle.hpp"

namespace gridlens::recorder {

// Unlike __syncthreads(), these let a block's threads come from different places in the kernel.

__device__ inline void meet() { asm volatile("barrier.sync 0;" ::: "memory"); }

__device__ inline std::uint32_t meet_and_count(bool vote) {
    std::uint32_t count;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }"
                 : "=r"(count)
                 : "r"(std::uint32_t{vote})
                 : "memory");
    return count;
}

/// Shares out the zeroing of some memory among the block's threads.
__device__ inline void clear(void* memory, std::uint64_t bytes, std::uint32_t index) {
#pragma unroll 1
    for (std::uint64_t at = index; at < bytes / sizeof(uint4); at += plan.block_threads)
        static_cast<uint4*>(memory)[at] = {};
}

/// Gives the regions of one kind their junk, of which the thread sees to every `step`-th word.
__device__ inline void fill_with_junk(Thread& thread, Memory::Kind kind, std::uint32_t first,
                                      std::uint32_t step) {
#pragma unroll 1
    for (std::uint32_t region = 0; region < plan.regions; ++region) {
        const Memory& memory = plan.memories[plan.buffers + region];
        if (memory.kind != kind) continue;
#pragma unroll 1
        for (std::uint32_t word = first; word * 4 < memory.size_bytes; word += step)
            reinterpret_cast<std::uint32_t*>(data_of(memory, thread))[word] = memory.junk;
    }
}

__device__ inline void start_block(std::uint32_t linear) {
    block() = {.first_exit = ~0U, .stopped = stopping()};
    atomicAdd(&status().blocks_started, 1);
    if (plan.pool_size == 0) return;
    auto* const taken = array_at<std::uint32_t>(plan.pool_taken_at);
    std::uint32_t at = linear % plan.pool_size;
    while (!block().stopped && (live(taken[at]) != 0 || atomicExch(&taken[at], 1) != 0)) {
        at = (at + 1) % plan.pool_size;
        block().stopped = stopping();
    }
    __threadfence();
    block().pool_index = at;
    block().shadow_at = plan.pool_at + at * plan.block_shadow_bytes;
}

/// Returns the thread's first stamp, or zero if the launch is stopping.
extern "C" __device__ __noinline__ std::uint32_t enter(Thread& thread) {
    __builtin_assume(__isLocal(&thread));
    const std::uint32_t linear = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const std::uint32_t index = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    thread = {};
    thread.id = linear * plan.block_threads + index;
    thread.index = index;
    thread.stamp = stamp_phase + index;
    thread.first_exit = ~0U;
    fill_with_junk(thread, Memory::local, 0, 1);

    record_of(thread) = {blockIdx.x,
                         static_cast<std::uint16_t>(blockIdx.y),
                         static_cast<std::uint16_t>(blockIdx.z),
                         static_cast<std::uint16_t>(threadIdx.x),
                         static_cast<std::uint16_t>(threadIdx.y),
                         static_cast<std::uint8_t>(threadIdx.z)};
#pragma unroll 1
    for (std::uint32_t variable = 0; variable < plan.variables; ++variable)
        array_at<std::int64_t>(plan.variables_at)[variable * plan.threads + thread.id] = unassigned;

    if (index == 0) start_block(linear);
    clear(block_bytes + block_state_bytes, plan.shared_bytes * (plan.quick_shared ? 3 : 1), index);
    __syncthreads();
    if (block().stopped) return 0;
    fill_with_junk(thread, Memory::shared, index, plan.block_threads);
    if (plan.pool_size != 0) {
        clear(array_at<char>(block().shadow_at), plan.block_shadow_bytes, index);
        __threadfence();
    }
    __syncthreads();
    return thread.stamp;
}

/// The last thread to end gives its block's shadow back.
__device__ inline void end_thread() {
    if (plan.pool_size == 0) return;
    __threadfence();
    if (atomicAdd(&block().ended, 1) + 1 == plan.block_threads)
        atomicExch(array_at<std::uint32_t>(plan.pool_taken_at) + block().pool_index, 0);
}

extern "C" __device__ __noinline__ void leave(Thread& thread, std::uint32_t instruction) {
    atomicMin(&block().first_exit, place_of(thread, instruction));
    atomicAdd(&block().exits, 1);
    __threadfence_block();
    end_thread();
}

extern "C" __device__ std::uint32_t has_stored(const Thread& thread) { return thread.stores; }

extern "C" __device__ void record_variable(const Thread& thread, std::uint32_t variable,
                                           std::int64_t value) {
    array_at<std::int64_t>(plan.variables_at)[variable * plan.threads + thread.id] = value;
}

/// Called when a thread has taken `-left` more turns than were granted. Returns how many more it
/// may take, which is negative if it must end.
extern "C" __device__ __noinline__ int grant_steps(Thread& thread, std::uint32_t instruction,
                                                   int left) {
    constexpr std::uint64_t most = 255;
    const std::uint64_t budget = live(status().step_budget);
    if (thread.steps != 0) live(status().heartbeat) = thread.id + thread.steps * 0x9E3779B1;
    thread.steps -= left;
    if (thread.steps > budget) {
        report(thread.id, Trouble::timeout, instruction, no_memory, 0);
        stop(Stop::timeout);
    }
    if (stopping()) return -1;
    const std::uint64_t granted = min(most, budget - thread.steps);
    thread.steps += granted;
    return granted;
}

/// Between a barrier's two halves, when no thread can exit.
__device__ inline void note_exits(Thread& thread, std::uint32_t instruction) {
    thread.exits = block().exits;
    const std::uint32_t uncounted = thread.exits - atomicExch(&block().counted_exits, thread.exits);
    if (uncounted != 0) atomicAdd(&status().early_exits, uncounted);
    if (thread.first_exit == block().first_exit) return;
    thread.first_exit = block().first_exit;
    const Witness exit = witness_at(thread, thread.first_exit);
    if (Claim{live(status().exit_instruction.word)}.thread() < exit.thread) return;
    claim(status().exit_instruction, exit.thread, exit.instruction);
    claim(status().missed_barrier, exit.thread, ~place_of(thread, instruction));
}

__device__ inline void report_different_barriers(const Thread& thread, std::uint32_t instruction) {
    if (plan.quick_shared && plan.shared_bytes != 0)
        stop(Stop::needs_exact_shared); // no phase is quiet
    std::uint32_t* const waiting = block().waiting;
    waiting[0] = waiting[1] = ~0U;
    meet();
    atomicMin(&waiting[0], place_of(thread, instruction));
    meet();
    const bool with_lowest = witness_at(thread, waiting[0]).instruction == instruction;
    if (!with_lowest) atomicMin(&waiting[1], place_of(thread, instruction));
    meet();
    if (with_lowest)
        report(thread.id, Trouble::different_barriers, instruction, no_memory, 0,
               witness_at(thread, waiting[1]));
}

/// Returns the thread's next stamp in the low half, and in the high half how many threads voted.
extern "C" __device__ __noinline__ Word block_barrier(Thread& thread, std::uint32_t instruction,
                                                      std::uint32_t vote) {
    __builtin_assume(__isLocal(&thread));
    block().barrier = instruction;
    const std::uint32_t votes = meet_and_count(vote != 0);

    set_time(thread, max(block().time, thread.barrier_time) + 1);
    thread.barrier_time = thread.time;
    thread.stamp += stamp_phase;
    if (thread.exits != block().exits) note_exits(thread, instruction);
    if (meet_and_count(block().barrier != instruction) != 0)
        report_different_barriers(thread, instruction);
    return Word{votes} << 32 | thread.stamp;
}

__device__ inline std::uint32_t lanes_in_warp_of(const Thread& thread) {
    return min(plan.block_threads - thread.index / warp_size * warp_size, warp_size);
}

extern "C" __device__ __noinline__ void warp_barrier(Thread& thread, std::uint32_t mask) {
    __syncwarp(mask);
    if (__popc(__ballot_sync(mask, true)) == lanes_in_warp_of(thread)) {
        set_time(thread, thread.time + 1);
        atomicMax(&block().time, thread.time);
    } else if (live(status().split_warps) == 0) {
        live(status().split_warps) = 1;
    }
}

/// Whether the lane that a shuffle takes its value from has no part in it. The last three operands
/// are the instruction's.
extern "C" __device__ __noinline__ std::uint32_t
takes_junk(const Thread& thread, std::uint32_t instruction, Shuffle kind, std::uint32_t distance,
           std::uint32_t limits, std::uint32_t mask) {
    const std::uint32_t from =
        shuffle_source(kind, thread.index % warp_size, distance, limits).lane;
    const bool absent = (__ballot_sync(mask, true) >> from & 1) == 0;
    if (absent) report(thread.id, Trouble::uninitialized, instruction, no_memory, from);
    return absent;
}

/// Zero if the launch has to start again before these lanes can meet. See rejoin().
extern "C" __device__ std::uint32_t may_meet(const Thread& thread, std::uint32_t mask) {
    if (plan.loose_warps || mask == ~0U || mask + 1 == 1U << lanes_in_warp_of(thread) % warp_size)
        return 1;
    stop(Stop::needs_loose_warps);
    return 0;
}

/// Lanes that wait for ones that never come hang the GPU. This is how the host learns where.
extern "C" __device__ void note_waiting(const Thread& thread, std::uint32_t instruction_or_zero) {
    live(array_at<std::uint32_t>(plan.waiting_at)[thread.id]) = instruction_or_zero;
}

extern "C" __device__ __noinline__ void memory_fence(Thread& thread) { fence(thread); }

extern "C" __device__ void fail_assertion(const Thread& thread, std::uint32_t instruction,
                                          Address text) {
    report(thread.id, Trouble::assertion, instruction, no_memory, text);
    end_thread();
}

extern "C" __device__ void give_up(const Thread&, std::uint32_t instruction) {
    stop(Stop::gave_up, instruction);
}

extern "C" __device__ void ask_for_care(const Thread&) { stop(Stop::needs_care); }

struct Bytes {
    const char* data;
    std::uint64_t size;
};

/// From `address` to the end of its memory, unchecked and unrecorded.
__device__ inline Bytes bytes_from(Thread& thread, Address address) {
    const std::uint32_t index = memory_of(address);
    if (index == no_memory) return {};
    const Memory& memory = plan.memories[index];
    const std::uint64_t offset = address - memory.origin;
    if (offset >= memory.size_bytes) return {};
    return {data_of(memory, thread) + offset, memory.size_bytes - offset};
}

/// Leaves the formatting to the host. Returns the number of conversions, as printf does on a GPU.
extern "C" __device__ __noinline__ int print(Thread& thread, Address format, Address arguments) {
    const Word index = atomicAdd(&status().prints, 1);
    if (index < plan.print_capacity) {
        const Bytes packed = bytes_from(thread, arguments);
        PrintRecord& record = array_at<PrintRecord>(plan.prints_at)[index];
        record.thread = thread.id;
        record.format = format;
        record.argument_bytes = min(packed.size, std::uint64_t{PrintRecord::max_argument_bytes});
#pragma unroll 1
        for (std::uint32_t at = 0; at < record.argument_bytes; ++at)
            record.arguments[at] = packed.data[at];
    }
    const Bytes text = bytes_from(thread, format);
    int conversions = 0;
    for (std::uint64_t at = 0; at + 1 < text.size && text.data[at] != 0; ++at)
        if (text.data[at] == '%' && text.data[++at] != '%') ++conversions;
    return conversions;
}

} // namespace gridlens::recorder
