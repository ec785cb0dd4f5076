#include "app/window/model/bookmark.hpp"

#include <array>
#include <cmath>
#include <ranges>

#include <fmt/ranges.h>

#include "app/window/model/actions.hpp"
#include "core/base/text.hpp"
#include "viz/views.hpp"

namespace gridlens::window {
namespace {

namespace fs = std::filesystem;

constexpr auto scope_names =
    std::to_array<std::string_view>({"nothing", "cell", "thread", "warp", "block", "finding"});
constexpr auto switch_names = std::to_array<std::string_view>({"no", "yes"});

void demand(bool holds, const std::string& otherwise) {
    if (!holds) throw Error(otherwise);
}

template <typename Names>
std::size_t place_among(const Names& names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    demand(found != names.end(), fmt::format("expected one of {}", fmt::join(names, ", ")));
    return static_cast<std::size_t>(found - names.begin());
}

template <typename Number>
std::vector<Number> numbers_in(std::string_view text) {
    std::vector<Number> numbers;
    for (const std::string_view piece : split(text, ':')) {
        const std::optional<Number> number = number_from<Number>(piece);
        demand(number && std::isfinite(*number), "expected numbers, with colons between them");
        numbers.push_back(*number);
    }
    return numbers;
}

/// Counts from 1, and returns an index.
std::size_t ordinal_in(std::string_view text, std::size_t most = INT32_MAX) {
    const std::size_t number = number_from<std::size_t>(text).value_or(0);
    demand(number >= 1 && number <= most, fmt::format("expected a number from 1 to {}", most));
    return number - 1;
}

std::string yes_or_no(bool on) { return std::string(switch_names[on ? 1 : 0]); }
bool is_yes(std::string_view text) { return place_among(switch_names, text) == 1; }

std::string selection_text(const Selection& selection) {
    std::string text(scope_names[static_cast<std::size_t>(selection.scope)]);
    if (selection.scope == Scope::finding) return fmt::format("{}:{}", text, selection.finding + 1);
    if (const auto& at = selection.cell) {
        text += fmt::format(":{}:{}", at->cell.row, at->cell.column);
        if (at->buffer != the_output) text += fmt::format(":{}", at->buffer);
        if (selection.slice != 0) text += fmt::format(":{}", selection.slice);
    } else if (selection.thread) {
        for (const Dim3& index : {selection.thread->first, selection.thread->second})
            text += fmt::format(":{}:{}:{}", index.x, index.y, index.z);
    }
    return text;
}

Selection selection_in(std::string_view text) {
    const std::string_view name = text.substr(0, text.find(':'));
    const std::string_view rest = text.substr(std::min(name.size() + 1, text.size()));
    const auto scope = static_cast<Scope>(place_among(scope_names, name));
    if (scope == Scope::nothing) return {};
    if (scope == Scope::finding) return {.scope = scope, .finding = ordinal_in(rest)};
    const std::vector<int> at = numbers_in<int>(rest);
    if (scope == Scope::cell) {
        demand(at.size() >= 2 && at.size() <= 4, "expected cell:ROW:COLUMN");
        const std::size_t buffer = at.size() > 2 ? static_cast<std::size_t>(at[2]) : the_output;
        return {.scope = scope,
                .cell = BufferCell{buffer, {at[0], at[1]}},
                .slice = at.size() > 3 ? at[3] : 0};
    }
    demand(at.size() == 6 && std::ranges::min(at) >= 0,
           "expected x, y and z of blockIdx, and then of threadIdx");
    return {scope, {}, std::pair{Dim3{at[0], at[1], at[2]}, Dim3{at[3], at[4], at[5]}}};
}

auto pitch_of(const BufferSpec& buffer) {
    return std::pair(buffer.pitched, buffer.pitch_alignment_bytes);
}

std::string launch_text(std::optional<std::size_t> launch) {
    if (!launch) return "";
    return launch == the_host ? "host" : std::to_string(*launch + 1);
}

/// Empty for the one that a document opens on by itself.
std::string chosen_view(const State& state) {
    const SharedOutcome& outcome = state.main.outcome.value;
    const bool is_own =
        !state.document.has_view || (!state.document.lesson && outcome &&
                                     state.view.view == viz::view_for(outcome->run.report).name);
    return is_own ? "" : state.view.view;
}

struct Key {
    enum class For : std::uint8_t { all, lesson, any_case, host_code };
    std::string_view name;
    For documents;
    std::string (*write)(const State&);
    void (*read)(State&, std::string_view);

