// The asynchronous copies that a block's threads have in flight, in their groups.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/cpu/memory.hpp"

namespace gridlens::cpu {

class SharedMemory;

/// A copy that its own thread waits for becomes a plain store of that thread, made at the wait. One
/// that is handed to an mbarrier keeps the time that it was issued with, and comes before only
/// those who learn that time.
class Copies {
public:
    void start_block() { lanes_.clear(); }

    /// For a piece that the lane issues now. A bulk copy is in no group, and is not kept here.
    [[nodiscard]] Time time_of(Lane lane) { return queue_of(lane).time; }
    void add(Lane lane, SharedMemory& memory, const Piece& piece);
    void commit(const LaneMask& lanes);
    /// Lands all committed groups but the newest few.
    void await(BlockState& block, const Op& wait, const LaneMask& lanes);

    /// Returns what whoever waits at the mbarrier is to learn.
    [[nodiscard]] Clock hand_over(const BlockState& block, Lane lane);
    void note_wait(Lane lane, std::uint32_t instruction);

    /// Of the copy by `copier` that `visit` has raced with at `piece`.
    [[nodiscard]] CopyState state_of(Lane copier, bool bulk, const Visit& visit,
                                     const SharedMemory& memory, const Piece& piece);

private:
    struct Copy {
        SharedMemory* memory; ///< null once it is handed over
        Piece piece;
        std::uint64_t group;
        Time time;
    };
    struct Queue {
        std::vector<Copy> copies;
        std::uint64_t committed = 0; ///< groups
        Time time = first_copy_time;
        std::optional<std::uint32_t> last_wait, last_landing; ///< instructions
        bool hands_over = false;
    };

    Queue& queue_of(Lane lane);

    std::vector<Queue> lanes_;
};

/// Reports the lanes that would read more for a copy than it stores, which PTX leaves undefined.
void check_copy_sizes(BlockState& block, const Op& op, const LaneMask& lanes);

} // namespace gridlens::cpu
