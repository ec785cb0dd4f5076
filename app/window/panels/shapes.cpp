#include "app/window/map_widget.hpp"
#include "app/window/panels/studies.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

/// Choosing the size of the other axis swaps the two.
void choose_axis(Ui& ui, const char* label, const ShapeQuery& shown, std::string ShapeQuery::* axis,
                 std::string ShapeQuery::* other) {
    if (!begin_choice(ui, label, shown.*axis, 90 * ui.scale)) return;
    for (const Size& size : ui.state.document.of->sizes) {
        if (!ImGui::Selectable(as_label(size.name).c_str(), size.name == shown.*axis)) continue;
        ShapeQuery query = shown;
        if (size.name == shown.*other) query.*other = shown.*axis;
        query.*axis = size.name;
        ui.ask(act::set(&State::shape_query, query));
    }
    ImGui::EndCombo();
}

} // namespace

void ShapesPanel::draw(Ui& ui) {
    const State& state = ui.state;
    if (!state.document.of) {
        paragraph(ui,
                  "Only a case can be tried at other shapes. Save this launch as a case first.");
        return;
    }
    if (!ready(ui, state.shape_map, state.shape_map.value != nullptr)) return;
    const ShapeMap& map = *state.shape_map.value;
    if (map.axes.size() > 1) {
        const ShapeQuery shown{map.axes[0].size, map.axes[1].size};
        choose_axis(ui, "down", shown, &ShapeQuery::down, &ShapeQuery::across);
        ImGui::SameLine(0, 16 * ui.scale);
        choose_axis(ui, "across", shown, &ShapeQuery::across, &ShapeQuery::down);
    }
    if (map.summary.empty())
        remark(ui,
               state.shape_map.busy ? "Trying shapes…" : "Stopped before all shapes were tried.");
    else
        remark(ui, map.summary);

    Overlay overlay;
    if (const auto spot = map.spot_of(*state.document.of))
        overlay.highlights = {
            {map.scene.layers[0].name, viz::Emphasis::selected, {{viz::box_of(*spot)}}}};
    const auto click = map_widget(ui, "shapes", {map.scene, &overlay}, camera, study_map_size(ui));
    if (click && click->layer != nullptr && click->layer->matrix.contains(click->site.at))
        ui.ask(act::set_sizes, map.sizes_at(click->site.at), false);
}

} // namespace gridlens::window
