// What a check has come to, and the one launch of it that is shown.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/check.hpp"
#include "viz/subject.hpp"

namespace gridlens {

using SharedChecked = std::shared_ptr<const Checked>;

/// Of a case, a program or a saved run.
struct Check {
    /// Pictures are made of this one, which stays the same object when the causes arrive.
    SharedChecked found;
    SharedChecked explained; ///< the same with its causes; null while they are sought
    std::map<std::string, std::string> saved_sources; ///< as in SavedRun

    [[nodiscard]] const Checked& latest() const { return explained ? *explained : *found; }
};

/// Calls `show` as soon as there are findings. Throws Error.
Check check_in_stages(const CheckRequest& request, const Setup& setup,
                      const std::function<void(Check)>& show);

/// Throws Error.
Check reopen(const std::filesystem::path& saved_run, const Control& control);

/// Stands for a launch's number: the results that host code finished, after the last launch.
inline constexpr std::size_t the_host = SIZE_MAX;

/// What of an execution to show. Where it has no such thing, its foremost is shown.
struct Part {
    std::optional<std::size_t> launch;
    std::string result;

    bool operator==(const Part&) const = default;
};

/// Nothing if there is neither a launch nor a result to show.
std::optional<std::size_t> launch_to_show(const Execution& execution, const Part& part);

/// The results that the user can choose among, in the order of the case's buffers.
std::vector<std::string> result_names(const Execution& execution);

struct Outcome {
    SharedChecked checked;
    std::size_t launch = 0;
    /// With the shown result first. Of the_host, it has buffers and a report, but no program.
    Run run;
    viz::SharedSubject subject;

    [[nodiscard]] const Execution& execution() const { return checked->execution; }
};

using SharedOutcome = std::shared_ptr<const Outcome>;

/// launch_to_show() must have an answer.
Outcome make_outcome(SharedChecked checked, const Part& part);

} // namespace gridlens
