// --init: a first case for each kernel of a bare source file.
#pragma once

#include <filesystem>

#include "app/terminal.hpp"
#include "core/base/control.hpp"

namespace gridlens::app {

/// Writes KERNEL.toml beside KERNEL.cu, and KERNEL-NAME.toml for each further kernel. A file that
/// exists is left as it is. Throws Error if nothing could be written.
void write_drafts(const std::filesystem::path& source, const std::vector<std::string>& flags,
                  Terminal& terminal, const Control& control);

} // namespace gridlens::app
