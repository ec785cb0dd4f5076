// The command line, as plain data. docs/command-line.md describes each flag.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/engine_choice.hpp"
#include "core/case/case.hpp"
#include "core/workload/program.hpp"

namespace gridlens::app {

enum class Action : std::uint8_t {
    show_text, ///< --help and --version
    open_window,
    check_cases,
    check_lessons,
    check_program,
    grade,
    init,
    list_lessons,
    write_course,
    list_kernels,
    doctor,
};

/// For --run.
struct ProgramOptions {
    std::vector<std::string> sources, arguments, shapes;
    std::string save_case;
};

/// For --cell.
struct CellName {
    std::string buffer; ///< empty for the result that is shown first
    Indices indices;
};

/// A file name is empty where its flag was not given.
struct Options {
    Action action = Action::open_window;
    std::string text; ///< for Action::show_text
    std::vector<std::string> targets;
    EngineChoice engine = EngineChoice::automatic;
    Recording recording;
    std::optional<int> time_limit_seconds;
    std::optional<int> patience_seconds;
    std::optional<int> launch_number; ///< from 1: the launch that --png, --cell and saving mean

    std::vector<std::string> flags; ///< nvcc's
    std::optional<Architecture> architecture;
    std::vector<Size> sizes;
    std::optional<std::string> launch;
    std::vector<std::string> expectations;         ///< one at most for a case
    std::optional<std::vector<std::string>> sweep; ///< the axes; none for the default sweep
    std::optional<CellName> cell;
    bool no_causes = false, hints = false;

    std::string json, png, junit, save, diff, csv;
    std::string html; ///< a folder with --grade and --lessons
    std::vector<std::string> submissions;
    ProgramOptions program;

    [[nodiscard]] std::chrono::seconds patience() const {
        return patience_seconds ? std::chrono::seconds(*patience_seconds) : default_patience;
    }

    [[nodiscard]] bool writes_site() const {
        return !html.empty() && (action == Action::grade || action == Action::write_course);
    }

    /// Whether a report goes to standard output, so that all else must go to standard error.
    [[nodiscard]] bool takes_standard_output() const {
        return json == "-" || junit == "-" || diff == "-" || csv == "-";
    }
};

/// Throws Error for a command line that makes no sense.
Options parse_options(int argc, const char* const* argv);

/// nvcc's flags, with --arch as one of them.
std::vector<std::string> compiler_flags(const Options& options);

/// What --run and its flags ask for.
ProgramRequest program_request(const Options& options);

/// The case with --set, --launch, --expect, --arch and nvcc's flags applied. Throws Error.
Case adjusted(Case of, const Options& options);

} // namespace gridlens::app
