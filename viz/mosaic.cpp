#include "viz/mosaic.hpp"

#include <cmath>

namespace gridlens::viz {
namespace {

/// So that the scene's heatmaps, one above the other, come out about square.
std::int64_t slices_per_row(std::int64_t count, const MosaicRoom& room) {
    constexpr double leeway = 1.7; // a single row, or whole groups, are worth smaller spots
    const Cell tile = room.largest_tile + Cell{1, 1};
    const double ideal = std::sqrt(static_cast<double>(count * room.heatmaps * tile.row) /
                                   static_cast<double>(tile.column));
    if (static_cast<double>(count) <= ideal * leeway) return count;
    const std::int64_t unit = static_cast<double>(room.group) <= ideal * leeway ? room.group : 1;
    return unit * std::max<std::int64_t>(1, std::lround(ideal / static_cast<double>(unit)));
}

} // namespace

Box Mosaic::extent() const {
    if (fold > 0)
        return {{floor_div(tile.first.column, fold), 0},
                {floor_div(tile.end.column - 1, fold) + 1, fold}};
    const Cell last{(count - 1) / per_row * stride.row, (per_row - 1) * stride.column};
    return {tile.first, tile.end + last};
}

std::optional<Site> Mosaic::site_at(Cell spot) const {
    const std::vector<SliceBox> found = sites_in(box_of(spot));
    if (found.empty()) return std::nullopt;
    return Site{found[0].box.first, found[0].slice};
}

std::vector<Box> Mosaic::spots_of(const SliceBox& sites) const {
    const Box shown = overlap(sites.box, tile);
    if (sites.slice < first || sites.slice >= first + count || shown.empty()) return {};
    if (fold == 0) return {shifted(shown, offset_of(sites.slice))};
    // The end of a row, whole rows, and the start of a row.
    std::vector<Box> boxes;
    for (std::int64_t at = shown.first.column; at < shown.end.column;) {
        const Cell spot = Cell{0, at} + offset_of(SliceBox{box_of({0, at})});
        const std::int64_t left = shown.end.column - at;
        const Cell size = spot.column == 0 && left >= fold
                              ? Cell{left / fold, fold}
                              : Cell{1, std::min(left, fold - spot.column)};
        boxes.push_back({spot, spot + size});
        at += size.row * size.column;
    }
    return boxes;
}

std::vector<SliceBox> Mosaic::sites_in(const Box& spots) const {
    const Box within = overlap(spots, extent());
    if (within.empty()) return {};
    std::vector<SliceBox> parts;
    for (std::int64_t row = within.first.row; fold > 0 && row < within.end.row; ++row)
        if (const Box part = overlap(
                {{0, row * fold + within.first.column}, {1, row * fold + within.end.column}}, tile);
            !part.empty())
            parts.push_back({part, first});
    if (fold > 0) return parts;
    if (count == 1) return {{within, first}};
    const Cell from = within.first - tile.first;
    const Cell last = within.end - tile.first - Cell{1, 1};
    for (std::int64_t row = from.row / stride.row; row <= last.row / stride.row; ++row)
        for (std::int64_t column = from.column / stride.column;
             column <= last.column / stride.column && row * per_row + column < count; ++column) {
            const std::int64_t slice = first + row * per_row + column;
            const Box part = overlap(shifted(within, offset_of(slice) * -1), tile);
            if (!part.empty()) parts.push_back({part, slice});
        }
    return parts;
}

Mosaic side_by_side(Mosaic mosaic, const MosaicRoom& room) {
    mosaic.per_row = slices_per_row(mosaic.count, room);
    const Cell tile{mosaic.tile.rows(), std::max(mosaic.tile.columns(), room.largest_tile.column)};
    // Gaps are counted in spots, which are the smaller the more there are. Those between rows hold
    // the names of the slices.
    const std::int64_t rows = (mosaic.count + mosaic.per_row - 1) / mosaic.per_row;
    const std::int64_t side =
        std::max(mosaic.per_row * tile.column, rows * room.largest_tile.row * room.heatmaps);
    mosaic.stride = tile + Cell{std::min(1 + side / 20, 3 + tile.row / 2),
                                std::min(1 + side / 60, 1 + tile.column / 4)};
    return mosaic;
}

} // namespace gridlens::viz
