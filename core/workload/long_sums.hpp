// Judges sums that are too long for a bound on their rounding to tell a dropped term.
#pragma once

#include <optional>
#include <utility>

#include "core/workload/task.hpp"

namespace gridlens {

/// If `execution` has cells that are in doubt for that reason: the task on small whole numbers,
/// whose sums are exact, and what came of it. Nothing if that settles no more. `fix` is the one
/// that `execution` was run with.
std::optional<std::pair<Task, Execution>> on_whole_numbers(const Task& task,
                                                           const Execution& execution,
                                                           const Setup& setup,
                                                           const LaunchFix& fix = {});

} // namespace gridlens
