// The mbarrier objects in a block's shared memory: their phases, and what a wait learns from them.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {

/// A copy is made as it is issued, and counts towards the phase of that moment. Threads learn of it
/// only by waiting for that phase, so a wait that is missing or too early shows as a race.
class Mbarriers {
public:
    explicit Mbarriers(BlockState& block) : block_(block) {}

    void start_block();
    void run(const Op& op, const Active& active);
    /// Called when all that can run have yielded. If they have long been waiting for phases that
    /// nothing can complete any more, it reports that and returns true.
    [[nodiscard]] bool find_deadlock();

private:
    struct Barrier {
        std::uint32_t number = 0;
        std::int64_t expected = 0; ///< arrivals in each phase
        PhaseState phase;
        Clock gathered;  ///< what has arrived so far
        Clock completed; ///< the same when the last phase ended
        Clock last_seen; ///< for Ordering::release()
    };

    /// Returns the op's result, or nothing if the barrier cannot take it.
    std::optional<std::uint64_t> apply(const Op& op, Lane lane, Barrier& barrier,
                                       std::int64_t number);
    std::optional<std::uint64_t> arrive(Barrier& barrier, std::int64_t count);
    bool has_passed(const Op& op, Lane lane, const Barrier& barrier);
    void end_phase_if_complete(Barrier& barrier);

    BlockState& block_;
    std::unordered_map<std::uint64_t, Barrier> barriers_; ///< by address
    std::uint32_t made_ = 0;

    LaneMask waiting_; ///< those whose wait has failed since find_deadlock() was last called
    Incident longest_wait_;
    int stuck_rounds_ = 0;
};

} // namespace gridlens::cpu
