// The first pass of a reduction, in which each block leaves the sum of its share of the input.
#pragma once

#include <vector>

#include "core/infer/readings.hpp"

namespace gridlens::infer {

/// Those that the results of the first block and the last fit.
std::vector<Reading> block_sum_readings(const Run& run,
                                        const std::vector<LaunchArgument>& arguments,
                                        std::size_t output);

/// For a reading that has a share. It has no formula, since its indices are not the buffers' own.
Oracle block_sum_oracle(const Run& run, const Reading& reading, const Control& control);

} // namespace gridlens::infer
