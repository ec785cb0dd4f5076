// Code on the screen: a listing with marked lines, and an editor that looks like it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "app/window/ui.hpp"

namespace gridlens::window {

struct LineMark {
    viz::Color color;
    std::string message;
    std::optional<std::size_t> finding; ///< what a click selects
};

/// By line number.
using LineMarks = std::map<int, LineMark>;

/// Fills the current window, in the current font. It tints line number `current`, and scrolls, if
/// need be, until `wanted` is in view; 0 is no line. The lines of `fix` stand below those that
/// they would replace. Returns the height of all lines.
float draw_listing(Ui& ui, const Listing& listing, const LineMarks& marks,
                   std::span<const source::Hunk> fix, int current, int wanted);

/// A line or two of code, such as a launch, coloured and broken between its clauses.
void snippet(const Ui& ui, std::string_view text);
float snippet_height(std::string_view text);

/// Returns the text if the user has changed it. `cursor_line`, unless it is 0, is where the cursor
/// goes once the editor has the keyboard; it is then set to 0.
std::optional<std::string> code_editor(const Ui& ui, std::string text, Language language,
                                       float height, int& cursor_line);

} // namespace gridlens::window
