// draw_divergence() of drawings.hpp: a block's threads across, and the lines that they ran down.
#include <algorithm>

#include <fmt/format.h>

#include "app/window/model/drawings.hpp"
#include "core/check/words.hpp"
#include "core/inspect/requests.hpp"

namespace gridlens::window {
namespace {

using inspect::Divergence;
using inspect::warp_lanes;
using viz::Shade;

std::string lines_of(const Divergence::Passage& passage) {
    const int first = passage.where.line;
    return first == passage.last_line ? fmt::format("line {}", first)
                                      : fmt::format("lines {}-{}", first, passage.last_line);
}

Shade shade_of(const Divergence& divergence, Cell spot) {
    const Divergence::Passage& passage = divergence.passages[static_cast<std::size_t>(spot.row)];
    if (std::ranges::binary_search(passage.threads, spot.column)) return Shade::good;
    return divergence.splits(passage, spot.column / warp_lanes) ? Shade::missing : Shade::idle;
}

} // namespace

void draw_divergence(Drawing& drawing, const Divergence& divergence, const Page& page) {
    const auto passages = std::span(divergence.passages).subspan(page.first, page.end - page.first);
    const auto shown = std::make_shared<const Divergence>(
        divergence.block_threads, std::vector(passages.begin(), passages.end()));
    viz::Layer layer{.name = "Threads",
                     .subtitle = "a warp is split " + counted(divergence.split_count(), "time"),
                     .matrix = {{}, {std::ssize(passages), divergence.block_threads}}};
    layer.shades =
        viz::Pyramid::of(layer.matrix, [&](Cell spot) { return shade_of(*shown, spot); });
    layer.borders = {
        {warp_lanes, warp_lanes}, {}, [](viz::Site site) { return site.at.column / warp_lanes; }};
    layer.mosaic.tile = layer.matrix;
    layer.tip = [shown](viz::Site site) {
        const Divergence::Passage& passage = shown->passages[static_cast<std::size_t>(site.at.row)];
        const std::int64_t warp = site.at.column / warp_lanes;
        return viz::Tip{
            fmt::format("Lane {} of warp {}", site.at.column % warp_lanes, warp),
            {{shade_of(*shown, site.at) == Shade::good ? "ran" : "did not run", lines_of(passage)},
             {"lanes that did", std::to_string(passage.lanes_of(warp))}}};
    };
    for (const Divergence::Passage& passage : passages) {
        layer.row_names.push_back(lines_of(passage));
        drawing.row_lines.push_back(passage.where);
    }
    drawing.scene = {
        .title = "Divergence", .axes = "", .layers = {std::move(layer)}, .row_height = 30};
    drawing.scene.legend = {{.text = "ran", .shade = Shade::good},
                            {.text = "waited for the rest of its warp", .shade = Shade::missing},
                            {.text = "its whole warp skipped it", .shade = Shade::idle},
                            {.text = "warp", .sample = viz::LegendEntry::Sample::border}};
    drawing.caption = "A new row starts whenever other threads run. A warp takes as long over a "
                      "line for one lane as for 32. A click shows the line.";
}

} // namespace gridlens::window
