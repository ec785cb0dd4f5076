// The kinds of diagram. Each gives a Drawing that has its outcome a scene, an overlay and a
// caption.
#pragma once

#include "app/window/model/diagrams.hpp"

namespace gridlens::window {

struct WarpView {
    ThreadId first_thread = 0;
    ThreadId selected = no_thread; ///< it need not be of this warp
    FragmentLabels labels{};
};

void draw_product(Drawing& drawing, const inspect::HeldProduct& product, const WarpView& view);
void draw_transfer(Drawing& drawing, const inspect::MovedMatrix& moved, const WarpView& view);
void draw_tile(Drawing& drawing, const inspect::TileMap& map);
void draw_stages(Drawing& drawing, const inspect::Pipeline& pipeline);

/// The rounds or passages of a block that are drawn at one time.
struct Page {
    std::size_t first = 0, end = 0;
    ThreadId first_thread = 0;
};

void draw_rounds(Drawing& drawing, const inspect::Rounds& rounds, const Page& page);
void draw_divergence(Drawing& drawing, const inspect::Divergence& divergence, const Page& page);

/// Pictures of stages and of tiles in playback agree on it.
inline constexpr auto in_flight_shade =
    static_cast<viz::Shade>(static_cast<int>(viz::Shade::first_category) + 2);

/// The key to viz::lane_shade(), which stands for lanes or for banks.
inline viz::LegendEntry lane_legend(std::string text) {
    return {.text = std::move(text),
            .sample = viz::LegendEntry::Sample::ramp,
            .shade = viz::Shade::first_lane,
            .low = "0",
            .high = std::to_string(viz::lane_shades - 1)};
}

/// "tile[3][8]"
inline std::string place_words(const Run& run, std::uint64_t address) {
    return to_string(*run.program, run.launch,
                     inspect::place_of(*run.program, run.launch, address));
}

} // namespace gridlens::window
