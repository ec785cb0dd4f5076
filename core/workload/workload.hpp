// Something that runs at given sizes, with a given fix, and yields its launches and its results.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "core/case/case.hpp"
#include "core/check/execution.hpp"
#include "core/engine/engine.hpp"

namespace gridlens {

inline constexpr std::chrono::seconds default_patience{30};

/// How to run things.
struct Setup {
    Engine& engine;
    Recording recording;
    Control control;
    /// How long host code may run. The time of its kernels and waiting for input do not count.
    std::chrono::seconds patience = default_patience;
};

/// What to do differently in one launch. Each part may be empty.
struct LaunchFix {
    std::function<void(Launch&)> of_launch;
    std::shared_ptr<const ptx::Program> program;
    /// Of a host function's launches: `program` goes for all of this kernel's, as an edit of its
    /// source would, and `of_launch` for those that this line makes.
    std::string symbol;
    SourceLine where;
    bool guards_starts = false; ///< as in host::FunctionCall
};

/// Safe to run from several threads at once.
class Workload {
public:
    Workload() = default;
    Workload(const Workload&) = delete;
    Workload& operator=(const Workload&) = delete;
    virtual ~Workload() = default;

    /// Starts from the oracle's buffers, and holds the results to it. Throws Error.
    [[nodiscard]] virtual Execution run(const SharedOracle& oracle, const LaunchFix& fix,
                                        const Setup& setup) const = 0;
};

using SharedWorkload = std::shared_ptr<const Workload>;

// Each of these compiles the case's source, through the caches, and evaluates its launch line. Of
// `buffers`, only the names and layouts are used. They throw Error.

SharedWorkload kernel_workload(const Case& of, std::span<const Buffer> buffers,
                               const Control& control);

/// Runs confined. A reference is `optimized`, since nobody looks for mistakes in its lines.
SharedWorkload function_workload(const Case& of, std::span<const Buffer> buffers, bool optimized,
                                 const Control& control);

/// One launch of host code by itself, at the sizes that it had.
SharedWorkload captured_workload(const Run& run);

/// For a Workload: applies what of the fix is meant for the run, and gives it its trace.
Run traced(Run run, const LaunchFix& fix, const Setup& setup);

} // namespace gridlens
