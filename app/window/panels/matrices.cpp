// The heatmaps in the middle of the window, with the choice of view above them.
#include "app/window/map_widget.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "viz/views.hpp"

namespace gridlens::window {
namespace {

/// Offers the views from number `first` on, and the variables.
void view_list(Ui& ui, const std::string& label, std::size_t first) {
    const State& state = ui.state;
    if (!begin_choice(ui, "##views", label)) return;
    const auto offer = [&](std::string_view title, const ViewChoice& choice) {
        if (ImGui::Selectable(as_label(title).c_str(), choice == state.view))
            ui.ask(act::show, choice);
    };
    for (const viz::View& view : viz::views().subspan(first))
        offer(view.title, {std::string(view.name)});
    if (const SharedOutcome& outcome = state.main.outcome.value;
        outcome && !outcome->run.trace.variables.empty()) {
        ImGui::Separator();
        ImGui::TextDisabled("Variables of the kernel");
        for (const VariableTrace& variable : outcome->run.trace.variables) {
            ImGui::PushID(&variable);
            offer(variable.name, {.variable = variable.name});
            ImGui::PopID();
        }
    }
    ImGui::EndCombo();
}

void compare_button(Ui& ui) {
    const State& state = ui.state;
    const bool comparing = state.comparison != Comparison::none;
    const std::string label[]{"Compare"};
    same_line_at_right(button_width(label[0]));
    if (segments(ui, "compare", label, comparing ? std::optional<std::size_t>(0) : std::nullopt,
                 button_width(label[0])) &&
        state.main.picture.value)
        ui.ask(act::toggle_comparison);
    hint(ui, "Shows two versions side by side: bug and fix, or before and after a change (C). T "
             "gives them the right column's room.");
}

void view_bar(Ui& ui) {
    const State& state = ui.state;
    const SharedOutcome& outcome = state.main.outcome.value;
    const ViewChoice shown = outcome ? view_of(state, *outcome) : state.view;
    const viz::View& view = *viz::find_view(shown.view);
    const std::string title = shown.variable.empty() ? std::string(view.title) : shown.variable;
    if (state.presenting) return view_list(ui, title, 0);

    const auto place = static_cast<std::size_t>(&view - viz::views().data());
    const bool principal = shown.variable.empty() && place < viz::principal_views;
    std::vector<std::string> titles;
    for (const viz::View& offered : viz::views().first(viz::principal_views))
        titles.emplace_back(offered.title);
    if (outcome && !shows_launch(state)) {
        // The other views are of threads and accesses.
        const std::string offered[]{"Result", "Image", "Launches"};
        const auto current = static_cast<std::size_t>(std::ranges::find(offered, title) - offered);
        if (const auto clicked = segments(ui, "view", offered, current))
            ui.ask(
                act::show,
                ViewChoice{std::string(
                    std::ranges::find(viz::views(), offered[*clicked], &viz::View::title)->name)});
        return compare_button(ui);
    }
    if (const auto clicked =
            segments(ui, "view", titles, principal ? std::optional(place) : std::nullopt))
        ui.ask(act::show, ViewChoice{std::string(viz::views()[*clicked].name)});

    const std::string more = principal ? "More" : title;
    same_line_if_fits(button_width(more) + ImGui::GetFrameHeight());
    if (!principal) ImGui::PushStyleColor(ImGuiCol_Border, packed(ui.palette.accent));
    view_list(ui, more, viz::principal_views);
    if (!principal) ImGui::PopStyleColor();
    compare_button(ui);
}

void caption(Ui& ui, const Picture& picture) {
    const State& state = ui.state;
    const ViewChoice view = view_of(state, *picture.outcome);
    const FontScope font(viz::Face::text, small_size);
    remark(ui, view.variable.empty() ? viz::find_view(view.view)->question
                                     : "What does each thread hold in " + view.variable + "?");
    const bool zoomed = state.camera.zoom > 1;
    const std::string right = zoomed ? "Show all" : picture.scene.axes;
    ImGui::SameLine();
    const float slack = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(right.c_str()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.0F, slack));
    if (slack < 0)
        ImGui::NewLine();
    else if (!zoomed)
        ImGui::TextDisabled("%s", right.c_str());
    else if (ImGui::TextLink(right.c_str()))
        ui.ask(act::look, viz::Camera{});
}

void placeholder(const Ui& ui, const std::string& text) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const ImVec2 size = ImGui::CalcTextSize(text.c_str(), nullptr, false, room.x);
    ImGui::SetCursorPos(ImGui::GetCursorPos() + (room - size) * ImVec2(0.5F, 0.45F));
    paragraph(text, ui.palette.quiet_ink);
}

