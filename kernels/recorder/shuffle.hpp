// Which lane a shuffle takes its value from, for the recorder and the CPU engine alike.
#pragma once

#include <cstdint>

#include "kernels/recorder/records.hpp"

namespace gridlens {

enum class Shuffle : std::uint8_t { up, down, butterfly, index };

struct ShuffleSource {
    std::uint8_t lane; ///< the asking lane itself if the other is not in range
    bool in_range;
};

/// `distance` and `limits` are the operands b and c of `shfl`.
GRIDLENS_SHARED constexpr ShuffleSource
shuffle_source(Shuffle kind, std::uint64_t own, std::uint64_t distance, std::uint64_t limits) {
    const auto lane = static_cast<int>(own);
    const auto step = static_cast<int>(distance & 31);
    const auto segment = static_cast<int>(limits >> 8 & 31);
    const int limit = (lane & segment) | (static_cast<int>(limits & 31) & ~segment);
    int other = (lane & segment) | (step & ~segment);
    if (kind == Shuffle::up) other = lane - step;
    if (kind == Shuffle::down) other = lane + step;
    if (kind == Shuffle::butterfly) other = lane ^ step;
    const bool in_range = kind == Shuffle::up ? other >= limit : other <= limit;
    return {static_cast<std::uint8_t>(in_range ? other : lane), in_range};
}

} // namespace gridlens
