#include "app/window/widgets.hpp"

#include <cmath>

#include <fmt/format.h>
#include <imgui_internal.h>

#include "core/base/text.hpp"

namespace gridlens::window {
namespace {

ImVec2 size_of(std::string_view text, float wrap_width = -1) {
    return ImGui::CalcTextSize(text.data(), text.data() + text.size(), false, wrap_width);
}

void write_at(ImVec2 at, std::string_view text, viz::Color color, float wrap_width = 0) {
    if (text.empty()) return;
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, ImTrunc(at), packed(color), text.data(),
                                        text.data() + text.size(), wrap_width);
}

/// With its space. "(2, 5)" and "8 × 8" are one word each.
std::size_t word_length(std::string_view text) {
    std::size_t space = text.find(' ');
    for (; space != std::string_view::npos; space = text.find(' ', space + 1)) {
        const std::string_view word = text.substr(0, space);
        const bool in_tuple = word.starts_with('(') && word.ends_with(',') && word.size() < 12 &&
                              word.find(')') == std::string_view::npos;
        if (!in_tuple && !word.ends_with("×") && !text.substr(space).starts_with(" ×")) break;
    }
    return std::min(space, text.size() - 1) + 1;
}

/// Lays text out in lines that break only at spaces, with code between backticks in its own font.
class Typesetter {
public:
    /// With no `origin` it only measures.
    Typesetter(const Ui& ui, std::optional<ImVec2> origin, float width, float size,
               viz::Face face = viz::Face::text)
        : ui_(ui), origin_(origin), width_(width), size_(size), face_(face) {}

    /// Returns the height of all that has been set.
    float set(std::string_view text) {
        const FontScope font(face_, size_);
        line_ = std::round(ImGui::GetFontSize() * 1.08F);
        for (const std::string_view line : split(text, '\n')) {
            const std::vector<std::string_view> pieces = split(line, '`');
            for (std::size_t index = 0; index < pieces.size(); ++index) {
                const bool is_code = index % 2 == 1;
                const std::string_view next =
                    is_code && index + 1 < pieces.size() ? pieces[index + 1] : "";
                add(pieces[index], is_code, size_of(next.substr(0, next.find(' '))).x);
            }
            at_ = {0, at_.y + line_};
        }
        return at_.y;
    }

private:
    /// `tail` is the width of what follows with no space between, and must share the last line.
    void add(std::string_view text, bool is_code, float tail) {
        const FontScope font(is_code ? viz::Face::mono : face_, size_ - (is_code ? 1.5F : 0));
        if (is_code && size_of(text).x + tail <= width_) return put(text, true, tail);
        while (!text.empty()) {
            const std::size_t end = word_length(text);
            put(text.substr(0, end), is_code, end == text.size() ? tail : 0);
            text.remove_prefix(end);
        }
    }

    void put(std::string_view word, bool is_code, float tail) {
        const float needed = size_of(trimmed(word)).x;
        if (at_.x > 0 && at_.x + needed + tail > width_) at_ = {0, at_.y + line_};
        const float wrap = needed > width_ ? width_ : 0; // a path, say, that no line can hold
        if (origin_)
            write_at(*origin_ + at_ + ImVec2(0, is_code ? ui_.scale : 0), word,
                     is_code ? ui_.palette.accent : ui_.palette.ink, wrap);
        if (wrap > 0) at_.y += size_of(word, wrap).y - ImGui::GetFontSize();
        at_.x += size_of(word).x;
    }

    const Ui& ui_;
    std::optional<ImVec2> origin_;
    ImVec2 at_;
    float width_, size_, line_ = 0;
    viz::Face face_;
};

} // namespace

ImU32 packed(viz::Color color) { return IM_COL32(color.red, color.green, color.blue, color.alpha); }

ImFont* font_of(viz::Face face) { return ImGui::GetIO().Fonts->Fonts[static_cast<int>(face)]; }

viz::Color color_of(const Ui& ui, Tone tone) {
    switch (tone) {
    case Tone::good: return ui.palette.accent;
    case Tone::bad: return ui.palette.alarm;
    case Tone::broken:
    case Tone::unchecked: return ui.palette.caution;
    case Tone::neutral: break;
    }
    return ui.palette.quiet_ink;
}

std::string as_label(std::string_view text) {
    std::string label(text);
    replace_all(label, "#", "#\u200B"); // a space of no width
    return label;
}

void paragraph(std::string_view text, viz::Color color) {
    if (text.empty()) return;
    ImGui::PushStyleColor(ImGuiCol_Text, packed(color));
    // A tooltip has no edge of its own, and has set where to wrap.
    ImGui::PushTextWrapPos(std::max(0.0F, ImGui::GetCurrentWindow()->DC.TextWrapPos));
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
}

void paragraph(const Ui& ui, std::string_view text) { paragraph(text, ui.palette.ink); }

