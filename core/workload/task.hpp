// From a case to its execution: a workload, and the oracle that its results are held to.
#pragma once

#include "core/workload/workload.hpp"

namespace gridlens {

struct Task {
    Case of; ///< what the user has declared; of a captured launch, nothing
    SharedWorkload workload;
    SharedOracle oracle;
};

/// Compiles, fills the buffers and works out the expected results, running the reference if there
/// is one. Compiles are cached in memory and on disk, so a change of sizes needs none. Safe to call
/// from several threads. Throws Error.
Task task_of(Case of, const Setup& setup);

/// For a launch of host code, held to what it was held to there.
Task task_of(const Run& captured);

/// The workload alone. Of `buffers`, only the names and layouts are used. Throws Error.
SharedWorkload workload_of(const Case& of, std::span<const Buffer> buffers, const Control& control);

/// With `change` applied to each buffer, and the results that are expected then. Throws Error.
Task with_inputs(Task task, const std::function<void(Buffer&)>& change, const Setup& setup);

/// Throws Error if it cannot be run.
Execution run_task(const Task& task, const LaunchFix& fix, const Setup& setup);

inline Execution run_case(const Case& of, const Setup& setup) {
    return run_task(task_of(of, setup), {}, setup);
}

} // namespace gridlens
