// Notices that a block makes its last load or store in a memory once more, as `c[i] += ...` does in
// a loop. Such an access can race with nothing that the first did not, so it need only be counted.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/cpu/memory.hpp"

namespace gridlens::cpu {

class Repeats {
public:
    /// How often in a row it has now been repeated: the same op in the same lanes, at the same
    /// places, and with no barrier or fence between.
    std::uint32_t count(std::uint32_t window, const Visit& visit, const Batch& batch, Time now) {
        if (window >= last_.size()) return 0;
        Last& last = last_[window][visit.op.memory.writes ? 1 : 0];
        if (last.op == &visit.op && last.time == now && last.lanes == visit.active.lanes &&
            std::ranges::equal(last.offsets, batch.offsets()))
            return ++last.repeats;
        return 0;
    }

    /// For an access that was checked in full and had no fault.
    void remember(std::uint32_t window, const Visit& visit, const Batch& batch, Time now) {
        if (window >= last_.size()) last_.resize(window + 1);
        Last& last = last_[window][visit.op.memory.writes ? 1 : 0];
        last.op = &visit.op;
        last.time = now;
        last.repeats = 0;
        last.lanes = visit.active.lanes;
        last.offsets.assign(batch.offsets().begin(), batch.offsets().end());
    }

    /// For when anything else has touched the memory, or any memory.
    void forget(std::uint32_t window) {
        if (window < last_.size()) last_[window][0].op = last_[window][1].op = nullptr;
    }
    void forget() {
        for (std::uint32_t window = 0; window < last_.size(); ++window) forget(window);
    }

private:
    struct Last {
        const Op* op = nullptr;
        Time time = 0;
        std::uint32_t repeats = 0;
        LaneMask lanes;
        std::vector<std::uint32_t> offsets;
    };

    std::vector<std::array<Last, 2>> last_; ///< by window: a load and a store
};

} // namespace gridlens::cpu
