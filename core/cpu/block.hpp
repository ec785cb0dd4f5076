// The interpreter: runs one block after another, each op for all the threads that stand at it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/cpu/address_space.hpp"
#include "core/cpu/barriers.hpp"
#include "core/cpu/block_state.hpp"
#include "core/cpu/index_memo.hpp"
#include "core/cpu/mbarriers.hpp"
#include "core/cpu/meetings.hpp"
#include "core/cpu/warp_wide.hpp"

namespace gridlens::cpu {

class Block {
public:
    enum class Outcome : std::uint8_t {
        finished,
        waiting,   ///< it seems to wait for another block; run() goes on from there
        cut_short, ///< by a timeout, a deadlock, its onlooker or an abandoned attempt
    };

    Block(Attempt& attempt, std::size_t worker, Onlooker* onlooker = nullptr);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    void start(std::int64_t index);
    /// `patience` is how many rounds of polling, with no change to global memory, count as waiting.
    Outcome run(std::uint64_t patience);
    /// For a block that will not be run to its end.
    void stop();

    [[nodiscard]] Findings& findings() { return state_.findings; }
    [[nodiscard]] std::uint64_t turns() const { return common_turns_ + most_own_turns_; }
    [[nodiscard]] std::uint64_t changes() const { return state_.changes; }

private:
    /// Runs a group until it parts, waits, ends or catches up with another. False if cut short.
    bool advance(const Group& group);
    bool advance_guarded(std::uint32_t pc, const Active& active, const LaneMask& chosen);
    [[gnu::always_inline]] inline void execute(const Op& op, const Active& active);
    [[gnu::always_inline]] inline void compute(const Op& op, const Active& active);
    void compute_lanes(const Op& op, const Active& active);
    /// An op that does more than compute, and parts no threads.
    void act(const Op& op, const Active& active);
    void print(const Op& op, const Active& active);
    void leave_run(std::uint32_t pc, const Active& active);
    bool branch(std::uint32_t pc, const Active& active);
    bool count_turn(const Op& op, const Active& active);
    void retire(const Op& op, const LaneMask& lanes);
    void settle_warps();
    void record_variables(const LaneMask& lanes) const;
    void show_step(const Op& op, const LaneMask& lanes) const;

    BlockState state_;
    AddressSpace addresses_;
    Barriers barriers_;
    Meetings meetings_;
    Mbarriers mbarriers_;
    WarpWide warp_wide_;
    IndexMemo memo_;
    std::uint64_t clock_ = 0;
    // A thread has gone round its loops `common_turns_ + own_turns_[lane]` times.
    std::uint64_t common_turns_ = 0;
    std::vector<std::uint64_t> own_turns_;
    std::uint64_t most_own_turns_ = 0;
};

} // namespace gridlens::cpu
