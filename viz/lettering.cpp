// draw_lettering() of draw.hpp: what is written around a heatmap.
#include <cmath>

#include "viz/draw.hpp"

namespace gridlens::viz {
namespace {

Font tick_font(const Painter& painter) { return {Face::mono, std::round(13 * painter.scale())}; }
float tick_gap(const Painter& painter) { return 4 * painter.scale(); }

/// A step between ticks that leaves `least` pixels, and falls on block borders if there are any.
std::int64_t tick_step(const Axis& axis, double least, std::int64_t block) {
    const auto roomy = [&](std::int64_t step) {
        return static_cast<double>(step) * axis.spot_pixels >= least;
    };
    std::int64_t step = block > 1 && !roomy(1) && !roomy(block / 4) ? block : 1;
    while (!roomy(step)) step *= 2;
    return step;
}

struct Tick {
    float centre;
    std::int64_t index;
};

/// Along the top or the left. They start anew with each slice, and are `least` pixels apart.
std::vector<Tick> ticks_along(const Placement& placement, std::span<const SliceBox> slices,
                              std::int64_t Cell::* along, double least) {
    const Mosaic& mosaic = placement.layer->mosaic;
    const Axis& axis = along == &Cell::row ? placement.y : placement.x;
    if (mosaic.count > 1 &&
        static_cast<double>(mosaic.tile.size().*along) * axis.spot_pixels < least)
        return {};
    const std::int64_t step = tick_step(axis, least, placement.layer->borders.spacing.*along);
    std::vector<Tick> ticks;
    std::int64_t done = -1;
    for (const auto& [box, slice] : slices) {
        const std::int64_t offset = mosaic.offset_of(slice).*along;
        if (offset <= done) continue;
        done = offset;
        for (std::int64_t index = box.first.*along / step * step; index < box.end.*along;
             index += step) {
            const Tick tick{
                static_cast<float>(axis.pixel_of(offset + index) + axis.spot_pixels / 2), index};
            const auto crowded = [&] {
                return !ticks.empty() && tick.centre - ticks.back().centre < least - 1;
            };
            if (crowded() && ticks.back().index != 0) ticks.pop_back();
            if (!crowded()) ticks.push_back(tick);
        }
    }
    return ticks;
}

void draw_ticks(Painter& painter, const Placement& placement, std::span<const SliceBox> slices) {
    const Layer& layer = *placement.layer;
    const Rect& frame = placement.frame;
    const Font font = tick_font(painter);
    const Color ink = painter.palette().quiet_ink;
    const float gap = tick_gap(painter);
    const auto name_of = [](const std::vector<std::string>& names, std::int64_t index) {
        return names.empty() ? std::to_string(index) : names[static_cast<std::size_t>(index)];
    };

    float widest =
        painter.width_of(name_of(layer.column_names, slices[0].box.end.column - 1), font);
    for (const std::string& name : layer.column_names)
        widest = std::max(widest, painter.width_of(name, font));
    for (const auto [x, column] : ticks_along(placement, slices, &Cell::column, widest + 4 * gap)) {
        if (x < frame.left - 1 || x > frame.right) continue;
        const std::string name = name_of(layer.column_names, column);
        painter.text(
            {std::round(x - painter.width_of(name, font) / 2), frame.top - font.height - gap / 2},
            name, font, ink);
    }
    const float row_room = font.height + (layer.row_names.empty() ? 2 * gap : 0);
    for (const auto [y, row] : ticks_along(placement, slices, &Cell::row, row_room)) {
        if (y < frame.top - 1 || y > frame.bottom) continue;
        const std::string name = name_of(layer.row_names, row * std::max(layer.mosaic.fold, {1}));
        painter.text({std::round(frame.left - gap - painter.width_of(name, font)),
                      std::round(y - font.height / 2)},
                     name, font, ink);
    }
}

/// Above each slice, as far as there is room. Those of the topmost stay in view above the ticks.
void draw_slice_names(Painter& painter, const Placement& placement,
                      std::span<const SliceBox> slices) {
    const Layer& layer = *placement.layer;
    const Mosaic& mosaic = layer.mosaic;
    const Rect& frame = placement.frame;
    const Font font{Face::bold, std::round(15 * painter.scale())};
    const float gap = tick_gap(painter);
    const double across = static_cast<double>(mosaic.stride.column) * placement.x.spot_pixels;
    const double between =
        static_cast<double>(mosaic.stride.row - mosaic.tile.rows()) * placement.y.spot_pixels;
    const auto fits = [&](std::int64_t slice) {
        return painter.width_of(layer.slicing.name_of(slice), font) + gap <= across;
    };
    const bool all_fit = fits(layer.slicing.count() - 1);
    const std::int64_t top_row = mosaic.offset_of(slices[0].slice).row;

    Point taken{frame.left, -HUGE_VALF}; // where the last name ended
    for (const auto& [box, slice] : slices) {
        const bool topmost = mosaic.offset_of(slice).row == top_row;
        if (!topmost && between < font.height - gap) return;
        const Rect rect = placement.rect_on(slice, mosaic.tile);
        Point at{std::max(rect.left, frame.left), rect.top - font.height};
        if (topmost && at.y < frame.top)
            at.y = frame.top - tick_font(painter).height - font.height - gap / 2;
        const std::string name = layer.slicing.name_of(slice, !all_fit || !fits(slice));
        const float end = at.x + painter.width_of(name, font);
        if ((at.y == taken.y && at.x < taken.x) || end > frame.left + placement.title_width)
            continue;
        painter.text(at, name, font, painter.palette().ink);
        taken = {end + gap, at.y};
    }
}

void draw_title(Painter& painter, const Placement& placement) {
    const Layer& layer = *placement.layer;
    const float scale = painter.scale();
    const Font bold{Face::bold, std::round(19 * scale)};
    const Font plain{Face::text, std::round(16 * scale)};
    const float rise = 36 + (layer.mosaic.count > 1 ? slice_name_gutter : 0);
    const Point at{placement.frame.left, std::round(placement.frame.top - rise * scale)};
    const std::string name =
        layer.name + (layer.shows_one_slice() ? layer.slicing.name_of(layer.mosaic.first) : "");
    painter.text(at, name, bold, painter.palette().ink);
    const float indent = std::round(painter.width_of(name, bold) + 7 * scale);
    // Clauses are dropped from the end until the rest fits.
    std::string_view subtitle = layer.subtitle;
    while (!subtitle.empty() &&
           indent + painter.width_of(subtitle, plain) > placement.title_width) {
        const std::size_t clause = subtitle.rfind(", ");
        subtitle = subtitle.substr(0, clause == std::string_view::npos ? 0 : clause);
    }
    painter.text({at.x + indent, at.y + std::round(2.4F * scale)}, subtitle, plain,
                 painter.palette().quiet_ink);
}

} // namespace

void draw_lettering(Painter& painter, const Placement& placement) {
    draw_title(painter, placement);
    const std::vector<SliceBox> slices = placement.visible_slices();
    if (slices.empty()) return;
    draw_ticks(painter, placement, slices);
    if (placement.layer->mosaic.count > 1) draw_slice_names(painter, placement, slices);
}

} // namespace gridlens::viz
