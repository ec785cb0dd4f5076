#include "core/inspect/traffic.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>

#include <fmt/format.h>

#include "core/inspect/place.hpp"

namespace gridlens::inspect {
namespace {

/// Whether every lane wants the same address as its partner, lane ^ `distance`, if that takes part.
bool partners_agree(std::span<const LaneAccess> request, int distance) {
    return std::ranges::all_of(request, [&](const LaneAccess& access) {
        const auto partner = std::ranges::find(request, access.lane ^ distance, &LaneAccess::lane);
        return partner == request.end() || partner->address == access.address;
    });
}

/// A pass moves 128 bytes, so 8-byte accesses are served by half-warps and 16-byte ones by
/// quarters. Only lanes that are served together can conflict. Twice as many are if they share in
/// pairs, but matrices always go one by one.
int lanes_served_together(const Request& request) {
    if (request.access_bytes <= word_bytes) return warp_lanes;
    const int lanes = static_cast<int>(warp_lanes * word_bytes / request.access_bytes);
    const bool paired = request.kind == Request::Kind::plain &&
                        (partners_agree(request.lanes, 1) || partners_agree(request.lanes, 2));
    return paired ? 2 * lanes : lanes;
}

void add_request(LineTraffic& line, const Request& request) {
    const Cost cost = (line.shared ? bank_cost : sector_cost)(request);
    if (line.requests == 0 || cost.actual * line.worst.ideal > line.worst.actual * cost.ideal) {
        line.worst = cost;
        line.worst_request = request;
    }
    ++line.requests;
    line.total.actual += cost.actual;
    line.total.ideal += cost.ideal;
}

} // namespace

std::vector<std::uint64_t> pieces_touched(const Request& request, std::int64_t piece_bytes) {
    const auto size = static_cast<std::uint64_t>(piece_bytes);
    std::vector<std::uint64_t> pieces;
    for (const LaneAccess& lane : request.lanes) {
        const std::uint64_t reach =
            lane.address % size + static_cast<std::uint64_t>(request.access_bytes);
        for (std::uint64_t piece = 0; piece * size < reach; ++piece)
            pieces.push_back(lane.address / size + piece);
    }
    std::ranges::sort(pieces);
    pieces.erase(std::ranges::unique(pieces).begin(), pieces.end());
    return pieces;
}

std::vector<BankPass> bank_passes(const Request& request) {
    const int together = lanes_served_together(request);
    std::vector<BankPass> passes;
    for (int group = 0; group * together < warp_lanes; ++group) {
        Request served{.access_bytes = request.access_bytes};
        for (const LaneAccess& access : request.lanes)
            if (access.lane / together == group) served.lanes.push_back(access);
        const std::size_t first = passes.size();
        std::array<std::size_t, banks> queued{};
        for (const std::uint64_t word : pieces_touched(served, word_bytes)) {
            const std::size_t pass = first + queued[word % banks]++;
            if (pass == passes.size()) passes.push_back({.extra = pass > first});
            passes[pass].words.push_back(word);
        }
    }
    return passes;
}

Cost sector_cost(const Request& request) {
    const std::int64_t wanted_bytes = std::ssize(pieces_touched(request, 1));
    return {std::ssize(pieces_touched(request, sector_bytes)),
            (wanted_bytes + sector_bytes - 1) / sector_bytes};
}

Cost bank_cost(const Request& request) {
    const std::vector<BankPass> passes = bank_passes(request);
    return {std::ssize(passes), std::ranges::count(passes, false, &BankPass::extra)};
}

std::vector<LineTraffic> line_traffic(const ptx::Program& program, const Launch& launch,
                                      const BlockLog& log, const Control& control) {
    // File, line, writes, window and kind.
    using Key = std::tuple<std::uint32_t, int, bool, std::uint32_t, Request::Kind>;
    std::map<Key, LineTraffic> lines;
    for_each_request(
        program, log,
        [&](const Request& request) {
            const std::uint64_t address = request.lanes[0].address;
            const Place place = place_of(program, launch, address);
            if (place.space != Space::global && place.space != Space::shared) return;
            LineTraffic& line = lines[{request.where.file, request.where.line, request.writes,
                                       window_of(address), request.kind}];
            if (line.requests == 0)
                line = {program.source_line(request.where), memory_name(program, launch, place),
                        place.space == Space::shared, request.writes};
            add_request(line, request);
        },
        control);
    std::vector<LineTraffic> sorted;
    sorted.reserve(lines.size());
    for (auto& [key, line] : lines) sorted.push_back(std::move(line));
    return sorted;
}

std::string access_words(const LineTraffic& traffic) {
    // By Request::Kind, and then by whether it writes.
    constexpr std::string_view words[][2]{{"read", "write"},
                                          {"ldmatrix", "stmatrix"},
                                          {"copy from", "copy to"},
                                          {"bulk copy from", "bulk copy to"}};
    return fmt::format("{} {}",
                       words[static_cast<std::size_t>(traffic.worst_request.kind)][traffic.writes],
                       traffic.memory);
}

std::string describe(const LineTraffic& traffic) {
    const bool ideal = traffic.total.actual == traffic.total.ideal;
    if (traffic.shared)
        return ideal ? "no bank conflict"
                     : fmt::format("{:.3g}-way bank conflict", traffic.times_ideal());
    std::string text = fmt::format("{:.3g} sector{} per request", traffic.per_request(),
                                   traffic.total.actual == traffic.requests ? "" : "s");
    if (!ideal)
        text +=
            fmt::format(", where {:.3g} would do", traffic.per_request() / traffic.times_ideal());
    return text;
}

} // namespace gridlens::inspect
