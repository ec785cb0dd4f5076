// From a case to its execution: a workload, and the oracle that its results are held to.
#pragma once

#include "core/workload/workload.hpp"

namespace gridlens {

struct Task {
    Case of; ///< what the user has declared; of a captured launch, nothing
    SharedWorkload workload;
    SharedOracle oracle;
};

/// What to do differently. Each part may be empty. The first two change what is expected, too.
struct Fix {
    std::function<void(Case&)> of_case;
    std::function<void(Buffer&)> of_inputs;
    std::string launch_line;
    LaunchFix in_launch;
};

/// Compiles, fills the buffers and works out the expected results, running the reference if there
/// is one. Compiles are cached in memory and on disk, so a change of sizes needs none. Safe to call
/// from several threads. Throws Error.
Task task_of(Case of, const Setup& setup);

/// For a launch of host code, held to what it was held to there.
Task task_of(const Run& captured);

/// With all of the fix but `in_launch`. Throws Error.
Task with_fix(Task task, const Fix& fix, const Setup& setup);

/// Throws Error if it cannot be run, or if the fix changes what the task does not declare.
Execution run_task(const Task& task, const Fix& fix, const Setup& setup);

inline Execution run_case(const Case& of, const Setup& setup) {
    return run_task(task_of(of, setup), {}, setup);
}

} // namespace gridlens
