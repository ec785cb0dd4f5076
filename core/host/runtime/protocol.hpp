// What the stand-in runtime in a user's program and gridlens say to each other over a socket.
// The program sends a Call, and then runs Errands until one finishes the call.
#pragma once

#include <cstdint>

namespace gridlens::host {

inline constexpr int socket_descriptor = 100;
inline constexpr std::uint64_t device_memory_bytes = std::uint64_t{4} << 30;
inline constexpr int optional_shared_bytes = 227 << 10; ///< the most that a kernel can opt in to
inline constexpr std::uint64_t unknown_room = ~std::uint64_t{0};

/// A stream's handle is a number: 0 for the default stream, and with this bit if it does not wait
/// for that one.
inline constexpr std::uint64_t non_blocking_stream = 4;

/// With the words that each takes, and what it answers.
enum class Service : std::uint32_t {
    register_kernel,   ///< unit, host address, symbol, its length
    register_variable, ///< unit, host address, symbol, its length, bytes, managed -> address
    allocate,          ///< Residence, bytes -> address
    allocate_pitched,  ///< line bytes, lines -> address, pitch
    release,           ///< Residence, address
    copy,              ///< to, its pitch, from, its pitch, line bytes, lines, Direction, 2D
    fill,              ///< to, its pitch, value, line bytes, lines, 2D
    copy_symbol,       ///< symbol, offset, other address, bytes, Direction, to the symbol
    find_symbol,       ///< symbol -> address, bytes
    find_pointer,      ///< address -> Residence, whether it is allocated
    free_memory,       ///< -> bytes
    allow_shared,      ///< kernel, dynamic bytes
    launch,            ///< kernel, grid x y z, block x y z, shared bytes, arguments
    gemm,              ///< element bytes, then the arguments of cublasSgemm after its handle
    synchronize,
    await_stream,
    record_event,       ///< event
    await_event,        ///< event
    stream_await_event, ///< event
    reset,
    read_error,  ///< the thread's last error
    signal,      ///< number, address -> whether the program can go on
    unsupported, ///< the call's name says which
    enter,       ///< where to put the words of a host function's arguments
    leave,       ///< that function has returned
};

enum class Residence : std::uint8_t { device, managed, pinned };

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
    illegal_address = 700,
    assertion = 710,
    misaligned_address = 716,
};

/// Addresses in the calls that led to a call, the innermost first; zero after the last.
struct Stack {
    std::uint64_t frames[10];
};

struct Call {
    Service service;
    char name[60]; ///< of the function that the program called
    std::uint64_t words[14];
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
        hide, ///< make any access a signal
        show,
    };
    Kind kind;
    std::uint64_t address;
    std::uint64_t bytes;
};

} // namespace gridlens::host
