// What the GPU engine tells the recorder before a launch, and what the recorder leaves for it.
// A field that ends in `_at` is a device address, which is zero for an array that is not kept.
#pragma once

#include <cstdint>

#include "kernels/recorder/records.hpp"

namespace gridlens::recorder {

using Address = unsigned long long;
using Word = unsigned long long; ///< the 64-bit type of CUDA's atomics

inline constexpr std::uint32_t max_memories = 448;
inline constexpr std::uint32_t no_memory = max_memories; ///< where a wild pointer leads
inline constexpr std::uint32_t max_quick_argument_bytes = 4096;
/// A thread's index in its block and an instruction's number share 32 bits.
inline constexpr int instruction_bits = 22;

/// Set by the host on the marks of padding, and cleared again before anyone else sees them.
inline constexpr std::uint8_t padding_mark = 0x80;

/// A memory instruction, as a constant that the instrumented kernel passes.
struct alignas(8) Site {
    enum Flag : std::uint8_t {
        reads = 1,
        writes = 2,
        atomic = 4,
        is_volatile = 8,
        for_block = 16, ///< it is atomic only within its block
        releases = 32,
        needs_old_value = 64, ///< so that finding none is an uninitialized read
        not_shared = 128,     ///< the host took it for an access to other memory
    };
    std::uint32_t instruction;
    std::uint8_t bytes;
    std::uint8_t part_bytes; ///< of one component of a vector
    std::uint8_t alignment_bytes;
    std::uint8_t flags;
};

/// A buffer or one of the program's regions. Buffers come first in Plan::memories.
struct Memory {
    enum Kind : std::uint8_t { global, constant, shared, local };

    Address origin; ///< the pointer to its start that the kernel sees
    std::uint64_t size_bytes;
    Address data_at;   ///< shared and local: an offset into the block's or the thread's bytes
    Address shadow_at; ///< shared: an offset into the block's shadow
    Address marks_at;  ///< of element 0, with a margin on either side
    Address uninitialized_at;
    Address reads_at;
    Address writes_at;
    Address lowest_writer_at;
    Address highest_writer_at;
    std::uint32_t quick_bytes; ///< its size, or zero if every access must take the full path
    std::uint32_t margin_elements;
    std::uint32_t junk; ///< shared and local: what each word holds at the start
    Kind kind;
    std::uint8_t element_shift; ///< log2 of an element's bytes
    std::uint8_t granule_shift; ///< log2 of the bytes that share a shadow
    bool read_only;
};

/// The kinds of FindingKind that the device can see.
enum class Trouble : std::uint8_t {
    out_of_bounds,
    padding,
    input_overwritten,
    misaligned,
    race,
    uninitialized,
    lost_writer, ///< an uninitialized shared read in a block that has lost threads
    different_barriers,
    broken_warp, ///< at an instruction for all 32 lanes
    bad_pointer, ///< to a matrix: not the first lane's, or not into the memory that it must be
    stride,
    assertion,
    timeout,
};

/// 32 bits that belong to a thread, packed so that atomicMax keeps those of the lowest thread.
struct Claim {
    Word word;

    GRIDLENS_SHARED static constexpr Word pack(ThreadId thread, std::uint32_t value) {
        return Word{~thread} << 32 | value;
    }
    [[nodiscard]] GRIDLENS_SHARED constexpr ThreadId thread() const {
        return ~static_cast<ThreadId>(word >> 32);
    }
    [[nodiscard]] GRIDLENS_SHARED constexpr std::uint32_t value() const {
        return static_cast<std::uint32_t>(word);
    }
};

struct alignas(8) FaultKey {
    std::uint32_t instruction;
    std::uint16_t memory;
    Trouble trouble;
    bool used = true;
};

/// An entry of the hash table of faults.
struct FaultEntry {
    Word key; ///< a FaultKey
    Word count;
    Claim offset_low, offset_high; ///< for an assertion, the address of its text
    Claim other_thread, other_instruction;
};

struct PrintRecord {
    static constexpr std::uint32_t max_argument_bytes = 256;

    ThreadId thread;
    std::uint32_t argument_bytes;
    Address format;
    std::uint8_t arguments[max_argument_bytes];
};

/// Why a launch is ending early. Only the first reason is kept.
struct alignas(8) Stop {
    enum Reason : std::uint32_t {
        none,
        cancelled,
        timeout,
        // The launch must run again, with closer tracking of the memory that `detail` names.
        needs_shadow,
        needs_byte_granules,
        needs_exact_shared,
        needs_loose_warps,
        needs_care, ///< see Shortcut::hurry_global()
        // The kernel cannot be traced.
        gave_up, ///< at the instruction that `detail` names
        clock_overflow,
        too_many_faults,
    };
    Reason reason;
    std::uint32_t detail;
};

/// The host reads this while the kernel runs, and may write the first two fields.
struct Status {
    Word stop; ///< a Stop
    std::uint64_t step_budget;
    std::uint32_t heartbeat; ///< changes as long as any thread goes round a loop
    std::uint32_t blocks_started;
    std::uint32_t split_warps; ///< not zero once a part of a warp has met in a __syncwarp
    Word prints;
    Word early_exits;
    Claim exit_instruction;
    Claim missed_barrier; ///< the complement of a waiting thread's index and instruction
    std::uint8_t stored[max_memories]; ///< 1 if a store landed in the memory
};

struct Plan {
    Memory memories[max_memories];
    std::uint32_t buffers;
    std::uint32_t regions;
    std::uint32_t threads;
    std::uint32_t block_threads;
    std::uint32_t variables;
    std::uint32_t shared_bytes; ///< of all shared regions
    bool loose_warps;           ///< see rejoin()
    bool quick_shared;          ///< prove shared memory free of races, in place of finding them

    // The shadow of a granule is `shadow_words` accesses, each packed into a word.
    std::uint32_t shadow_words;
    std::uint32_t instruction_shift;
    std::uint32_t time_shift;
    std::uint32_t max_time;

    // Resident blocks borrow their shadows from a pool.
    std::uint32_t pool_size;
    std::uint64_t block_shadow_bytes;
    Address pool_at;
    Address pool_taken_at;

    std::uint32_t fault_capacity; ///< a power of two
    std::uint32_t print_capacity;
    Address status_at;
    Address faults_at;
    Address prints_at;
    Address records_at;
    Address variables_at; ///< one array of `threads` values for each variable
    Address waiting_at;   ///< by thread: 1 + the warp instruction that it is at
    alignas(16) std::uint8_t arguments[max_quick_argument_bytes];
};

/// Words in the shadow of a granule, for a kernel without atomic accesses and for one with them.
inline constexpr std::uint32_t plain_shadow_words = 3;
inline constexpr std::uint32_t atomic_shadow_words = 7;

/// What the recorder keeps for itself at the start of a thread's local and a block's shared memory.
inline constexpr std::uint32_t thread_state_bytes = 64;
inline constexpr std::uint32_t block_state_bytes = 64;

} // namespace gridlens::recorder