    [[nodiscard]] bool suits(const Document& document) const {
        if (documents == For::lesson) return document.lesson.has_value();
        if (documents == For::any_case) return document.of.has_value();
        return documents == For::all || !document.of || act::calls_host_function(*document.of);
    }
};

/// A key may set what those after it set, but not what those before it do.
const Key bookmark_keys[]{
    {"step", Key::For::lesson,
     [](const State& s) { return std::to_string(s.document.lesson->step + 1); },
     [](State& s, std::string_view text) {
         act::go_to_step(s, ordinal_in(text, s.document.lesson->lesson.steps.size()));
     }},
    {"variant", Key::For::lesson,
     [](const State& s) {
         return s.document.lesson->lesson.variants[s.document.lesson->variant].name;
     },
     [](State& s, std::string_view text) {
         const std::vector<LessonVariant>& variants = s.document.lesson->lesson.variants;
         act::choose_variant(
             s, place_among(variants | std::views::transform(&LessonVariant::name), text));
     }},
    {"answered", Key::For::lesson, [](const State& s) { return yes_or_no(!veiled(s)); },
     [](State& s, std::string_view text) { s.document.lesson->revealed = is_yes(text); }},
    {"compare", Key::For::lesson,
     [](const State& s) { return yes_or_no(s.comparison == Comparison::variant); },
     [](State& s, std::string_view text) {
         s.comparison = is_yes(text) ? Comparison::variant : Comparison::none;
     }},
    {"pitched", Key::For::any_case,
     [](const State& s) { return yes_or_no(act::is_pitched(*s.document.of)); },
     [](State& s, std::string_view text) { act::set_pitched(s, is_yes(text)); }},
    {"random", Key::For::any_case,
     [](const State& s) { return yes_or_no(!has_values(*s.document.of)); },
     [](State& s, std::string_view text) {
         if (is_yes(text)) s.document.of = without_values(*s.document.of);
     }},
    {"launch", Key::For::host_code,
     [](const State& s) { return launch_text(s.document.part.launch); },
     [](State& s, std::string_view text) {
         s.document.part.launch = text == "host" ? the_host : ordinal_in(text);
     }},
    {"result", Key::For::all, [](const State& s) { return s.document.part.result; },
     [](State& s, std::string_view text) { s.document.part.result = text; }},
    {"view", Key::For::all, chosen_view,
     [](State& s, std::string_view text) {
         place_among(viz::views() | std::views::transform(&viz::View::name), text);
         act::show(s, {std::string(text)});
     }},
    {"variable", Key::For::all, [](const State& s) { return s.view.variable; },
     [](State& s, std::string_view text) { act::show(s, {s.view.view, std::string(text)}); }},
    {"slice", Key::For::all,
     [](const State& s) { return s.slices.slice ? std::to_string(*s.slices.slice) : ""; },
     [](State& s, std::string_view text) {
         s.slices.slice = number_from<std::int64_t>(text);
         demand(s.slices.slice >= 0, "expected a number from 0");
     }},
    {"side-by-side", Key::For::all,
     [](const State& s) { return s.slices.side_by_side ? yes_or_no(*s.slices.side_by_side) : ""; },
     [](State& s, std::string_view text) { s.slices.side_by_side = is_yes(text); }},
    {"panel", Key::For::all,
     [](const State& s) {
         return std::string(lesson_panel_names[static_cast<std::size_t>(s.panel)]);
     },
     [](State& s, std::string_view text) {
         s.panel = static_cast<Panel>(place_among(lesson_panel_names, text));
     }},
    {"diagram", Key::For::all, [](const State& s) { return s.diagram.name; },
     [](State& s, std::string_view text) { s.diagram.name = text; }},
    {"turn", Key::For::all, [](const State& s) { return std::to_string(s.diagram.turn + 1); },
     [](State& s, std::string_view text) {
         const std::size_t turn = number_from<std::size_t>(text).value_or(0);
         demand(turn >= 1, "expected a number from 1");
         s.diagram.turn = turn - 1;
     }},
    {"labels", Key::For::all,
     [](const State& s) {
         return std::string(fragment_label_names[static_cast<std::size_t>(s.diagram.labels)]);
     },
     [](State& s, std::string_view text) {
         s.diagram.labels = static_cast<FragmentLabels>(place_among(fragment_label_names, text));
     }},
    {"select", Key::For::all, [](const State& s) { return selection_text(s.selection); },
     [](State& s, std::string_view text) { s.selection = selection_in(text); }},
    {"zoom", Key::For::all, [](const State& s) { return fmt::format("{:.4g}", s.camera.zoom); },
     [](State& s, std::string_view text) {
         const std::vector<double> zoom = numbers_in<double>(text);
         demand(zoom.size() == 1, "expected one number");
         s.camera.zoom = zoom[0];
     }},
    {"top", Key::For::all,
     [](const State& s) { return fmt::format("{:.1f}", fmt::join(s.camera.first_rows, ":")); },
     [](State& s, std::string_view text) { s.camera.first_rows = numbers_in<double>(text); }},
    {"left", Key::For::all,
     [](const State& s) { return fmt::format("{:.1f}", fmt::join(s.camera.first_columns, ":")); },
     [](State& s, std::string_view text) { s.camera.first_columns = numbers_in<double>(text); }},
};

void follow_entry(State& state, std::string_view entry) {
    const std::size_t equals = entry.find('=');
    demand(equals != std::string_view::npos, "expected KEY=VALUE");
    const auto names = bookmark_keys | std::views::transform(&Key::name);
    const Key& key = bookmark_keys[place_among(names, entry.substr(0, equals))];
    demand(key.suits(state.document), "what is open has no such thing");
    key.read(state, entry.substr(equals + 1));
}

/// Takes `opened` to where `state` is, and returns the bookmark that does the same.
std::string lead_to(const State& state, State& opened) {
    std::vector<std::string> entries;
    for (const Key& key : bookmark_keys) {
        if (!key.suits(state.document)) continue;
        const std::string value = key.write(state);
        if (value == key.write(opened)) continue;
        key.read(opened, value);
        entries.push_back(fmt::format("{}={}", key.name, value));
    }
    return entries.empty() ? "" : "#" + joined(entries, ",");
}

std::string shell_word(std::string word) {
    constexpr std::string_view safe =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./";
    if (!word.empty() && word.find_first_not_of(safe) == std::string::npos) return word;
    replace_all(word, "'", "'\\''");
    return "'" + word + "'";
}

std::vector<std::string> program_words(const State& state) {
    const ProgramRequest& request = *state.document.program;
    State opened;
    act::open_program(opened, request);
    std::vector<std::string> words{"--run"};
    for (const fs::path& source : request.sources) words.push_back(fs::absolute(source).string());
    words[1] += lead_to(state, opened);
    for (const std::string& flag : request.flags)
        words.push_back(flag.starts_with("-std") ? "-" + flag : flag);
    for (const Phrase& one : request.expectations)
        words.insert(words.end(), {"--expect", one.text});
    for (const Phrase& shape : request.shapes) words.insert(words.end(), {"--shape", shape.text});
    if (!request.arguments.empty()) words.emplace_back("--");
    words.insert(words.end(), request.arguments.begin(), request.arguments.end());
    return words;
}

std::string target_of(const Document& document) {
    if (const std::optional<OpenLesson>& open = document.lesson)
        return open->lesson.built_in ? open->lesson.name
                                     : fs::absolute(open->lesson.folder).string();
    return fs::absolute(document.of ? document.of->file : document.saved_run).string();
}

std::vector<std::string> target_words(const State& state) {
    const std::string unsaved =
        "No command leads to this case yet. Save it first, with File > Save case.";
    const std::optional<Case>& shown = state.document.of;
    demand(!shown || fs::exists(shown->file), unsaved);
    State opened;
    act::open(opened, target_of(state.document));
    std::vector<std::string> words{target_of(state.document) + lead_to(state, opened)};
    if (!shown) return words;

    const Case& original = *opened.document.of;
    std::error_code missing;
    demand(fs::equivalent(original.source, shown->source, missing), unsaved);
    demand(shown->reference.text.empty() || fs::equivalent(original.reference_source.path,
                                                           shown->reference_source.path, missing),
           unsaved);
    demand(std::ranges::equal(original.buffers, shown->buffers, {}, pitch_of, pitch_of), unsaved);
    for (const Size& size : shown->sizes)
        if (std::ranges::count(original.sizes, size) == 0)
            words.insert(words.end(), {"--set", fmt::format("{}={}", size.name, size.value)});
    if (shown->launch.text != original.launch.text)
        words.insert(words.end(), {"--launch", shown->launch.text});
    if (shown->expect.text != original.expect.text)
        words.insert(words.end(), {"--expect", shown->expect.text});
    return words;
}

} // namespace

std::string take_bookmark(std::string& target) {
    const std::size_t hash = target.rfind('#');
    std::error_code missing;
    if (hash == std::string::npos || target.find('=', hash) == std::string::npos ||
        fs::exists(target, missing))
        return "";
    std::string bookmark = target.substr(hash + 1);
    target.resize(hash);
    return bookmark;
}

void go_to_bookmark(State& state, std::string_view bookmark) {
    for (const std::string_view entry : split(bookmark, ',')) {
        try {
            follow_entry(state, entry);
        } catch (const Error& error) {
            throw Error(fmt::format("`{}` after the #: {}", entry, error.what()));
        }
    }
    state.document.undo.clear();
}

std::string command_line(const State& state) {
    std::vector<std::string> words =
        state.document.program ? program_words(state) : target_words(state);
    std::ranges::transform(words, words.begin(), shell_word);
    return "gridlens " + joined(words, " ");
}

} // namespace gridlens::window
