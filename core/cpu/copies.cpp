#include "core/cpu/copies.hpp"

#include <algorithm>
#include <ranges>

#include "core/cpu/block_memory.hpp"
#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {

Copies::Queue& Copies::queue_of(Lane lane) {
    if (lane >= lanes_.size()) lanes_.resize(lane + 1);
    return lanes_[lane];
}

void Copies::add(Lane lane, SharedMemory& memory, const Piece& piece) {
    Queue& queue = queue_of(lane);
    queue.copies.push_back({&memory, piece, queue.committed, queue.time});
}

void Copies::commit(const LaneMask& lanes) {
    lanes.for_each([&](Lane lane) {
        ++queue_of(lane).committed;
        ++queue_of(lane).time;
    });
}

void Copies::await(BlockState& block, const Op& wait, const LaneMask& lanes) {
    lanes.for_each([&](Lane lane) {
        Queue& queue = queue_of(lane);
        const std::uint64_t spared = block.registers.get(wait.sources[0], lane);
        auto copy = queue.copies.begin();
        for (; copy != queue.copies.end() && queue.committed - copy->group > spared; ++copy) {
            if (copy->memory != nullptr)
                copy->memory->land(block.thread(lane), copy->piece, block.ordering.now());
            else
                block.ordering.acquire(lane, clock_of_copies(block.thread(lane), copy->time));
            queue.last_landing = wait.instruction;
        }
        queue.copies.erase(queue.copies.begin(), copy);
        queue.last_wait = wait.instruction;
    });
}

Clock Copies::hand_over(const BlockState& block, Lane lane) {
    Queue& queue = queue_of(lane);
    // The last piece of each group stands for all of it.
    const auto rest = std::ranges::unique(queue.copies | std::views::reverse, {}, &Copy::group);
    queue.copies.erase(queue.copies.begin(), rest.begin().base());
    for (Copy& copy : queue.copies) copy.memory = nullptr;
    queue.hands_over = true;
    return clock_of_copies(block.thread(lane), queue.time++);
}

void Copies::note_wait(Lane lane, std::uint32_t instruction) {
    queue_of(lane).last_wait = instruction;
}

CopyState Copies::state_of(Lane copier, bool bulk, const Visit& visit, const SharedMemory& memory,
                           const Piece& piece) {
    using enum CopyState::Stage;
    const std::optional<std::uint32_t> own_wait = queue_of(visit.lane).last_wait;
    const Queue& queue = queue_of(copier);
    const auto open = std::ranges::find_if(queue.copies, [&](const Copy& copy) {
        return copy.memory == &memory && copy.piece.byte_offset < piece.byte_offset + piece.bytes &&
               piece.byte_offset < copy.piece.byte_offset + copy.piece.bytes;
    });
    if (!bulk && open != queue.copies.end())
        return {open->group == queue.committed ? uncommitted : committed, queue.last_wait};
    if (bulk || queue.hands_over) return {handed_over, own_wait};
    return {awaited, queue.last_landing};
}

void check_copy_sizes(BlockState& block, const Op& op, const LaneMask& lanes) {
    lanes.for_each([&](Lane lane) {
        const auto read = static_cast<std::uint32_t>(block.registers.get(op.sources[0], lane));
        const auto stored = static_cast<std::uint32_t>(block.registers.get(op.sources[1], lane));
        if (read > stored)
            block.findings.faults.add({.kind = FindingKind::invalid_call,
                                       .actor = {block.thread(lane), op.instruction},
                                       .byte_offset = static_cast<std::int32_t>(read),
                                       .access_bytes = stored});
    });
}

} // namespace gridlens::cpu