void remark(const Ui& ui, std::string_view text) {
    const FontScope font(viz::Face::text, small_size);
    paragraph(text, ui.palette.quiet_ink);
}

void code(const Ui& ui, std::string_view text) {
    const FontScope font(viz::Face::mono, code_size);
    paragraph(ui, text);
}

void heading(const Ui& ui, std::string_view text) {
    const FontScope font(viz::Face::bold, heading_size);
    paragraph(ui, text);
}

void prose(const Ui& ui, std::string_view text) {
    while (!text.empty()) {
        const std::size_t end = std::min(text.find("\n\n"), text.size());
        std::string flowing(trimmed(text.substr(0, end)));
        replace_all(flowing, "\n", " ");
        text.remove_prefix(std::min(end + 2, text.size()));

        sentences(ui, flowing, body_size);
    }
}

void sentences(const Ui& ui, std::string_view text, float size, viz::Face face) {
    if (text.empty()) return;
    const float width = ImGui::GetContentRegionAvail().x;
    ImGui::Dummy({width, Typesetter(ui, ImGui::GetCursorScreenPos(), width, size, face).set(text)});
}

void section(const Ui& ui, std::string_view title) {
    if (ImGui::GetCursorPosY() > ImGui::GetCursorStartPos().y + ImGui::GetScrollY())
        ImGui::Dummy({0, 2 * ui.scale});
    const FontScope font(viz::Face::bold, small_size);
    paragraph(title, ui.palette.quiet_ink);
}

void divider(const Ui& ui) {
    const ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, std::round(2 * ui.scale));
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + ImVec2(ImGui::GetContentRegionAvail().x, 1),
                                              packed(ui.palette.rule));
    ImGui::Dummy({0, 5 * ui.scale});
}

void facts(const Ui& ui, std::span<const viz::Tip::Fact> list) {
    const FontScope font(viz::Face::text, small_size);
    float names = 0;
    for (const viz::Tip::Fact& fact : list) names = std::max(names, size_of(fact.name).x);
    const float values = ImGui::GetCursorPosX() + names + 12 * ui.scale;
    ImGui::BeginGroup();
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 2 * ui.scale);
    for (const viz::Tip::Fact& fact : list) {
        paragraph(fact.name, ui.palette.quiet_ink);
        ImGui::SameLine();
        ImGui::SetCursorPosX(values);
        code(ui, fact.value);
    }
    ImGui::PopStyleVar();
    ImGui::EndGroup();
}

void hint(const Ui& ui, std::string_view text) {
    if (text.empty() || !ImGui::BeginItemTooltip()) return;
    {
        const FontScope font(viz::Face::text, small_size);
        ImGui::PushTextWrapPos(380 * ui.scale);
        paragraph(ui, text);
        ImGui::PopTextWrapPos();
    }
    ImGui::EndTooltip();
}

bool ready(const Ui& ui, const Standing& standing, bool has_value) {
    if (standing.failure) {
        paragraph(standing.failure->message, ui.palette.caution);
        return false;
    }
    if (!has_value)
        remark(ui, standing.busy        ? "Working…"
                   : standing.cancelled ? "Cancelled."
                                        : "No thread ran, so there is nothing to show here.");
    return has_value;
}

bool primary_button(const Ui& ui, std::string_view label) {
    const viz::Palette& palette = ui.palette;
    ImGui::PushStyleColor(ImGuiCol_Text, packed(palette.paper));
    ImGui::PushStyleColor(ImGuiCol_Border, packed(palette.accent));
    ImGui::PushStyleColor(ImGuiCol_Button, packed(palette.accent));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, packed(mix(palette.accent, palette.ink, 0.2)));
    ImGui::PushStyleColor(ImGuiCol_ButtonActive, packed(mix(palette.accent, palette.ink, 0.4)));
    const bool pressed = ImGui::Button(as_label(label).c_str());
    ImGui::PopStyleColor(5);
    return pressed;
}

bool card(const Ui& ui, std::string_view title, std::string_view text, bool selected,
          std::optional<viz::Color> stripe) {
    const viz::Palette& palette = ui.palette;
    const ImVec2 inset = ImVec2(stripe ? 12 : 9, 5) * ui.scale;
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const float wrap = width - inset.x - 6 * ui.scale;
    const float text_height = Typesetter(ui, std::nullopt, wrap, body_size - 1).set(text);
    const FontScope bold(viz::Face::bold, body_size - 1);
    const float title_height = title.empty() ? 0 : size_of(title, wrap).y;
    const ImVec2 size(width, title_height + text_height + 2 * inset.y);

    ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
    const bool pressed = ImGui::InvisibleButton("card", size, ImGuiButtonFlags_EnableNav);
    ImGui::PopID();
    const double tint = selected ? 0.12 : ImGui::IsItemHovered() ? 0.06 : 0;
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const float rounding = ImGui::GetStyle().FrameRounding;
    draw.AddRectFilled(at, at + size, packed(mix(palette.paper, palette.accent, tint)), rounding);
    draw.AddRect(at, at + size, packed(selected ? palette.accent : palette.rule), rounding);
    if (stripe)
        draw.AddRectFilled(at, at + ImVec2(4 * ui.scale, size.y), packed(*stripe), rounding,
                           ImDrawFlags_RoundCornersLeft);
    write_at(at + inset, title, palette.ink, wrap);
    Typesetter(ui, at + inset + ImVec2(0, title_height), wrap, body_size - 1).set(text);
    return pressed;
}

