// The actions that open something, and those that move through a lesson.
#include <utility>

#include "app/window/model/actions.hpp"
#include "app/window/model/exercise.hpp"
#include "core/archive/archive.hpp"

namespace gridlens::window::act {
namespace {

namespace fs = std::filesystem;

void replace_document(State& state, Document document) {
    document.serial = state.document.serial + 1;
    state.document = std::move(document);
    ++state.revision;
    state.view = {};
    state.slices = {};
    state.camera = {};
    state.comparison = Comparison::none;
    state.selection = {};
    state.pointed_line.reset();
    state.panel = Panel::findings;
    state.playhead = {};
    state.diagram = {};
    state.diagram_camera = {};
    state.thread_query = {};
    state.shape_query = {};
}

void remember(State& state, const fs::path& file) {
    const std::string name = fs::absolute(file).lexically_normal().string();
    std::erase(state.settings.recent, name);
    state.settings.recent.insert(state.settings.recent.begin(), name);
    state.settings = within_limits(state.settings);
}

void open_case(State& state, const Case& of) {
    replace_document(state, {.title = of.file.filename().string(), .of = of});
    adjust_case(state, std::exchange(state.adjust, {}));
}

/// An exercise goes on from the answer that was last run.
void take_up_exercise(State& state) {
    const Exercise* exercise = exercise_of(state);
    if (exercise == nullptr) return;
    std::optional<Case>& of = state.document.of;
    if (fs::exists(answer_file(state))) of = with_answer(state, *of);
    state.pointed_line = {of->source, exercise->line};
}

void open_named(State& state, const NamedLesson& named) {
    const std::vector<LessonStep>& steps = named.lesson.steps;
    const auto first = std::ranges::find(steps, named.variant, &LessonStep::variant);
    open_lesson(state, named.lesson,
                first == steps.end() ? 0 : static_cast<std::size_t>(first - steps.begin()));
    if (first == steps.end()) choose_variant(state, named.variant);
}

/// The lesson that is `offset` places on in the course, or null.
const Lesson* neighbour(const State& state, std::ptrdiff_t offset) {
    const std::vector<Lesson>& lessons = state.course.lessons;
    const std::ptrdiff_t here =
        std::ranges::find(lessons, state.document.lesson->lesson.name, &Lesson::name) -
        lessons.begin();
    const auto there = static_cast<std::size_t>(here + offset);
    return here < std::ssize(lessons) && there < lessons.size() ? &lessons[there] : nullptr;
}

} // namespace

void open(State& state, const std::string& target) {
    if (!may_leave(state, [target](State& later) { open(later, target); })) return;
    const fs::path path = target;
    if (const std::optional<NamedLesson> named = find_lesson(target))
        return open_named(state, *named);
    if (is_saved_run(path)) {
        replace_document(state, {.title = path.filename().string(), .saved_run = path});
    } else if (path.extension() == ".cu" || path.extension() == ".cuh") {
        read_file(path); // to refuse a missing file at once
        state.importing = path;
        state.imported_kernel = 0;
        return;
    } else {
        open_case(state, load_case(path));
    }
    remember(state, path);
}

void open_lesson(State& state, const Lesson& lesson, std::size_t step) {
    if (!may_leave(state, [lesson, step](State& later) { open_lesson(later, lesson, step); }))
        return;
    replace_document(state, {.title = lesson.title, .lesson = OpenLesson{lesson}});
    state.settings.lesson = lesson.name;
    go_to_step(state, step);
}

void open_program(State& state, const ProgramRequest& request) {
    replace_document(state,
                     {.title = request.sources.front().filename().string(), .program = request});
}

void choose_file_to_open(State& state) {
    const std::vector<std::string>& recent = state.settings.recent;
    state.file_request = {
        .title = "Open a case, a .cu file or a saved run",
        .suggestion = recent.empty() ? fs::current_path() : fs::path(recent.front()).parent_path(),
        .then = [](State& later, const fs::path& file) { open(later, file.string()); }};
}

void accept_draft(State& state, const std::string& toml, bool saving) {
    const fs::path file = state.proposal.value->file;
    const Case of = parse_case(toml, file);
    const auto save = [toml, file](State& later, const fs::path& chosen) {
        // The source is named relative to the case, so another folder needs the text made anew.
        Case moved = parse_case(toml, file);
        moved.file = chosen;
        const bool beside =
            fs::equivalent(fs::absolute(chosen).parent_path(), fs::absolute(file).parent_path());
        write_file(chosen, beside ? toml : to_toml(moved));
        later.importing.clear();
        open(later, chosen.string());
    };
    if (!saving) {
        state.importing.clear();
        open_case(state, of);
        state.document.title = of.source.filename().string();
    } else if (fs::exists(file)) {
        state.file_request = {"Save the case", true, file, save};
    } else {
        save(state, file);
    }
}

void quit(State& state) {
    if (may_leave(state, quit)) state.quitting = true;
}

void go_to_step(State& state, std::size_t step) {
    if (!may_leave(state, [step](State& later) { go_to_step(later, step); })) return;
    Document& document = state.document;
    OpenLesson& open = *document.lesson;
    const LessonStep& next = open.lesson.steps[step];
    open.step = step;
    open.variant = next.variant;
    open.revealed = false;
    open.choice.reset();
    document.of = next.of;
    document.part = {};
    document.undo.clear();
    document.redo.clear();
    document.before.reset();
    ++state.revision;
    state.camera = {};
    state.comparison = Comparison::none;
    state.slices = {next.side_by_side};
    state.diagram = {.name = next.diagram, .labels = next.labels};
    state.diagram_camera = {};
    state.playhead = {};
    state.pointed_line.reset();
    state.selection = {};
    if (next.cell) state.selection = {Scope::cell, BufferCell{the_output, *next.cell}};
    if (next.thread)
        state.selection = {Scope::thread, {}, std::pair{next.thread->block, next.thread->thread}};
    show(state, view_of(next));
    state.panel = next.panel;
    take_up_exercise(state);
}

void go_forward(State& state) {
    OpenLesson& open = *state.document.lesson;
    if (veiled(state))
        open.revealed = true;
    else if (open.step + 1 < open.lesson.steps.size())
        go_to_step(state, open.step + 1);
    else if (const Lesson* next = neighbour(state, 1))
        open_lesson(state, *next, 0);
    else
        notify(state, "That was the last step.");
}

void go_back(State& state) {
    if (const std::size_t step = state.document.lesson->step; step > 0)
        go_to_step(state, step - 1);
    else if (const Lesson* previous = neighbour(state, -1))
        open_lesson(state, *previous, previous->steps.size() - 1);
}

void answer(State& state, std::size_t choice) {
    state.document.lesson->choice = choice;
    state.document.lesson->revealed = true;
}

void choose_variant(State& state, std::size_t variant) {
    if (!may_leave(state, [variant](State& later) { choose_variant(later, variant); })) return;
    Document& document = state.document;
    document.of = variant_case(state, variant);
    document.lesson->variant = variant;
    document.undo.clear();
    document.redo.clear();
    document.before.reset();
    ++state.revision;
    take_up_exercise(state);
}

} // namespace gridlens::window::act
