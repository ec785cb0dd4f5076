// The simplest statement about sizes that tells a sweep's passing shapes from its failing ones.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/sweep/sweep.hpp"

namespace gridlens {

/// "passes only when M = N". It holds for every result that passed or failed; empty if no simple
/// rule does. `edges` are tried as tile sizes beside the powers of two. `fixed` are the sizes that
/// the sweep left as they were.
std::string find_rule(std::span<const std::string> sizes, std::span<const ShapeResult> results,
                      std::span<const std::int64_t> edges, std::span<const Size> fixed);

} // namespace gridlens
