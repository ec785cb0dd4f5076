#include "app/window/model/exercise.hpp"

#include "app/window/model/actions.hpp"

namespace gridlens::window {
namespace {

namespace fs = std::filesystem;

/// By its source, so that progress outlasts a change in the order of steps.
std::string name_of(const Lesson& lesson, const LessonStep& step) {
    return (lesson.name / step.of.source.filename()).string();
}

} // namespace

const Exercise* exercise_of(const State& state) {
    const std::optional<OpenLesson>& open = state.document.lesson;
    if (!open || !open->current().exercise || open->variant != open->current().variant)
        return nullptr;
    return &*open->current().exercise;
}

fs::path answer_file(const State& state) {
    const OpenLesson& open = *state.document.lesson;
    return config_folder() / "exercises" / name_of(open.lesson, open.current());
}

Case with_answer(const State& state, Case of) {
    of.source = answer_file(state);
    of.prebuilt_ptx.reset();
    of.prebuilt_others.clear();
    if (!state.document.lesson->lesson.built_in)
        of.flags.emplace_back("-I."); // the lesson's headers
    return of;
}

CheckRequest exercise_request(const State& state) {
    const Case& of = *state.document.of;
    const bool is_answer = of.source != state.document.lesson->current().of.source;
    return {of, is_answer ? std::optional(exercise_of(state)->sweep) : std::nullopt, false};
}

bool is_solved(const Settings& settings, const Lesson& lesson, const LessonStep& step) {
    return settings.solved.contains(name_of(lesson, step));
}

void note_progress(State& state) {
    if (exercise_of(state) == nullptr || !state.main.check.current()) return;
    const OpenLesson& open = *state.document.lesson;
    const Checked& checked = *checked_of(state);
    if (checked.sweep && checked.verdict() == Verdict::pass &&
        checked.of->launch.text == open.current().of.launch.text)
        state.settings.solved.insert(name_of(open.lesson, open.current()));
}

void act::start_exercise_over(State& state) {
    const auto discard = [](State& later) {
        later.document.edit.reset();
        fs::remove(answer_file(later));
        go_to_step(later, later.document.lesson->step);
    };
    state.question = {
        "Start over?", "Your answer to this exercise will be deleted.", {{"Delete it", discard}}};
}

} // namespace gridlens::window
