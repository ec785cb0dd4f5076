// The choice of a lesson, and its current step with any prediction.
#include <fmt/format.h>
#include <imgui_internal.h>

#include "app/window/model/exercise.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

std::string without_backticks(std::string text) {
    std::erase(text, '`');
    return text;
}

/// What the list says of a lesson's exercises.
std::string progress_in(const Lesson& lesson, const Settings& settings) {
    int exercises = 0, solved = 0;
    for (const LessonStep& step : lesson.steps) {
        exercises += step.exercise ? 1 : 0;
        solved += step.exercise && is_solved(settings, lesson, step) ? 1 : 0;
    }
    if (exercises == 0) return "";
    return solved == exercises ? "  (solved)"
           : solved == 0       ? "  (exercise)"
                               : fmt::format("  ({} of {} solved)", solved, exercises);
}

void lesson_list(Ui& ui) {
    const std::optional<OpenLesson>& open = ui.state.document.lesson;
    if (ImGui::Selectable("Open your own kernel…")) ui.ask(act::choose_file_to_open);
    std::string_view chapter;
    int number = 0;
    for (const Lesson& lesson : ui.state.course.lessons) {
        if (std::exchange(chapter, lesson.chapter) != lesson.chapter) section(ui, chapter);
        const bool current = open && open->lesson.name == lesson.name;
        if (ImGui::Selectable(as_label(fmt::format("{}.  {}{}", ++number, lesson.title,
                                                   progress_in(lesson, ui.state.settings)))
                                  .c_str(),
                              current))
            ui.ask(act::open_lesson, lesson, std::size_t{0});
        if (current) ImGui::SetItemDefaultFocus();
        hint(ui, without_backticks(lesson.text));
    }
}

void lesson_picker(Ui& ui) {
    const Document& document = ui.state.document;
    const std::vector<Lesson>& lessons = ui.state.course.lessons;
    std::string shown = "Lessons";
    if (document.lesson) {
        const auto place = std::ranges::find(lessons, document.lesson->lesson.name, &Lesson::name);
        if (place != lessons.end())
            shown = fmt::format("Lesson {} of {}", place - lessons.begin() + 1, lessons.size());
    }
    if (ui.cue == Cue::lessons) ImGui::ActivateItemByID(ImGui::GetID("##lessons"));
    if (!begin_choice(ui, "##lessons", shown, ImGui::GetContentRegionAvail().x)) return;
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 2 * ui.scale);
    lesson_list(ui);
    ImGui::PopStyleVar();
    ImGui::EndCombo();
}

void step_buttons(Ui& ui, const OpenLesson& open) {
    const bool last = open.step + 1 == open.lesson.steps.size();
    const bool asking = veiled(ui.state);
    const std::string forward = asking ? "Show me" : last ? "Next lesson" : "Next";
    if (ImGui::Button("Back")) ui.ask(act::go_back);
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("%zu of %zu", open.step + 1, open.lesson.steps.size());
    same_line_at_right(button_width(forward));
    if (asking ? ImGui::Button(forward.c_str()) : primary_button(ui, forward))
        ui.ask(act::go_forward);
}

void prediction(Ui& ui, const OpenLesson& open, const Prediction& asked) {
    sentences(ui, asked.question, body_size, viz::Face::bold);
    for (std::size_t choice = 0; choice < asked.choices.size(); ++choice) {
        const std::string& text = asked.choices[choice];
        if (!open.revealed) {
            if (card(ui, "", text, false)) ui.ask(act::answer, choice);
        } else if (choice == asked.right) {
            card(ui, "", (open.choice == choice ? "Right: " : "Answer: ") + text, true,
                 ui.palette.accent);
        } else if (choice == open.choice) {
            card(ui, "", "You said: " + text, false, ui.palette.caution);
        }
    }
    if (open.revealed) prose(ui, asked.answer);
}

void exercise_buttons(Ui& ui, const OpenLesson& open) {
    const State& state = ui.state;
    const bool solved = is_solved(state.settings, open.lesson, open.current());
    if (solved) card(ui, "", "You have solved this exercise.", true, ui.palette.accent);
    if (!state.document.edit) {
        if (solved ? ImGui::Button("Edit your answer") : primary_button(ui, "Fill the gap"))
            ui.cue = Cue::edit;
    } else if (primary_button(ui, "Check my answer")) {
        ui.ask(act::save_edit);
    }
    hint(ui, "F2 edits. Ctrl+S keeps your answer, and tries it at many shapes.");
    if (state.document.of->source != answer_file(state)) return;
    same_line_if_fits(button_width("Start over"));
    if (ImGui::Button("Start over")) ui.ask(act::start_exercise_over);
}

} // namespace

void draw_lesson(Ui& ui) {
    const Document& document = ui.state.document;
    lesson_picker(ui);
    heading(ui, document.title);
    if (!document.lesson) return;

    const OpenLesson& open = *document.lesson;
    const LessonStep& step = open.current();
    step_buttons(ui, open);
    if (open.step == 0) prose(ui, open.lesson.text);
    {
        const FontScope font(viz::Face::bold, body_size);
        paragraph(step.title, ui.palette.accent);
    }
    prose(ui, step.text);
    if (step.prediction) prediction(ui, open, *step.prediction);
    if (exercise_of(ui.state) != nullptr && !veiled(ui.state)) exercise_buttons(ui, open);
}

} // namespace gridlens::window
