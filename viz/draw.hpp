// Draws heatmaps and legends on any Painter. The cost follows the pixels, not the spots.
#pragma once

#include <span>

#include "viz/arrange.hpp"

namespace gridlens::viz {

/// One heatmap with its name, axes, borders, numbers, and those highlights that are meant for it.
void draw_map(Painter& painter, const Placement& placement, std::span<const Highlight> highlights);

/// The part of draw_map() that writes the name, the ticks and the names of the slices.
void draw_lettering(Painter& painter, const Placement& placement);

/// Marks `rect` as cells of that emphasis are marked, within `clip`.
void draw_emphasis(Painter& painter, Emphasis emphasis, const Rect& rect, const Rect& clip);

/// A frame that lies inside `rect`, as far as it is within `clip`.
void draw_frame(Painter& painter, const Rect& rect, const Rect& clip, float thickness, Color color);

/// Entries flow from left to right and wrap.
float legend_height(Painter& painter, std::span<const LegendEntry> legend, float width);
void draw_legend(Painter& painter, std::span<const LegendEntry> legend, const Rect& area);

} // namespace gridlens::viz
