// Drops a file on a window, as a file manager does.
#pragma once

#include <filesystem>
#include <string>

namespace gridlens::desk {

/// Returns once the window has taken the file's name.
void drop_file(const std::string& display, unsigned long window, const std::filesystem::path& file);

} // namespace gridlens::desk
