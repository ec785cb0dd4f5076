// The whole way from a case or a program to its verdict and its causes, for the command line and
// the window alike.
#pragma once

#include <variant>

#include "core/sweep/sweep.hpp"
#include "core/workload/program.hpp"

namespace gridlens {

struct CheckRequest {
    std::variant<Case, ProgramRequest> subject;
    /// For a case. With no axes, the default sweep.
    std::optional<std::vector<SweepAxis>> sweep;
    bool explains = true; ///< whether to look for causes
};

struct Checked {
    /// The case as it ran. If it passed but its sweep did not, that is at the smallest failure.
    std::optional<Case> of;
    Execution execution;
    std::optional<Sweep> sweep;

    [[nodiscard]] Verdict verdict() const;
};

/// Hears of the findings before the search for their causes begins, if there are any.
using OnFindings = std::function<void(const Checked&)>;

/// Throws Error if nothing could be run, and Cancelled.
Checked check(const CheckRequest& request, const Setup& setup, const OnFindings& on_findings = {});

} // namespace gridlens
