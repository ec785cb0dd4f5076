#include "app/window/map_widget.hpp"
#include "app/window/panels/studies.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

/// True if it was clicked.
bool draw_traffic_row(const Ui& ui, const inspect::LineTraffic& line, bool selected) {
    constexpr double notable_waste = 1.5;
    ImGui::TableNextColumn();
    const bool clicked = ImGui::Selectable(("line " + std::to_string(line.where.line)).c_str(),
                                           selected, ImGuiSelectableFlags_SpanAllColumns);
    ImGui::TableNextColumn();
    ImGui::TextUnformatted(access_words(line).c_str());
    ImGui::TableNextColumn();
    paragraph(describe(line),
              line.times_ideal() > notable_waste ? ui.palette.alarm : ui.palette.ink);
    return clicked;
}

/// The one that touches the selected cell's buffer, or else the most wasteful.
std::size_t line_to_show(const State& state) {
    const Traffic& traffic = *state.traffic.value;
    const Outcome& outcome = *state.main.outcome.value;
    const std::optional<BufferCell> cell = focus_of(outcome, state.selection).cell;
    if (state.selection.scope != Scope::cell || !cell) return traffic.most_wasteful;
    const auto found =
        std::ranges::find(traffic.lines, outcome.run.launch.buffers[cell->buffer].name,
                          &inspect::LineTraffic::memory);
    return found == traffic.lines.end() ? traffic.most_wasteful
                                        : static_cast<std::size_t>(found - traffic.lines.begin());
}

} // namespace

void TrafficPanel::draw(Ui& ui) {
    if (!ready(ui, ui.state.traffic, ui.state.traffic.value != nullptr)) return;
    const Traffic& traffic = *ui.state.traffic.value;
    remark(ui, traffic.scope);
    if (traffic.lines.empty()) {
        paragraph(ui, "This block touches no global or shared memory.");
        return;
    }
    if (chosen_in != ui.state.traffic.value || chosen_for != ui.state.selection)
        chosen = line_to_show(ui.state);
    chosen_in = ui.state.traffic.value;
    chosen_for = ui.state.selection;

    if (const FontScope font(viz::Face::text, small_size); ImGui::BeginTable("lines", 3)) {
        ImGui::TableSetupColumn("line", ImGuiTableColumnFlags_WidthFixed);
        ImGui::TableSetupColumn("access", ImGuiTableColumnFlags_WidthFixed);
        ImGui::TableSetupColumn("cost", ImGuiTableColumnFlags_WidthStretch);
        for (std::size_t index = 0; index < traffic.lines.size(); ++index) {
            ImGui::PushID(static_cast<int>(index));
            if (draw_traffic_row(ui, traffic.lines[index], index == chosen)) {
                chosen = index;
                ui.ask(act::point_at, traffic.lines[index].where);
            }
            ImGui::PopID();
        }
        ImGui::EndTable();
    }
    map_widget(ui, "request", {traffic.requests[chosen]}, camera, study_map_size(ui));
}

} // namespace gridlens::window
