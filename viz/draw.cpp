#include "viz/draw.hpp"

#include <cmath>

namespace gridlens::viz {
namespace {

// In pixels at scale 1.
constexpr double smallest_mark = 2; ///< however far out, a bad spot is drawn this large
constexpr double smallest_ruled_spot = 6, smallest_ruled_pixel = 24;
constexpr double smallest_bordered_block = 9;
constexpr double smallest_framed_slice = 24; ///< below that, a frame would hide its cells
constexpr double smallest_labelled_spot = 13;

float hairline(const Painter& painter) { return std::max(1.0F, std::floor(painter.scale())); }

void fill_within(Painter& painter, const Rect& rect, const Rect& clip, Color color) {
    const Rect shown = rect.within(clip);
    if (shown.width() > 0 && shown.height() > 0) painter.fill(shown, color);
}

void draw_shades(Painter& painter, const Placement& placement) {
    const auto grain = [&](const Axis& axis) {
        return static_cast<std::int64_t>(
            std::ceil(smallest_mark * painter.scale() / axis.spot_pixels));
    };
    const Patch patch = placement.layer->shades.patch(placement.visible(),
                                                      {grain(placement.y), grain(placement.x)});
    if (patch.shades.empty()) return;
    std::vector<Color> colors(patch.shades.size());
    std::ranges::transform(patch.shades, colors.begin(),
                           [&palette = painter.palette()](Shade shade) { return palette[shade]; });
    for (std::size_t at = 0; placement.layer->pixel && at < colors.size(); ++at) {
        const auto [row, column] = std::lldiv(static_cast<long long>(at), patch.columns);
        const Cell spot =
            patch.box.first + Cell{row * patch.grain.row, column * patch.grain.column};
        colors[at] = placement.layer->pixel({spot}).value_or(colors[at]);
    }
    // The last row and column may stand for fewer spots than the rest. Sharing the extent evenly
    // moves a mark by less than its own size, where clipping could hide it.
    const Box box = overlap(patch.box, placement.layer->shades.extent());
    painter.image(placement.rect_of(box), placement.frame, colors, static_cast<int>(patch.columns));
}

void draw_rules(Painter& painter, const Placement& placement) {
    const Box visible = placement.visible();
    const Rect& frame = placement.frame;
    const float width = hairline(painter);
    const Color color = painter.palette().paper.faded(150);
    const double least =
        (placement.layer->pixel ? smallest_ruled_pixel : smallest_ruled_spot) * painter.scale();
    if (placement.x.spot_pixels >= least)
        for (std::int64_t column = visible.first.column; column < visible.end.column; ++column) {
            const float x = placement.rect_of(box_of({0, column})).left;
            fill_within(painter, {x, frame.top, x + width, frame.bottom}, frame, color);
        }
    if (placement.y.spot_pixels >= least)
        for (std::int64_t row = visible.first.row; row < visible.end.row; ++row) {
            const float y = placement.rect_of(box_of({row, 0})).top;
            fill_within(painter, {frame.left, y, frame.right, y + width}, frame, color);
        }
}

/// Along an empty box of spots.
void draw_edge(Painter& painter, const Placement& placement, const Box& edge, float width,
               Color color) {
    const Rect line = placement.rect_of(edge);
    fill_within(painter, {line.left, line.top, line.right + width, line.bottom + width},
                placement.frame.grown(width), color);
}

void draw_borders(Painter& painter, const Placement& placement) {
    const Layer& layer = *placement.layer;
    const Borders& borders = layer.borders;
    const double across = static_cast<double>(borders.spacing.column) * placement.x.spot_pixels;
    const double down = static_cast<double>(borders.spacing.row) * placement.y.spot_pixels;
    if (!borders || std::min(across, down) < smallest_bordered_block * painter.scale()) return;
    for (const Box& edge : layer.block_edges(placement.visible(), placement.visible_slices()))
        draw_edge(painter, placement, edge, hairline(painter), painter.palette().ink.faded(170));
}

/// Round the cells, where other spots surround them.
void draw_matrix_frames(Painter& painter, const Placement& placement) {
    const Layer& layer = *placement.layer;
    const float width = hairline(painter);
    const Color ink = painter.palette().ink;
    const Box tile =
        layer.mosaic.count > 1 || layer.mosaic.fold > 0 ? layer.mosaic.tile : layer.shades.extent();
    if (layer.matrix.empty() || layer.matrix == tile) return;
    if (layer.mosaic.fold > 0) {
        if (placement.x.spot_pixels < smallest_bordered_block * painter.scale() / 3) return;
        const auto inside = [&](Site site) { return layer.matrix.contains(site.at) ? 0 : -1; };
        for (const Box& edge : edges_between(layer.mosaic, placement.visible(), inside))
            draw_edge(painter, placement, edge, 2 * width, ink);
        return;
    }
    for (const SliceBox& visible : placement.visible_slices()) {
        const bool is_slice = visible.slice >= 0 && visible.slice < layer.slicing.count();
        const Rect matrix = placement.rect_on(visible.slice, layer.matrix);
        const bool tiny = layer.mosaic.count > 1 && std::max(matrix.width(), matrix.height()) <
                                                        smallest_framed_slice * painter.scale();
        if (is_slice && !tiny)
            draw_frame(painter, matrix.grown(width), placement.frame.grown(width), 2 * width, ink);
    }
}

void draw_links(Painter& painter, const Placement& placement) {
    const auto middle = [&](std::int64_t column) {
        return static_cast<float>(placement.x.pixel_of(column) + placement.x.spot_pixels / 2);
    };
    const Box visible = placement.visible();
    const float thickness =
        std::clamp(static_cast<float>(placement.x.spot_pixels) / 10, 0.5F, 2 * painter.scale());
    for (const auto& [from, to] : placement.layer->links)
        if (!overlap(hull(box_of(from), box_of(to)), visible).empty())
            painter.line(
                {middle(from.column), static_cast<float>(placement.y.pixel_of(from.row + 1))},
                {middle(to.column), static_cast<float>(placement.y.pixel_of(to.row))},
                placement.frame, thickness,
                painter.palette().ink.faded(from.column == to.column ? 130 : 210));
}

struct Figure {
    Cell spot;
    std::string value, instead_of;
};

/// All the numbers in view, or none: a scattered few would mislead. The odd long one is dots.
std::vector<Figure> figures_of(const Placement& placement, int characters, bool two_lines) {
    const Box visible = placement.visible();
    const std::int64_t most_left_out = visible.rows() * visible.columns() / 20;
    std::vector<Figure> figures;
    std::int64_t left_out = 0;
    for (Cell spot = visible.first; spot.row < visible.end.row; ++spot.row)
        for (spot.column = visible.first.column; spot.column < visible.end.column; ++spot.column) {
            const std::optional<Site> site = placement.layer->mosaic.site_at(spot);
            const std::optional<Label> label = site ? placement.layer->label(*site) : std::nullopt;
            if (!label) continue;
            Figure figure{spot, number_within(label->value, characters)};
            if (!label->word.empty())
                figure.value = std::ssize(label->word) <= characters ? label->word : "";
            if (two_lines && label->instead_of)
                figure.instead_of = number_within(*label->instead_of, characters - 2);
            if (figure.value.empty()) {
                if (++left_out > most_left_out) return {};
                figure.value = "..";
            }
            figures.push_back(std::move(figure));
        }
    return figures;
}

void draw_labels(Painter& painter, const Placement& placement) {
    const Layer& layer = *placement.layer;
    const auto width = static_cast<float>(placement.x.spot_pixels);
    const auto height = static_cast<float>(placement.y.spot_pixels);
    const float scale = painter.scale();
    const float side = std::min(width, height);
    if (!layer.label || side < smallest_labelled_spot * scale) return;
    const Font font{Face::mono, std::round(std::clamp(side * 0.3F, 12 * scale, 18 * scale))};
    const float advance = painter.width_of("0", font);
    const auto characters = static_cast<int>(std::min(width - 2 * scale, 0.9F * width) / advance);

    for (const Figure& figure : figures_of(placement, characters, height > 2.3F * font.height)) {
        const Rect rect = placement.rect_of(box_of(figure.spot));
        const Color shade = painter.palette()[layer.shades.at(figure.spot)];
        const Color ink = ink_on(layer.pixel ? layer.pixel({figure.spot}).value_or(shade) : shade);
        const auto write = [&](const std::string& text, float top, Color color) {
            const float length = advance * static_cast<float>(text.size());
            const Point at{std::round((rect.left + rect.right - length) / 2), std::round(top)};
            if (placement.frame.contains(at) &&
                placement.frame.contains({at.x + length - 1, at.y + font.height - 2}))
                painter.text(at, text, font, color);
        };
        const float middle = (rect.top + rect.bottom) / 2;
        write(figure.value, middle - font.height * (figure.instead_of.empty() ? 0.5F : 1), ink);
        if (!figure.instead_of.empty())
            write("(" + figure.instead_of + ")", middle, ink.faded(200));
    }
}

void draw_highlight(Painter& painter, const Placement& placement, const Highlight& highlight) {
    const float least = 4 * painter.scale();
    const Layer& layer = *placement.layer;
    const Box visible = placement.visible();
    for (SliceBox cells : highlight.cells) {
        // Around the matrix, a layer with the launch has threads, and not padding.
        if (layer.borders && !highlight.of_threads) cells.box = overlap(cells.box, layer.matrix);
        for (const Box& spots : layer.spots_of(cells)) {
            if (overlap(spots, visible).empty()) continue;
            Rect rect = placement.rect_of(overlap(spots, visible));
            rect.right = std::max(rect.right, rect.left + least);
            rect.bottom = std::max(rect.bottom, rect.top + least);
            draw_emphasis(painter, highlight.emphasis, rect, placement.frame.grown(least));
        }
    }
}

} // namespace

void draw_frame(Painter& painter, const Rect& rect, const Rect& clip, float thickness,
                Color color) {
    const Rect inner = rect.grown(-thickness);
    fill_within(painter, {rect.left, rect.top, rect.right, inner.top}, clip, color);
    fill_within(painter, {rect.left, inner.bottom, rect.right, rect.bottom}, clip, color);
    fill_within(painter, {rect.left, inner.top, inner.left, inner.bottom}, clip, color);
    fill_within(painter, {inner.right, inner.top, rect.right, inner.bottom}, clip, color);
}

void draw_emphasis(Painter& painter, Emphasis emphasis, const Rect& rect, const Rect& clip) {
    const Palette& palette = painter.palette();
    const float line = hairline(painter);
    const auto tint = [&](Color color) {
        fill_within(painter, rect, clip, color.faded(130));
        draw_frame(painter, rect, clip, line, color);
    };
    // Ink alone is lost on purple and red, which is where it matters.
    const auto outline = [&](const Rect& edge) {
        draw_frame(painter, edge.grown(2 * line), clip, 2 * line, palette.paper);
        draw_frame(painter, edge, clip, 2 * line, palette.ink);
    };
    switch (emphasis) {
    case Emphasis::selected:
        draw_frame(painter, rect.grown(3 * line), clip, 4 * line, palette.paper);
        draw_frame(painter, rect.grown(2 * line), clip, 2 * line, palette.ink);
        break;
    case Emphasis::related:
        fill_within(painter, rect, clip, palette.ink.faded(40));
        outline(rect);
        break;
    case Emphasis::earlier: fill_within(painter, rect, clip, palette.accent.faded(45)); break;
    case Emphasis::read: tint(palette.accent); break;
    case Emphasis::misread:
        // It often lies on a stray, which is red already.
        tint(palette[Shade::stray_write]);
        outline(rect.grown(line));
        break;
    case Emphasis::missed:
        fill_within(painter, rect, clip, palette[Shade::missing].faded(150));
        draw_frame(painter, rect, clip, line, palette.caution);
        break;
    }
}

void draw_map(Painter& painter, const Placement& placement, std::span<const Highlight> highlights) {
    draw_shades(painter, placement);
    draw_rules(painter, placement);
    draw_borders(painter, placement);
    draw_matrix_frames(painter, placement);
    draw_links(painter, placement);
    for (const Highlight& highlight : highlights)
        if (highlight.shows_on(*placement.layer)) draw_highlight(painter, placement, highlight);
    draw_labels(painter, placement);
    draw_lettering(painter, placement);
}

} // namespace gridlens::viz
