// What the stand-in runtime in a user's program and gridlens say to each other over a socket.
// The program sends a Call, and then runs Errands until one finishes the call.
#pragma once

#include <cstdint>

namespace gridlens::host {

inline constexpr int socket_descriptor = 100;
inline constexpr std::uint64_t device_memory_bytes = std::uint64_t{4} << 30;
inline constexpr std::uint64_t unknown_room = ~std::uint64_t{0};

/// A stream's handle is a number: 0 for the default stream, and with this bit if it does not wait
/// for that one.
inline constexpr std::uint64_t non_blocking_stream = 4;

/// The limits of a multiprocessor that differ between architectures.
struct Multiprocessor {
    int threads, blocks;
    int shared_bytes;
    int reserved_bytes; ///< of those, for each block

    /// The most that a kernel can opt in to.
    [[nodiscard]] constexpr int block_bytes() const { return shared_bytes - reserved_bytes; }
};

constexpr Multiprocessor multiprocessor_of(int architecture) {
    if (architecture < 80) return {1024, 16, 64 << 10, 0};
    if (architecture == 80) return {2048, 32, 164 << 10, 1 << 10};
    if (architecture == 87) return {1536, 16, 164 << 10, 1 << 10};
    if (architecture < 89) return {1536, 16, 100 << 10, 1 << 10};
    if (architecture == 89 || architecture >= 120) return {1536, 24, 100 << 10, 1 << 10};
    return {2048, 32, 228 << 10, 1 << 10};
}

/// What cudaFuncGetAttributes and the occupancy calls need to know.
struct KernelFacts {
    int registers;
    int max_block_threads;
    int resident_threads; ///< as many as a multiprocessor has registers for
    int static_shared_bytes;
    int max_dynamic_bytes;
};

/// A call of cuBLAS that computes. A vector is a matrix of one row, with its increment as
/// `leading`.
struct BlasCall {
    enum class Kind : std::uint64_t { gemm, batched_gemm, gemv, geam };
    /// The numbers are those of cudaDataType.
    enum class Type : std::int64_t {
        float32 = 0,
        float64 = 1,
        float16 = 2,
        int8 = 3,
        int32 = 10,
        bfloat16 = 14
    };

    struct Matrix {
        const void* start;
        Type type;
        std::int64_t leading;
        std::int64_t operation = 0; ///< 0 as it is, and 1 or 2 transposed
        std::int64_t stride = 0;    ///< from one of a batch to the next
    };

    Kind kind;
    std::int64_t m, n, k;
    Matrix a, b, c;
    const void* alpha;
    const void* beta;
    Type scalars;
    std::int64_t batches = 1;
    std::int64_t scalars_on_device = 0;
};

/// With the words that each takes, and what it answers.
enum class Service : std::uint32_t {
    register_kernel,   ///< unit, host address, symbol, its length
    register_variable, ///< unit, host address, symbol, its length, bytes, managed -> address
    allocate,          ///< Residence, bytes -> address
    allocate_pitched,  ///< line bytes, lines -> address, pitch
    adopt,             ///< address, bytes of the host's own memory, to be pinned
    release,           ///< Residence, address
    copy,              ///< to, its pitch, from, its pitch, line bytes, lines, Direction, 2D
    fill,              ///< to, its pitch, value, line bytes, lines, 2D
    copy_symbol,       ///< symbol, offset, other address, bytes, Direction, to the symbol
    find_symbol,       ///< symbol -> address, bytes
    find_pointer,      ///< address -> Residence, the address for kernels or zero
    free_memory,       ///< -> bytes
    architecture,      ///< -> such as 90
    describe_kernel,   ///< kernel, where to put its KernelFacts
    allow_shared,      ///< kernel, dynamic bytes
    launch,            ///< kernel, grid x y z, block x y z, shared bytes, arguments
    blas,              ///< the address of a BlasCall
    check_device,      ///< whether a fault has made it unusable
    synchronize,
    await_stream,
    query_stream,
    enter_callback, ///< host code now runs as work of the stream
    leave_callback,
    record_event,       ///< event
    await_event,        ///< event
    query_event,        ///< event
    time_event,         ///< event, which must be over
    stream_await_event, ///< event
    reset,
    read_error,  ///< the thread's last error
    signal,      ///< number, address -> whether the program can go on
    unsupported, ///< the call's name says which
    enter,       ///< where to put the words of a host function's arguments
    leave,       ///< that function has returned
};

enum class Residence : std::uint8_t { device, managed, pinned, registered };

/// The numbers are those of cudaMemcpyKind.
enum class Direction : std::uint8_t { host_to_host, to_device, to_host, on_device, inferred };

/// The numbers are those of cudaError_t.
enum class Status : std::uint32_t {
    success = 0,
    invalid_value = 1,
    out_of_memory = 2,
    invalid_configuration = 9,
    invalid_pitch = 12,
    invalid_symbol = 13,
    invalid_direction = 21,
    invalid_kernel = 98,
    not_ready = 600,
    illegal_address = 700,
    out_of_resources = 701,
    assertion = 710,
    already_registered = 712,
    not_registered = 713,
    misaligned_address = 716,
    launch_failure = 719,
    not_supported = 801,
};

/// Addresses in the calls that led to a call, the innermost first; zero after the last.
struct Stack {
    std::uint64_t frames[10];
};

struct Call {
    Service service;
    char name[60]; ///< of the function that the program called
    std::uint64_t words[10];
    Stack stack;
    std::uint64_t stream;
    std::uint64_t queued; ///< not 0 if it may return before its work is done
};

struct Answer {
    Status status = Status::success;
    std::uint64_t first = 0;
    std::uint64_t second = 0;
};

struct Errand {
    enum class Kind : std::uint32_t {
        finish,  ///< an Answer follows
        peek,    ///< send these bytes
        poke,    ///< they follow
        print,   ///< text for standard output follows
        measure, ///< send a word: how many bytes from `address` on can belong to one object
        map,     ///< send a word: whether there is now zeroed memory at `address`
        lend,    ///< send a word: the address of a new block that no access can run past
        unmap,
        hide,   ///< make any access a signal
        freeze, ///< make any store a signal
        show,
    };
    Kind kind;
    std::uint64_t address;
    std::uint64_t bytes;
};

} // namespace gridlens::host
