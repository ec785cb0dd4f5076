#include "core/ptx/subscripts.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <vector>

#include "core/base/text.hpp"

namespace gridlens::ptx {
namespace {

/// A comment is this, the line's words, a colon, and nvcc's `path(line`.
constexpr std::string_view wild_mark = "// subscript out of range among ";

} // namespace

std::string wild_subscript_comments(std::string_view nvcc_output) {
    const std::vector<std::string_view> lines = split(nvcc_output, '\n');
    std::string comments;
    for (std::size_t at = 0; at + 1 < lines.size(); ++at) {
        const std::size_t end = lines[at].rfind("): warning #175-D");
        if (end == std::string_view::npos) continue;
        std::string quoted(lines[at + 1]);
        std::ranges::replace_if(
            quoted, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
        comments.append(wild_mark).append(quoted).append(":").append(lines[at], 0, end) += '\n';
    }
    return comments;
}

WildSubscripts::WildSubscripts(std::string_view text, const syntax::File& file) {
    const std::size_t first = std::min(text.find(wild_mark), text.size());
    for (std::string_view comment : split(text.substr(first), '\n')) {
        if (!comment.starts_with(wild_mark)) continue;
        comment.remove_prefix(wild_mark.size());
        const std::size_t colon = comment.find(':');
        const std::size_t bracket = comment.rfind('(');
        if (colon >= bracket || bracket == std::string_view::npos) continue;
        const std::vector<std::string_view> words = split(comment.substr(0, colon), ' ');
        // A warning names a file as it was included, and PTX names it in full.
        const std::filesystem::path included = comment.substr(colon + 1, bracket - colon - 1);
        const int line = number_from<int>(comment.substr(bracket + 1)).value_or(0);
        for (const auto& [number, path] : file.paths)
            if (std::filesystem::path(path).filename() == included.filename())
                lines_[{number, line}].insert(words.begin(), words.end());
    }
}

const std::set<std::string_view>* WildSubscripts::words_at(syntax::Position position) const {
    const auto found = lines_.find({position.file, position.line});
    return found != lines_.end() ? &found->second : nullptr;
}

} // namespace gridlens::ptx
