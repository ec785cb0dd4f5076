#include "app/window/map_widget.hpp"

#include <cmath>

#include <imgui_internal.h>

#include "app/window/textures.hpp"
#include "app/window/widgets.hpp"
#include "viz/draw.hpp"

namespace gridlens::window {
namespace {

class WindowPainter final : public viz::Painter {
public:
    WindowPainter(Ui& ui, float scale)
        : Painter(ui.palette, scale), textures_(ui.textures), list_(*ImGui::GetWindowDrawList()) {}

    void fill(const viz::Rect& rect, viz::Color color) override {
        list_.AddRectFilled({rect.left, rect.top}, {rect.right, rect.bottom}, packed(color));
    }

    void image(const viz::Rect& rect, const viz::Rect& clip, std::span<const viz::Color> colors,
               int columns) override {
        list_.PushClipRect({clip.left, clip.top}, {clip.right, clip.bottom}, true);
        list_.AddImage(textures_.upload(colors, columns), {rect.left, rect.top},
                       {rect.right, rect.bottom});
        list_.PopClipRect();
    }

    void line(viz::Point from, viz::Point to, const viz::Rect& clip, float thickness,
              viz::Color color) override {
        list_.PushClipRect({clip.left, clip.top}, {clip.right, clip.bottom}, true);
        list_.AddLine({from.x, from.y}, {to.x, to.y}, packed(color), thickness);
        list_.PopClipRect();
    }

    void text(viz::Point top_left, std::string_view text, viz::Font font,
              viz::Color color) override {
        if (text.empty()) return;
        list_.AddText(font_of(font.face), font.height, {top_left.x, top_left.y}, packed(color),
                      text.data(), text.data() + text.size());
    }

    float width_of(std::string_view text, viz::Font font) override {
        if (text.empty()) return 0;
        return font_of(font.face)
            ->CalcTextSizeA(font.height, FLT_MAX, 0, text.data(), text.data() + text.size())
            .x;
    }

private:
    Textures& textures_;
    ImDrawList& list_;
};

viz::Point point_of(ImVec2 vector) { return {vector.x, vector.y}; }

/// Zooms and pans as the mouse and the shortcuts say. The widget's button is the last item.
void steer(const Ui& ui, const viz::Stage& stage, const MapContent& content, viz::Camera& camera) {
    const ImGuiIO& io = ImGui::GetIO();
    const std::vector<viz::Placement> placements = arrange(stage, camera);
    if (placements.empty()) return;
    if (ImGui::IsItemActive() && ImGui::IsMouseDragPastThreshold(ImGuiMouseButton_Left))
        if (const auto* held = placement_at(placements, point_of(io.MouseClickedPos[0])))
            pan(camera, *held, point_of(io.MouseDelta));
    for (const viz::Placement& placement : placements)
        if (content.reveal && placement.layer->buffer == content.reveal->first) {
            const auto [at, slice] = content.reveal->second;
            for (const viz::Box& spots : placement.layer->spots_of({viz::box_of(at), slice}))
                reveal(camera, placement, spots.first);
        }

    ImGui::SetItemKeyOwner(ImGuiKey_MouseWheelY);
    if (ImGui::IsItemHovered() && io.MouseWheel != 0)
        zoom_at(stage, camera, point_of(io.MousePos), std::pow(1.3, io.MouseWheel));
    if (ui.cue == Cue::zoom_in || ui.cue == Cue::zoom_out) {
        const viz::Rect& frame = placements.front().frame;
        zoom_at(stage, camera, {(frame.left + frame.right) / 2, (frame.top + frame.bottom) / 2},
                ui.cue == Cue::zoom_in ? 1.5 : 1 / 1.5);
    }
}

void show_tip(const Ui& ui, const viz::Tip& tip) {
    if (tip.title.empty() || !ImGui::BeginTooltip()) return;
    ImGui::PushTextWrapPos(520 * ui.scale);
    {
        const FontScope font(viz::Face::bold, body_size);
        paragraph(ui, tip.title);
    }
    if (!tip.facts.empty()) facts(ui, tip.facts);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

/// Where the legend needs less room than it had, it keeps that room, so that the heatmaps do not
/// jump as entries come and go during a drag.
float steady_height(float needed) {
    float& kept = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetItemID());
    kept = ImGui::IsAnyItemActive() ? std::max(kept, needed) : needed;
    return kept;
}

/// What is left of a widget for its heatmaps.
viz::Stage stage_in(Ui& ui, const MapContent& content, std::span<const viz::LegendEntry> legend,
                    const ImRect& area, float scale) {
    WindowPainter ruler(ui, scale);
    const auto height_of = [&](std::span<const viz::LegendEntry> entries) {
        return legend_height(ruler, entries, area.GetWidth());
    };
    const float below = std::max({height_of(legend), content.least_legend_height * scale,
                                  content.twin ? height_of(content.twin->legend) : 0});
    return {&content.scene,
            {area.Min.x, area.Min.y, area.Max.x - 4 * scale, area.Max.y - below - 8 * scale},
            scale,
            content.twin};
}

/// A presented picture gets type as large as leaves its cells no smaller than they would be
/// otherwise.
float scale_of_type(Ui& ui, const MapContent& content, std::span<const viz::LegendEntry> legend,
                    const ImRect& area) {
    const auto kept = [](const char* name) -> float& {
        return *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID(name));
    };
    if (!ui.state.presenting) {
        kept("plain width") = area.GetWidth();
        kept("plain height") = area.GetHeight();
        return kept("plain scale") = ui.scale;
    }
    const auto spot_pixels = [&](const ImRect& room, float scale) {
        viz::Camera whole;
        const auto placements = arrange(stage_in(ui, content, legend, room, scale), whole);
        return placements.empty() ? 0 : placements[0].x.spot_pixels * placements[0].y.spot_pixels;
    };
    const float plain = kept("plain scale");
    if (plain == 0) return ui.scale;
    const double least = spot_pixels({0, 0, kept("plain width"), kept("plain height")}, plain);
    float scale = ui.scale;
    while (scale > plain && spot_pixels(area, scale) < least) scale = std::max(plain, scale - 0.1F);
    return scale;
}

} // namespace

