#include "core/lesson/lesson.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/ranges.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/case/toml.hpp"

namespace gridlens {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto view_names =
    std::to_array<std::string_view>({"coverage", "memory", "result", "blocks", "warps", "lanes",
                                     "variable", "reads", "image", "launches"});
constexpr auto lesson_keys =
    std::to_array<std::string_view>({"title", "chapter", "order", "variants", "text", "step"});
constexpr auto step_keys = std::to_array<std::string_view>(
    {"title",   "text",    "variant", "sizes",    "view",  "variable", "slices",
     "panel",   "diagram", "labels",  "cell",     "block", "thread",   "question",
     "choices", "right",   "answer",  "solution", "sweep", "claims"});

SourceLine line_of(const toml::source_region& source) {
    return {source.path ? *source.path : "", static_cast<int>(source.begin.line)};
}

[[noreturn]] void refuse(const toml::node& node, const std::string& message) {
    throw Error(line_of(node.source()), message);
}

/// Joins the lines of each paragraph, since the window wraps text to its own width.
std::string unwrapped(std::string_view text) {
    std::string joined;
    int line_ends = 0;
    for (const char letter : text) {
        if (letter == '\n') {
            ++line_ends;
        } else if (letter != '\r' && (letter != ' ' || line_ends == 0)) {
            if (line_ends > 0 && !joined.empty()) joined += line_ends == 1 ? " " : "\n\n";
            line_ends = 0;
            joined += letter;
        }
    }
    return joined;
}

/// One table of lesson.toml, whose getters refuse a missing key or a wrong type at its line.
class Section {
public:
    Section(const toml::table& table, Names keys) : table_(table) {
        for (const auto& [key, node] : table)
            if (std::ranges::find(keys, key.str()) == keys.end())
                throw Error(line_of(key.source()),
                            fmt::format("unknown key `{}`.{}", key.str(),
                                        suggestion(key, {keys.begin(), keys.end()}, "keys")));
    }

    [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }

    [[nodiscard]] const toml::node& at(std::string_view key) const {
        if (!has(key)) refuse(table_, fmt::format("`{}` is missing", key));
        return *table_.get(key);
    }

    template <typename T>
    [[nodiscard]] const auto& get(std::string_view key, std::string_view description) const {
        const auto* typed = at(key).as<T>();
        if (typed == nullptr) refuse(at(key), fmt::format("`{}` must be {}", key, description));
        return *typed;
    }

    [[nodiscard]] std::string text(std::string_view key) const {
        return unwrapped(get<std::string>(key, "text in quotes").get());
    }

    [[nodiscard]] std::vector<std::string> texts(std::string_view key) const {
        const auto& array = get<toml::array>(key, "a list");
        if (!array.is_homogeneous<std::string>())
            refuse(array, fmt::format("`{}` must list at least one text in quotes", key));
        std::vector<std::string> items;
        for (const toml::node& item : array) items.push_back(item.as_string()->get());
        return items;
    }

    /// One to `most` coordinates, filled up with zeros.
    [[nodiscard]] std::array<std::int64_t, 3> position(std::string_view key,
                                                       std::size_t most) const {
        std::array<std::int64_t, 3> position{};
        if (!has(key)) return position;
        const auto& array = get<toml::array>(key, "a list, such as [3, 1]");
        const auto valid = [](const toml::node& item) {
            return item.value_exact<std::int64_t>() >= 0;
        };
        if (array.empty() || array.size() > most || !std::all_of(array.begin(), array.end(), valid))
            refuse(array, fmt::format("`{}` must list 1 to {} whole numbers from 0 up", key, most));
        for (std::size_t axis = 0; axis < array.size(); ++axis)
            position[axis] = array[axis].as_integer()->get();
        return position;
    }

