// The stand-in runtime's line to gridlens. This folder is compiled into users' programs, by their
// toolkit, so it keeps to C++17 and to headers that compile quickly.
#pragma once

#include <cstdint>

#include "protocol.hpp"

namespace gridlens::host {

/// Safe to call from several threads: their calls take turns.
Answer exchange(const char* name, Call call);

template <typename... Words>
Call call_for(Service service, Words... words) {
    // Only a C-style cast takes pointers, integers and enumerations alike.
    return {service, {}, {(std::uint64_t)words...}, {}, 0, 0};
}

template <typename... Words>
Answer ask(const char* name, Service service, Words... words) {
    return exchange(name, call_for(service, words...));
}

/// The same call as work in a stream, which the host does not wait for.
inline Call queued_in(const void* stream, Call call) {
    constexpr std::uint64_t legacy_stream = 1; // another name of the default one
    call.stream = reinterpret_cast<std::uint64_t>(stream);
    if (call.stream == legacy_stream) call.stream = 0;
    call.queued = 1;
    return call;
}

/// An upper bound on the bytes from `address` to the end of the host object that holds it, or
/// unknown_room. It is exact for the heap.
std::uint64_t room_at(std::uint64_t address);

/// A block of the host's that ends where its page does, with no memory on either side. Zero if
/// there is no room for it.
std::uint64_t guarded_block(std::uint64_t bytes);

template <typename T = void>
T* pointer_to(std::uint64_t address) {
    return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr): they come as words
}

} // namespace gridlens::host
