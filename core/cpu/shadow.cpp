#include "core/cpu/shadow.hpp"

#include <algorithm>

#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {
namespace {

/// Lanes of one warp may store equal values to one place in one instruction.
bool stores_in_unison(const Visit& visit, const Piece& piece, const Access& earlier) {
    const BlockState& block = visit.block;
    const Lane other = block.ordering.lane_of(earlier.thread);
    const Slot address = visit.op.sources[0];
    return piece.rewrites && earlier.instruction == visit.op.instruction &&
           other / warp_size == visit.lane / warp_size && other < visit.lane &&
           visit.active.lanes.has(other) &&
           block.registers.get(address, other) == block.registers.get(address, visit.lane);
}

Time time_of(const Visit& visit) {
    BlockState& block = visit.block;
    const MemoryUse& use = visit.op.memory;
    if (!use.pending) return block.ordering.now();
    return use.bulk ? block.ordering.bulk_time(visit.lane) : block.copies.time_of(visit.lane);
}

} // namespace

Shadow::Shadow(std::uint32_t window, Space space, std::int64_t size_bytes, Watch watch,
               const Code& code)
    : window_(window), space_(space), granule_shift_(watch.partial_words ? 0 : 2),
      kinds_seen_(granule_at(size_bytes + (1 << granule_shift_) - 1)) {
    for (unsigned kind = 0; kind < (code.has_atomics ? kinds : atomic); ++kind)
        witnesses_[kind] = std::make_unique_for_overwrite<Witnesses[]>(kinds_seen_.size());
    if (space == Space::shared) latest_ = ZeroedArray<Time>(kinds_seen_.size());
    if (watch.every_access) pasts_ = ZeroedArray<Past>(kinds_seen_.size());
}

void Shadow::clear() {
    std::ranges::fill(kinds_seen_, 0);
    std::ranges::fill(latest_, 0);
    std::ranges::fill(pasts_, Past{});
    if (!crowds_.empty()) crowds_.clear();
}

void Shadow::land(ThreadId thread, const Piece& piece, Time now) {
    const auto arrive = [&](Access& store) {
        if (store.thread == thread && store.time >= first_copy_time) store.time = now;
    };
    const std::size_t last = granule_at(piece.byte_offset + piece.bytes - 1);
    for (std::size_t granule = granule_at(piece.byte_offset); granule <= last; ++granule) {
        std::ranges::for_each(witnesses_[writing][granule], arrive);
        if (const auto crowd = crowds_.find(granule * kinds + writing); crowd != crowds_.end())
            std::ranges::for_each(crowd->second.accesses, arrive);
    }
}

void Shadow::Crowd::add(const Access& access) {
    accesses.push_back(access);
    if (accesses.size() < limit) return;
    std::ranges::sort(accesses, {},
                      [](const Access& one) { return std::pair(one.thread, ~one.time); });
    const auto older = std::ranges::unique(accesses, {}, &Access::thread);
    accesses.erase(older.begin(), older.end());
    limit = std::max(limit, 2 * accesses.size());
    settled = 0;
}

bool Shadow::all_written(std::span<const std::uint32_t> offsets, std::uint32_t bytes) const {
    bool all = true;
    for (std::uint32_t part = 0; part < bytes; part += 1U << granule_shift_)
        for (const std::uint32_t offset : offsets)
            all &= (kinds_seen_[granule_at(offset + part)] & writing_kinds) != 0;
    return all;
}

bool Shadow::all_written() const {
    return std::ranges::all_of(kinds_seen_, [](unsigned seen) { return seen & writing_kinds; });
}

[[gnu::always_inline]] inline bool Shadow::any_witness(std::size_t granule, unsigned suspects,
                                                       auto holds) const {
    for (suspects &= kinds_seen_[granule]; suspects != 0; suspects &= suspects - 1) {
        const std::size_t kind = lowest_bit(suspects);
        const auto& [first, second] = witnesses_[kind][granule];
        if (holds(first, kind) || holds(second, kind)) return true;
    }
    return false;
}

