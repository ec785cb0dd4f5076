// A whole program as a workload: it brings its own sizes and inputs, so each launch is held to a
// formula of its own, which the user gives or which is inferred.
#pragma once

#include "core/host/host.hpp"
#include "core/workload/workload.hpp"

namespace gridlens {

struct ProgramRequest {
    std::vector<std::filesystem::path> sources; ///< .cu, .cpp and .c files; one of them has main()
    std::vector<std::string> flags;             ///< as in a case file
    std::vector<std::string> arguments;
    /// Formulas over the names of a kernel's parameters, each for the launches that have them all,
    /// or "none", which waives values. "KERNEL:" before one keeps it to that kernel.
    std::vector<Phrase> expectations;
    std::vector<Phrase> shapes; ///< "a=13,7", "a=m,k" over int parameters, or "a=13,7,column"
    std::optional<std::size_t> kept_launch; ///< as in host::Start
    host::Output output = host::Output::inherited;
    /// For a program that gridlens has edited: it runs confined, and only a formula that fits is
    /// inferred.
    bool trial = false;
};

/// Runs the user's host code with the user's own rights, so call it only when asked to. Throws
/// Error if the program cannot be built or the request is not valid; whatever happens after its
/// start is in the result.
Execution run_program(const ProgramRequest& request, const Setup& setup);

/// The two halves of that.
host::Executable build_program(const ProgramRequest& request, const Setup& setup);
Execution run_program(const host::Executable& executable, const ProgramRequest& request,
                      const Setup& setup);

/// Runs the program as it is, whatever the oracle and the fix.
SharedWorkload program_workload(host::Executable executable, ProgramRequest request);

/// One launch with the host's findings, for someone who will have nothing else of the program.
Execution excerpt(const Execution& program, std::size_t launch);

} // namespace gridlens
