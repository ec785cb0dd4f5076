// Notices that a block makes its last load or store in a memory once more, as `c[i] += ...` does in
// a loop. Such an access can race with nothing that the first did not, so it need only be counted.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/cpu/memory.hpp"

namespace gridlens::cpu {

class Repeats {
public:
    struct Access {
        const Op* op = nullptr;
        Time time = 0;
        std::uint32_t repeats = 0;
        LaneMask lanes;
        Lane first = 0;
        std::vector<std::uint32_t> offsets; ///< from lane `first` on, or one for all lanes

        [[nodiscard]] std::uint32_t byte_offset(Lane lane) const {
            return offsets[offsets.size() == 1 ? 0 : lane - first];
        }
    };

    /// `count` is told of a store's repeats when they are over.
    explicit Repeats(std::function<void(std::uint32_t window, const Access&)> count)
        : count_(std::move(count)) {}

    /// Whether it is one: the same instruction in the same lanes, at the same places, and with no
    /// barrier or fence between.
    bool take(std::uint32_t window, const Visit& visit, const Batch& batch, Time now) {
        if (window >= last_.size()) return false;
        Access& last = last_[window][visit.op.memory.writes ? 1 : 0];
        const bool same = last.op != nullptr && last.op->instruction == visit.op.instruction &&
                          last.time == now && last.repeats < UINT32_MAX &&
                          last.lanes == visit.active.lanes &&
                          std::ranges::equal(last.offsets, batch.offsets());
        if (same) ++last.repeats;
        return same;
    }

    /// For an access that was checked in full and had no fault.
    void remember(std::uint32_t window, const Visit& visit, const Batch& batch, Time now) {
        if (window >= last_.size()) last_.resize(window + 1);
        Access& last = last_[window][visit.op.memory.writes ? 1 : 0];
        end(window, last);
        last.op = &visit.op;
        last.time = now;
        last.lanes = visit.active.lanes;
        last.first = visit.active.first;
        last.offsets.assign(batch.offsets().begin(), batch.offsets().end());
    }

    /// For when anything else has touched the memory, or any memory.
    void forget(std::uint32_t window) {
        if (window >= last_.size()) return;
        for (Access& last : last_[window]) end(window, last);
    }
    void forget() {
        for (std::uint32_t window = 0; window < last_.size(); ++window) forget(window);
    }

private:
    void end(std::uint32_t window, Access& last) const {
        if (last.repeats != 0 && last.op->memory.writes) count_(window, last);
        last.op = nullptr;
        last.repeats = 0;
    }

    std::function<void(std::uint32_t window, const Access&)> count_;
    std::vector<std::array<Access, 2>> last_; ///< by window: a load and a store
};

} // namespace gridlens::cpu
