// Other values for a launch's inputs. Programs often fill theirs with ones or with ramps, on which
// a wrong index gives the right values and many formulas hold at once.
#pragma once

#include <cstdint>
#include <functional>

#include "core/trace/launch.hpp"

namespace gridlens::infer {

/// What to fill a buffer with. No value is zero, so every term of a sum shows.
struct Draw {
    bool negative_too = false;
    /// Whole numbers up to this, whose sums are exact. Zero for magnitudes from 1 to 2, which leave
    /// something of a truncated sum.
    int most_whole = 0;
    std::uint32_t edition = 0; ///< another gives other values
};

/// The same buffer name and draw always give the same values.
void randomize(Buffer& buffer, Draw draw);

void fill_cells(Buffer& buffer, double value);

bool has_negative_cells(const Buffer& buffer);

} // namespace gridlens::infer
