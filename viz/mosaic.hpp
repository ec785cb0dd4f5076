// Where slices stand in one heatmap: alone, or side by side in rows with gaps between them.
// A long vector is folded into rows.
#pragma once

#include <optional>
#include <vector>

#include "viz/pyramid.hpp"
#include "viz/slicing.hpp"

namespace gridlens::viz {

/// Turns sites into spots and back. Those of the first slice keep their numbers.
struct Mosaic {
    static constexpr std::int64_t far = std::int64_t{1} << 60;

    Box tile{{-far, -far}, {far, far}}; ///< the sites that are shown of each slice
    std::int64_t first = 0, count = 1;  ///< the slices
    std::int64_t per_row = 1;
    Cell stride;           ///< from one slice to the next below it, and beside it
    std::int64_t fold = 0; ///< unless it is 0, the tile is a single row, of which so many sites go
                           ///< to a row of spots

    [[nodiscard]] Cell offset_of(std::int64_t slice) const {
        return {(slice - first) / per_row * stride.row, (slice - first) % per_row * stride.column};
    }
    /// Of what sites_in() gives.
    [[nodiscard]] Cell offset_of(const SliceBox& part) const {
        if (fold == 0) return offset_of(part.slice);
        const std::int64_t row = floor_div(part.box.first.column, fold);
        return {row, -row * fold};
    }
    [[nodiscard]] Box extent() const;
    /// Nothing in a gap.
    [[nodiscard]] std::optional<Site> site_at(Cell spot) const;
    /// Empty if none of the sites is shown.
    [[nodiscard]] std::vector<Box> spots_of(const SliceBox& sites) const;
    /// The part of each slice, or of each fold, that lies within `spots`, row by row.
    [[nodiscard]] std::vector<SliceBox> sites_in(const Box& spots) const;

    /// Asks `shade_at(Site)` for every site.
    [[nodiscard]] Pyramid shaded(auto shade_at) const {
        return {extent(), [&](std::int64_t row, std::span<Shade> shades) {
                    for (const SliceBox& part : sites_in({{row, -far}, {row + 1, far}})) {
                        Shade* shade = shades.data() +
                                       (part.box.first + offset_of(part) - extent().first).column;
                        for (Site site{part.box.first, part.slice};
                             site.at.column < part.box.end.column; ++site.at.column)
                            *shade++ = shade_at(site);
                    }
                }};
    }
};

/// What the arrangement of a tensor's slices has to go by.
struct MosaicRoom {
    Cell largest_tile;         ///< among the tensors whose slices are to line up with these
    std::int64_t group = 1;    ///< so many slices belong together, and are best kept in one row
    std::int64_t heatmaps = 1; ///< in the scene, which is about square
};

/// `mosaic` with its slices in rows.
Mosaic side_by_side(Mosaic mosaic, const MosaicRoom& room);

} // namespace gridlens::viz
