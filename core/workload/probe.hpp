// Runs a launch of a whole program again on random inputs, which have the last word on its formula.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/workload/workload.hpp"

namespace gridlens {

/// The buffers that may have fed the run's output: all of its type that were read, itself too.
std::vector<std::size_t> buffers_feeding(const Run& run);

enum class Purpose : std::uint8_t {
    infer, ///< a kernel may rightly count on whole numbers, but a formula has to hold for both
           ///< signs
    hold,  ///< the user's formula holds for fractions, but maybe only for the signs that it gets
};

/// The same launch with other values in `inputs`, not yet judged. Nothing if its accesses change
/// with them: such values are indices or conditions, and not ours to choose.
std::optional<Run> probe(const Run& run, std::span<const std::size_t> inputs, Purpose purpose,
                         const Setup& setup);

} // namespace gridlens
