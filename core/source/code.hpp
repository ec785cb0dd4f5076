// A user's files, parsed, and the edits that can be made to them.
#pragma once

#include <filesystem>

#include "core/base/error.hpp"
#include "core/source/change.hpp"
#include "core/source/syntax.hpp"

namespace gridlens::source {

/// `old` is a part of a Code's text, and so says where. It is empty for an insertion.
struct Edit {
    std::string_view old;
    std::string text;
};

using Edits = std::vector<Edit>;

/// `text` with those of the edits that lie in it.
std::string edited(std::string_view text, Edits edits);

/// Whether no two of them touch.
bool are_apart(Edits edits);

/// It stays where it is made, since its nodes are views of its text.
class Code {
public:
    struct File {
        std::filesystem::path path;
        std::string_view text;
    };

    /// Sources come before the headers that they include. Throws Error if one cannot be read.
    explicit Code(std::span<const std::filesystem::path> paths);
    Code(const Code&) = delete;
    Code& operator=(const Code&) = delete;

    [[nodiscard]] const std::vector<File>& files() const { return files_; }
    [[nodiscard]] const Syntax& syntax() const { return syntax_; }
    [[nodiscard]] const File& file_of(std::string_view part) const;
    [[nodiscard]] SourceLine line_of(std::string_view part) const;
    /// Without its line break. Empty if there is no such line.
    [[nodiscard]] std::string_view line_at(const SourceLine& where) const;
    /// The whole lines that `part` touches, with the last one's break.
    [[nodiscard]] std::string_view lines_around(std::string_view part) const;

    /// The function around that line, or null.
    [[nodiscard]] const Definition* function_at(const SourceLine& where) const;
    /// `root` and all that it names, however indirectly, in the order of the text. Code on the
    /// device names no function of the host's, and `stops_at_kernels` keeps the host's code apart
    /// too.
    [[nodiscard]] std::vector<const Definition*> reached_from(const Definition& root,
                                                              bool stops_at_kernels = false) const;
    /// The variables that can be named at `place`, the innermost first.
    [[nodiscard]] std::vector<const Variable*> visible_at(std::string_view place) const;

    [[nodiscard]] std::vector<Change> changes_for(Edits edits) const;

private:
    std::string text_;
    std::vector<File> files_;
    std::vector<const char*> line_starts_;
    Syntax syntax_;
};

} // namespace gridlens::source