void veil(const Ui& ui) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const ImVec2 centre =
        ImGui::GetCursorScreenPos() + room * ImVec2(0.5F, 0.45F) - ImVec2(0, 64 * ui.scale);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddCircleFilled(centre, 40 * ui.scale, packed(ui.palette[viz::Shade::read]));
    {
        const FontScope font(viz::Face::bold, 60);
        draw.AddText(centre - ImGui::CalcTextSize("?") / 2, packed(ui.palette.accent), "?");
    }
    placeholder(ui, "Answer to see the picture.");
}

void twin_title(const Ui& ui, const std::string& name, const Picture& picture) {
    const Status status = status_of(*picture.outcome->checked);
    const FontScope font(viz::Face::bold, body_size);
    paragraph(name + ": " + status.headline, color_of(ui, status.tone));
}

void draw_picture(Ui& ui, const Picture& picture, const MapContent& content, viz::Camera& camera) {
    const std::optional<MapClick> click = map_widget(ui, "map", content, camera);
    if (!click) return;
    if (click->layer != nullptr && click->layer->launch_at) {
        ui.ask(act::show_launch, click->layer->launch_at(click->site));
        return ui.ask(act::show, ViewChoice{});
    }
    const Selection selection =
        click->layer != nullptr ? selection_at(picture, *click->layer, click->site) : Selection{};
    ui.ask(act::select, selection);
    const Panel panel = ui.state.panel;
    if (selection.scope != Scope::nothing && (panel == Panel::findings || panel == Panel::source))
        ui.ask(act::open_panel, Panel::inspector);
}

void draw_pair(Ui& ui, const Picture& twin, const Picture& main, MapContent content,
               viz::Camera& camera) {
    const auto [twin_name, main_name] = comparison_names(ui.state);
    const ImVec2 half((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2, 0);
    // Of a lesson's variants the earlier stands on the left, whichever is the current one.
    const std::optional<OpenLesson>& open = ui.state.document.lesson;
    const bool main_first =
        ui.state.comparison == Comparison::variant && open->variant < other_variant(*open);
    content.twin = &twin.scene;
    for (const bool is_main : {main_first, !main_first}) {
        ImGui::BeginChild(is_main ? "main" : "twin", half, ImGuiChildFlags_NavFlattened);
        twin_title(ui, is_main ? main_name : twin_name, is_main ? main : twin);
        if (is_main)
            draw_picture(ui, main, content, camera);
        else
            draw_picture(ui, twin,
                         {.scene = twin.scene,
                          .twin = &main.scene,
                          .least_legend_height = content.least_legend_height},
                         camera);
        ImGui::EndChild();
        ImGui::SameLine();
        ui.cue = Cue::none; // both share the camera, which is to move once
    }
}

} // namespace

void MatricesPanel::draw(Ui& ui) {
    const State& state = ui.state;
    if (!state.presenting || !veiled(state)) view_bar(ui);
    const Picture* picture = state.main.picture.value.get();
    if (state.document.title.empty())
        return placeholder(ui, "Choose a lesson, or drop a .cu file here.");
    if (veiled(state)) return veil(ui);
    if (const auto& failure = state.main.picture.failure) return placeholder(ui, failure->message);
    if (state.main.outcome.value)
        draw_slice_bar(ui);
    else if (const Checked* checked = checked_of(state))
        return placeholder(ui, checked->execution.incomplete);
    if (picture == nullptr) return;
    if (picture->scene.layers.empty()) return placeholder(ui, picture->scene.axes);
    if (!draw_age(ui) && !state.presenting) caption(ui, *picture);

    const Picture* twin = state.twin.picture.value.get();
    MapContent content{.scene = picture->scene,
                       .overlay = overlay_of(state),
                       .least_legend_height = twin != nullptr ? 100.0F : 60.0F};
    const std::optional<BufferCell> cell = focus_of(*picture->outcome, state.selection).cell;
    if (std::exchange(revealed, cell) != cell && cell)
        content.reveal = {cell->buffer,
                          picture->outcome->subject->slicings[cell->buffer].site_of(cell->cell)};
    viz::Camera camera = state.camera;
    if (twin != nullptr)
        draw_pair(ui, *twin, *picture, content, camera);
    else
        draw_picture(ui, *picture, content, camera);
    // Showing everything needs no memory of a place, which would be wrong for the next shape.
    if (camera.zoom == 1) camera = {};
    if (camera != state.camera) ui.ask(act::look, camera);
}

} // namespace gridlens::window
