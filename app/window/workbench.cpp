#include "app/window/workbench.hpp"

#include <cmath>

#include <imgui_internal.h>

#include "app/window/commands.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

constexpr ImGuiWindowFlags unscrolled =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

void region(const char* id, const ImRect& rect, ImGuiWindowFlags flags, auto content) {
    ImGui::SetCursorScreenPos(rect.Min);
    ImGui::BeginChild(id, ImMax(rect.GetSize(), {1, 1}),
                      ImGuiChildFlags_AlwaysUseWindowPadding | ImGuiChildFlags_NavFlattened, flags);
    content();
    ImGui::EndChild();
}

/// A border that can be dragged. `share` grows by `per_pixel` for each pixel from `zero`.
void splitter(Ui& ui, const char* id, ImRect line, float Settings::* share, ImVec2 zero,
              ImVec2 per_pixel) {
    const ImRect grip(line.Min - ImVec2(2, 2) * ui.scale, line.Max + ImVec2(2, 2) * ui.scale);
    ImGui::SetCursorScreenPos(grip.Min);
    ImGui::InvisibleButton(id, grip.GetSize());
    const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (lit)
        ImGui::SetMouseCursor(per_pixel.y != 0 ? ImGuiMouseCursor_ResizeNS
                                               : ImGuiMouseCursor_ResizeEW);
    ImGui::GetWindowDrawList()->AddRectFilled(line.Min, line.Max,
                                              packed(lit ? ui.palette.accent : ui.palette.rule));
    if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) return;
    Settings settings = ui.state.settings;
    settings.*share = ImDot(ImGui::GetMousePos() - zero, per_pixel);
    ui.ask(act::configure, settings);
}

void dialog(Ui& ui, const char* id, bool wanted, float width, auto content) {
    if (wanted && !ImGui::IsPopupOpen(id)) ImGui::OpenPopup(id);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    width = std::min(width * ui.scale, screen.x * 0.94F);
    ImGui::SetNextWindowPos(screen / 2, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, screen.y * 0.96F});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(20, 16) * ui.scale);
    const bool open = ImGui::BeginPopupModal(id, nullptr,
                                             ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove |
                                                 ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::PopStyleVar();
    if (!open) return;
    if (wanted) {
        // In an editor, Escape only gives up the keyboard.
        const ImGuiInputTextState* field = ImGui::GetInputTextState(ImGui::GetActiveID());
        const bool editing =
            field != nullptr && (field->Flags & ImGuiInputTextFlags_Multiline) != 0;
        if (!editing && ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ui.ask(act::dismiss);
        content();
    } else {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

void toast(const Ui& ui, const ImRect& over) {
    const std::string& text = ui.state.notice->text;
    const ImVec2 inset = ImVec2(14, 7) * ui.scale;
    const float wrap = over.GetWidth() - 4 * inset.x;
    const ImVec2 size = ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap);
    const ImVec2 at =
        ImTrunc(ImVec2(over.GetCenter().x - size.x / 2, over.Max.y - size.y - 76 * ui.scale));
    ImDrawList& draw = *ImGui::GetForegroundDrawList();
    draw.AddRectFilled(at - inset, at + size + inset, packed(ui.palette.ink.faded(235)), inset.y);
    draw.AddText(nullptr, 0, at, packed(ui.palette.paper), text.c_str(), nullptr, wrap);
}

/// It gives way to a presented picture. A question may need the source, though.
bool shows_right_column(const Ui& ui) {
    const State& state = ui.state;
    if (state.document.edit || ui.cue == Cue::edit || run_failure(state) != nullptr) return true;
    const bool is_a_list = state.panel == Panel::findings || state.panel == Panel::diagrams;
    if (state.presenting && is_a_list && !veiled(state)) return false;
    return state.showing_right_column;
}

/// Of the right column's height. `needed` would show all of the source.
float source_share(const Ui& ui, float needed) {
    const State& state = ui.state;
    const float chosen = state.settings.source_share;
    const float roomy = std::max(chosen, 0.62F);
    if ((state.document.edit && state.document.edit->showing) || ui.cue == Cue::edit) return roomy;
    if (state.presenting && run_failure(state) == nullptr) {
        if (veiled(state) || state.panel == Panel::source) return 1;
        return state.panel == Panel::playback ? 0.3F : 0;
    }
    const bool leads =
        veiled(state) || state.panel == Panel::source || state.panel == Panel::diagrams;
    const float share = leads ? roomy : chosen;
    // Until the user has moved the border, a short source leaves its room to the tabs.
    return chosen == Settings{}.source_share ? std::min(share, needed) : share;
}

/// Of the window's width. Large type wants a wider left column, but never at the picture's cost.
std::pair<float, float> column_shares(const State& state, bool has_right) {
    const Settings& settings = state.settings;
    if (!state.presenting) return {settings.left_share, settings.right_share};
    constexpr float roomy = 0.28F;
    // While a question hides the picture, the source has its room.
    if (veiled(state)) return {roomy, 0.44F};
    const float both =
        settings.left_share + (state.showing_right_column || has_right ? settings.right_share : 0);
    const float left = std::min(roomy, has_right ? both * 0.47F : both);
    return {left, both - left};
}

void draw_left(Ui& ui) {
    draw_lesson(ui);
    draw_program(ui);
    // A lesson on the projector is its words and its picture.
    if (ui.state.presenting && ui.state.document.lesson)
        draw_setting(ui);
    else
        draw_controls(ui);
    draw_launches(ui);
}

} // namespace

void Workbench::draw(Ui& ui) {
    const State& state = ui.state;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({});
    ImGui::SetNextWindowSize(screen);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2());
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin("gridlens", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | unscrolled |
                     ImGuiWindowFlags_NoBringToFrontOnFocus |
                     (state.presenting ? 0 : ImGuiWindowFlags_MenuBar));
    ImGui::PopStyleVar(3);
    const float top = ImGui::GetCursorScreenPos().y;
    run_shortcuts(ui);
    draw_menu_bar(ui);

    const bool has_right = shows_right_column(ui);
    const auto [left_share, right_share] = column_shares(state, has_right);
    const float left = std::round(screen.x * left_share);
    const float right = has_right ? std::round(screen.x * (1 - right_share)) : screen.x;
    const ImRect middle(left, top, right, screen.y);
    const float gap = 3 * ui.scale; // leaves the splitters to the mouse
    ImGui::GetWindowDrawList()->AddRectFilled(middle.Min, middle.Max, packed(ui.palette.paper));
    ImGui::GetWindowDrawList()->AddRectFilled({0, top - 1}, {screen.x, top},
                                              packed(ui.palette.rule));
    region("left", {0, top, left - gap, screen.y}, 0, [&] { draw_left(ui); });
    region("middle", {left + gap, top, right - gap, screen.y}, unscrolled, [&] {
        draw_status(ui);
        if (state.drawing.value)
            draw_diagram(ui);
        else
            matrices_.draw(ui);
    });
    splitter(ui, "left border", {left - 1, top, left, screen.y}, &Settings::left_share, {},
             {1 / screen.x, 0});
    if (has_right) {
        splitter(ui, "right border", {right, top, right + 1, screen.y}, &Settings::right_share,
                 screen, {-1 / screen.x, 0});
        draw_right(ui, {right + 1, top, screen.x, screen.y});
    }
    draw_dialogs(ui);
    ImGui::End();
    if (state.notice) toast(ui, middle);
}

