#include "core/gpu/arbitrate.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

namespace gridlens::gpu {
namespace {

/// A race on a shared array hides the reads of its unset cells, and the recorder does not check the
/// sizes of copies.
bool is_the_arbiters(const Fault& fault) {
    return is_race(fault) || fault.kind == FindingKind::invalid_call ||
           (fault.kind == FindingKind::uninitialized_read && fault.space == Space::shared);
}

/// `items`, with each one's `bit` taken from `judged`.
template <typename Items>
auto with_bit(const Items& items, const Items& judged, std::uint8_t bit, auto bits_of) {
    std::vector<std::ranges::range_value_t<Items>> mended(items.size());
    std::ranges::copy(items, mended.begin());
    for (std::size_t at = 0; at < mended.size(); ++at) {
        std::uint8_t& bits = std::invoke(bits_of, mended[at]);
        bits = static_cast<std::uint8_t>((bits & ~bit) | (std::invoke(bits_of, judged[at]) & bit));
    }
    return SharedArray(std::move(mended));
}

} // namespace

bool may_hang_a_gpu(const Trace& judged) {
    return judged.cut_short || std::ranges::any_of(judged.faults, [](const Fault& fault) {
               return fault.kind == FindingKind::invalid_call ||
                      (fault.space == Space::shared &&
                       fault.kind != FindingKind::uninitialized_read);
           });
}

bool needs_arbiter(const Trace& trace, const Job& job, const Execution& execution) {
    const bool may_be_ordered = job.survey.may_hand_over || execution.status.split_warps != 0 ||
                                execution.plan->loose_warps;
    return job.survey.copies_asynchronously ||
           (may_be_ordered && std::ranges::any_of(trace.faults, is_race));
}

Trace arbitrated(Trace trace, const Trace& judged) {
    if (judged.cut_short && !trace.cut_short)
        throw Error("the kernel's races could not be judged: that takes a run on the CPU engine, "
                    "which did not finish. --engine cpu shows where it stopped.");

    std::erase_if(trace.faults, is_the_arbiters);
    std::ranges::copy_if(judged.faults, std::back_inserter(trace.faults), is_the_arbiters);
    std::ranges::stable_sort(trace.faults, {}, [](const Fault& fault) {
        return std::pair(fault.party.instruction, fault.kind);
    });
    trace.threads = ThreadRecords(
        with_bit(trace.threads, judged.threads, deed::shared_race, &ThreadRecord::deeds));
    for (std::size_t buffer = 0; buffer < trace.buffers.size(); ++buffer) {
        SharedArray<std::uint8_t>& marks = trace.buffers[buffer].marks;
        marks = with_bit(marks, judged.buffers[buffer].marks, mark::raced, std::identity{});
    }
    return trace;
}

} // namespace gridlens::gpu
