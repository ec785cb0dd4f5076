// The strip above the matrices: the verdict, and whatever can be done about it in one click.
#include <imgui_internal.h>

#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

/// Each verdict has a sign of its own, so that the verdict does not rest on colour.
void verdict_badge(const Ui& ui, Tone tone) {
    const float size = ImGui::GetFrameHeight();
    const ImVec2 centre = ImGui::GetCursorScreenPos() + ImVec2(size * 0.4F, size / 2);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const auto stroke = [&](std::initializer_list<ImVec2> points) {
        for (const ImVec2 point : points) draw.PathLineTo(centre + point * ui.scale);
        draw.PathStroke(packed(ui.palette.paper), 0, 2 * ui.scale);
    };
    const ImU32 color = packed(color_of(ui, tone));
    if (tone != Tone::unchecked) draw.AddCircleFilled(centre, 10 * ui.scale, color);
    if (tone == Tone::unchecked) {
        const FontScope font(viz::Face::bold, body_size);
        draw.AddCircle(centre, 9.5F * ui.scale, color, 0, 2 * ui.scale);
        draw.AddText(ImTrunc(centre - ImGui::CalcTextSize("?") / 2 + ImVec2(0.5F, 0)), color, "?");
    } else if (tone == Tone::good) {
        stroke({{-4.5F, 0}, {-1.5F, 3.5F}, {4.5F, -3.5F}});
    } else if (tone == Tone::bad) {
        stroke({{-4, -4}, {4, 4}});
        stroke({{4, -4}, {-4, 4}});
    } else if (tone == Tone::broken) {
        stroke({{0, -5.5F}, {0, 1.5F}});
        stroke({{0, 3.5F}, {0, 5.5F}});
    } else {
        stroke({{-4.5F, 0}, {4.5F, 0}});
    }
    ImGui::Dummy({size * 0.8F, size});
}

void progress(Ui& ui, const Standing& work) {
    const float width = 130 * ui.scale;
    same_line_at_right(width + ImGui::GetStyle().ItemSpacing.x + button_width("Cancel"));
    const float fraction = work.fraction > 0 ? static_cast<float>(work.fraction)
                                             : -static_cast<float>(ImGui::GetTime());
    ImGui::PushStyleColor(ImGuiCol_PlotHistogram, packed(ui.palette.accent.faded(80)));
    ImGui::ProgressBar(fraction, {width, 0}, "");
    ImGui::PopStyleColor();
    ImGui::RenderTextClipped(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                             work.stage.empty() ? "working" : work.stage.c_str(), nullptr, nullptr,
                             {0.5F, 0.5F});
    ImGui::SameLine();
    if (ImGui::Button("Cancel")) ui.ask(act::cancel);
}

} // namespace

bool draw_age(const Ui& ui) {
    const std::string why = why_picture_is_old(ui.state);
    const FontScope font(viz::Face::bold, small_size);
    if (!why.empty()) paragraph(why, ui.palette.caution);
    return !why.empty();
}

void draw_status(Ui& ui) {
    const State& state = ui.state;
    const Status status = status_of(state);
    const Standing* work = busiest(state);
    const std::optional<Cause> repair = repair_of(state);
    const bool can_undo = !state.document.undo.empty();
    const float buttons = work != nullptr ? 220 * ui.scale
                          : repair        ? button_width("Apply fix")
                          : can_undo      ? button_width("Undo")
                                          : 0;
    verdict_badge(ui, status.tone);
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    {
        const FontScope font(viz::Face::bold, body_size);
        ImGui::TextUnformatted(status.headline.c_str());
    }
    ImGui::SameLine();
    // The Findings panel has it all, so the detail may give way.
    if (ImGui::GetContentRegionAvail().x > buttons + button_width(status.detail))
        ImGui::TextDisabled("%s", status.detail.c_str());
    else
        ImGui::Dummy({});

    if (work != nullptr) {
        progress(ui, *work);
    } else if (repair) {
        same_line_at_right(buttons);
        if (primary_button(ui, "Apply fix")) ui.ask(act::apply_repair);
        hint(ui, repair->launch
                     ? "This launch passes (Ctrl+R):\n" + *repair->launch
                     : "Makes the edit that the source shows (Ctrl+R). Ctrl+Z undoes it.");
    } else if (can_undo) {
        same_line_at_right(buttons);
        if (ImGui::Button("Undo")) ui.ask(act::undo);
    }
}

} // namespace gridlens::window
