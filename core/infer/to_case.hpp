// Turns the numbers of a captured launch back into expressions of sizes.
#pragma once

#include <filesystem>

#include "core/check/run.hpp"

namespace gridlens::infer {

/// The launch as a case to be saved as `file` with to_toml(). Its sizes are named after the
/// kernel's parameters, and its grid follows them where a rule fits. `given` are the program's
/// flags. Throws Error, saying why, if a case file cannot express the launch.
Case to_case(const Run& run, const std::vector<std::string>& given,
             const std::filesystem::path& file);

} // namespace gridlens::infer
