// What came of checking one thing: a case, a submission, a whole program or a lesson.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/capture/capture.hpp"
#include "core/check/run.hpp"
#include "core/inspect/cell.hpp"
#include "core/lesson/verify.hpp"
#include "core/sweep/sweep.hpp"

namespace gridlens::app {

/// Each is its own exit status, and of several the greatest holds.
enum class Verdict : std::uint8_t { pass, fail, error };

/// Only the parts that were asked for, and got as far as an answer, are set.
struct Result {
    std::string name;   ///< as the command line gave it
    std::string engine; ///< "cpu" or "gpu"; empty if none could be started
    double seconds = 0;
    std::optional<Error> error; ///< why it could not be checked

    /// The case as it ran. If it passed but its sweep did not, that is at the smallest failure.
    std::optional<Case> of;
    std::optional<Run> run;
    std::optional<Sweep> sweep;
    /// Of a saved run, whose file names mean nothing on this machine.
    std::optional<std::map<std::string, std::string>> saved_sources;

    std::optional<capture::Result> program;
    std::size_t chosen_launch = 0;

    std::optional<LessonProof> lesson;
    std::optional<CellExplanation> cell; ///< of shown_run()

    [[nodiscard]] Verdict verdict() const;
    /// The run that a picture or --cell is about; null if there is none.
    [[nodiscard]] const Run* shown_run() const;
};

std::string_view verdict_name(Verdict verdict);
Verdict verdict_of(const Report& report);
Verdict verdict_of(Outcome outcome);

} // namespace gridlens::app
