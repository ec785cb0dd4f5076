// The controls of a case: bug or fix, its sizes, its pitch and its launch line.
#include <bit>
#include <cmath>

#include <fmt/format.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "app/window/code_view.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "core/base/text.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

/// Whether the last item, which has just changed, had already done so since it was taken hold of.
bool continues_gesture() {
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiContext& context = *ImGui::GetCurrentContext();
    float& last_change = *storage.GetFloatRef(ImGui::GetID("last change"), -1);
    const auto now = static_cast<float>(context.Time);
    return std::exchange(last_change, now) >= now - context.LastActiveIdTimer - 1e-3F;
}

void variant_switch(Ui& ui, const OpenLesson& open) {
    std::vector<std::string> names;
    float needed = 0;
    for (const LessonVariant& variant : open.lesson.variants)
        needed += button_width(names.emplace_back(variant.name));
    if (names.size() < 2) return;
    const float room = ImGui::GetContentRegionAvail().x;
    if (needed <= room) {
        if (const auto clicked = segments(ui, "variant", names, open.variant, room))
            ui.ask(act::choose_variant, *clicked);
        return;
    }
    if (!begin_choice(ui, "##variant", names[open.variant], room)) return;
    for (std::size_t variant = 0; variant < names.size(); ++variant)
        if (ImGui::Selectable(as_label(names[variant]).c_str(), variant == open.variant))
            ui.ask(act::choose_variant, variant);
    ImGui::EndCombo();
}

/// A thin track with a round knob. Its range holds still while it is dragged.
bool size_slider(const Ui& ui, std::int64_t& value, float width) {
    int& top = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("top"));
    if (ImGui::GetActiveID() != ImGui::GetID("##slider"))
        top = static_cast<int>(std::bit_ceil(
            static_cast<std::uint32_t>(std::clamp<std::int64_t>(value + value / 8, 128, 1 << 20))));
    // The square root gives small sizes, where the edges are, more of the track.
    const auto span = static_cast<float>(top - 1);
    float place = std::sqrt(std::min(1.0F, static_cast<float>(value - 1) / span));

    for (const ImGuiCol part : {ImGuiCol_FrameBg, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive,
                                ImGuiCol_Border, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive})
        ImGui::PushStyleColor(part, 0U);
    ImGui::PushItemFlag(ImGuiItemFlags_NoTabStop, true); // Tab goes from number to number
    ImGui::SetNextItemWidth(width);
    const bool moved = ImGui::SliderFloat(
        "##slider", &place, 0, 1, "", ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    ImGui::PopItemFlag();
    ImGui::PopStyleColor(6);

    const float radius = 7 * ui.scale;
    const ImVec2 left(ImGui::GetItemRectMin().x + radius,
                      std::round((ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2));
    const ImVec2 right(ImGui::GetItemRectMax().x - radius, left.y);
    const ImVec2 knob = ImLerp(left, right, place);
    const ImVec2 half(0, 2 * ui.scale);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(left - half, right + half, packed(ui.palette.rule), half.y);
    draw.AddRectFilled(left - half, knob + half, packed(ui.palette.accent), half.y);
    draw.AddCircleFilled(knob, radius, packed(ui.palette.accent));
    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive())
        draw.AddCircleFilled(knob, radius - 2 * ui.scale, packed(ui.palette.paper));
    if (moved) value = 1 + std::lround(place * place * span);
    return moved;
}

void size_row(Ui& ui, const Size& size, float name_width, bool focused) {
    const float field = 62 * ui.scale;
    std::int64_t value = size.value;
    const auto report = [&] {
        if (value >= 1 && value != size.value)
            ui.ask(act::set_sizes, std::vector{Size{size.name, value}}, continues_gesture());
    };
    ImGui::PushID(size.name.c_str());
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(size.name.c_str());
    ImGui::SameLine(ImGui::GetCursorStartPos().x + name_width);
    if (size_slider(ui, value,
                    ImGui::GetContentRegionAvail().x - field - ImGui::GetStyle().ItemSpacing.x))
        report();
    ImGui::SameLine();
    ImGui::SetNextItemWidth(field);
    if (focused) ImGui::SetKeyboardFocusHere();
    if (ImGui::InputScalar("##number", ImGuiDataType_S64, &value)) report();
    ImGui::PopID();
}

