#include "core/source/code.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/base/files.hpp"

namespace gridlens::source {
namespace {

void put_in_order(Edits& edits) {
    std::ranges::stable_sort(
        edits, {}, [](const Edit& edit) { return std::pair(edit.old.begin(), edit.old.end()); });
}

} // namespace

std::string edited(std::string_view text, Edits edits) {
    put_in_order(edits);
    std::string result;
    for (const Edit& edit : edits) {
        if (!lies_in(edit.old, text)) continue;
        result.append(text.begin(), edit.old.begin()).append(edit.text);
        text = {edit.old.end(), text.end()};
    }
    return result.append(text);
}

bool are_apart(Edits edits) {
    put_in_order(edits);
    return std::ranges::adjacent_find(edits, [](const Edit& one, const Edit& next) {
               return one.old.end() > next.old.begin() || one.old.end() == next.old.end();
           }) == edits.end();
}

Code::Code(std::span<const std::filesystem::path> paths) {
    std::vector<std::size_t> starts{0};
    for (const std::filesystem::path& path : paths | std::views::reverse) {
        files_.push_back({path});
        starts.push_back(text_.append(read_file(path)).append("\n").size());
    }
    std::vector<std::string_view> texts;
    for (std::size_t index = 0; File& file : files_) {
        file.text =
            std::string_view(text_).substr(starts[index], starts[index + 1] - starts[index] - 1);
        texts.push_back(file.text);
        ++index;
    }
    line_starts_.push_back(text_.data());
    for (const char& letter : text_)
        if (letter == '\n') line_starts_.push_back(&letter + 1);
    syntax_ = parse(texts);
}

const Code::File& Code::file_of(std::string_view part) const {
    return *std::ranges::find_if(files_,
                                 [&](const File& file) { return lies_in(part, file.text); });
}

SourceLine Code::line_of(std::string_view part) const {
    const File& file = file_of(part);
    return {file.path, static_cast<int>(std::ranges::upper_bound(line_starts_, part.begin()) -
                                        std::ranges::lower_bound(line_starts_, file.text.begin()))};
}

std::string_view Code::line_at(const SourceLine& where) const {
    const auto file = std::ranges::find(files_, std::filesystem::path(where.file), &File::path);
    if (file == files_.end() || where.line < 1 || where.line > line_of(end_of(file->text)).line)
        return {};
    const auto line = std::ranges::lower_bound(line_starts_, file->text.begin()) + where.line;
    return {line[-1], line[0] - 1};
}

std::string_view Code::lines_around(std::string_view part) const {
    return {
        std::ranges::upper_bound(line_starts_, part.begin())[-1],
        std::min(*std::ranges::upper_bound(line_starts_, part.end()), file_of(part).text.end())};
}

const Definition* Code::function_at(const SourceLine& where) const {
    const std::string_view line = line_at(where);
    for (const Definition& one : syntax_.definitions)
        if (!line.empty() && one.is_function && !one.roots.empty() &&
            lies_in(line, lines_around(one.text)))
            return &one;
    return nullptr;
}

std::vector<const Definition*> Code::reached_from(const Definition& root,
                                                  bool stops_at_kernels) const {
    std::vector reached{&root};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const Definition& user = *reached[next];
        std::set<std::string_view> names;
        for (const Token& token : tokenize(user.text)) names.insert(token.text);
        for (const Definition& one : syntax_.definitions) {
            const auto is_named = [&](std::string_view name) { return names.contains(name); };
            const bool callable = one.is_kernel ? !user.on_device && !stops_at_kernels
                                                : one.on_device || !user.on_device;
            const bool in_sight =
                user.space.starts_with(one.space) || user.space.empty() ||
                is_named(std::string_view(one.space).substr(0, one.space.find(':')));
            if ((callable || !one.is_function) && in_sight &&
                std::ranges::any_of(one.names, is_named) && std::ranges::count(reached, &one) == 0)
                reached.push_back(&one);
        }
    }
    std::ranges::sort(reached, {}, [](const Definition* one) { return one->text.begin(); });
    return reached;
}

std::vector<const Variable*> Code::visible_at(std::string_view place) const {
    std::vector<const Variable*> visible;
    std::set<std::string_view> names;
    for (const Variable& variable : syntax_.variables | std::views::reverse)
        if (lies_in(place, variable.scope) && names.insert(variable.name).second)
            visible.push_back(&variable);
    return visible;
}

std::vector<Change> Code::changes_for(Edits edits) const {
    put_in_order(edits);
    std::vector<Change> changes;
    for (Edit& edit : edits) {
        const File& file = file_of(edit.old);
        if (changes.empty() || changes.back().file != file.path)
            changes.push_back({file.path, std::string(file.text)});
        changes.back().replacements.push_back(
            {static_cast<std::size_t>(edit.old.begin() - file.text.begin()), edit.old.size(),
             std::move(edit.text)});
    }
    return changes;
}

} // namespace gridlens::source
