// The race check: remembers enough of the accesses to each granule of a memory to find an unordered
// pair, whichever of the two ran first.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/cpu/memory.hpp"

namespace gridlens::cpu {

class Shadow {
public:
    Shadow() = default;
    /// A granule is a word, or a byte if words are stored to in part.
    Shadow(std::uint32_t window, Space space, std::int64_t size_bytes, Watch watch,
           const Code& code);

    void clear();

    /// Whether the access races with an earlier one, which is then put in `rival`. It is remembered
    /// in its turn if `remember`.
    bool check(const Visit& visit, const Piece& piece, bool remember, Actor& rival);
    /// The same for all lanes, but it stops and returns false at one that may race. Checking those
    /// before it again does no harm.
    bool check_batch(const Visit& visit, const Batch& batch, bool remember);

    /// The thread's asynchronous copy to these bytes has arrived.
    void land(ThreadId thread, const Piece& piece, Time now);

    /// Whether `bytes` at each offset have been stored to.
    [[nodiscard]] bool all_written(std::span<const std::uint32_t> offsets,
                                   std::uint32_t bytes) const;
    [[nodiscard]] bool all_written() const;

private:
    /// A kind of access is `writing` or not, plus at most one of the next two. A set of kinds has
    /// bit `1 << kind` for each.
    static constexpr unsigned writing = 1, atomic = 2, atomic_in_block = 4, kinds = 6;
    static constexpr unsigned writing_kinds = 0b101010, atomic_kinds = 0b001100;

    /// Two accesses of one kind, by threads as far apart as any: whoever comes next is at least
    /// that far from one of them. That is enough while only whole warps and blocks meet.
    using Witnesses = std::array<Access, 2>;

    /// The accesses that the witnesses have no room for.
    struct Crowd {
        std::vector<Access> accesses;
        std::size_t limit = 64;           ///< at which each thread's older ones are dropped
        ThreadId settled_for = no_thread; ///< the first of a block that all comes after...
        std::size_t settled = 0;          ///< ...this many of them

        void add(const Access& access);
    };

    /// What hand-overs need to know of a granule.
    struct Past {
        std::uint32_t atomic_writes;
        bool read_widely;  ///< by plain loads of several blocks
        bool may_be_stale; ///< written since another block read it, which may have cached it
        bool crowded;
    };

    [[nodiscard]] std::size_t granule_at(std::int64_t byte_offset) const {
        return static_cast<std::size_t>(byte_offset) >> granule_shift_;
    }
    [[nodiscard]] std::uint64_t address_of(std::size_t granule) const {
        return window_origin(window_) + (granule << granule_shift_);
    }
    [[nodiscard]] unsigned kind_of(const Visit& visit) const {
        const bool narrow = visit.op.memory.scope == ptx::Scope::block && space_ == Space::global;
        return (visit.op.memory.writes ? writing : 0) | (!visit.atomic ? 0
                                                         : narrow      ? atomic_in_block
                                                                       : atomic);
    }
    [[nodiscard]] static unsigned kinds_conflicting_with(unsigned kind) {
        return ((kind & writing) != 0 ? ~0U : writing_kinds) &
               ((kind & atomic) != 0 ? ~atomic_kinds : ~0U);
    }

    /// Whether `holds(access, kind)` for a witness of any of the `suspects`, a set of kinds.
    bool any_witness(std::size_t granule, unsigned suspects, auto holds) const;
    bool any_in_crowd(const Visit& visit, std::size_t granule, unsigned suspects, auto holds);
    /// For an access that does not plainly precede the visit.
    [[nodiscard]] bool is_ordered(const Visit& visit, std::size_t granule, const Access& earlier,
                                  unsigned its_kind) const;
    /// Returns an access that was not kept, though nothing stands in for it.
    std::optional<Access> keep(const Ordering& ordering, const Access& own, std::size_t granule,
                               unsigned kind, auto precedes);
    /// Remembers the lanes that are the first at their granule since a barrier, and returns the
    /// others.
    LaneMask keep_first_in_phase(const Visit& visit, const Batch& batch);
    void keep_exactly(const Visit& visit, const Access& own, std::size_t granule);

    std::uint32_t window_ = 0;
    Space space_ = Space::none;
    int granule_shift_ = 2;
    ZeroedArray<std::uint8_t> kinds_seen_;
    std::array<std::unique_ptr<Witnesses[]>, kinds> witnesses_; ///< valid where the kind was seen
    ZeroedArray<Time> latest_; ///< of the accesses that were remembered; only for shared memory
    // These two are empty without Watch::every_access.
    ZeroedArray<Past> pasts_;
    std::unordered_map<std::size_t, Crowd> crowds_; ///< by granule * kinds + kind
};

} // namespace gridlens::cpu