std::optional<std::size_t> segments(const Ui& ui, const char* id,
                                    std::span<const std::string> labels,
                                    std::optional<std::size_t> current, float width) {
    const viz::Palette& palette = ui.palette;
    const ImGuiStyle& style = ImGui::GetStyle();
    float words = 0;
    for (const std::string& label : labels) words += size_of(label).x;
    const auto count = static_cast<float>(labels.size());
    const float padding = width > 0 ? (width - words) / count : 2.5F * style.FramePadding.x;
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const ImVec2 end = ImTrunc(start + ImVec2(words + count * padding, ImGui::GetFrameHeight()));
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(start, end, packed(mix(palette.panel, palette.rule, 0.6)),
                       style.FrameRounding);

    std::optional<std::size_t> clicked;
    ImGui::PushID(id);
    ImGui::BeginGroup();
    float x = start.x;
    for (std::size_t index = 0; index < labels.size(); ++index) {
        const ImVec2 from(std::floor(x), start.y);
        x += size_of(labels[index]).x + padding;
        const ImVec2 to(std::min(std::floor(x), end.x), end.y);
        if (index > 0) ImGui::SameLine(0, 0);
        ImGui::PushID(static_cast<int>(index));
        if (ImGui::InvisibleButton("segment", to - from, ImGuiButtonFlags_EnableNav))
            clicked = index;
        ImGui::PopID();
        const bool on = index == current;
        if (on) {
            draw.AddRectFilled(from, to, packed(palette.paper), style.FrameRounding);
            draw.AddRect(from, to, packed(palette.accent), style.FrameRounding);
        }
        write_at(from + ImVec2(padding / 2, style.FramePadding.y), labels[index],
                 on                       ? palette.accent
                 : ImGui::IsItemHovered() ? palette.ink
                                          : mix(palette.quiet_ink, palette.ink, 0.35));
    }
    ImGui::EndGroup();
    ImGui::PopID();
    return clicked;
}

bool begin_choice(const Ui& ui, const char* id, std::string_view shown, float width) {
    const float height = ImGui::GetFrameHeight();
    if (width == 0) width = button_width(shown) + 0.7F * height;
    const ImVec2 tip = ImGui::GetCursorScreenPos() + ImVec2(width - 0.5F * height, 0.58F * height);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    ImGui::SetNextItemWidth(width);
    const bool open = ImGui::BeginCombo(
        id, as_label(shown).c_str(), ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLargest);
    for (const ImVec2 point : {ImVec2(-4, -4), ImVec2(), ImVec2(4, -4)})
        draw.PathLineTo(tip + point * ui.scale);
    draw.PathStroke(packed(ui.palette.quiet_ink), 0, 1.5F * ui.scale);
    return open;
}

bool scrubber(const char* id, std::int64_t& place, std::int64_t count, const std::string& caption,
              float width) {
    const std::int64_t first = 0;
    const std::int64_t last = count - 1;
    ImGui::SetNextItemWidth(width);
    const bool moved =
        ImGui::SliderScalar(id, ImGuiDataType_S64, &place, &first, &last, "",
                            ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    const ImVec2 corner = ImGui::GetItemRectMin();
    const ImVec2 size = ImGui::CalcTextSize(caption.c_str());
    ImGui::GetWindowDrawList()->AddText(
        {corner.x + std::round((width - size.x) / 2), corner.y + ImGui::GetStyle().FramePadding.y},
        ImGui::GetColorU32(ImGuiCol_Text), caption.c_str());
    return moved;
}

void line_link(Ui& ui, const SourceLine& where) {
    ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
    if (ImGui::TextLink(fmt::format("line {}", where.line).c_str())) ui.ask(act::point_at, where);
    ImGui::PopID();
}

void same_line_if_fits(float width) {
    ImGui::SameLine();
    if (ImGui::GetContentRegionAvail().x < width) ImGui::NewLine();
}

void same_line_at_right(float width) {
    same_line_if_fits(width);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                         std::max(0.0F, ImGui::GetContentRegionAvail().x - width));
}

float button_width(std::string_view label) {
    return size_of(label).x + 2 * ImGui::GetStyle().FramePadding.x;
}

} // namespace gridlens::window
