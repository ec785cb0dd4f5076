// What came of checking one thing: a case, a submission, a whole program or a lesson.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/check.hpp"
#include "core/inspect/cell.hpp"
#include "core/lesson/verify.hpp"
#include "core/sweep/sweep.hpp"

namespace gridlens::app {

/// Only the parts that were asked for, and got as far as an answer, are set.
struct Result {
    std::string name;   ///< as the command line gave it
    std::string engine; ///< "cpu" or "gpu"; empty if none could be started
    double seconds = 0;
    std::optional<Error> error; ///< why it could not be checked

    std::optional<Case> of; ///< as it was asked for
    std::optional<Checked> checked;
    /// Of a saved run, whose file names mean nothing on this machine.
    std::optional<std::map<std::string, std::string>> saved_sources;

    std::size_t chosen_launch = 0;
    bool names_launch = false;     ///< it was the user who chose it
    bool explains = true;          ///< causes were asked for
    bool search_cut_short = false; ///< by the time limit; the host's last note says so

    std::optional<LessonProof> lesson;
    std::optional<CellHistory> cell;

    [[nodiscard]] Verdict verdict() const;
    /// Whether it is a pass for which the user waived values.
    [[nodiscard]] bool is_accesses_only() const;
    /// The launch that a picture is of; null if there is none.
    [[nodiscard]] const Run* shown_run() const;
};

} // namespace gridlens::app
