// Why an execution failed: the mistake behind its findings and, where one is found, the edit that
// mends it.
#pragma once

#include "core/workload/program.hpp"
#include "core/workload/task.hpp"

namespace gridlens {

// Each returns the execution with its causes, in the report of the launch that they blame or else
// in the host's. The search is bounded by counted work, so the answer is the same on any machine.
// No file of the user's is changed. They throw only Cancelled.

Execution explain(const Task& task, Execution execution, const Setup& setup);
Execution explain(const ProgramRequest& request, Execution execution, const Setup& setup);

} // namespace gridlens
