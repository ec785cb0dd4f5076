// Runs a launch again on random inputs. Programs often fill theirs with ones, on which a wrong
// index gives the right values and many formulas hold at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/workload/workload.hpp"

namespace gridlens {

/// The buffers that may have fed the run's output: all of its type that were read, itself too.
std::vector<std::size_t> buffers_feeding(const Run& run);

/// Whether one of `inputs` has at most two values, or equals another. The output counts only if it
/// is the one input, since a sum usually starts from zeros.
bool are_bland(const Run& run, std::vector<std::size_t> inputs);

/// A kernel may rightly count on whole numbers in floats, unless the user's formula says otherwise.
enum class Draw : std::uint8_t { any, whole_if_whole };

/// The same launch with other values in `inputs`, not yet judged. Nothing if its accesses change
/// with them: such values are indices or conditions, and not ours to choose.
std::optional<Run> probe(const Run& run, std::span<const std::size_t> inputs, Draw draw,
                         const Setup& setup);

} // namespace gridlens
