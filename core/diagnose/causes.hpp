// Why an execution failed: the mistake behind its findings and, where a re-run proves one, the fix.
#pragma once

#include "core/workload/task.hpp"

namespace gridlens {

/// The execution of `task` with its causes, each in the report of the launch that it blames. Nearly
/// all re-runs are small, on the CPU engine, and bounded by counted work, so the answer is the same
/// on any machine. Throws only Cancelled.
Execution explain(const Task& task, Execution execution, const Setup& setup);

} // namespace gridlens
