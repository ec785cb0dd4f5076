#include <cmath>

#include "viz/draw.hpp"

namespace gridlens::viz {
namespace {

using Sample = LegendEntry::Sample;

/// The sizes of a legend's parts on one painter.
struct LegendMetrics {
    Font font;
    float swatch, strip, gap, line;

    explicit LegendMetrics(float scale)
        : font{Face::text, std::round(16 * scale)}, swatch(std::round(12 * scale)),
          strip(std::round(64 * scale)), gap(std::round(5 * scale)), line(std::round(20 * scale)) {}
};

float entry_width(Painter& painter, const LegendEntry& entry) {
    const LegendMetrics metrics(painter.scale());
    const float text = painter.width_of(entry.text, metrics.font) + metrics.gap;
    if (entry.sample == Sample::categories) return text + metrics.strip;
    if (entry.sample != Sample::ramp) return text + metrics.swatch;
    return text + painter.width_of(entry.low + entry.high, metrics.font) + metrics.strip +
           2 * metrics.gap;
}

void draw_entry(Painter& painter, const LegendEntry& entry, Point at) {
    const LegendMetrics metrics(painter.scale());
    const Palette& palette = painter.palette();
    const auto write = [&](const std::string& text) {
        painter.text(at, text, metrics.font, palette.quiet_ink);
        at.x += std::round(painter.width_of(text, metrics.font)) + metrics.gap;
    };
    const auto next_rect = [&](float width) {
        const float top = at.y + std::round((metrics.font.height - metrics.swatch) / 2);
        const Rect rect{at.x, top, at.x + width, top + metrics.swatch};
        at.x += width + metrics.gap;
        return rect;
    };
    const auto strip = [&](Shade first, std::size_t count) {
        const Rect rect = next_rect(metrics.strip);
        painter.image(rect, rect,
                      std::span(palette.shades).subspan(static_cast<std::size_t>(first), count),
                      static_cast<int>(count));
    };

    if (entry.sample == Sample::ramp) {
        write(entry.text);
        write(entry.low);
        strip(entry.shade, entry.shade == Shade::first_lane ? lane_shades : ramp_steps);
        write(entry.high);
        return;
    }
    if (entry.sample == Sample::categories) {
        strip(Shade::first_category, category_count);
    } else if (const Rect rect = next_rect(metrics.swatch); entry.sample == Sample::emphasis) {
        draw_emphasis(painter, entry.emphasis, rect, rect);
    } else {
        painter.fill(rect, palette[entry.shade]);
        draw_frame(painter, rect, rect, 1,
                   palette.ink.faded(entry.sample == Sample::border ? 200 : 40));
    }
    write(entry.text);
}

/// Calls `place(entry, offset)` for each entry, and returns the height of all.
float flow(Painter& painter, std::span<const LegendEntry> legend, float width, auto place) {
    const LegendMetrics metrics(painter.scale());
    Point at;
    for (const LegendEntry& entry : legend) {
        const float needed = std::ceil(entry_width(painter, entry));
        if (at.x > 0 && at.x + needed > width) at = {0, at.y + metrics.line};
        place(entry, at);
        at.x += needed + 3 * metrics.gap;
    }
    return at.y + metrics.line;
}

} // namespace

float legend_height(Painter& painter, std::span<const LegendEntry> legend, float width) {
    return flow(painter, legend, width, [](const LegendEntry&, Point) {});
}

void draw_legend(Painter& painter, std::span<const LegendEntry> legend, const Rect& area) {
    flow(painter, legend, area.width(), [&](const LegendEntry& entry, Point offset) {
        draw_entry(painter, entry, {area.left + offset.x, area.top + offset.y});
    });
}

} // namespace gridlens::viz
