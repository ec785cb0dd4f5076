#include "app/window/model/traffic.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/ranges.h>

#include "core/check/words.hpp"
#include "core/inspect/place.hpp"

namespace gridlens::window {
namespace {

using inspect::word_bytes;
using viz::Shade;

struct RequestWord {
    std::uint64_t word = 0; ///< address / word_bytes
    Shade shade = Shade::good;
    std::vector<int> lanes;
};

using RequestWords = std::map<Cell, RequestWord>;

std::vector<int> lanes_at(const inspect::LineTraffic& line, std::uint64_t word) {
    std::vector<int> lanes;
    const auto bytes = static_cast<std::uint64_t>(line.worst_request.access_bytes);
    for (const auto& [lane, address] : line.worst_request.lanes)
        if (address / word_bytes <= word && word <= (address + bytes - 1) / word_bytes)
            lanes.push_back(lane);
    return lanes;
}

/// A column for each sector.
RequestWords sector_words(const inspect::LineTraffic& line) {
    constexpr std::int64_t per_sector = inspect::sector_bytes / word_bytes;
    RequestWords words;
    Cell spot;
    for (const std::uint64_t sector :
         inspect::pieces_touched(line.worst_request, inspect::sector_bytes)) {
        for (spot.row = 0; spot.row < per_sector; ++spot.row) {
            const std::uint64_t word = sector * per_sector + static_cast<std::uint64_t>(spot.row);
            std::vector<int> lanes = lanes_at(line, word);
            words[spot] = {word, lanes.empty() ? Shade::missing : Shade::good, std::move(lanes)};
        }
        ++spot.column;
    }
    return words;
}

/// A column for each bank, and a row for each pass.
RequestWords bank_words(const inspect::LineTraffic& line) {
    RequestWords words;
    std::int64_t row = 0;
    for (const auto& pass : inspect::bank_passes(line.worst_request)) {
        for (const std::uint64_t word : pass.words)
            words[{row, static_cast<std::int64_t>(word % inspect::banks)}] = {
                word, pass.extra ? Shade::stray_read : Shade::good, lanes_at(line, word)};
        ++row;
    }
    return words;
}

viz::Scene request_scene(const SharedOutcome& outcome, const inspect::LineTraffic& line) {
    const auto words =
        std::make_shared<const RequestWords>(line.shared ? bank_words(line) : sector_words(line));
    const auto word_at = [words](Cell spot) {
        const auto found = words->find(spot);
        return found == words->end() ? nullptr : &found->second;
    };
    viz::Layer layer{.name = line.memory, .role = viz::Role::main};
    if (line.shared) {
        layer.subtitle = fmt::format("one request: {} {}, a column for each bank",
                                     line.worst.actual, line.worst.actual == 1 ? "pass" : "passes");
        layer.matrix.end = {line.worst.actual, inspect::banks};
    } else {
        layer.subtitle = "one request: " + counted(line.worst.actual, "sector") + ", a column each";
        layer.matrix.end = {inspect::sector_bytes / word_bytes, line.worst.actual};
    }
    layer.shades = viz::Pyramid::of(layer.matrix, [&](Cell spot) {
        return word_at(spot) != nullptr ? word_at(spot)->shade : Shade::idle;
    });
    layer.tip = [word_at, outcome](viz::Site site) {
        const RequestWord* word = word_at(site.at);
        if (word == nullptr) return viz::Tip{"This bank idles"};
        const Run& run = outcome->run;
        const auto place = inspect::place_of(*run.program, run.launch, word->word * word_bytes);
        return viz::Tip{
            to_string(*run.program, run.launch, place),
            {{"lanes",
              word->lanes.empty() ? "none" : fmt::to_string(fmt::join(word->lanes, ", "))}}};
    };

    viz::Scene scene;
    scene.layers.push_back(std::move(layer));
    viz::explain_shade(scene, Shade::good, line.shared ? "served at once" : "words used");
    viz::explain_shade(scene, Shade::missing, "fetched, not used");
    viz::explain_shade(scene, Shade::stray_read, "kept waiting");
    return scene;
}

} // namespace

Traffic make_traffic(const LoggedBlock& block, const Control& control) {
    const Run& run = block.outcome->run;
    Traffic traffic{inspect::line_traffic(*run.program, run.launch, block.log, control)};
    for (const inspect::LineTraffic& line : traffic.lines)
        traffic.requests.push_back(request_scene(block.outcome, line));
    // Where nothing is wasted, the read of a tile is what the user has most likely just mended.
    const auto interest = [](const inspect::LineTraffic& line) {
        return std::tuple(line.times_ideal(), line.shared, !line.writes, line.worst.actual);
    };
    traffic.most_wasteful = static_cast<std::size_t>(
        std::ranges::max_element(traffic.lines, {}, interest) - traffic.lines.begin());
    traffic.scope = fmt::format(
        "Counted from the source as written, in {}{}. The hardware may merge accesses.",
        block.log.truncated ? "the first part of " : "", block_words(run.launch, block.log.block));
    return traffic;
}

} // namespace gridlens::window
