// One launch, with all that is known of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/check/report.hpp"
#include "core/ptx/program.hpp"

namespace gridlens {

class Compilation;

/// Where host code made a launch.
struct Origin {
    SourceLine where;         ///< line 0 if unknown
    std::string line;         ///< "product<<<dim3(4, 2), dim3(8, 8)>>>(a, b, c, 13, 29, 7)"
    std::int64_t repeats = 1; ///< it stands for later launches with the same outcome too
    bool library = false;     ///< a kernel of ours that stands in for cuBLAS
    /// Sentences on the shapes and the formula, where the user did not give them.
    std::vector<std::string> inferred;
    /// By buffer, and only for a launch with a fault: the line that allocated it.
    std::vector<SourceLine> allocations;
};

/// Copies share the large arrays.
struct Run {
    std::shared_ptr<const ptx::Program> program;
    std::shared_ptr<const Compilation> compilation; ///< the PTX that `program` came from
    /// Of host code, Launch::buffers is indexed by address, so an allocation that the kernel cannot
    /// reach is there as a buffer with no name and no elements.
    Launch launch;
    Origin origin;
    Trace trace;
    /// What this launch is held to. Null for one that does only a part of a host function's work.
    SharedOracle oracle;
    Report report;

    [[nodiscard]] const Formula* formula() const {
        return oracle && oracle->formula ? &*oracle->formula : nullptr;
    }
    /// Whether only its words were kept, to bound memory, and no buffers or threads.
    [[nodiscard]] bool is_sketch() const {
        return trace.threads.empty() && !trace.refusal && program;
    }
    /// Whether it has a result with expected values.
    [[nodiscard]] bool is_judged() const {
        return report.cells() != nullptr && !report.cells()->expected.empty();
    }
};

} // namespace gridlens