    template <typename Choices>
    [[nodiscard]] std::size_t choice(std::string_view key, const Choices& choices) const {
        const auto found =
            std::ranges::find(choices, get<std::string>(key, "text in quotes").get());
        if (found == choices.end())
            refuse(at(key), fmt::format("`{}` must be one of: {}", key, fmt::join(choices, ", ")));
        return static_cast<std::size_t>(found - choices.begin());
    }

private:
    const toml::table& table_;
};

/// A list of names is a set, so it is sorted.
std::string claimed_value(const toml::node& node) {
    if (const auto* array = node.as_array()) {
        std::vector<std::string> items;
        for (const toml::node& item : *array) items.push_back(claimed_value(item));
        if (array->is_homogeneous<std::string>()) std::ranges::sort(items);
        return fmt::format("[{}]", fmt::join(items, ", "));
    }
    if (const auto* text = node.as_string()) return fmt::format("\"{}\"", text->get());
    if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
    if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
    if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
    refuse(node, "a claim is a number, a text, true or false, or a list of them");
}

std::vector<Claim> read_claims(const toml::table& table) {
    std::vector<Claim> claims;
    const auto add = [&](std::vector<std::string> key, const toml::node& node) {
        claims.push_back({std::move(key), claimed_value(node), line_of(node.source())});
        check_claim_key(claims.back());
    };
    for (const auto& [key, node] : table) {
        if (!node.is_table()) {
            add({std::string(key)}, node);
            continue;
        }
        for (const auto& [subject, inner] : *node.as_table())
            add({std::string(key), std::string(subject)}, inner);
    }
    std::ranges::stable_sort(claims, {}, &Claim::where);
    return claims;
}

Case resized(Case of, const toml::table& sizes) {
    const std::vector<std::string> shaping = shape_sizes(of);
    for (const auto& [name, node] : sizes) {
        const auto value = node.value_exact<std::int64_t>();
        if (!value) refuse(node, fmt::format("the size {} must be a whole number", name.str()));
        if (std::ranges::count(shaping, name.str()) > 0) of = without_values(std::move(of));
        try {
            of = with_size(std::move(of), name.str(), *value);
        } catch (const Error& error) {
            refuse(node, error.what());
        }
    }
    return of;
}

void read_selection(const Section& section, LessonStep& step) {
    if (section.has("cell")) {
        const auto cell = section.position("cell", 2);
        const bool one_row = section.at("cell").as_array()->size() == 1;
        step.cell = one_row ? Cell{0, cell[0]} : Cell{cell[0], cell[1]};
    }
    if (!section.has("block") && !section.has("thread")) return;
    if (step.cell) refuse(section.at("cell"), "a step selects a cell or a thread, not both");
    const auto block = section.position("block", 3);
    const auto thread = section.position("thread", 3);
    step.thread = {{block[0], block[1], block[2]}, {thread[0], thread[1], thread[2]}};
}

std::optional<Prediction> read_prediction(const Section& section) {
    constexpr std::array keys{"question", "choices", "right", "answer"};
    if (std::ranges::none_of(keys, [&](const char* key) { return section.has(key); }))
        return std::nullopt;
    Prediction prediction{section.text("question"), section.texts("choices")};
    prediction.right = section.choice("right", prediction.choices);
    prediction.answer = section.text("answer");
    return prediction;
}

Exercise read_exercise(const Section& section, const Case& of,
                       const std::vector<std::string>& variants) {
    Exercise exercise{section.choice("solution", variants)};
    const std::string source = read_file(of.source);
    const std::size_t gap = source.find("TODO");
    if (gap == std::string::npos)
        refuse(section.at("solution"),
               fmt::format("{} needs a comment that says TODO, to mark its gap",
                           of.source.filename().string()));
    exercise.line = 1 + static_cast<int>(std::ranges::count(source.substr(0, gap), '\n'));
    for (const std::string& axis :
         section.has("sweep") ? section.texts("sweep") : std::vector<std::string>{})
        try {
            exercise.sweep.push_back(parse_axis(of, axis));
        } catch (const Error& error) {
            refuse(section.at("sweep"), error.what());
        }
    return exercise;
}

LessonStep read_step(const toml::table& table, const Lesson& lesson,
                     const std::vector<std::string>& variants) {
    const Section section(table, step_keys);
    LessonStep step{section.text("title"), section.text("text")};
    step.where = line_of(table.source());
    if (section.has("variant")) step.variant = section.choice("variant", variants);
    step.of = lesson.variants[step.variant].of;
    if (section.has("sizes"))
        step.of = resized(step.of, section.get<toml::table>("sizes", "a table, such as { M = 8 }"));
    if (section.has("view"))
        step.view = static_cast<LessonView>(section.choice("view", view_names));
    if (step.view == LessonView::variable)
        step.variable = section.text("variable");
    else if (section.has("variable"))
        refuse(section.at("variable"), "`variable` goes with view = \"variable\"");
    if (section.has("slices"))
        step.side_by_side =
            section.choice("slices", std::array<std::string_view, 2>{"one", "all"}) == 1;
    if (section.has("diagram")) {
        step.diagram = section.text("diagram");
        step.panel = LessonPanel::diagrams;
    }
    if (section.has("labels"))
        step.labels = static_cast<FragmentLabels>(section.choice("labels", fragment_label_names));
    if (section.has("panel"))
        step.panel = static_cast<LessonPanel>(section.choice("panel", lesson_panel_names));
    read_selection(section, step);
    if (section.has("solution") || section.has("sweep"))
        step.exercise = read_exercise(section, step.of, variants);
    step.prediction = read_prediction(section);
    if (section.has("claims"))
        step.claims = read_claims(section.get<toml::table>("claims", "a table"));
    return step;
}

} // namespace

Lesson load_lesson(const std::filesystem::path& folder) {
    const std::filesystem::path lesson_file = folder / lesson_file_name;
    const toml::table table = parse_toml(read_file(lesson_file), lesson_file);
    const Section section(table, lesson_keys);

    // The last part of "course/tiles/" is empty, and that of "." says nothing.
    const auto named = (std::filesystem::absolute(folder) / "").lexically_normal().parent_path();
    Lesson lesson{named.filename().string(), section.text("title"), section.text("text")};
    lesson.folder = folder;
    lesson.chapter = section.has("chapter") ? section.text("chapter") : "Your lessons";
    if (section.has("order"))
        lesson.order = section.get<std::int64_t>("order", "a whole number").get();

    const std::vector<std::string> variants = section.texts("variants");
    for (const std::string& name : variants) {
        const std::filesystem::path file = folder / (name + ".toml");
        if (std::ranges::count(variants, name) > 1)
            refuse(section.at("variants"), fmt::format("the variant {} is listed twice", name));
        if (std::error_code ignored; !std::filesystem::exists(file, ignored))
            refuse(section.at("variants"),
                   fmt::format("the variant {} needs a case file, {}", name, file.string()));
        lesson.variants.push_back({name, load_case(file)});
    }

    const auto& steps = section.get<toml::array>("step", "written as [[step]]");
    if (!steps.is_array_of_tables()) refuse(steps, "`step` must be written as [[step]]");
    for (const toml::node& step : steps)
        lesson.steps.push_back(read_step(*step.as_table(), lesson, variants));
    return lesson;
}

} // namespace gridlens
