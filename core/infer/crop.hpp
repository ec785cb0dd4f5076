// Finds a launch's tensors inside larger allocations: a benchmark's buffers for its largest case, a
// block of a wider matrix, or one pool for everything.
#pragma once

#include <optional>

#include "core/check/run.hpp"

namespace gridlens::infer {

/// The same launch with a buffer for each pointer that starts there, and is as large as the
/// accesses and the sizes among the arguments suggest. Nothing if its buffers are just that
/// already.
std::optional<Launch> cropped(const Run& run);

} // namespace gridlens::infer
