// Where the threads of a launch stand over the slices of the output. They are placed only if the
// trace bears it out, since a thread in the wrong place would mislead.
#pragma once

#include "core/check/report.hpp"
#include "viz/slicing.hpp"
#include "viz/thread_map.hpp"

namespace gridlens::viz {

struct LaunchMap {
    /// Over one slice. If `by_z`, it is of the threads with z = 0, and otherwise of all.
    ThreadMap plane;
    std::int64_t slices = 1; ///< it stands on so many, from the first; 0 if its place is unknown
    bool by_z = false;       ///< each z has a slice of its own
    std::int64_t block_depth = 1;

    /// no_thread where none stands.
    [[nodiscard]] ThreadId thread_at(Site site) const;
    /// A thread that goes through all slices stands on each. This is on the first.
    [[nodiscard]] SliceBox box_of(ThreadId thread) const;
    /// How many slices a thread stands on.
    [[nodiscard]] std::int64_t reach() const { return by_z ? 1 : slices; }
};

/// The map that best fits the kernel's own row and column variables, or else its stores to
/// `output`. In it, every written cell lies in the block of one of its writers.
LaunchMap fit_launch_map(const Launch& launch, const Trace& trace, const OwnCoordinates& own,
                         std::size_t output, const Slicing& slicing);

} // namespace gridlens::viz
