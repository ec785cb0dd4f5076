#include "core/cpu/ordering.hpp"

#include <algorithm>
#include <utility>

namespace gridlens::cpu {
namespace {

/// What a clock's key counts. A warp and a block go by their first thread.
enum class Agent : std::uint8_t { thread, warp, block, address, copies, mbarrier };

std::uint64_t key_of(Agent agent, std::uint64_t number) {
    return std::uint64_t{static_cast<std::uint8_t>(agent)} << 61 | number;
}

std::uint64_t key_of(ThreadId first_thread, Phase phase) {
    return key_of(Agent::mbarrier, std::uint64_t{first_thread} << 32 | phase.barrier);
}

constexpr auto for_block = static_cast<std::size_t>(ptx::Scope::block);
constexpr auto for_device = static_cast<std::size_t>(ptx::Scope::device);

} // namespace

Clock clock_of_copies(ThreadId thread, Time time) { return {key_of(Agent::copies, thread), time}; }

void Ordering::start_block(ThreadId first_thread) {
    first_thread_ = first_thread;
    now_ = 1;
    barrier_time_ = 0;
    warp_times_ = {};
    fenced_ = {};
    minds_.clear();
    minds_differ_ = false;
    seen_by_all_ = {};
    bulk_phases_.clear();
    for (std::size_t warp = 0; warp < warps_for(lanes_); ++warp) readouts_[warp].clock = {};
    if (!block_flags_.empty()) block_flags_.clear();
}

Ordering::Mind& Ordering::mind_of(Lane lane) {
    minds_.resize(lanes_);
    minds_differ_ = true;
    return minds_[lane];
}

bool Ordering::covers(const Clock& clock, const Access& earlier) const {
    if (earlier.time >= first_bulk_time) {
        if (earlier.time >= bulk_time(lane_of(earlier.thread))) return false;
        const Phase phase = bulk_phases_[lane_of(earlier.thread)][earlier.time - first_bulk_time];
        return phase.number < clock[key_of(first_thread_, phase)];
    }
    if (earlier.time >= first_copy_time)
        return earlier.time <= clock[key_of(Agent::copies, earlier.thread)];
    return earlier.time <= time_of(earlier.thread, clock);
}

Time Ordering::time_of(ThreadId thread, const Clock& clock) const {
    const std::uint64_t lane = thread % lanes_;
    return std::max({clock[key_of(Agent::block, thread - lane)],
                     clock[key_of(Agent::thread, thread)],
                     clock[key_of(Agent::warp, thread - lane % warp_size)]});
}

bool Ordering::has_seen(const Access& earlier, Lane lane) const {
    const Clock& seen = minds_[lane].seen;
    if (seen.empty()) return false;
    if (!in_block(earlier.thread) || earlier.time >= first_bulk_time) return covers(seen, earlier);
    Readout& readout = readouts_[lane / warp_size];
    if (readout.clock != seen) {
        readout.clock = seen;
        ++readout.edition;
        readout.times.resize(2 * lanes_);
    }
    const bool is_copy = earlier.time >= first_copy_time;
    auto& [edition, time] = readout.times[lane_of(earlier.thread) + (is_copy ? lanes_ : 0)];
    if (std::exchange(edition, readout.edition) != readout.edition)
        time =
            is_copy ? seen[key_of(Agent::copies, earlier.thread)] : time_of(earlier.thread, seen);
    return earlier.time <= time;
}

bool Ordering::precedes(const Access& earlier, Lane lane) const {
    return plainly_precedes(earlier, lane) || (is_intricate() && has_seen(earlier, lane));
}

bool Ordering::precedes_all(const Access& earlier) const {
    return (in_block(earlier.thread) && earlier.time <= barrier_time_) ||
           covers(seen_by_all_, earlier);
}

bool Ordering::has_acquired(const Access& earlier, Lane lane) const {
    return is_intricate() && covers(minds_[lane].acquired, earlier);
}

std::uint32_t Ordering::writes_seen(std::uint64_t address, Lane lane) const {
    return is_intricate() ? minds_[lane].seen[key_of(Agent::address, address)] : 0;
}

void Ordering::see_writes(std::uint64_t address, std::uint32_t count, Lane lane) {
    if (writes_seen(address, lane) < count)
        mind_of(lane).seen |= Clock(key_of(Agent::address, address), count);
}

Clock Ordering::offered_by(Lane lane, std::size_t scope) const {
    const Offer& offer = minds_[lane].offers[scope];
    if (offer.fenced_at == 0) return offer.others;
    return offer.others | Clock(key_of(Agent::thread, first_thread_ + lane), offer.fenced_at);
}

void Ordering::gather(const LaneMask& lanes, Gathered& gathered) const {
    if (!is_intricate()) return;
    const Mind none;
    const Mind* last = &none; // neighbours mostly know the same
    lanes.for_each([&](Lane lane) {
        const Mind& mind = minds_[lane];
        if (mind.seen != last->seen) gathered.seen |= mind.seen;
        if (mind.acquired != last->acquired) gathered.acquired |= mind.acquired;
        for (const std::size_t scope : {for_block, for_device})
            if (mind.offers[scope].fenced_at != 0 ||
                mind.offers[scope].others != last->offers[scope].others)
                gathered.offers[scope] |= offered_by(lane, scope);
        last = &mind;
    });
}

/// What one lane has fenced, another may hand over after they have met.
void Ordering::tell(const LaneMask& lanes, const Gathered& gathered) {
    lanes.for_each([&](Lane lane) {
        Mind& mind = mind_of(lane);
        mind.seen = gathered.seen;
        mind.acquired = gathered.acquired;
        for (const std::size_t scope : {for_block, for_device})
            mind.offers[scope] = {0, gathered.offers[scope]};
    });
}

void Ordering::pass_barrier() {
    barrier_time_ = now_++;
    if (!minds_differ_) return;
    Gathered gathered;
    // If all have fenced, one entry for the block stands for a thousand.
    for (const std::size_t scope : {for_block, for_device}) {
        const auto time_of = [&](const Mind& mind) { return mind.offers[scope].fenced_at; };
        const Time common = time_of(*std::ranges::min_element(minds_, {}, time_of));
        if (common == 0) continue;
        gathered.offers[scope] = Clock(key_of(Agent::block, first_thread_), common);
        for (Mind& mind : minds_)
            if (time_of(mind) == common) mind.offers[scope].fenced_at = 0;
    }
    gather(LaneMask::first(lanes_), gathered);
    tell(LaneMask::first(lanes_), gathered);
    seen_by_all_ = gathered.seen;
    minds_differ_ = false;
}

void Ordering::pass_warp_barrier(std::size_t warp, WarpMask members) {
    const LaneMask lanes = LaneMask::in_warp(warp, members);
    const bool whole = members == LaneMask::first(lanes_).warps[warp];
    Gathered gathered;
    if (whole)
        warp_times_[warp] = now_;
    else
        lanes.for_each([&](Lane lane) {
            gathered.seen |= Clock(key_of(Agent::thread, first_thread_ + lane), now_);
        });
    ++now_;
    if (whole && !minds_differ_) return;
    gather(lanes, gathered);
    tell(lanes, gathered);
}

void Ordering::share_seen(std::size_t warp, WarpMask members) {
    if (!minds_differ_) return;
    Clock seen;
    for_each_bit(members, [&](Lane bit) { seen |= minds_[warp * warp_size + bit].seen; });
    for_each_bit(members, [&](Lane bit) { minds_[warp * warp_size + bit].seen = seen; });
}

void Ordering::arrive(std::size_t warp, Gathered& gathered) {
    gather(LaneMask::in_warp(warp, whole_warp) & LaneMask::first(lanes_), gathered);
    gathered.seen |= Clock(key_of(Agent::warp, first_thread_ + warp * warp_size), now_++);
}

void Ordering::learn(std::size_t warp, const Gathered& gathered) {
    tell(LaneMask::in_warp(warp, whole_warp) & LaneMask::first(lanes_), gathered);
}

void Ordering::join(Clock& clock, const Clock& more) {
    if (clock != last_join_.left || more != last_join_.right)
        last_join_ = {clock, more, clock | more};
    clock = last_join_.both;
}

Time Ordering::bulk_time(Lane lane) const {
    return first_bulk_time +
           static_cast<Time>(bulk_phases_.empty() ? 0 : bulk_phases_[lane].size());
}

void Ordering::bind_bulk_copy(Lane lane, Phase phase) {
    bulk_phases_.resize(lanes_);
    bulk_phases_[lane].push_back(phase);
}

Clock Ordering::clock_of(Phase phase) const {
    return {key_of(first_thread_, phase), phase.number + 1};
}

bool Ordering::knows(Phase phase, Lane lane) const {
    return is_intricate() && phase.number < minds_[lane].seen[key_of(first_thread_, phase)];
}

void Ordering::release(Lane lane, Clock& gathered, Clock& last_seen) const {
    const std::size_t warp = lane / warp_size;
    if (is_intricate() && minds_[lane].seen != last_seen) gathered |= last_seen = minds_[lane].seen;
    if (warp_times_[warp] > barrier_time_)
        gathered |= Clock(key_of(Agent::warp, first_thread_ + warp * warp_size), warp_times_[warp]);
    gathered |= Clock(key_of(Agent::thread, first_thread_ + lane), now_);
}

void Ordering::acquire(Lane lane, const Clock& completed) {
    if (!completed.empty()) join(mind_of(lane).seen, completed);
}

void Ordering::fence(const LaneMask& lanes, ptx::Scope scope) {
    fenced_ |= lanes;
    const Clock of_block(key_of(Agent::block, first_thread_), barrier_time_);
    Lane last = max_lanes;
    Clock others;
    lanes.for_each([&](Lane lane) {
        Mind& mind = mind_of(lane);
        const std::size_t warp = lane / warp_size;
        if (last / warp_size != warp || minds_[last].seen != mind.seen) {
            others = mind.seen | of_block;
            if (warp_times_[warp] > barrier_time_)
                others |=
                    Clock(key_of(Agent::warp, first_thread_ + warp * warp_size), warp_times_[warp]);
        }
        last = lane;
        mind.offers[for_block] = {now_, others};
        if (scope == ptx::Scope::block) return;
        mind.offers[for_device] = {now_, others};
        mind.acquired = mind.seen;
    });
    ++now_;
}

void Ordering::pass_atomic(Lane lane, std::uint64_t address, const ptx::AccessRules& rules,
                           bool updates) {
    for (std::size_t scope = 0; scope <= static_cast<std::size_t>(rules.scope); ++scope) {
        Flags& flags = scope == for_block ? block_flags_ : device_flags_;
        const auto flag = flags.find(address);
        if (flag != flags.end() && rules.observes) mind_of(lane).seen |= flag->second;
        if (!rules.writes) continue;
        // An update passes on what the value that it read had offered, and a store does not.
        if (flag != flags.end() && !updates) flags.erase(flag);
        const Clock offer = is_intricate() ? offered_by(lane, scope) : Clock();
        if (offer.empty()) continue;
        flags[address] |= offer;
        // A ticket speaks for its holder's fenced writes too, when that shows it to its warp.
        if (rules.observes) mind_of(lane).seen |= offer;
    }
    if (rules.acquires && rules.scope == ptx::Scope::device && is_intricate())
        minds_[lane].acquired = minds_[lane].seen;
}

} // namespace gridlens::cpu
