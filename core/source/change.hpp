// Edits of a file as data, from which come its new text, a diff, and the marks in the window.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace gridlens::source {

struct Replacement {
    std::size_t offset = 0, length = 0; ///< in bytes of the text as it was
    std::string text;
};

/// Whole lines that give way to others. Each has its line break, if the file has one there.
struct Hunk {
    int line = 1; ///< the first that goes, or the one before which the new ones come
    std::vector<std::string> old_lines, new_lines;
};

struct Change {
    std::filesystem::path file;
    std::string before;
    std::vector<Replacement> replacements; ///< in order, and apart

    [[nodiscard]] std::string after() const;
    [[nodiscard]] std::vector<Hunk> hunks() const;
};

/// One change for each file. Of two that touch the same text, the first holds.
std::vector<Change> merged(std::span<const Change> changes);

/// `folder`, or the nearest above it that holds all the files: no tool applies a path with "..".
std::filesystem::path root_of(std::span<const Change> changes, const std::filesystem::path& folder);

/// With `a/` and `b/` before paths from root_of(), as `git apply` and `patch -p1` take it there.
std::string unified_diff(std::span<const Change> changes, const std::filesystem::path& folder);

} // namespace gridlens::source