void Workbench::draw_right(Ui& ui, const ImRect& area) {
    const float share = source_share(ui, source_.height_needed / area.GetHeight());
    const float split = std::round(area.Min.y + area.GetHeight() * share);
    const float gap = 3 * ui.scale;
    const float left = area.Min.x + gap;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(9, 8) * ui.scale);
    if (share > 0)
        region("source", {left, area.Min.y, area.Max.x, split - gap}, unscrolled,
               [&] { source_.draw(ui); });
    if (share > 0 && share < 1)
        splitter(ui, "source border", {area.Min.x, split, area.Max.x, split + 1},
                 &Settings::source_share, area.Min, {0, 1 / area.GetHeight()});
    if (share < 1)
        region("tabs", {left, split + gap, area.Max.x, area.Max.y}, unscrolled,
               [&] { draw_tab(ui); });
    ImGui::PopStyleVar();
}

void Workbench::draw_tab(Ui& ui) {
    const Panel panel = ui.state.panel == Panel::source ? Panel::findings : ui.state.panel;
    if (!ui.state.presenting) {
        std::vector<std::string> titles;
        for (const PanelTab& tab : panel_tabs) titles.emplace_back(tab.title);
        const auto current = std::ranges::find(panel_tabs, panel, &PanelTab::panel) - panel_tabs;
        if (const auto clicked = segments(ui, "tabs", titles, static_cast<std::size_t>(current),
                                          ImGui::GetContentRegionAvail().x))
            ui.ask(act::open_panel, panel_tabs[*clicked].panel);
    }
    ImGui::BeginChild(static_cast<ImGuiID>(panel) + 1, {}, ImGuiChildFlags_NavFlattened);
    // What stops a run is told whichever tab is open.
    if (veiled(ui.state))
        remark(ui, "Hidden until you have answered.");
    else if (panel == Panel::findings || run_failure(ui.state) != nullptr)
        draw_findings(ui);
    else if (panel == Panel::inspector)
        draw_inspector(ui);
    else if (panel == Panel::playback)
        playback_.draw(ui);
    else if (panel == Panel::traffic)
        traffic_.draw(ui);
    else if (panel == Panel::diagrams)
        draw_diagram_list(ui);
    else if (panel == Panel::threads)
        draw_threads(ui);
    else
        shapes_.draw(ui);
    ImGui::EndChild();
}

void Workbench::draw_dialogs(Ui& ui) {
    const State& state = ui.state;
    const bool asking = state.question.has_value();
    const bool choosing = !asking && state.file_request;
    const bool helping = !asking && !choosing && state.showing_help;
    const bool drafting = !asking && !choosing && !helping && !state.importing.empty();
    dialog(ui, "question", asking, 480, [&] { draw_question(ui); });
    dialog(ui, "file", choosing, 620, [&] { file_chooser_.draw(ui); });
    dialog(ui, "help", helping, 920, [&] { draw_help(ui); });
    dialog(ui, "draft", drafting, 1040, [&] { draft_.draw(ui); });
}

} // namespace gridlens::window