bool Shadow::any_in_crowd(const Visit& visit, std::size_t granule, unsigned suspects, auto holds) {
    if (pasts_.empty() || !pasts_[granule].crowded) return false;
    for (suspects &= kinds_seen_[granule]; suspects != 0; suspects &= suspects - 1) {
        const std::size_t kind = lowest_bit(suspects);
        const auto found = crowds_.find(granule * kinds + kind);
        if (found == crowds_.end()) continue;
        auto& [accesses, limit, settled_for, settled] = found->second;
        if (std::exchange(settled_for, visit.block.first_thread) != visit.block.first_thread)
            settled = 0;
        while (settled < accesses.size() && visit.block.ordering.precedes_all(accesses[settled]))
            ++settled;
        for (const Access& earlier : std::span(accesses).subspan(settled))
            if (holds(earlier, kind)) return true;
    }
    return false;
}

bool Shadow::is_ordered(const Visit& visit, std::size_t granule, const Access& earlier,
                        unsigned its_kind) const {
    const Ordering& ordering = visit.block.ordering;
    const bool near = ordering.in_block(earlier.thread);
    if (near && visit.atomic && its_kind >= atomic) return true;
    // A volatile word that is waited for may be raised with no fence. It then vouches only for
    // itself.
    const std::vector<bool>& polls = visit.block.code.polls;
    if ((polls[earlier.instruction] && visit.op.memory.is_volatile) ||
        (polls[visit.op.instruction] &&
         visit.block.attempt.job.program.code[earlier.instruction].has("volatile")))
        return true;
    if (pasts_.empty()) {
        if (!visit.block.code.observes && !ordering.is_intricate()) return false;
        throw Unprepared{window_, &Watch::every_access};
    }
    const Past& past = pasts_[granule];
    // Whoever has read the result of an atomic write comes after that write, fence or no fence.
    if ((its_kind & writing) != 0 && ((its_kind & atomic) != 0 || (near && its_kind > atomic)) &&
        ordering.writes_seen(address_of(granule), visit.lane) == past.atomic_writes)
        return true;
    // The textbooks leave out the fence after a flag is read, which only a cached value can spoil.
    if (past.may_be_stale && !near && kind_of(visit) == 0)
        return ordering.has_acquired(earlier, visit.lane);
    return ordering.precedes(earlier, visit.lane);
}

[[gnu::always_inline]] inline std::optional<Access> Shadow::keep(const Ordering& ordering,
                                                                 const Access& own,
                                                                 std::size_t granule, unsigned kind,
                                                                 auto precedes) {
    auto& [first, second] = witnesses_[kind][granule];
    std::uint8_t& seen = kinds_seen_[granule];
    if (!latest_.empty()) latest_[granule] = std::max(latest_[granule], own.time);
    if ((seen >> kind & 1) == 0) {
        seen |= static_cast<std::uint8_t>(1 << kind);
        first = own;
        second = own;
        return std::nullopt;
    }
    // An access stands in for those that are ordered before it.
    const bool replaces_first = precedes(first), replaces_second = precedes(second);
    if (replaces_first) first = own;
    if (replaces_second) second = own;
    if (replaces_first || replaces_second) return std::nullopt;
    const bool widens =
        first.thread == second.thread || !ordering.in_block(first.thread) ||
        (ordering.lane_of(first.thread) / warp_size != ordering.lane_of(own.thread) / warp_size &&
         ordering.in_block(second.thread));
    if (!widens) return own;
    const Access replaced = std::exchange(second, own);
    if (replaced.thread == first.thread && replaced.time <= first.time) return std::nullopt;
    return replaced;
}

void Shadow::keep_exactly(const Visit& visit, const Access& own, std::size_t granule) {
    Ordering& ordering = visit.block.ordering;
    const unsigned kind = kind_of(visit);
    Past& past = pasts_[granule];
    past.read_widely |= any_witness(granule, 1 << 0, [&](const Access& read, std::size_t) {
        return !ordering.in_block(read.thread);
    });
    if ((kind & writing) != 0) past.may_be_stale = past.read_widely;
    if ((kind & writing) != 0 && visit.atomic) ++past.atomic_writes;
    if (visit.op.memory.observes)
        ordering.see_writes(address_of(granule), past.atomic_writes, visit.lane);

    // A plain write comes after all the others, or has just been found to race.
    if (kind == writing && std::exchange(past.crowded, false))
        for (unsigned any = 0; any < kinds; ++any) crowds_.erase(granule * kinds + any);
    const auto precedes = [&](const Access& earlier) {
        return ordering.precedes(earlier, visit.lane);
    };
    if (const std::optional<Access> rest = keep(ordering, own, granule, kind, precedes)) {
        crowds_[granule * kinds + kind].add(*rest);
        past.crowded = true;
    }
}

