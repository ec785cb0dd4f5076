#include "core/inspect/traffic.hpp"

#include <algorithm>
#include <array>
#include <map>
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
/// pairs.
int lanes_served_together(std::span<const LaneAccess> request, std::int64_t access_bytes) {
    if (access_bytes <= word_bytes) return warp_lanes;
    const int lanes = static_cast<int>(warp_lanes * word_bytes / access_bytes);
    return partners_agree(request, 1) || partners_agree(request, 2) ? 2 * lanes : lanes;
}

void add_request(LineTraffic& line, std::span<const LaneAccess> request,
                 std::int64_t access_bytes) {
    const Cost cost = (line.shared ? bank_cost : sector_cost)(request, access_bytes);
    if (line.requests == 0 || cost.actual * line.worst.ideal > line.worst.actual * cost.ideal) {
        line.worst = cost;
        line.worst_request.assign(request.begin(), request.end());
        line.worst_access_bytes = access_bytes;
    }
    ++line.requests;
    line.total.actual += cost.actual;
    line.total.ideal += cost.ideal;
}

} // namespace

std::vector<std::uint64_t> pieces_touched(std::span<const LaneAccess> lanes,
                                          std::int64_t access_bytes, std::int64_t piece_bytes) {
    const auto size = static_cast<std::uint64_t>(piece_bytes);
    std::vector<std::uint64_t> pieces;
    for (const LaneAccess& lane : lanes) {
        const std::uint64_t reach = lane.address % size + static_cast<std::uint64_t>(access_bytes);
        for (std::uint64_t piece = 0; piece * size < reach; ++piece)
            pieces.push_back(lane.address / size + piece);
    }
    std::ranges::sort(pieces);
    pieces.erase(std::ranges::unique(pieces).begin(), pieces.end());
    return pieces;
}

std::vector<BankPass> bank_passes(std::span<const LaneAccess> request, std::int64_t access_bytes) {
    const int together = lanes_served_together(request, access_bytes);
    std::vector<BankPass> passes;
    for (int group = 0; group * together < warp_lanes; ++group) {
        std::vector<LaneAccess> served;
        for (const LaneAccess& access : request)
            if (access.lane / together == group) served.push_back(access);
        const std::size_t first = passes.size();
        std::array<std::size_t, banks> queued{};
        for (const std::uint64_t word : pieces_touched(served, access_bytes, word_bytes)) {
            const std::size_t pass = first + queued[word % banks]++;
            if (pass == passes.size()) passes.push_back({.extra = pass > first});
            passes[pass].words.push_back(word);
        }
    }
    return passes;
}

Cost sector_cost(std::span<const LaneAccess> request, std::int64_t access_bytes) {
    const std::int64_t wanted_bytes = std::ssize(pieces_touched(request, access_bytes, 1));
    return {std::ssize(pieces_touched(request, access_bytes, sector_bytes)),
            (wanted_bytes + sector_bytes - 1) / sector_bytes};
}

Cost bank_cost(std::span<const LaneAccess> request, std::int64_t access_bytes) {
    const std::vector<BankPass> passes = bank_passes(request, access_bytes);
    return {std::ssize(passes), std::ranges::count(passes, false, &BankPass::extra)};
}

std::vector<LineTraffic> line_traffic(const ptx::Program& program, const Launch& launch,
                                      const BlockLog& log) {
    using Key = std::tuple<std::uint32_t, int, bool, std::uint32_t>; // file, line, writes, window
    std::map<Key, LineTraffic> lines;
    for (const Step& step : log.steps) {
        const ptx::Instruction& instruction = program.code[step.instruction];
        if (!instruction.accesses_memory()) continue;
        // The lanes of one warp can point into different memories.
        std::map<std::pair<std::uint32_t, int>, std::vector<LaneAccess>> requests;
        for (std::size_t slot = 0; slot < step.threads.size(); ++slot)
            requests[{window_of(step.addresses[slot]), step.threads[slot] / warp_lanes}].push_back(
                {step.threads[slot] % warp_lanes, step.addresses[slot]});

        const ptx::Location where = instruction.location;
        const bool writes = !instruction.is(ptx::Opcode::ld);
        for (const auto& [window_and_warp, request] : requests) {
            const Place place = place_of(program, launch, request[0].address);
            if (place.space != Space::global && place.space != Space::shared) continue;
            LineTraffic& line = lines[{where.file, where.line, writes, window_and_warp.first}];
            if (line.requests == 0)
                line = {program.source_line(where), memory_name(program, launch, place),
                        place.space == Space::shared, writes};
            add_request(line, request, instruction.access_bytes());
        }
    }
    std::vector<LineTraffic> sorted;
    sorted.reserve(lines.size());
    for (auto& [key, line] : lines) sorted.push_back(std::move(line));
    return sorted;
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
