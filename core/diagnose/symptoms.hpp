// What can be said of a failure when no fix was found.
#pragma once

#include <optional>

#include "core/diagnose/fix.hpp"
#include "core/diagnose/suspect.hpp"

namespace gridlens::diagnose {

/// The most telling thing that the launch's findings or its dataflow show. It has no edits.
std::optional<Fix> symptom_of(const Suspect& suspect, const Control& control);

/// How the cells that fed the first wrong cell differ from those that were due.
std::optional<Fix> misfeed_in(const Run& run, const Control& control);

/// All the lines that those cells came by, with the loops and the arithmetic on the way. None if
/// the dataflow does not tell some cells from the rest.
std::vector<SourceLine> lines_of_misfeed(const Run& run, const Control& control);

} // namespace gridlens::diagnose
