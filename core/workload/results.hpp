// Judges what a host function left in the case's buffers, and finds the launches that left it.
#pragma once

#include "core/case/case.hpp"
#include "core/check/execution.hpp"

namespace gridlens {

/// A result goes into the report of the last launch that wrote it, if it is still as that one left
/// it, and else into the host's. With host pointers, the device's copies of the case's buffers are
/// told by their content, and get their names and shapes.
Execution with_results_judged(Execution execution, Pointers pointers);

} // namespace gridlens
