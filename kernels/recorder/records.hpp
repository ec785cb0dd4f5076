// The address map and the records that the device-side recorder and the CPU engine both fill in.
// Plain C++ with no library types, so that nvcc and the host compiler read the same layout.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define GRIDLENS_SHARED __host__ __device__
#else
#define GRIDLENS_SHARED
#endif

namespace gridlens {

// Every pointer that a kernel sees lies in the middle of a window 2^40 bytes wide, so a stray
// address, negative too, still names the memory that it came from. Window 0 belongs to nothing,
// the launch's buffers follow, and then the program's own regions (see ptx::Region).
inline constexpr int window_bits = 40;
inline constexpr std::uint32_t first_buffer_window = 1;
inline constexpr std::uint32_t first_region_window = 256;

GRIDLENS_SHARED constexpr std::uint64_t window_origin(std::uint32_t window) {
    return (std::uint64_t{window} << window_bits) + (std::uint64_t{1} << (window_bits - 1));
}

GRIDLENS_SHARED constexpr std::uint32_t window_of(std::uint64_t address) {
    return static_cast<std::uint32_t>(address >> window_bits);
}

/// Bytes from the start of the memory that `address` belongs to; negative before it.
GRIDLENS_SHARED constexpr std::int64_t byte_offset_of(std::uint64_t address) {
    return static_cast<std::int64_t>(address - window_origin(window_of(address)));
}

/// A thread's number in its launch: linear block index * threads per block + linear thread index.
using ThreadId = std::uint32_t;
inline constexpr ThreadId no_thread = ~ThreadId{0};

/// What happened to one element of a buffer, as bits.
namespace mark {
inline constexpr std::uint8_t read = 1;
inline constexpr std::uint8_t written = 2;
inline constexpr std::uint8_t raced = 4;
inline constexpr std::uint8_t read_uninitialized = 8;
inline constexpr std::uint8_t atomic = 16; ///< written by an atomic operation
} // namespace mark

/// What one thread did, as bits.
namespace deed {
inline constexpr std::uint8_t stray_read = 1;  ///< read padding, or outside a buffer
inline constexpr std::uint8_t stray_write = 2; ///< wrote padding, or outside a buffer
inline constexpr std::uint8_t shared_race = 4; ///< set on at least one thread of a racy block
} // namespace deed

/// One thread, and where its first store to a buffer landed. The landing fields are zero when
/// `stores` is.
struct ThreadRecord {
    std::uint32_t block_x;
    std::uint16_t block_y, block_z;
    std::uint16_t thread_x, thread_y;
    std::uint8_t thread_z;
    std::uint8_t deeds;
    std::uint8_t stores; ///< elements stored to any buffer, in bounds or not; stops at 255
    std::uint8_t buffer;
    std::int64_t element; ///< the output index: elements from the buffer's start
};
static_assert(sizeof(ThreadRecord) == 24);

/// What registers and local memory hold before the kernel assigns them, so that an unset variable
/// cannot pass by luck: a NaN as a float, and twice over as a double.
inline constexpr std::uint32_t junk_word = 0x7FF5A5A5;

/// Whether these bytes of local memory, or one word of them, may never have been set.
GRIDLENS_SHARED constexpr bool looks_unset(std::uint64_t bits, std::int64_t byte_offset,
                                           unsigned bytes) {
    if (bytes >= 4) return static_cast<std::uint32_t>(bits) == junk_word || bits >> 32 == junk_word;
    return bits == (junk_word >> byte_offset % 4 * 8 & ((1U << bytes * 8) - 1));
}

/// Stands for a kernel variable that a thread had not assigned yet.
inline constexpr std::int64_t unassigned = INT64_MIN;

} // namespace gridlens
