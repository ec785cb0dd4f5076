#include "app/window/commands.hpp"

#include <imgui_internal.h>

#include "app/window/model/bookmark.hpp"
#include "app/window/panels/panels.hpp"
#include "core/base/text.hpp"
#include "viz/views.hpp"

namespace gridlens::window {
namespace {

constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;
constexpr ImGuiKeyChord ctrl_shift = ImGuiMod_Ctrl | ImGuiMod_Shift;

auto asks(const auto& action, const auto&... arguments) {
    return [action = action, arguments...](Ui& ui) { ui.ask(action, arguments...); };
}

auto cues(Cue cue) {
    return [cue](Ui& ui) { ui.cue = cue; };
}

auto copies(std::string (*text_of)(const State&)) {
    return asks([text_of](State& state) {
        ImGui::SetClipboardText(text_of(state).c_str());
        act::notify(state, "Copied.");
    });
}

auto resizes_text(float by) {
    return asks([by](State& state) {
        Settings settings = state.settings;
        settings.text_scale = by == 0 ? 1 : settings.text_scale + by;
        act::configure(state, settings);
    });
}

bool has_case(const State& state) { return state.document.of.has_value(); }
bool has_lesson(const State& state) { return state.document.lesson.has_value(); }
bool has_picture(const State& state) { return state.main.picture.value && !veiled(state); }
bool has_slices(const State& state) {
    return has_picture(state) && state.main.outcome.value &&
           state.main.outcome.value->subject->stepped;
}
bool has_replay(const State& state) { return state.replay.value != nullptr; }
bool has_variants(const State& state) {
    return has_lesson(state) && state.document.lesson->lesson.variants.size() > 1;
}

std::vector<Command> file_commands() {
    return {
        {"File", "Open…", ctrl | ImGuiKey_O, asks(act::choose_file_to_open)},
        {"File",
         "Save case…",
         ctrl_shift | ImGuiKey_S,
         asks(act::export_case),
         [](const State& s) { return has_case(s) || (s.document.program && has_picture(s)); },
         {},
         true},
        {"File", "Save run…", 0, asks(act::export_run), act::can_export_run},
        {"File", "Export picture…", ctrl | ImGuiKey_E, asks(act::export_png), has_picture},
        {"File", "Export page…", 0, asks(act::export_page), act::can_export_run},
        {"File", "Quit", ctrl | ImGuiKey_Q, asks(act::quit), {}, {}, true},
    };
}

std::vector<Command> edit_commands() {
    return {
        {"Edit", "Undo", ctrl | ImGuiKey_Z, asks(act::undo),
         [](const State& s) { return !s.document.undo.empty(); }},
        {"Edit", "Redo", ctrl_shift | ImGuiKey_Z, asks(act::redo),
         [](const State& s) { return !s.document.redo.empty(); }},
        {"Edit",
         "Apply the fix",
         ctrl | ImGuiKey_R,
         asks(act::apply_repair),
         [](const State& s) { return repair_of(s).has_value(); },
         {},
         true},
        {"Edit", "Type the sizes", ctrl | ImGuiKey_M, cues(Cue::sizes), has_case},
        {"Edit", "Type the launch", ctrl | ImGuiKey_L, cues(Cue::launch), has_case},
        {"Edit", "Edit the source", ImGuiKey_F2, cues(Cue::edit),
         [](const State& s) { return s.document.saved_run.empty(); }},
        {"Edit", "Save the edit and run", ctrl | ImGuiKey_S, asks(act::save_edit),
         [](const State& s) { return s.document.edit.has_value(); }},
        {"Edit", "Run again", ImGuiKey_F5, asks(act::run_again), {}, {}, true},
        {"Edit", "Cancel", ImGuiKey_Escape, asks(act::cancel),
         [](const State& s) { return busiest(s) != nullptr; }},
        {"Edit",
         "Copy the finding or report",
         ctrl | ImGuiKey_C,
         copies(act::report_text),
         [](const State& s) { return (checked_of(s) && !veiled(s)) || run_failure(s) != nullptr; },
         {},
         true},
        {"Edit", "Copy the command", ctrl_shift | ImGuiKey_C, copies(command_line),
         [](const State& s) { return !s.document.title.empty(); }},
    };
}

std::vector<Command> view_commands() {
    std::vector<Command> list;
    ImGuiKeyChord key = ImGuiKey_1;
    for (const viz::View& view : viz::views()) {
        const ViewChoice choice{std::string(view.name)};
        list.push_back({"View",
                        std::string(view.title),
                        key++,
                        asks(act::show, choice),
                        {},
                        [choice](const State& s) { return s.view == choice; }});
    }
    key = ctrl | ImGuiKey_1;
    for (const auto& [panel, title] : panel_tabs)
        list.push_back({"View",
                        std::string(title),
                        key++,
                        asks(act::open_panel, panel),
                        {},
                        [panel](const State& s) { return s.panel == panel; },
                        panel == panel_tabs[0].panel});
    list.insert(
        list.end(),
        {{"View", "Slices side by side", ImGuiKey_S,
          asks([](State& s) { act::show_side_by_side(s, shown_slice(s).has_value()); }), has_slices,
          [](const State& s) { return has_slices(s) && !shown_slice(s); }, true},
         {"View", "Next slice", ImGuiKey_RightBracket, asks(act::step_slice, 1), has_slices},
         {"View", "Previous slice", ImGuiKey_LeftBracket, asks(act::step_slice, -1), has_slices},
         {"View", "Compare", ImGuiKey_C, asks(act::toggle_comparison), has_picture,
          [](const State& s) { return s.comparison != Comparison::none; }, true},
         {"View", "Keep this picture to compare", ImGuiKey_K, asks(act::keep_picture), has_picture},
         {"View",
          "Source and tools",
          ImGuiKey_T,
          asks([](State& s) { s.showing_right_column = !s.showing_right_column; }),
          {},
          [](const State& s) { return s.showing_right_column; }},
         {"View", "Zoom in", ImGuiKey_Equal, cues(Cue::zoom_in), {}, {}, true},
         {"View", "Zoom out", ImGuiKey_Minus, cues(Cue::zoom_out)},
         {"View", "Fit", ImGuiKey_0, asks(act::look, viz::Camera{})},
         {"View", "Larger text", ctrl | ImGuiKey_Equal, resizes_text(0.1F), {}, {}, true},
         {"View", "Smaller text", ctrl | ImGuiKey_Minus, resizes_text(-0.1F)},
         {"View",
          "Dark",
          ImGuiKey_D,
          asks([](State& s) { s.settings.dark = !s.settings.dark; }),
          {},
          [](const State& s) { return s.settings.dark; }}});
    return list;
}

std::vector<Command> lesson_commands() {
    return {
        {"Lesson", "Choose a lesson", ImGuiKey_L, cues(Cue::lessons)},
        {"Lesson", "Next step", ImGuiKey_PageDown, asks(act::go_forward), has_lesson},
        {"Lesson", "Previous step", ImGuiKey_PageUp, asks(act::go_back), has_lesson},
        {"Lesson", "Switch bug and fix", ImGuiKey_F,
         asks([](State& s) { act::choose_variant(s, other_variant(*s.document.lesson)); }),
         has_variants},
        {"Lesson",
         "Present",
         ImGuiKey_P,
         asks(act::toggle_presenting),
         {},
         [](const State& s) { return s.presenting; },
         true},
        {"Lesson",
         "Play or pause the block",
         ImGuiKey_Space,
         asks(act::play_or_pause),
         has_replay,
         {},
         true},
        {"Lesson", "Step the block on", ImGuiKey_Period, asks(act::step_playback, 1), has_replay},
        {"Lesson", "Step the block back", ImGuiKey_Comma, asks(act::step_playback, -1), has_replay},
        {"Help", "Keys and mouse", ImGuiKey_F1, asks(act::set(&State::showing_help, true))},
    };
}

/// The arrows step a presentation, or else move the selection, unless Tab has given them to the
/// controls.
void follow_arrows(Ui& ui) {
    const State& state = ui.state;
    const bool stepping = state.presenting && has_lesson(state);
    if (!stepping && (ImGui::GetIO().NavVisible || !has_picture(state))) return;
    constexpr std::pair<ImGuiKey, Cell> arrows[]{{ImGuiKey_LeftArrow, {0, -1}},
                                                 {ImGuiKey_RightArrow, {0, 1}},
                                                 {ImGuiKey_UpArrow, {-1, 0}},
                                                 {ImGuiKey_DownArrow, {1, 0}}};
    for (const auto& [key, by] : arrows) {
        if (!ImGui::Shortcut(key,
                             ImGuiInputFlags_RouteGlobal | (stepping ? 0 : ImGuiInputFlags_Repeat)))
            continue;
        if (stepping)
            ui.ask(by.row + by.column > 0 ? act::go_forward : act::go_back);
        else
            ui.ask(act::move_selection, by);
    }
}

/// A field that is being typed in has its own use for these.
bool typing_takes(ImGuiKeyChord keys) {
    const auto key = static_cast<ImGuiKey>(keys & ~ImGuiMod_Mask_);
    if (key >= ImGuiKey_F1 && key <= ImGuiKey_F12) return false;
    return (keys & ctrl) == 0 || key == ImGuiKey_Z || key == ImGuiKey_C;
}

} // namespace

std::span<const Command> commands() {
    static const std::vector<Command> table = [] {
        std::vector<Command> all;
        for (const auto part : {file_commands, edit_commands, view_commands, lesson_commands})
            std::ranges::move(part(), std::back_inserter(all));
        return all;
    }();
    return table;
}

std::string shortcut_text(ImGuiKeyChord keys) {
    std::string text = keys == 0 ? "" : ImGui::GetKeyChordName(keys);
    replace_all(text, "Equal", "=");
    replace_all(text, "Minus", "-");
    replace_all(text, "Period", ".");
    replace_all(text, "Comma", ",");
    replace_all(text, "LeftBracket", "[");
    replace_all(text, "RightBracket", "]");
    return text;
}

void run_shortcuts(Ui& ui) {
    if (ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) return;
    const bool typing = ImGui::GetInputTextState(ImGui::GetActiveID()) != nullptr;
    const auto pressed = [](ImGuiKeyChord keys) {
        return ImGui::Shortcut(keys, ImGuiInputFlags_RouteGlobal);
    };
    for (const Command& command : commands())
        if (command.keys != 0 && !(typing && typing_takes(command.keys)) &&
            (!command.enabled || command.enabled(ui.state)) && pressed(command.keys))
            command.run(ui);
    if (typing) return;
    follow_arrows(ui);
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false) && busiest(ui.state) == nullptr)
        ui.ask(ui.state.presenting ? act::set(&State::presenting, false)
                                   : [](State& state) { act::select(state, {}); });
}

} // namespace gridlens::window
