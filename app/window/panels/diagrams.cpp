// The list of a block's diagrams in its tab, and the chosen one in the middle of the window.
#include <fmt/format.h>

#include "app/window/map_widget.hpp"
#include "app/window/panels/studies.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"
#include "core/inspect/requests.hpp"

namespace gridlens::window {
namespace {

void draw_diagram_bar(Ui& ui, const Drawing& drawing) {
    DiagramChoice choice = ui.state.diagram;
    choice.name = drawing.name;
    if (ImGui::Button("Back to matrices")) ui.ask(act::show, ui.state.view);
    if (drawing.has_fragments) {
        ImGui::SameLine();
        const std::vector<std::string> labels(fragment_label_names.begin(),
                                              fragment_label_names.end());
        if (const auto clicked =
                segments(ui, "labels", labels, static_cast<std::size_t>(choice.labels))) {
            choice.labels = static_cast<FragmentLabels>(*clicked);
            ui.ask(act::set(&State::diagram, choice));
        }
        hint(ui, "What the cells of a fragment say");
    }
    if (drawing.turn_words.empty()) return;
    const float width = button_width(drawing.turn_words) + 12 * ui.scale;
    same_line_if_fits(width);
    auto turn = static_cast<std::int64_t>(drawing.turn);
    if (drawing.turns == 1) {
        ImGui::AlignTextToFramePadding();
        ImGui::TextDisabled("%s", drawing.turn_words.c_str());
    } else if (scrubber("##turn", turn, static_cast<std::int64_t>(drawing.turns),
                        drawing.turn_words, width)) {
        choice.turn = static_cast<std::size_t>(turn);
        ui.ask(act::set(&State::diagram, choice));
    }
}

void follow_click(Ui& ui, const Drawing& drawing, const MapClick& click) {
    if (click.layer == nullptr) return;
    if (!drawing.column_lines.empty())
        return ui.ask(act::point_at,
                      drawing.column_lines[static_cast<std::size_t>(click.site.at.column)]);
    if (!drawing.row_lines.empty())
        return ui.ask(act::point_at,
                      drawing.row_lines[static_cast<std::size_t>(click.site.at.row)]);
    const ThreadId thread = click.layer->thread_at ? click.layer->thread_at(click.site) : no_thread;
    if (thread != no_thread)
        ui.ask(act::select, thread_selection(drawing.outcome->run.launch, thread));
}

void draw_warp_choice(Ui& ui, const LoggedBlock& block) {
    const Launch& launch = block.outcome->run.launch;
    const std::int64_t threads = launch.block.count();
    const std::int64_t warps = (threads + inspect::warp_lanes - 1) / inspect::warp_lanes;
    const ThreadId selected = focus_of(*block.outcome, ui.state.selection).thread;
    std::int64_t number = block.log.block;
    std::int64_t warp = selected == no_thread ? 0 : selected % threads / inspect::warp_lanes;
    const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    ImGui::BeginDisabled(launch.grid.count() == 1);
    bool moved =
        scrubber("##block", number, launch.grid.count(), block_words(launch, number), half);
    ImGui::EndDisabled();
    ImGui::SameLine();
    ImGui::BeginDisabled(warps == 1);
    moved = scrubber("##warp", warp, warps, fmt::format("warp {}", warp), half) || moved;
    ImGui::EndDisabled();
    if (!moved) return;
    const auto first = static_cast<ThreadId>(number * threads + warp * inspect::warp_lanes);
    ui.ask(act::select, thread_selection(launch, first, Scope::warp));
}

} // namespace

void draw_diagram_list(Ui& ui) {
    const State& state = ui.state;
    if (!ready(ui, state.diagrams, state.diagrams.value != nullptr)) return;
    const Diagrams& diagrams = *state.diagrams.value;
    draw_warp_choice(ui, *diagrams.block);
    if (const BlockLog& log = diagrams.block->log; log.truncated || !log.keeps_all())
        remark(ui, "This is only the first part of the block.");

    const inspect::Diagram* shown = &inspect::diagram_to_show(diagrams.list, state.diagram.name);
    if (!ImGui::BeginTable("diagrams", 2)) return;
    ImGui::TableSetupColumn("what", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableSetupColumn("line", ImGuiTableColumnFlags_WidthFixed);
    for (const inspect::Diagram& diagram : diagrams.list) {
        ImGui::PushID(diagram.name.c_str());
        ImGui::TableNextColumn();
        if (ImGui::Selectable(as_label(diagram.title).c_str(), &diagram == shown,
                              ImGuiSelectableFlags_SpanAllColumns))
            ui.ask(act::show_diagram, diagram.name);
        ImGui::TableNextColumn();
        ImGui::TextDisabled("line %d", diagram.where.line);
        ImGui::PopID();
    }
    ImGui::EndTable();
}

void draw_diagram(Ui& ui) {
    const State& state = ui.state;
    const Drawing& drawing = *state.drawing.value;
    draw_diagram_bar(ui, drawing);
    if (!draw_age(ui) && !state.presenting) remark(ui, drawing.caption);
    viz::Camera camera = state.diagram_camera;
    // In large type, the 32 rows of a fragment would have no room for their labels.
    constexpr float legible_height = 570;
    const float fitting = std::max(1.0F, ImGui::GetContentRegionAvail().y / legible_height);
    const float scale = std::exchange(ui.scale, std::min(ui.scale, fitting));
    const auto click = map_widget(ui, "diagram", {drawing.scene, &drawing.overlay}, camera);
    ui.scale = scale;
    if (click) follow_click(ui, drawing, *click);
    if (camera.zoom == 1) camera = {};
    if (camera != state.diagram_camera) ui.ask(act::set(&State::diagram_camera, camera));
}

} // namespace gridlens::window