void launch_field(Ui& ui, const Case& of) {
    const FontScope font(viz::Face::mono, code_size);
    const ImGuiStyle& style = ImGui::GetStyle();
    const float width = ImGui::GetContentRegionAvail().x;
    std::string line = of.launch.text;
    const float wrap = width - 2 * style.FramePadding.x - style.ScrollbarSize;
    const float height = ImGui::CalcTextSize(line.c_str(), nullptr, false, wrap).y;
    if (ui.cue == Cue::launch) ImGui::SetKeyboardFocusHere();
    const bool edited = ImGui::InputTextMultiline(
        "##launch", &line, {width, height + 2 * style.FramePadding.y + 2},
        ImGuiInputTextFlags_WordWrap | ImGuiInputTextFlags_CtrlEnterForNewLine);
    if (edited && line != of.launch.text) ui.ask(act::set_launch, line, continues_gesture());
}

void expectations(const Ui& ui, const Case& of) {
    if (of.pointers == Pointers::host) remark(ui, "The buffers lie in host memory.");
    std::vector<std::string> expected;
    if (!of.expect.text.empty()) expected.push_back("Expects " + of.expect.text);
    if (!of.reference.text.empty())
        expected.push_back(fmt::format("Expects the results of {}, in {}", of.reference.text,
                                       of.reference_source.path.filename().string()));
    for (const BufferSpec& buffer : of.buffers)
        if (!buffer.expected.path.empty())
            expected.push_back(fmt::format("Expects {} to be as in {}", buffer.name,
                                           buffer.expected.path.filename().string()));
    if (trimmed(of.expect.text) == no_formula)
        expected.front() = fmt::format("Values are waived: {}.", accesses_only);
    for (const std::string& sentence : expected) remark(ui, sentence);
    if (expected.empty()) {
        const FontScope font(viz::Face::text, small_size);
        paragraph("Nothing is expected, so values are not judged.", ui.palette.caution);
    }
    if (of.tolerance) remark(ui, fmt::format("Tolerates an error of {}", *of.tolerance));
    if (!of.require.text.empty()) remark(ui, "Requires " + of.require.text);
}

void saved_run(const Ui& ui, const Checked& saved) {
    const Execution& execution = saved.execution;
    remark(ui, "A saved run. It can be inspected, but not run at other sizes.");
    std::vector<viz::Tip::Fact> sizes;
    sizes.reserve(execution.sizes.size());
    for (const Size& size : execution.sizes)
        sizes.push_back({size.name, std::to_string(size.value)});
    if (!sizes.empty()) section(ui, "Shape");
    facts(ui, sizes);
    section(ui, execution.kind == Execution::Kind::kernel ? "Launch" : "Call");
    snippet(ui, execution.call);
    if (saved.of) expectations(ui, *saved.of);
}

} // namespace

void draw_setting(const Ui& ui) {
    const Case& of = *ui.state.document.of;
    std::string text;
    for (const Size& size : of.sizes) text += fmt::format("{}={} ", size.name, size.value);
    text += "\n" + of.launch.text;
    // The lesson's own words come first.
    if (snippet_height(text) + 16 * ui.scale > ImGui::GetContentRegionAvail().y) return;
    divider(ui);
    snippet(ui, text);
}

void draw_controls(Ui& ui) {
    const Document& document = ui.state.document;
    if (!document.saved_run.empty() && checked_of(ui.state)) saved_run(ui, *checked_of(ui.state));
    if (!document.of) return;
    const Case& of = *document.of;
    divider(ui);
    if (document.lesson) variant_switch(ui, *document.lesson);

    section(ui, "Shape");
    float name_width = 0;
    for (const Size& size : of.sizes) name_width = std::max(name_width, button_width(size.name));
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 3 * ui.scale);
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, 2 * ui.scale);
    for (const Size& size : of.sizes)
        size_row(ui, size, name_width - 8 * ui.scale,
                 ui.cue == Cue::sizes && &size == of.sizes.data());
    if (bool pitched = act::is_pitched(of); std::ranges::any_of(of.buffers, act::has_rows)) {
        if (ImGui::Checkbox("Pitched memory", &pitched)) ui.ask(act::set_pitched, pitched);
        hint(ui, "Pads each row, as cudaMallocPitch does. The kernel must then be given ld(A) or "
                 "pitch(A) in the launch.");
    }
    ImGui::PopStyleVar(2);
    if (ui.state.presenting) return;

    section(ui, act::calls_host_function(of) ? "Call" : "Launch");
    launch_field(ui, of);
    expectations(ui, of);
}

} // namespace gridlens::window
