#include "app/window/code_view.hpp"

#include <cmath>

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "app/window/widgets.hpp"
#include "core/base/text.hpp"

namespace gridlens::window {
namespace {

viz::Color syntax_color(const Ui& ui, Syntax syntax) {
    const bool dark = ui.state.settings.dark;
    switch (syntax) {
    case Syntax::keyword:
    case Syntax::directive: return viz::rgb(dark ? 0xC9A5F5 : 0x7438B8);
    case Syntax::cuda: return ui.palette.accent;
    case Syntax::number:
    case Syntax::text: return viz::rgb(dark ? 0x7FD6B9 : 0x0B7561);
    case Syntax::comment: return ui.palette.quiet_ink;
    case Syntax::plain: break;
    }
    return ui.palette.ink;
}

float code_advance() { return ImGui::GetFontBaked()->GetCharAdvance('0'); }

/// The room for the line numbers.
float gutter_for(std::size_t lines) {
    return std::round(code_advance() * (static_cast<float>(std::to_string(lines).size()) + 2));
}

/// `at` is where the line's text begins.
void draw_in_gutter(ImDrawList& draw, ImVec2 at, const std::string& text, viz::Color color) {
    at.x -= code_advance() * static_cast<float>(text.size() + 1);
    draw.AddText(at, packed(color), text.c_str());
}

void draw_line_number(const Ui& ui, ImDrawList& draw, ImVec2 at, int number) {
    draw_in_gutter(draw, at, std::to_string(number), ui.palette.quiet_ink.faded(170));
}

void draw_code(const Ui& ui, ImDrawList& draw, ImVec2 at, std::string_view text,
               std::span<const Syntax> syntax, const Row& row) {
    at.x += code_advance() * static_cast<float>(row.indent);
    for (std::size_t first = row.first, next = first; first < row.end; first = next) {
        while (next < row.end && syntax[next] == syntax[first]) ++next;
        const char* from = text.data() + first;
        const char* to = text.data() + next;
        draw.AddText(at, packed(syntax_color(ui, syntax[first])), from, to);
        at.x += ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), FLT_MAX, 0, from, to).x;
    }
}

std::size_t columns_in(float width) {
    return static_cast<std::size_t>(std::max(12.0F, width / code_advance()));
}

/// Calls `place(line, row, y)` for each row, and returns the height of all.
float lay_out_snippet(std::string_view text, auto place) {
    const FontScope font(viz::Face::mono, code_size);
    const Listing listing = list_source("", text);
    float y = 0;
    for (const ListedLine& line : listing.lines)
        for (const Row& row : rows_of(line, columns_in(ImGui::GetContentRegionAvail().x), false)) {
            place(line, row, y);
            y += ImGui::GetFontSize();
        }
    return y;
}

/// What lies under a line of a listing: its tint, and the button that tells of its mark.
void draw_line_ground(Ui& ui, const ImRect& line, const LineMark* mark, bool current) {
    if (mark == nullptr && !current) return;
    const viz::Color color = mark != nullptr ? mark->color : ui.palette.accent;
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(line.Min, line.Max, packed(color.faded(current ? 48 : 24)));
    draw.AddRectFilled(line.Min, {line.Min.x + 3 * ui.scale, line.Max.y}, packed(color));
    if (mark == nullptr) return;

    ImGui::SetCursorScreenPos(line.Min);
    ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
    if (ImGui::InvisibleButton("line", line.GetSize()) && mark->finding)
        ui.ask(act::select, Selection{.scope = Scope::finding, .finding = *mark->finding});
    ImGui::PopID();
    hint(ui, mark->message);
}

/// Puts the cursor at the start of the line that UserData numbers, once.
int place_cursor(ImGuiInputTextCallbackData* field) {
    int& line = *static_cast<int*>(field->UserData);
    if (line == 0) return 0;
    int place = 0;
    while (line > 1 && place < field->BufTextLen) line -= field->Buf[place++] == '\n' ? 1 : 0;
    field->CursorPos = field->SelectionStart = field->SelectionEnd = place;
    line = 0;
    return 0;
}

/// Dear ImGui's field has one colour. So the last one was drawn in clear ink, and this writes over
/// it, in the rows that it has just indexed.
void colour_field(const Ui& ui, std::string_view text, Language language, ImVec2 padding) {
    const ImGuiWindow& field = *ImGui::GetCurrentWindow()->DC.ChildWindows.back();
    if (field.SkipItems) return;
    const ImVector<int>& starts = ImGui::GetCurrentContext()->InputTextLineIndex.Offsets;
    const std::vector<Syntax> syntax = syntax_of(text, language);
    ImDrawList& draw = *field.DrawList;
    draw.PushClipRect(field.InnerClipRect.Min, field.InnerClipRect.Max);
    ImVec2 at = field.Pos + padding - field.Scroll;
    for (int index = 0, number = 0; index < starts.Size; ++index, at.y += ImGui::GetFontSize()) {
        Row row{std::min(static_cast<std::size_t>(starts[index]), text.size())};
        row.end = std::min(text.find('\n', row.first), text.size());
        if (index + 1 < starts.Size)
            row.end = std::min(row.end, static_cast<std::size_t>(starts[index + 1]));
        if (row.first == 0 || text[row.first - 1] == '\n') draw_line_number(ui, draw, at, ++number);
        draw_code(ui, draw, at, text, syntax, row);
    }
    draw.PopClipRect();
}

} // namespace

