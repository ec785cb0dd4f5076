// How much of a kernel its runs have used. A fix that passes by switching a path off uses less.
#pragma once

#include <map>

#include "core/check/execution.hpp"

namespace gridlens::diagnose {

class Usefulness {
public:
    struct Tally {
        int tests = 0;        ///< branches that the compiler could not decide
        int steady_tests = 0; ///< those that went the same way every time
        int unreached = 0;    ///< accesses, barriers and the like that no thread came to
    };

    /// All that are added must come of the same build.
    void add(const Execution& execution);

    [[nodiscard]] Tally tally() const;

private:
    struct Kernel {
        std::shared_ptr<const ptx::Program> program;
        Profile profile;
    };

    std::map<std::string, Kernel> kernels_;
};

/// The threads that stored to a cell within a buffer, each cell counting for one of them.
std::int64_t useful_threads(const Execution& execution);

/// The blocks in which some thread did.
std::int64_t useful_blocks(const Execution& execution);

} // namespace gridlens::diagnose
