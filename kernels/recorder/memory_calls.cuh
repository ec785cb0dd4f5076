// The calls that stand for a kernel's loads, stores and atomics.
#pragma once

#include "kernels/recorder/access.cuh"

namespace gridlens::recorder {

/// The bytes of an access, from the lowest up.
struct alignas(16) Value {
    Word low, high;
};

__device__ inline void store_part(volatile void* to, unsigned bytes, Word bits) {
    if (bytes == 4) *static_cast<volatile std::uint32_t*>(to) = bits;
    if (bytes == 8) *static_cast<volatile Word*>(to) = bits;
    if (bytes == 2) *static_cast<volatile std::uint16_t*>(to) = bits;
    if (bytes == 1) *static_cast<volatile std::uint8_t*>(to) = bits;
}

/// The full path takes lanes different ways. Each call brings them back together, so that the
/// kernel finds its warps as converged as it would without the recorder. But where the kernel has
/// meetings for parts of a warp, ours would overlap those, which makes a GPU hang or mix up their
/// values.
__device__ inline void rejoin(unsigned lanes) {
    if (!plan.loose_warps) __syncwarp(lanes);
}

extern "C" __device__ __noinline__ Value load(Thread& thread, Word packed_site, Address address) {
    const unsigned lanes = __activemask();
    const Site site = bit_cast<Site>(packed_site);
    auto [pointer, part_bytes, allowed] = judge(thread, site, address, Unison::alone);
    rejoin(lanes);
    Value value{};
#pragma unroll 1
    for (unsigned at = 0; at < site.bytes; at += part_bytes, allowed >>= 1) {
        const Word bits = (allowed & 1) != 0 ? load_part(pointer + at, part_bytes) : 0;
        value.low |= at < 8 ? bits << at * 8 : 0;
        value.high |= at < 8 ? 0 : bits << (at - 8) * 8;
    }
    return value;
}

extern "C" __device__ __noinline__ void store(Thread& thread, Word packed_site, Address address,
                                              Word low, Word high) {
    const unsigned lanes = __activemask();
    const Site site = bit_cast<Site>(packed_site);
    const unsigned peers = __match_any_sync(lanes, address);
    const unsigned agreeing = __match_any_sync(lanes, low) & __match_any_sync(lanes, high);
    const Unison unison = __popc(peers) == 1 || (peers & ~agreeing) != 0 ? Unison::alone
                          : is_lowest_of(peers)                          ? Unison::leads
                                                                         : Unison::follows;
    auto [pointer, part_bytes, allowed] = judge(thread, site, address, unison);
    rejoin(lanes);
#pragma unroll 1
    for (unsigned at = 0; at < site.bytes; at += part_bytes, allowed >>= 1)
        if ((allowed & 1) != 0)
            store_part(pointer + at, part_bytes, (at < 8 ? low : high) >> at % 8 * 8);
}

/// Returns where the kernel is to make its atomic operation, or null if it must not.
extern "C" __device__ __noinline__ char* locate_atomic(Thread& thread, Word site, Address address) {
    const unsigned lanes = __activemask();
    const Verdict verdict = judge(thread, bit_cast<Site>(site), address, Unison::alone);
    rejoin(lanes);
    return verdict.allowed != 0 ? verdict.pointer : nullptr;
}

} // namespace gridlens::recorder
