#include "core/cpu/pattern.hpp"

#include <algorithm>

#include "core/cpu/storage.hpp"

namespace gridlens::cpu {

const Pattern* PatternPool::pattern_of(const std::byte* array, std::size_t lane_bytes,
                                       std::size_t lanes) {
    Pattern pattern{.steps = std::vector<std::int32_t>(lanes)};
    std::vector<std::int32_t>& steps = pattern.steps;
    const std::uint64_t first = read_unsigned(array, lane_bytes);
    for (Lane lane = 0; lane < lanes; ++lane) {
        const std::uint64_t step = read_unsigned(array + lane * lane_bytes, lane_bytes) - first;
        steps[lane] = static_cast<std::int32_t>(step);
        if (lane_bytes == sizeof step && steps[lane] != static_cast<std::int64_t>(step))
            return nullptr;
    }
    if (const auto known = patterns_.find(pattern); known != patterns_.end()) return &*known;

    pattern.stride = steps[1];
    for (Lane lane = 0; lane < lanes; ++lane) {
        pattern.lowest = std::min(pattern.lowest, steps[lane]);
        pattern.highest = std::max(pattern.highest, steps[lane]);
        pattern.any_bits |= static_cast<std::uint32_t>(steps[lane]);
        if (lane % run_lanes != 0 && std::int64_t{steps[lane]} - steps[lane - 1] != steps[1])
            pattern.stride.reset();
    }
    return &*patterns_.insert(std::move(pattern)).first;
}

} // namespace gridlens::cpu
