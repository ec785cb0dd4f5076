// The mbarrier objects in a block's shared memory: their phases, and what a wait learns from them.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/cpu/address_space.hpp"

namespace gridlens::cpu {

/// A copy is made as it is issued, and counts towards the phase of that moment. Threads learn of it
/// only by waiting for that phase, so a wait that is missing or too early shows as a race.
class Mbarriers {
public:
    Mbarriers(BlockState& block, const AddressSpace& addresses)
        : block_(block), addresses_(addresses) {}

    void start_block();
    void run(const Op& op, const Active& active);
    /// Called when all that can run have yielded. If they have long been waiting for phases that
    /// nothing can complete any more, it reports that and returns true.
    [[nodiscard]] bool find_deadlock();

private:
    /// What makes a phase end, and so whether a thread can be sure that it has.
    struct Makings {
        std::vector<Access> arrivals;
        bool has_copies = false;
    };
    struct Barrier {
        std::uint32_t number = 0;
        std::int64_t expected = 0; ///< arrivals in each phase
        PhaseState phase;
        Clock gathered;  ///< what has arrived so far
        Clock completed; ///< the same when the last phase ended
        Clock last_seen; ///< for Ordering::release()
        Makings of_this, of_last;
        LaneMask tried;          ///< those who have tested the last phase since it ended
        bool seen_to_end = true; ///< one of them has passed
    };

    /// Returns the op's result, or nothing if the barrier cannot take it.
    std::optional<std::uint64_t> apply(const Op& op, Lane lane, Barrier& barrier,
                                       std::int64_t number);
    std::optional<std::uint64_t> arrive(Lane lane, Barrier& barrier, std::int64_t count);
    bool has_passed(const Op& op, Lane lane, Barrier& barrier);
    [[nodiscard]] bool may_be_early(Lane lane, const Barrier& barrier) const;
    [[nodiscard]] bool orders(const Op& op) const;
    /// Null if there is none.
    Barrier* barrier_at(Lane lane, std::uint64_t address);
    void end_phase_if_complete(Barrier& barrier);

    BlockState& block_;
    const AddressSpace& addresses_;
    std::unordered_map<std::uint64_t, Barrier> barriers_; ///< by address
    std::uint32_t made_ = 0;

    LaneMask waiting_; ///< those whose wait has failed since find_deadlock() was last called
    Incident longest_wait_;
    int stuck_rounds_ = 0;
};

} // namespace gridlens::cpu
