// The scenes of one launch as a page's data. A page cannot run anything, so it takes along what
// hovering and clicking will say: for every spot of a small run, and around the worst of a large
// one.
#pragma once

#include "app/page/document.hpp"
#include "app/shown/picture.hpp"

namespace gridlens::page {

/// A Launch of web/data.d.ts, with the principal views and `view`, which it opens on. `cell` is
/// selected, if given. A page that has several of these tells each how many `share` its room.
Json launch_data(const SharedOutcome& outcome, const ViewChoice& view, std::optional<Cell> cell,
                 std::size_t share, const Control& control);

/// 0xRRGGBB
inline int colour_data(viz::Color colour) {
    return colour.red << 16 | colour.green << 8 | colour.blue;
}

} // namespace gridlens::page
