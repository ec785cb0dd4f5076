#include "viz/scene.hpp"

#include <cmath>

#include <fmt/format.h>

namespace gridlens::viz {

std::vector<Box> Layer::spots_of(const SliceBox& cells) const {
    std::vector<Box> spots;
    for (const SliceBox& sites : relocate ? relocate(cells) : std::vector{cells})
        std::ranges::copy(mosaic.spots_of(sites), std::back_inserter(spots));
    return spots;
}

std::vector<Box> Layer::block_edges(const Box& spots, std::span<const SliceBox> slices) const {
    if (borders.block_at) return edges_between(mosaic, spots, borders.block_at);
    if (!borders) return {};
    const Box tile = mosaic.count > 1 ? mosaic.tile : shades.extent();
    std::vector<Box> edges;
    for (const SliceBox& visible : slices)
        for (const Box& edge : borders.edges(visible))
            // An edge beyond the tile would lie on another slice.
            if (const Box part = overlap(edge, tile); part.rows() >= 0 && part.columns() >= 0)
                edges.push_back(shifted(part, mosaic.offset_of(visible.slice)));
    return edges;
}

std::vector<Box> edges_between(const Mosaic& mosaic, const Box& spots,
                               const std::function<std::int64_t(Site)>& number_at) {
    const Box around{spots.first - Cell{1, 1}, spots.end + Cell{1, 1}};
    std::vector<std::int64_t> numbers(static_cast<std::size_t>(around.rows() * around.columns()),
                                      -1);
    const auto number = [&](Cell spot) -> std::int64_t& {
        return numbers[static_cast<std::size_t>((spot.row - around.first.row) * around.columns() +
                                                spot.column - around.first.column)];
    };
    for (const SliceBox& part : mosaic.sites_in(around)) {
        const Cell offset = mosaic.offset_of(part);
        for (Cell at = part.box.first; at.row < part.box.end.row; ++at.row)
            for (at.column = part.box.first.column; at.column < part.box.end.column; ++at.column)
                number(at + offset) = number_at({at, part.slice});
    }
    std::vector<Box> edges;
    for (const bool upright : {false, true}) {
        const auto turned = [&](Cell cell) { return upright ? transposed(cell) : cell; };
        const Box box = upright ? transposed(spots) : spots;
        for (Cell at = box.first; at.row <= box.end.row; ++at.row)
            for (at.column = box.first.column; at.column < box.end.column; ++at.column) {
                if (number(turned(at)) == number(turned(at - Cell{1, 0}))) continue;
                if (edges.empty() || edges.back().end != turned(at) ||
                    at.column == box.first.column)
                    edges.push_back({turned(at), turned(at)});
                edges.back().end = turned(at + Cell{0, 1});
            }
    }
    return edges;
}

std::vector<std::string> names_of(std::span<const std::int64_t> numbers) {
    std::vector<std::string> names;
    for (const std::int64_t number : numbers) names.push_back(std::to_string(number));
    return names;
}

void explain_shade(Scene& scene, Shade shade, const std::string& text) {
    std::int64_t count = 0;
    for (const Layer& layer : scene.layers) count += layer.shades.count(shade);
    if (count == 0) return;
    // The quiet shades are background, and their number says nothing about the kernel.
    scene.legend.push_back(
        {.text = shade <= Shade::read ? text : text + ": " + count_text(count), .shade = shade});
}

std::string count_text(std::int64_t count) {
    std::string text = std::to_string(count);
    for (auto place = std::ssize(text) - 3; place > (count < 0 ? 1 : 0); place -= 3)
        text.insert(static_cast<std::size_t>(place), ",");
    return text;
}

std::string number_within(double value, int characters) {
    const auto fits = [&](const std::string& text) { return std::ssize(text) <= characters; };
    if (std::abs(value) < 1e15 && value == std::floor(value)) {
        std::string whole = fmt::format("{}", static_cast<std::int64_t>(value));
        if (fits(whole)) return whole;
        if (std::abs(value) < 1e4) return {};
    }
    // Trailing zeros stay, and there are two digits at least, so that 0.999 never reads as 1.
    for (int digits = std::abs(value) < 100 ? 3 : 4; digits > 1; --digits) {
        std::string text = fmt::format("{:#.{}g}", value, digits);
        if (fits(text)) return text;
        if (const std::size_t zero = value < 0 ? 1 : 0; text.compare(zero, 2, "0.") == 0)
            if (fits(text.erase(zero, 1))) return text;
    }
    return {};
}

} // namespace gridlens::viz
