// Why a run failed: the mistake behind its findings and, where a re-run proves one, the fix.
#pragma once

#include <vector>

#include "core/base/control.hpp"
#include "core/case/case.hpp"
#include "core/check/run.hpp"

namespace gridlens {

/// The causes of a failed run of `of`, the best first; none for a run that passed. All re-runs are
/// small, on the CPU engine, and bounded by counted work, so the answer is the same on any machine.
/// Throws only Cancelled.
std::vector<Cause> explain(const Case& of, const Run& run, const Control& control);

/// The same for a launch that has no case, and so cannot be tried at other shapes.
std::vector<Cause> explain(const Run& run, const Control& control);

} // namespace gridlens
