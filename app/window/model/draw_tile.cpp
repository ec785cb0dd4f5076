// draw_tile() of drawings.hpp: a shared tile as it lies, beside the same as it is meant.
#include <map>

#include <fmt/format.h>

#include "app/window/model/drawings.hpp"
#include "core/check/words.hpp"
#include "core/inspect/traffic.hpp"

namespace gridlens::window {
namespace {

using Chunk = inspect::TileMap::Chunk;

std::int64_t bank_of(std::uint64_t address) {
    return static_cast<std::int64_t>(address / inspect::word_bytes % inspect::banks);
}

/// Each chunk stands at its `position`, less `corner`, and says `number(chunk)`.
viz::Layer chunk_layer(const SharedOutcome& outcome, const inspect::TileMap& map,
                       Cell Chunk::* position, Cell corner,
                       const std::function<std::int64_t(const Chunk&)>& number) {
    const auto chunks = std::make_shared<std::map<Cell, Chunk>>();
    viz::Layer layer;
    for (const Chunk& chunk : map.chunks) {
        chunks->emplace(chunk.*position - corner, chunk);
        layer.matrix = hull(layer.matrix, viz::box_of(chunk.*position - corner));
    }
    const auto chunk_at = [chunks](Cell spot) -> const Chunk* {
        const auto found = chunks->find(spot);
        return found == chunks->end() ? nullptr : &found->second;
    };
    layer.shades = viz::Pyramid::of(layer.matrix, [&](Cell spot) {
        const Chunk* chunk = chunk_at(spot);
        if (chunk == nullptr) return viz::Shade::idle;
        return viz::lane_shade(
            bank_of(chunk->address + static_cast<std::uint64_t>(map.chunk_bytes) / 2));
    });
    layer.label = [chunk_at, number](viz::Site site) -> std::optional<viz::Label> {
        if (chunk_at(site.at) == nullptr) return std::nullopt;
        return viz::Label{static_cast<double>(number(*chunk_at(site.at)))};
    };
    layer.tip = [chunk_at, outcome, bytes = map.chunk_bytes](viz::Site site) {
        const Chunk* chunk = chunk_at(site.at);
        if (chunk == nullptr) return viz::Tip{};
        const std::int64_t first = bank_of(chunk->address);
        const std::int64_t last = bank_of(chunk->address + static_cast<std::uint64_t>(bytes) - 1);
        return viz::Tip{place_words(outcome->run, chunk->address),
                        {{"copied from", place_words(outcome->run, chunk->origin)},
                         {"bank", first == last ? std::to_string(first)
                                                : fmt::format("{} to {}", first, last)}}};
    };
    return layer;
}

} // namespace

void draw_tile(Drawing& drawing, const inspect::TileMap& map) {
    const Run& run = drawing.outcome->run;
    const Chunk& first = map.chunks[0];
    const inspect::Place array = inspect::place_of(*run.program, run.launch, first.address);
    const inspect::Place buffer = inspect::place_of(*run.program, run.launch, first.origin);
    const std::string source = memory_name(*run.program, run.launch, buffer);
    const bool by_columns = run.launch.buffers[*buffer.buffer].layout.order == Order::column;

    const Cell corner{first.lies.row, 0};
    viz::Layer lies = chunk_layer(drawing.outcome, map, &Chunk::lies, corner,
                                  [starts = map.starts](const Chunk& chunk) {
                                      return starts[static_cast<std::size_t>(chunk.meant.column)];
                                  });
    lies.name = "As it lies";
    lies.subtitle = memory_name(*run.program, run.launch, array);
    // The padding of its rows is part of how it lies.
    lies.matrix.end.column =
        inspect::row_bytes_at(*run.program, run.launch, first.address) / map.chunk_bytes;
    lies.shades = viz::Pyramid::of(lies.matrix, [&, filled = lies.shades](Cell spot) {
        return std::max(filled.at(spot), viz::Shade::idle);
    });
    for (std::int64_t row = 0; row < lies.matrix.end.row; ++row)
        lies.row_names.push_back(std::to_string(corner.row + row));
    for (std::int64_t column = 0; column < lies.matrix.end.column; ++column)
        lies.column_names.push_back(std::to_string(column * map.chunk_bytes / array.element_bytes));

    viz::Layer meant = chunk_layer(drawing.outcome, map, &Chunk::meant, {},
                                   [](const Chunk& chunk) { return bank_of(chunk.address); });
    meant.name = "As it is meant";
    meant.subtitle = source + (by_columns ? ", a column to a row" : "");
    meant.row_names = viz::names_of(map.lines);
    meant.column_names = viz::names_of(map.starts);

    std::vector<viz::Site> lying, in_order;
    for (const Chunk& chunk : map.chunks) {
        if (chunk.meant.column != 0) continue;
        lying.push_back({chunk.lies - corner});
        in_order.push_back({chunk.meant});
    }
    const char* across = by_columns ? "row" : "column";
    drawing.overlay = {{{lies.name, viz::Emphasis::selected, viz::boxes_of(std::move(lying))},
                        {meant.name, viz::Emphasis::selected, viz::boxes_of(std::move(in_order))}},
                       {{.text = fmt::format("{} {} of {}", across, map.starts[0], source),
                         .sample = viz::LegendEntry::Sample::border}}};
    drawing.scene = {.title = "A shared tile",
                     .layers = {std::move(lies), std::move(meant)},
                     .legend = {lane_legend("bank")},
                     .flexible = true};
    viz::explain_shade(drawing.scene, viz::Shade::idle, "nothing of " + source);
    drawing.caption =
        fmt::format("Each square is {}, as first filled. As it lies, it says which {} "
                    "of {} it holds; as it is meant, which bank it starts in.",
                    counted(map.chunk_bytes, "byte"), across, source);
}

} // namespace gridlens::window
