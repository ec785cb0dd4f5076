// The asynchronous copies that a block's threads have in flight, in their groups.
#pragma once

#include <cstdint>
#include <vector>

#include "core/cpu/memory.hpp"

namespace gridlens::cpu {

class SharedMemory;

class Copies {
public:
    void start_block() { lanes_.clear(); }

    void add(Lane lane, SharedMemory& memory, const Piece& piece);
    void commit(const LaneMask& lanes);
    /// Lands all committed groups but the newest `spared`.
    void await(const BlockState& block, const LaneMask& lanes, std::uint64_t spared);

private:
    struct Copy {
        SharedMemory* memory;
        Piece piece;
        std::uint64_t group;
    };
    struct Queue {
        std::vector<Copy> copies;
        std::uint64_t committed = 0; ///< groups
    };

    Queue& queue_of(Lane lane);

    std::vector<Queue> lanes_;
};

} // namespace gridlens::cpu
