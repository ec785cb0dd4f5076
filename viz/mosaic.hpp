// Where slices stand in one heatmap: alone, or side by side in rows with gaps between them.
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
    Cell stride; ///< from one slice to the next below it, and beside it

    [[nodiscard]] Cell offset_of(std::int64_t slice) const {
        return {(slice - first) / per_row * stride.row, (slice - first) % per_row * stride.column};
    }
    [[nodiscard]] Box extent() const;
    /// Nothing in a gap.
    [[nodiscard]] std::optional<Site> site_at(Cell spot) const;
    /// Empty if none of the sites is shown.
    [[nodiscard]] Box spots_of(const SliceBox& sites) const;
    /// The part of each slice that lies within `spots`, row by row.
    [[nodiscard]] std::vector<SliceBox> sites_in(const Box& spots) const;

    /// Asks `shade_at(Site)` for every site.
    [[nodiscard]] Pyramid shaded(auto shade_at) const {
        return {extent(), [&](std::int64_t row, std::span<Shade> shades) {
                    for (const auto& [box, slice] : sites_in({{row, -far}, {row + 1, far}})) {
                        Shade* shade = shades.data() + offset_of(slice).column;
                        for (Site site{box.first, slice}; site.at.column < box.end.column;
                             ++site.at.column)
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
