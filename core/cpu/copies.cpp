#include "core/cpu/copies.hpp"

#include "core/cpu/block_memory.hpp"
#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {

Copies::Queue& Copies::queue_of(Lane lane) {
    if (lane >= lanes_.size()) lanes_.resize(lane + 1);
    return lanes_[lane];
}

void Copies::add(Lane lane, SharedMemory& memory, const Piece& piece) {
    Queue& queue = queue_of(lane);
    queue.copies.push_back({&memory, piece, queue.committed});
}

void Copies::commit(const LaneMask& lanes) {
    lanes.for_each([&](Lane lane) { ++queue_of(lane).committed; });
}

void Copies::await(const BlockState& block, const LaneMask& lanes, std::uint64_t spared) {
    lanes.for_each([&](Lane lane) {
        auto& [copies, committed] = queue_of(lane);
        auto copy = copies.begin();
        for (; copy != copies.end() && committed - copy->group > spared; ++copy)
            copy->memory->land(block.thread(lane), copy->piece, block.ordering.now());
        copies.erase(copies.begin(), copy);
    });
}

} // namespace gridlens::cpu