float draw_listing(Ui& ui, const Listing& listing, const LineMarks& marks,
                   std::span<const source::Hunk> fix, int current, int wanted) {
    const float row_height = std::round(ImGui::GetFontSize() * 1.13F);
    const float gutter = gutter_for(listing.lines.size()) + (fix.empty() ? 0 : code_advance());
    const float width = ImGui::GetContentRegionAvail().x;
    // Wrapping that depended on the scroll bar could make it come and go.
    const float room = ImGui::GetWindowWidth() - ImGui::GetStyle().ScrollbarSize - gutter;
    const std::size_t columns = columns_in(room);
    const bool tight = wants_tight_indents(listing, columns);
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const float top = ImGui::GetScrollY(), bottom = top + ImGui::GetWindowHeight();
    ImDrawList& draw = *ImGui::GetWindowDrawList();

    float y = 4 * ui.scale;
    // A line of the fix has no number.
    const auto add_line = [&](const ListedLine& line, int number, const LineMark* mark, bool goes) {
        const std::vector<Row> rows = rows_of(line, columns, tight);
        const float height = row_height * static_cast<float>(rows.size());
        if (number > 0 && number == wanted && (y < top || y + 2 * height + row_height > bottom))
            ImGui::SetScrollY(row_height * std::floor((y - (bottom - top) / 3) / row_height));
        ImVec2 at = origin + ImVec2(0, y);
        y += height;
        if (y < top || y - height >= bottom) return;

        draw_line_ground(ui, {at, at + ImVec2(width, height)}, mark, number == current || goes);
        at.x += gutter;
        if (number == 0)
            draw_in_gutter(draw, at, "+", mark->color);
        else if (goes)
            draw_in_gutter(draw, at, "-" + std::to_string(number), mark->color);
        else
            draw_line_number(ui, draw, at, number);
        for (const Row& row : rows) {
            draw_code(ui, draw, at, line.text, line.syntax, row);
            at.y += row_height;
        }
    };
    const LineMark going{ui.palette.alarm, "The fix takes this line away."};
    const LineMark coming{syntax_color(ui, Syntax::number),
                          "The fix. It is not in the file until you apply it."};
    for (int number = 1; number <= std::ssize(listing.lines) + 1; ++number) {
        if (!fix.empty() && number == fix[0].line + std::ssize(fix[0].old_lines)) {
            const Listing added = list_source("", joined(fix[0].new_lines, ""));
            for (const ListedLine& line : added.lines) add_line(line, 0, &coming, true);
            fix = fix.subspan(1);
        }
        if (number > std::ssize(listing.lines)) break;
        const bool goes = !fix.empty() && number >= fix[0].line;
        const auto mark = marks.find(number);
        add_line(listing.lines[static_cast<std::size_t>(number - 1)], number,
                 mark != marks.end() ? &mark->second
                 : goes              ? &going
                                     : nullptr,
                 goes);
    }
    ImGui::SetCursorScreenPos(origin);
    ImGui::Dummy({0, y + 4 * ui.scale});
    return ImGui::GetItemRectSize().y;
}

void snippet(const Ui& ui, std::string_view text) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::Dummy({0, lay_out_snippet(text, [&](const ListedLine& line, const Row& row, float y) {
                      draw_code(ui, *ImGui::GetWindowDrawList(), at + ImVec2(0, y), line.text,
                                line.syntax, row);
                  })});
}

float snippet_height(std::string_view text) {
    return lay_out_snippet(text, [](auto&&...) {});
}

std::optional<std::string> code_editor(const Ui& ui, std::string text, Language language,
                                       float height, int& cursor_line) {
    const FontScope font(viz::Face::mono, code_size);
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n') + 1);
    const ImVec2 padding(gutter_for(lines), std::round(5 * ui.scale));
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, padding);
    ImGui::PushStyleColor(ImGuiCol_Text, 0U);
    const bool changed =
        ImGui::InputTextMultiline("##editor", &text, {-FLT_MIN, height},
                                  ImGuiInputTextFlags_AllowTabInput | ImGuiInputTextFlags_WordWrap |
                                      ImGuiInputTextFlags_CallbackAlways,
                                  place_cursor, &cursor_line);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    colour_field(ui, text, language, padding);
    // Escape makes the field put its first text back, which would throw the edit away.
    if (!changed || !ImGui::IsItemActive() || ImGui::IsKeyPressed(ImGuiKey_Escape))
        return std::nullopt;
    return text;
}

} // namespace gridlens::window
