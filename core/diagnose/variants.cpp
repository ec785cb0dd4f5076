#include "core/diagnose/variants.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace gridlens::diagnose {
namespace {

using source::Definition;

constexpr std::string_view variant_mark = "// gridlens variant ";

using Names = std::set<std::string_view>;

Names names_of(const std::vector<const Definition*>& definitions) {
    Names names;
    for (const Definition* one : definitions) names.insert(one->names.begin(), one->names.end());
    return names;
}

/// The places where `text` has one of the names, and not a member that is spelled alike.
std::vector<std::string_view> uses_in(std::string_view text, const Names& names) {
    std::vector<std::string_view> uses;
    for (std::string_view before; const source::Token& token : source::tokenize(text)) {
        if (names.contains(token.text) && !source::is_one_of(before, ".", "->"))
            uses.push_back(token.text);
        before = token.text;
    }
    return uses;
}

} // namespace

std::string variant_name(std::string_view name, std::size_t fix) {
    return fmt::format("{}_gridlens{}", name, fix);
}

std::vector<const Definition*> copied_for(const Fix& fix, const source::Code& code) {
    std::vector<const Definition*> rest = code.reached_from(*fix.suspect->root);
    std::vector<const Definition*> copied;
    for (std::size_t known = 1; known != copied.size();) {
        known = copied.size();
        const Names names = names_of(copied);
        std::erase_if(rest, [&](const Definition* one) {
            const auto is_inside = [&](const source::Edit& edit) {
                return source::lies_in(edit.old, one->text);
            };
            if (one != fix.suspect->root && std::ranges::none_of(fix.edits, is_inside) &&
                (names.empty() || uses_in(one->text, names).empty()))
                return false;
            copied.push_back(one);
            return true;
        });
        if (known == 0) known = copied.size() + 1;
    }
    return copied;
}

source::Edits variants_of(std::span<const Fix* const> fixes, const source::Code& code) {
    std::map<const Definition*, std::string> copies;
    for (std::size_t number = 0; number < fixes.size(); ++number) {
        if (fixes[number] == nullptr) continue;
        const std::vector<const Definition*> copied = copied_for(*fixes[number], code);
        const Names names = names_of(copied);
        for (const Definition* original : copied) {
            std::string text = source::edited(original->text, fixes[number]->edits);
            // Only under that name may it end without a result.
            if (original->names == std::vector<std::string_view>{"main"})
                text.insert(text.size() - 1, "return 0;");
            source::Edits renames;
            for (const std::string_view use : uses_in(text, names))
                renames.push_back({use, variant_name(use, number)});
            copies[original] += fmt::format("\n{}{}\n{}\n{}end\n", variant_mark, number,
                                            source::edited(text, renames), variant_mark);
        }
    }
    source::Edits insertions;
    for (auto& [original, text] : copies)
        insertions.push_back({source::end_of(original->text), std::move(text)});
    return insertions;
}

std::vector<std::size_t> variants_blamed(const std::filesystem::path& file,
                                         const std::string& complaints) {
    const std::string text = read_file(file);
    std::vector<std::optional<std::size_t>> owners{std::nullopt}; // by line
    for (const std::string_view line : split(text, '\n'))
        owners.push_back(line.starts_with(variant_mark)
                             ? number_from<std::size_t>(line.substr(variant_mark.size()))
                             : owners.back());
    std::vector<std::size_t> blamed;
    const auto blame = [&](std::string_view digits) {
        const auto line =
            number_from<std::size_t>(digits.substr(0, digits.find_first_not_of("0123456789")));
        if (line && *line < owners.size() && owners[*line]) blamed.push_back(*owners[*line]);
    };
    // "k.cu(7): error", "k.cu:7:3: error", or "... at line 7 of k.cu".
    const std::string name = "/" + file.filename().string();
    for (const std::string_view line : split(complaints, '\n')) {
        const std::size_t at = line.find(name), called = line.rfind("at line ");
        if (at == std::string_view::npos) continue;
        blame(called < at ? line.substr(called + 8)
                          : line.substr(std::min(at + name.size() + 1, line.size())));
    }
    return blamed;
}

} // namespace gridlens::diagnose