std::optional<MapClick> map_widget(Ui& ui, const char* id, const MapContent& content,
                                   viz::Camera& camera, ImVec2 size) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    size = ImMax(ImVec2(size.x > 0 ? size.x : room.x, size.y > 0 ? size.y : room.y), {1, 1});
    const ImVec2 from = ImGui::GetCursorScreenPos();
    const ImVec2 to = from + size;
    const bool released = ImGui::InvisibleButton(id, size);

    std::vector<viz::LegendEntry> legend = content.scene.legend;
    std::span<const viz::Highlight> highlights;
    if (content.overlay != nullptr) {
        std::ranges::move(content.overlay->legend_in(content.scene), std::back_inserter(legend));
        highlights = content.overlay->highlights;
    }
    WindowPainter painter(ui, scale_of_type(ui, content, legend, {from, to}));
    viz::Stage stage = stage_in(ui, content, legend, {from, to}, painter.scale());
    stage.area.bottom = to.y - steady_height(to.y - stage.area.bottom);

    steer(ui, stage, content, camera);
    const std::vector<viz::Placement> placements = arrange(stage, camera);
    for (const viz::Placement& placement : placements) draw_map(painter, placement, highlights);
    draw_legend(painter, legend,
                {from.x, to.y - legend_height(painter, legend, size.x), to.x, to.y});

    const bool dragged = ImGui::IsMouseDragPastThreshold(ImGuiMouseButton_Left);
    if (!ImGui::IsItemHovered() || (dragged && (released || ImGui::IsItemActive())))
        return std::nullopt;
    MapClick under;
    const viz::Point mouse = point_of(ImGui::GetMousePos());
    if (const viz::Placement* placement = placement_at(placements, mouse)) {
        const Cell spot = placement->spot_at(mouse);
        if (placement->layer->shades.at(spot) != viz::Shade::nothing) {
            under = {placement->layer, *placement->layer->mosaic.site_at(spot)};
            draw_frame(painter, placement->rect_of(viz::box_of(spot)).grown(1), placement->frame, 1,
                       ui.palette.ink);
            if (under.layer->tip) show_tip(ui, under.layer->tip(under.site));
        }
    }
    return released ? std::optional(under) : std::nullopt;
}

} // namespace gridlens::window
