// A teacher's case with a student's source in place of its own.
#pragma once

#include <filesystem>
#include <span>

#include "core/case/case.hpp"

namespace gridlens {

/// The reference keeps its source. The submission's compile may read, of all the user's files, only
/// the submission, the headers in the case's -I folders, and the headers in its own folder unless
/// it shares that with the teacher's files or with another of `submissions`.
Case with_submission(Case of, const std::filesystem::path& source,
                     std::span<const std::filesystem::path> submissions);

} // namespace gridlens