bool Shadow::check(const Visit& visit, const Piece& piece, bool remember, Actor& rival) {
    const Ordering& ordering = visit.block.ordering;
    const unsigned kind = kind_of(visit);
    const unsigned suspects = kinds_conflicting_with(kind);
    const Access own{visit.thread, time_of(visit), visit.op.instruction};
    bool found = false;
    const std::size_t last = granule_at(piece.byte_offset + piece.bytes - 1);
    for (std::size_t granule = granule_at(piece.byte_offset); granule <= last; ++granule) {
        const auto is_rival = [&](const Access& earlier, std::size_t its_kind) {
            if (ordering.plainly_precedes(earlier, visit.lane) ||
                stores_in_unison(visit, piece, earlier) ||
                is_ordered(visit, granule, earlier, static_cast<unsigned>(its_kind)))
                return false;
            rival = {earlier.thread, earlier.instruction, (its_kind & writing) != 0};
            return true;
        };
        found = found || any_witness(granule, suspects, is_rival) ||
                any_in_crowd(visit, granule, suspects, is_rival);
        if (!pasts_.empty())
            keep_exactly(visit, own, granule);
        else if (remember)
            keep(ordering, own, granule, kind, [&](const Access& earlier) {
                return ordering.plainly_precedes(earlier, visit.lane);
            });
    }
    return found;
}

LaneMask Shadow::keep_first_in_phase(const Visit& visit, const Batch& batch) {
    const unsigned kind = kind_of(visit);
    const Time barrier = visit.block.ordering.last_barrier();
    Access own{0, visit.block.ordering.now(), visit.op.instruction};
    // Copies, since a store to the bytes of kinds_seen_ could be one to anything.
    Time* const latest = latest_.data();
    std::uint8_t* const seen = kinds_seen_.data();
    Witnesses* const witnesses = witnesses_[kind].get();
    const ThreadId first_thread = visit.block.first_thread;
    const int shift = granule_shift_;
    LaneMask others;
    if (batch.offsets().size() == 1) return visit.active.lanes;
    const std::uint32_t* offsets = batch.offsets().data();
    for (Lane warp = visit.active.first; warp < visit.active.end;
         warp += warp_size, offsets += warp_size)
        for (WarpMask left = visit.active.lanes.warps[warp / warp_size]; left != 0;
             left &= left - 1) {
            const std::size_t lane = lowest_bit(left), granule = offsets[lane] >> shift;
            if (latest[granule] > barrier) {
                others.warps[warp / warp_size] |= bit_of(lane);
                continue;
            }
            own.thread = first_thread + static_cast<ThreadId>(warp + lane);
            latest[granule] = own.time;
            witnesses[granule] = {own, own};
            seen[granule] |= static_cast<std::uint8_t>(1 << kind);
        }
    return others;
}

bool Shadow::check_batch(const Visit& visit, const Batch& batch, bool remember) {
    if (!pasts_.empty()) return false;
    const Ordering& ordering = visit.block.ordering;
    const unsigned kind = kind_of(visit);
    const unsigned suspects = kinds_conflicting_with(kind);
    const std::size_t granules = granule_at(visit.op.memory.bytes() - 1) + 1;
    const LaneMask others = remember && granules == 1 && !latest_.empty()
                                ? keep_first_in_phase(visit, batch)
                                : visit.active.lanes;
    const ThreadId first_thread = visit.block.first_thread;
    const Time now = ordering.now();
    const std::uint32_t instruction = visit.op.instruction;
    for (Lane warp = visit.active.first; warp < visit.active.end; warp += warp_size)
        for (WarpMask left = others.warps[warp / warp_size]; left != 0; left &= left - 1) {
            const Lane lane = warp + lowest_bit(left);
            const auto precedes = [&](const Access& earlier) {
                return ordering.plainly_precedes(earlier, lane);
            };
            const auto is_unordered = [&](const Access& earlier, std::size_t) {
                return !precedes(earlier);
            };
            const std::size_t first = granule_at(batch.byte_offset(lane));
            for (std::size_t granule = first; granule < first + granules; ++granule) {
                if (any_witness(granule, suspects, is_unordered)) return false;
                if (remember)
                    keep(ordering, {first_thread + static_cast<ThreadId>(lane), now, instruction},
                         granule, kind, precedes);
            }
        }
    return true;
}

} // namespace gridlens::cpu
