#include "core/source/change.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace gridlens::source {
namespace {

constexpr int context_lines = 3;

std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines;
    for (; !text.empty(); text.remove_prefix(lines.back().size()))
        lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    return lines;
}

std::string replaced(std::string_view text, std::size_t begin, std::size_t end,
                     std::span<const Replacement> replacements) {
    std::string result;
    for (const Replacement& one : replacements) {
        result.append(text.substr(begin, one.offset - begin)).append(one.text);
        begin = one.offset + one.length;
    }
    return result.append(text.substr(begin, end - begin));
}

void drop_common_lines(Hunk& hunk) {
    auto& [line, old_lines, new_lines] = hunk;
    const auto [old_rest, new_rest] = std::ranges::mismatch(old_lines, new_lines);
    line += static_cast<int>(old_rest - old_lines.begin());
    old_lines.erase(old_lines.begin(), old_rest);
    new_lines.erase(new_lines.begin(), new_rest);
    while (!old_lines.empty() && !new_lines.empty() && old_lines.back() == new_lines.back()) {
        old_lines.pop_back();
        new_lines.pop_back();
    }
}

/// As git writes it: in quotes if it has a quote or a control character, and else with a tab to
/// end one that has a blank.
std::string path_in_diff(const std::string& path) {
    std::string escaped;
    for (const char letter : path)
        if (static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '\\')
            escaped += fmt::format("\\{:03o}", letter);
        else
            escaped += letter;
    if (escaped != path) return '"' + escaped + '"';
    return path.find(' ') == std::string::npos ? path : path + '\t';
}

int line_after(const Hunk& hunk) { return hunk.line + static_cast<int>(hunk.old_lines.size()); }

std::string diff_of_hunks(const Change& change) {
    const std::vector<std::string> lines = lines_of(change.before);
    const std::vector<Hunk> hunks = change.hunks();
    std::string diff;
    int growth = 0;
    for (auto hunk = hunks.begin(); hunk != hunks.end();) {
        std::string body;
        int old_count = 0, new_count = 0;
        const auto add = [&](char mark, const std::string& text) {
            body += mark + text + (text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
            old_count += mark != '+' ? 1 : 0;
            new_count += mark != '-' ? 1 : 0;
        };
        const int first = std::max(1, hunk->line - context_lines);
        const auto keep_until = [&](int line) {
            while (first + old_count < std::min(line, static_cast<int>(lines.size()) + 1))
                add(' ', lines[static_cast<std::size_t>(first + old_count - 1)]);
        };
        do {
            keep_until(hunk->line);
            for (const std::string& text : hunk->old_lines) add('-', text);
            for (const std::string& text : hunk->new_lines) add('+', text);
            ++hunk;
        } while (hunk != hunks.end() && hunk->line <= line_after(hunk[-1]) + 2 * context_lines);
        keep_until(line_after(hunk[-1]) + context_lines);
        diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first, old_count, first + growth, new_count,
                            body);
        growth += new_count - old_count;
    }
    return diff;
}

} // namespace

std::string Change::after() const { return replaced(before, 0, before.size(), replacements); }

std::vector<Hunk> Change::hunks() const {
    std::vector<Hunk> all;
    const std::string_view text = before;
    for (auto first = replacements.begin(); first != replacements.end();) {
        const std::size_t begin = text.substr(0, first->offset).rfind('\n') + 1;
        std::size_t end = first->offset + 1;
        auto last = first;
        for (; last != replacements.end() && last->offset < end; ++last)
            end = std::min(text.find('\n', last->offset + last->length), text.size() - 1) + 1;
        Hunk hunk{1 + static_cast<int>(std::ranges::count(text.substr(0, begin), '\n')),
                  lines_of(text.substr(begin, end - begin)),
                  lines_of(replaced(text, begin, end, {first, last}))};
        drop_common_lines(hunk);
        if (hunk.old_lines != hunk.new_lines) all.push_back(std::move(hunk));
        first = last;
    }
    return all;
}

std::vector<Change> merged(std::span<const Change> changes) {
    std::vector<Change> all;
    for (const Change& change : changes) {
        const auto same = std::ranges::find(all, change.file, &Change::file);
        if (same == all.end()) {
            all.push_back(change);
            continue;
        }
        std::vector<Replacement>& kept = same->replacements;
        const auto touches_kept = [&](const Replacement& one) {
            return std::ranges::any_of(kept, [&](const Replacement& other) {
                return one.offset <= other.offset + other.length &&
                       other.offset <= one.offset + one.length;
            });
        };
        if (std::ranges::any_of(change.replacements, touches_kept)) continue;
        kept.insert(kept.end(), change.replacements.begin(), change.replacements.end());
        std::ranges::stable_sort(kept, {}, &Replacement::offset);
    }
    return all;
}

std::filesystem::path root_of(std::span<const Change> changes,
                              const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    fs::path root = fs::weakly_canonical(fs::absolute(folder / "x")).parent_path();
    for (const Change& change : changes)
        while (*fs::relative(fs::absolute(change.file), root).begin() == "..")
            root = root.parent_path();
    return root;
}

std::string unified_diff(std::span<const Change> changes, const std::filesystem::path& folder) {
    const std::filesystem::path root = root_of(changes, folder);
    std::string diff;
    for (const Change& change : changes) {
        const std::string path =
            std::filesystem::relative(std::filesystem::absolute(change.file), root);
        diff += fmt::format("--- {}\n+++ {}\n{}", path_in_diff("a/" + path),
                            path_in_diff("b/" + path), diff_of_hunks(change));
    }
    return diff;
}

} // namespace gridlens::source
