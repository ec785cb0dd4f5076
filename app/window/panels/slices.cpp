// The strip above the heatmaps that says which result is shown, and which of its slices.
#include <cmath>

#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

void result_switch(Ui& ui, const Outcome& outcome, const std::vector<std::string>& names) {
    const viz::Subject& subject = *outcome.subject;
    const auto shown = std::ranges::find(
        names, subject.output ? subject.launch.buffers[*subject.output].name : "");
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("Output");
    ImGui::SameLine();
    if (const auto clicked =
            segments(ui, "result", names, static_cast<std::size_t>(shown - names.begin())))
        ui.ask(act::show_result, names[*clicked]);
}

/// Under the last item, a mark for each slice that has a finding.
void mark_troubled(const Ui& ui, const viz::Subject& subject, std::int64_t count) {
    const ImVec2 from = ImGui::GetItemRectMin() + ImVec2(2, 0);
    const ImVec2 to = ImGui::GetItemRectMax() - ImVec2(2, 1);
    const float each = (to.x - from.x) / static_cast<float>(count);
    float drawn = 0;
    for (const std::int64_t slice : subject.troubled) {
        const float left = std::floor(from.x + each * static_cast<float>(slice));
        if (left < drawn) continue;
        drawn = left + std::max(2.0F, std::floor(each) - 1);
        ImGui::GetWindowDrawList()->AddRectFilled({left, to.y - 3 * ui.scale}, {drawn, to.y},
                                                  packed(ui.palette.alarm));
    }
}

void slice_stepper(Ui& ui, const viz::Subject& subject) {
    const viz::Slicing& slicing = subject.slicings[*subject.stepped];
    const std::string& name = subject.launch.buffers[*subject.stepped].name;
    const float tight = 2 * ui.scale;
    const float arrow = ImGui::GetFrameHeight() + tight;
    same_line_if_fits(2 * arrow + button_width(name + slicing.name_of(slicing.count() - 1)));
    if (ImGui::ArrowButton("previous slice", ImGuiDir_Left)) ui.ask(act::step_slice, -1);
    hint(ui, "The previous slice ( [ )");
    ImGui::SameLine(0, tight);
    std::int64_t slice = current_slice(ui.state);
    if (scrubber("##slice", slice, slicing.count(), name + slicing.name_of(slice),
                 std::min(ImGui::GetContentRegionAvail().x - arrow, 260 * ui.scale)))
        ui.ask(act::show_slice, slice);
    mark_troubled(ui, subject, slicing.count());
    if (!subject.troubled.empty()) hint(ui, "Red marks the slices that have a finding.");
    ImGui::SameLine(0, tight);
    if (ImGui::ArrowButton("next slice", ImGuiDir_Right)) ui.ask(act::step_slice, 1);
    hint(ui, "The next slice ( ] )");
}

} // namespace

void draw_slice_bar(Ui& ui) {
    const Outcome& outcome = *ui.state.main.outcome.value;
    const std::vector<std::string> results = result_names(outcome.execution());
    if (results.size() > 1) result_switch(ui, outcome, results);
    if (!outcome.subject->stepped) return;

    static const std::string modes[]{"Side by side", "One slice"};
    const bool single = shown_slice(ui.state).has_value();
    if (results.size() > 1) same_line_if_fits(button_width(modes[0]) + button_width(modes[1]));
    if (const auto clicked = segments(ui, "slices", modes, single ? 1 : 0))
        ui.ask(act::show_side_by_side, *clicked == 0);
    hint(ui, "All slices of a tensor, or one at a time (S).");
    if (single) slice_stepper(ui, *outcome.subject);
}

} // namespace gridlens::window
