// The parts that panels are made of. None takes its text as a format or hides what follows "##".
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "app/window/ui.hpp"

namespace gridlens::window {

/// Line heights at scale 1.
inline constexpr float body_size = 18, small_size = 16, heading_size = 21, code_size = 15;

ImU32 packed(viz::Color color);
ImFont* font_of(viz::Face face);
viz::Color color_of(const Ui& ui, Tone tone);

/// Sets the font until the end of the scope.
class FontScope {
public:
    FontScope(viz::Face face, float size) { ImGui::PushFont(font_of(face), size); }
    FontScope(const FontScope&) = delete;
    FontScope& operator=(const FontScope&) = delete;
    ~FontScope() { ImGui::PopFont(); }
};

/// Text that ImGui can take as a label and shows whole.
std::string as_label(std::string_view text);

/// These wrap at the panel's edge.
void paragraph(std::string_view text, viz::Color color);
void paragraph(const Ui& ui, std::string_view text);
void remark(const Ui& ui, std::string_view text); ///< small and quiet
void code(const Ui& ui, std::string_view text);
void heading(const Ui& ui, std::string_view text);
/// Lines with code between backticks.
void sentences(const Ui& ui, std::string_view text, float size, viz::Face face = viz::Face::text);
/// The same for paragraphs, in which only an empty line is a break.
void prose(const Ui& ui, std::string_view text);

/// A small title above a group of controls.
void section(const Ui& ui, std::string_view title);
/// A rule across the panel.
void divider(const Ui& ui);
/// Names and values in two columns.
void facts(const Ui& ui, std::span<const viz::Tip::Fact> list);
/// Explains the last item after a pause.
void hint(const Ui& ui, std::string_view text);
/// If there is no value to show yet, or making it failed, says so and returns false.
bool ready(const Ui& ui, const Standing& standing, bool has_value);

bool primary_button(const Ui& ui, std::string_view label);
/// A full-width row whose text wraps.
bool card(const Ui& ui, std::string_view title, std::string_view text, bool selected,
          std::optional<viz::Color> stripe = {});
/// Joined buttons, of which one is on. Returns the one that was clicked. `width` 0 fits the labels.
std::optional<std::size_t> segments(const Ui& ui, const char* id,
                                    std::span<const std::string> labels,
                                    std::optional<std::size_t> current, float width = 0);
/// A drop-down list, to be ended with ImGui::EndCombo() if it is open. `width` 0 fits `shown`.
bool begin_choice(const Ui& ui, const char* id, std::string_view shown, float width = 0);
/// A slider from 0 to `count - 1` that shows `caption` in place of its number.
bool scrubber(const char* id, std::int64_t& place, std::int64_t count, const std::string& caption,
              float width);
/// "line 7", which points the source panel at it.
void line_link(Ui& ui, const SourceLine& where);
/// Keeps the next item on this line if `width` more pixels fit there.
void same_line_if_fits(float width);
/// The same, and puts it against the right edge.
void same_line_at_right(float width);
float button_width(std::string_view label);

} // namespace gridlens::window
