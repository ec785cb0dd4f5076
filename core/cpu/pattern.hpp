// How an integer differs between the lanes of a block. Most indices are a function of threadIdx
// plus something that all lanes share, so a loop or the next block changes only that one number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "core/cpu/lanes.hpp"

namespace gridlens::cpu {

/// Neighbouring threads mostly touch the same element or adjoining ones. That is looked for in runs
/// of this many lanes, which then move as one vector.
inline constexpr std::uint32_t run_lanes = 8;

struct Pattern {
    std::vector<std::int32_t> steps; ///< from the value of lane 0 to that of each lane
    std::int32_t lowest = 0;
    std::int32_t highest = 0;
    std::uint32_t any_bits = 0;         ///< the steps ORed together
    std::optional<std::int64_t> stride; ///< between neighbours, if it is the same in every run

    bool operator<(const Pattern& other) const { return steps < other.steps; }
};

/// Keeps one of each, so that equal patterns have equal addresses.
class PatternPool {
public:
    /// Of an array of 32-bit or 64-bit values. Null if they lie too far apart.
    const Pattern* pattern_of(const std::byte* array, std::size_t lane_bytes, std::size_t lanes);

private:
    std::set<Pattern> patterns_;
};

} // namespace gridlens::cpu
