// A kernel that steps from line to line of a padded buffer by the wrong amount.
#include <algorithm>

#include <fmt/format.h>

#include "core/case/launch_line.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {

void byte_pitches(const Clues& clues, Ranking& out) {
    for (const Node* sum : clues.nodes(Kind::binary)) {
        const Variable* pointer = sum->is_operation("+") ? (*sum)[0].variable : nullptr;
        if (pointer == nullptr || pointer->rank != 1 || !(*sum)[1].is_operation("*")) continue;
        for (const Node* factor : (*sum)[1].parts) {
            const auto is_its_pitch = [&](const Buffer& buffer) {
                return clues.value_of(*factor) == buffer.layout.pitch_bytes();
            };
            if (std::ranges::none_of(clues.small->launch.buffers, is_its_pitch)) continue;
            const std::string bytes =
                fmt::format("({}char*){}", pointer->elements_writable ? "" : "const ", sum->text);
            const bool is_cast_back =
                sum->parent->is(Kind::group) && sum->parent->parent->is(Kind::cast);
            out.add({Mistake::pitch_in_bytes,
                     2 + clues.distance(*sum),
                     {{sum->text,
                       is_cast_back
                           ? bytes
                           : fmt::format("({}*)({})", pointer->declarator->parent->word, bytes)}},
                     {std::string(factor->text)}});
        }
    }
}

/// The kernel gets a parameter for each pitch, and the case's launch passes them.
void ignored_pitches(const Clues& clues, Ranking& out) {
    const Suspect& suspect = clues.suspect;
    if (!suspect.found(FindingKind::padding_read, FindingKind::padding_write) ||
        suspect.execution.kind != Execution::Kind::kernel ||
        suspect.trials.task.of.launch.text.empty())
        return;
    LaunchLine line = parse_launch_line(suspect.trials.task.of.launch);
    const std::vector<const Node*>& parameters = suspect.root->roots[0]->parts;
    if (parameters.size() != line.arguments.size() + 1) return;
    Fix fix{Mistake::pitch_ignored, 5};
    std::vector<std::string> names;
    for (std::size_t index = 0; const Buffer& buffer : clues.small->launch.buffers) {
        const Layout& own = suspect.run->launch.buffers[index++].layout;
        const auto argument = std::ranges::find_if(line.arguments, [&](const std::string& text) {
            return text.substr(0, text.find(',')) == buffer.name;
        });
        if (!own.padded() || argument == line.arguments.end()) continue;
        const Node& parameter =
            *parameters[static_cast<std::size_t>(argument - line.arguments.begin())];
        const std::string pitch = "ld" + std::string(parameter[0].word);
        const std::size_t known = fix.edits.size();
        for (const Node* access : clues.accesses_to(buffer.name)) {
            const Node* stride = taken_apart(clues, *access).stride;
            const auto is_same = [&](const source::Edit& edit) {
                return edit.old.data() == stride->text.data();
            };
            if (stride == nullptr || clues.value_of(*stride) != buffer.layout.line_length() ||
                std::ranges::any_of(fix.edits, is_same))
                continue;
            fix.edits.push_back({stride->text, pitch});
            fix.lines.push_back(clues.line_of(*stride));
            if (fix.terms.empty())
                fix.terms = {"",
                             name_words(buffer.name),
                             std::string(stride->text),
                             std::to_string(own.line_length()),
                             line_noun(own),
                             counted(own.pitch_elements, "element")};
        }
        if (fix.edits.size() == known) continue;
        fix.edits.push_back({source::end_of(parameter.text), ", int " + pitch});
        *argument += ", ld(" + buffer.name + ")";
        names.push_back(name_words(buffer.name));
    }
    if (names.empty()) return;
    fix.terms[0] = listed(names);
    fix.launch = to_string(line);
    out.add(std::move(fix));
}

} // namespace gridlens::diagnose
