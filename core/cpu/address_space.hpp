// Runs a block's loads, stores and atomics: finds each address's memory, and checks its bounds and
// alignment. The other checks belong to the memories.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "core/cpu/block_memory.hpp"
#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {

class AddressSpace {
public:
    explicit AddressSpace(BlockState& block);

    void start_block();
    void end_block();

    void access(const Op& op, const Active& active);

    /// What a lane would read from `address` on, unchecked. It ends after `bytes`, with the memory,
    /// or before a zero if `is_text`.
    [[nodiscard]] std::string peek(Lane lane, std::uint64_t address, std::size_t bytes,
                                   bool is_text) const;

private:
    [[nodiscard]] Memory* memory_at(std::uint64_t address) const {
        const std::uint32_t window = window_of(address);
        return window < memories_.size() ? memories_[window] : nullptr;
    }

    /// The quick ways, for an access that is in order in all its lanes.
    bool access_frame(const Op& op, const Active& active, LocalMemory& frame,
                      std::int64_t byte_offset);
    bool access_frame_by_lane(const Op& op, const Active& active, LocalMemory& frame);
    bool access_batch(const Op& op, const Active& active, Memory& memory,
                      std::uint64_t first_address);

    bool assign_batch(const Op& op, const Active& active, const Memory& memory,
                      std::uint64_t first_address);

    void visit_lane(const Visit& visit);
    void hand_over(const Visit& visit);
    /// Returns what was there before.
    std::uint64_t touch(const Visit& visit, Memory& memory, Piece piece, std::uint64_t stored);
    std::uint64_t touch_stray(const Visit& visit, Memory* memory, const Piece& piece,
                              std::uint64_t stored);

    BlockState& block_;
    std::deque<SharedMemory> shared_;
    std::deque<LocalMemory> local_;
    std::vector<Memory*> memories_; ///< by window
    std::uint64_t visits_ = 0;
    Batch batch_;
};

} // namespace gridlens::cpu
