// The sixteen barriers of a block, and the threads that leave without passing them.
#pragma once

#include <array>
#include <cstdint>

#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {

class Barriers {
public:
    explicit Barriers(BlockState& block) : block_(block) {}

    void start_block();
    /// Parks the lanes, unless the op only arrives. Their barrier opens if they complete it.
    void arrive(std::uint32_t pc, const Active& active);
    /// `lanes` have left by `op`, and no barrier waits for them any more.
    void depart(const Op& op, const LaneMask& lanes);

private:
    struct Barrier {
        LaneMask arrived; ///< if counted, only lanes whose warp is not complete yet
        std::size_t ayes = 0;
        std::size_t voters = 0;
        // The rest is for a barrier with a count of threads, which counts whole warps.
        std::size_t expected_warps = 0;
        std::size_t complete_warps = 0;
        LaneMask waiting;
        LaneMask counted;
        Ordering::Gathered knowledge;
    };

    void join(const Op& op, const LaneMask& lanes);
    void open_if_complete(std::size_t number);
    void open_for_all(const Barrier& barrier);
    [[nodiscard]] bool count_warps(Barrier& barrier);
    void let_go(const Barrier& barrier, const LaneMask& lanes);

    BlockState& block_;
    std::array<Barrier, 16> barriers_;
    std::uint32_t in_use_ = 0;   ///< a bit for each barrier at which somebody has arrived
    std::uint64_t departed_ = 0; ///< since the last barrier for all
    Actor lowest_departed_;
};

} // namespace gridlens::cpu
