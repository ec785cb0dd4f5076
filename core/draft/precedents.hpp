// What a source itself says of how its kernel is launched, and of what it should compute.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/draft/readings.hpp"
#include "core/engine/engine.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::draft {

/// The first launch that main() makes of the kernel.
struct Observed {
    Dim3 grid, block;
    std::int64_t dynamic_shared_bytes = 0;
    std::vector<Size> sizes; ///< its integer arguments, and the cells behind each pointer
};

struct Precedents {
    /// A host function that takes pointers and launches the kernel, described as if it were one.
    std::optional<ListedKernel> launcher;
    Pointers pointers = Pointers::device; ///< what that is given
    bool launches_several = false;        ///< that has more than one launch
    std::optional<Observed> observed;     ///< only if there is no launcher
    std::vector<ListedKernel> references; ///< functions that may do the same work on the host
};

/// What cannot be compiled or run is left out.
Precedents precedents_of(const Case& blank, const ListedKernel& kernel, Engine& engine,
                         const Control& control);

/// Whether a function's name says that it is there to be compared with.
bool names_a_reference(std::string_view call);

/// The call of `reference` with the reading's own arguments, if its parameters match those of
/// `subject`.
std::optional<std::string> call_of(const ListedKernel& reference, const ListedKernel& subject,
                                   const Reading& reading);

} // namespace gridlens::draft
