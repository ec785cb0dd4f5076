// Which accesses happen before which, by the PTX memory model: through barriers, warp barriers,
// mbarriers, and hand-overs, in which one thread fences and writes a flag and another reads that
// flag.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/cpu/clock.hpp"
#include "core/cpu/lanes.hpp"
#include "core/ptx/memory_order.hpp"
#include "core/trace/launch.hpp"

namespace gridlens::cpu {

/// The store of an asynchronous copy is timed on one of two clocks of its thread's own, which no
/// barrier catches up with.
inline constexpr Time first_copy_time = Time{2} << 30, first_bulk_time = Time{3} << 30;

/// What one knows who comes after the thread's copies up to that time, bulk copies aside.
Clock clock_of_copies(ThreadId thread, Time time);

/// One phase of one mbarrier.
struct Phase {
    std::uint32_t barrier = 0; ///< counts those of the block
    std::uint32_t number = 0;
};

struct Access {
    ThreadId thread;
    Time time; ///< on the clock of that thread's block
    std::uint32_t instruction;
};

/// For each address, what a thread comes after once it has read the value there.
using Flags = std::unordered_map<std::uint64_t, Clock>;

/// The order of accesses as the threads of one block know it.
class Ordering {
public:
    /// What a barrier for only some warps collects as they arrive, and tells those that waited.
    struct Gathered {
        Clock seen, acquired;
        std::array<Clock, 2> offers;
    };

    Ordering(Flags& device_flags, std::size_t lanes) : device_flags_(device_flags), lanes_(lanes) {}

    void start_block(ThreadId first_thread);

    [[nodiscard]] Time now() const { return now_; }
    [[nodiscard]] Time last_barrier() const { return barrier_time_; }
    [[nodiscard]] bool before_last_barrier(Time time) const { return time <= barrier_time_; }
    [[nodiscard]] bool has_fenced(Lane lane) const { return fenced_.has(lane); }
    [[nodiscard]] bool in_block(ThreadId thread) const { return lane_of(thread) < lanes_; }
    /// Meaningful if in_block().
    [[nodiscard]] Lane lane_of(ThreadId thread) const { return thread - first_thread_; }

    /// Whether `earlier` comes before what `lane` does now, by the order of its own thread or by a
    /// barrier for a whole warp or block.
    [[nodiscard]] bool plainly_precedes(const Access& earlier, Lane lane) const {
        const Lane other = lane_of(earlier.thread);
        if (other == lane) return earlier.time < first_copy_time;
        return other < lanes_ &&
               (earlier.time <= barrier_time_ || (other / warp_size == lane / warp_size &&
                                                  earlier.time <= warp_times_[lane / warp_size]));
    }
    /// The same by any means.
    [[nodiscard]] bool precedes(const Access& earlier, Lane lane) const;
    /// The same for every lane of the block, now and later.
    [[nodiscard]] bool precedes_all(const Access& earlier) const;
    /// Whether `lane` has also fenced since it learned of `earlier`, which drops what it had
    /// cached.
    [[nodiscard]] bool has_acquired(const Access& earlier, Lane lane) const;
    /// Whether some lane may know more than plainly_precedes() says.
    [[nodiscard]] bool is_intricate() const { return !minds_.empty(); }

    /// How many of the atomic writes to an address `lane` knows to be over.
    [[nodiscard]] std::uint32_t writes_seen(std::uint64_t address, Lane lane) const;
    void see_writes(std::uint64_t address, std::uint32_t count, Lane lane);

    void pass_barrier();
    void pass_warp_barrier(std::size_t warp, WarpMask members);
    /// In any meeting of a warp's lanes, one may tell the others that a hand-over has come.
    void share_seen(std::size_t warp, WarpMask members);
    void arrive(std::size_t warp, Gathered& gathered);
    void learn(std::size_t warp, const Gathered& gathered);

    /// The time of the lane's next bulk copy, and the phase whose end that copy then comes before.
    [[nodiscard]] Time bulk_time(Lane lane) const;
    void bind_bulk_copy(Lane lane, Phase phase);
    /// What one knows who comes after the end of a phase.
    [[nodiscard]] Clock clock_of(Phase phase) const;
    [[nodiscard]] bool knows(Phase phase, Lane lane) const;
    /// Adds all that `lane` has done or come after to an mbarrier's clock. A tick() must follow.
    /// `last_seen` spares it from adding again what the last lane knew.
    void release(Lane lane, Clock& gathered, Clock& last_seen) const;
    void acquire(Lane lane, const Clock& completed);
    void tick() { ++now_; }

    void fence(const LaneMask& lanes, ptx::Scope scope);
    /// What an atomic access does to the order. Its scope is no wider than its memory.
    void pass_atomic(Lane lane, std::uint64_t address, const ptx::AccessRules& rules, bool updates);

private:
    /// What a lane's next atomic write hands over.
    struct Offer {
        Time fenced_at = 0; ///< its own accesses up to then
        Clock others;
    };
    struct Mind {
        Clock seen;
        Clock acquired;
        std::array<Offer, 2> offers; ///< by scope
    };

    Mind& mind_of(Lane lane);
    void join(Clock& clock, const Clock& more);
    [[nodiscard]] bool covers(const Clock& clock, const Access& earlier) const;
    /// The same for what `lane` has seen, which is asked so often that the answers are kept.
    [[nodiscard]] bool has_seen(const Access& earlier, Lane lane) const;
    [[nodiscard]] Time time_of(ThreadId thread, const Clock& clock) const;
    [[nodiscard]] Clock offered_by(Lane lane, std::size_t scope) const;
    void gather(const LaneMask& lanes, Gathered& gathered) const;
    void tell(const LaneMask& lanes, const Gathered& gathered);

    Flags& device_flags_;
    Flags block_flags_;
    std::size_t lanes_;
    ThreadId first_thread_ = 0;
    Time now_ = 1;
    Time barrier_time_ = 0;
    std::array<Time, max_warps> warp_times_{};
    LaneMask fenced_;
    std::vector<Mind> minds_; ///< by lane; empty until one has something to remember
    bool minds_differ_ = false;
    Clock seen_by_all_;
    std::vector<std::vector<Phase>> bulk_phases_; ///< by lane and time
    /// Neighbouring lanes mostly know the same, so the last join is kept for the next.
    struct Join {
        Clock left, right, both;
    } last_join_;
    /// What one clock says of each of the block's threads, and then of its copies.
    struct Readout {
        Clock clock;
        std::uint32_t edition = 0; ///< counts the clocks that it has been of
        std::vector<std::pair<std::uint32_t, Time>> times; ///< each with its edition
    };
    mutable std::array<Readout, max_warps> readouts_; ///< by the warp that asks
};

} // namespace gridlens::cpu
