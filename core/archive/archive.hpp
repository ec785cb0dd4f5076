// Saved runs: one file that carries a run to a machine with no GPU and no nvcc.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/check/execution.hpp"

namespace gridlens {

struct SavedRun {
    /// Unset for a launch of a whole program. Its paths are those of the machine that saved it.
    std::optional<Case> of;
    Execution execution; ///< its launches can be run again, as the inspector does
    std::map<std::string, std::string> sources; ///< by the name in SourceLine::file
};

/// Replaces `file` in one step. Of a whole program, `execution` must be an excerpt. Throws Error.
void save_run(const std::filesystem::path& file, const std::optional<Case>& of,
              const Execution& execution, const Control& control);

/// By its first bytes, whatever its name. False if it cannot be read.
bool is_saved_run(const std::filesystem::path& file);

/// Runs nothing. Throws Error if the file is cut short, damaged, or of a newer format.
SavedRun load_run(const std::filesystem::path& file, const Control& control);

} // namespace gridlens
