#include "core/inspect/tile_map.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <span>

#include "core/inspect/origins.hpp"

namespace gridlens::inspect {
namespace {

/// How many bytes one element has become, which a conversion may have changed.
std::size_t stored_element_bytes(std::span<const Origin> origins) {
    constexpr std::ptrdiff_t widest = 8;
    const auto first = std::ranges::find_if(origins, [](Origin one) { return one != no_origin; });
    const auto end = std::find_if(first, origins.end(), [&](Origin one) { return one != *first; });
    return std::bit_floor(static_cast<std::size_t>(std::min(end - first, widest)));
}

/// Whether each aligned chunk holds neighbours from one line of the buffer, or the first few of
/// them.
bool moves_whole(std::span<const Origin> origins, std::size_t chunk_bytes, std::size_t stored_bytes,
                 const Layout& layout) {
    const auto element_bytes = static_cast<std::size_t>(bytes_of(layout.type));
    const auto line_of = [&](Origin origin) {
        return byte_offset_of(origin) / (layout.pitch_elements * bytes_of(layout.type));
    };
    for (std::size_t byte = 0; byte < origins.size(); ++byte) {
        const Origin first = origins[byte - byte % chunk_bytes];
        if (origins[byte] != no_origin &&
            (origins[byte] != first + byte % chunk_bytes / stored_bytes * element_bytes ||
             line_of(origins[byte]) != line_of(first)))
            return false;
    }
    return true;
}

std::vector<std::int64_t> number_distinct(std::vector<TileMap::Chunk>& chunks,
                                          std::int64_t Cell::* axis) {
    std::set<std::int64_t> distinct;
    for (const TileMap::Chunk& chunk : chunks) distinct.insert(chunk.meant.*axis);
    std::vector<std::int64_t> sorted(distinct.begin(), distinct.end());
    for (TileMap::Chunk& chunk : chunks)
        chunk.meant.*axis = std::ranges::lower_bound(sorted, chunk.meant.*axis) - sorted.begin();
    return sorted;
}

/// `origins` are all in one buffer.
TileMap map_of(const ptx::Program& program, const Launch& launch, std::size_t region,
               std::span<const Origin> origins, const Layout& layout) {
    const std::uint64_t start = ptx::region_address(region);
    const std::int64_t row_bytes = row_bytes_at(program, launch, start);
    const std::size_t stored_bytes = stored_element_bytes(origins);
    std::size_t chunk_bytes = 16;
    while (chunk_bytes > 1 && (static_cast<std::size_t>(row_bytes) % chunk_bytes != 0 ||
                               !moves_whole(origins, chunk_bytes, stored_bytes, layout)))
        chunk_bytes /= 2;

    TileMap map{static_cast<std::int64_t>(chunk_bytes)};
    for (std::size_t byte = 0; byte < origins.size(); byte += chunk_bytes) {
        if (origins[byte] == no_origin) continue;
        const auto offset = static_cast<std::int64_t>(byte);
        const std::int64_t element = byte_offset_of(origins[byte]) / bytes_of(layout.type);
        map.chunks.push_back({start + byte,
                              origins[byte],
                              {offset / row_bytes, offset % row_bytes / map.chunk_bytes},
                              {element / layout.pitch_elements, element % layout.pitch_elements}});
    }
    map.lines = number_distinct(map.chunks, &Cell::row);
    map.starts = number_distinct(map.chunks, &Cell::column);
    return map;
}

} // namespace

std::vector<TileMap> tile_maps(const ptx::Program& program, const Launch& launch,
                               const BlockLog& log) {
    constexpr std::size_t most_places_per_chunk = 16;
    std::vector<TileMap> maps;
    for (const auto& [region, all] : first_origins(program, launch, log))
        for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer) {
            std::vector<Origin> origins = all;
            std::ranges::replace_if(
                origins, [&](Origin one) { return window_of(one) != first_buffer_window + buffer; },
                no_origin);
            if (std::ranges::count(origins, no_origin) == std::ssize(origins)) continue;
            TileMap map = map_of(program, launch, region, origins, launch.buffers[buffer].layout);
            if (map.lines.size() * map.starts.size() <= most_places_per_chunk * map.chunks.size())
                maps.push_back(std::move(map));
        }
    return maps;
}

std::vector<TileMap> bands_of(const TileMap& map, std::int64_t rows) {
    std::vector<TileMap> bands;
    for (TileMap::Chunk chunk : map.chunks) {
        if (bands.empty() || chunk.lies.row >= bands.back().chunks[0].lies.row + rows)
            bands.push_back({map.chunk_bytes});
        chunk.meant = {map.lines[static_cast<std::size_t>(chunk.meant.row)],
                       map.starts[static_cast<std::size_t>(chunk.meant.column)]};
        bands.back().chunks.push_back(chunk);
    }
    for (TileMap& band : bands) {
        band.lines = number_distinct(band.chunks, &Cell::row);
        band.starts = number_distinct(band.chunks, &Cell::column);
    }
    return bands;
}

} // namespace gridlens::inspect
