// The calls that check what a warp gives a tensor core's instruction, and find an mbarrier.
#pragma once

#include "kernels/recorder/control_calls.cuh"

namespace gridlens::recorder {

/// Waits for the rest of the warp. Zero unless all 32 lanes come to this very instruction, and the
/// thread must then end.
extern "C" __device__ __noinline__ std::uint32_t meet_whole_warp(const Thread& thread,
                                                                 std::uint32_t instruction) {
    int same = 0;
    note_waiting(thread, instruction + 1);
    const bool whole = __match_all_sync(~0U, instruction, &same) == ~0U;
    note_waiting(thread, 0);
    if (whole) return 1;
    report(thread.id, Trouble::broken_warp, instruction, no_memory, 0);
    end_thread();
    return 0;
}

/// The first `givers` lanes each give a row in shared memory, or with one giver, the whole matrix.
extern "C" __device__ __noinline__ void check_lines(const Thread& thread, Word packed_site,
                                                    Address pointer, std::uint32_t givers) {
    const Site site = bit_cast<Site>(packed_site);
    const std::uint32_t memory = memory_of(pointer);
    if (thread.index % warp_size >= givers || memory == no_memory) return;
    if (givers > 1 && plan.memories[memory].kind != Memory::shared)
        report(thread.id, Trouble::bad_pointer, site.instruction, memory, byte_offset_of(pointer));
    else if ((pointer & (site.alignment_bytes - 1)) != 0)
        report(thread.id, Trouble::misaligned, site.instruction, memory, byte_offset_of(pointer));
}

/// Site::bytes is what the stride must be a multiple of, and Site::part_bytes is one element.
extern "C" __device__ __noinline__ void check_stride(const Thread& thread, Word packed_site,
                                                     Address pointer, std::uint32_t stride) {
    const Site site = bit_cast<Site>(packed_site);
    const Address first_pointer = __shfl_sync(~0U, pointer, 0);
    if (__shfl_sync(~0U, stride, 0) != stride || first_pointer != pointer)
        report(thread.id, Trouble::bad_pointer, site.instruction, no_memory, 0);
    if (thread.index % warp_size == 0 && (stride * site.part_bytes & (site.bytes - 1)) != 0)
        report(thread.id, Trouble::stride, site.instruction, no_memory, stride);
}

/// The CPU engine has found `address` to be in order.
extern "C" __device__ const char* locate_mbarrier(Thread& thread, Address address) {
    return bytes_from(thread, address).data;
}

} // namespace gridlens::recorder
