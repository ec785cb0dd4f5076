// Keeps the files that flags name for writing from costing the user another file.
#pragma once

#include "app/options.hpp"

namespace gridlens::app {

/// Throws Error if an output would replace a file of another kind, or another output. A file's kind
/// is read from its first bytes, so no name or link disguises it.
void require_harmless_outputs(const Options& options);

/// The same for one page of a folder.
void require_harmless_page(const std::filesystem::path& file);

} // namespace gridlens::app
