// Checks one thing as the options ask. Whatever goes wrong ends up in its result.
#pragma once

#include <functional>
#include <string>

#include "app/options.hpp"
#include "app/result.hpp"

namespace gridlens::app {

/// The methods throw only Cancelled, and may be called from several threads.
class Checker {
public:
    /// Starts the engine. If that fails, every result says so.
    /// `on_findings` hears of a failure before its cause is sought.
    Checker(const Options& options, std::function<void(const Result&)> on_findings);

    /// A case file, a lesson's name or a saved run.
    [[nodiscard]] Result check_target(const std::string& target, const Control& control) const;
    /// The one target, with `source` in place of its own.
    [[nodiscard]] Result check_submission(const std::string& source, const Control& control) const;
    [[nodiscard]] Result check_lesson(const Lesson& lesson, const Control& control) const;
    [[nodiscard]] Result check_program(const Control& control) const;

    [[nodiscard]] const std::string& engine_name() const { return engine_.name; }

private:
    using Work = std::function<void(Result&, const Control&)>;

    Result attempt(const std::string& name, const Control& control, const Work& work) const;
    void check_case(Result& result, Case of, const Control& control) const;
    void check_subject(Result& result, CheckRequest request, const Control& control) const;
    void reopen(Result& result, const Control& control) const;
    /// What --hints, --png, --save and --cell ask for.
    void add_extras(Result& result, const Control& control) const;

    const Options& options_;
    std::function<void(const Result&)> on_findings_;
    ChosenEngine engine_;
    std::optional<Error> engine_error_;
};

} // namespace gridlens::app
