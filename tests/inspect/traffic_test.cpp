#include "core/inspect/traffic.hpp"

#include <map>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/inspect/focus.hpp"

namespace gridlens::inspect {
namespace {

/// Lane l takes element index(l) of an aligned array.
Request request(int element_bytes, int (*index)(int), int lanes = warp_lanes) {
    std::vector<LaneAccess> accesses(static_cast<std::size_t>(lanes));
    for (int lane = 0; LaneAccess& access : accesses) {
        access = {lane,
                  buffer_address(0) + static_cast<std::uint64_t>(index(lane) * element_bytes)};
        ++lane;
    }
    return {accesses, element_bytes};
}

struct Pattern {
    const char* name;
    int element_bytes;
    int (*index)(int lane);
    Cost sectors;
    Cost passes;
};

TEST_CASE("patterns with known costs") {
    const Pattern patterns[]{
        {"floats in a row", 4, [](int lane) { return lane; }, {4, 4}, {1, 1}},
        {"reversed", 4, [](int lane) { return 31 - lane; }, {4, 4}, {1, 1}},
        {"off by one", 4, [](int lane) { return lane + 1; }, {5, 4}, {1, 1}},
        {"broadcast", 4, [](int) { return 7; }, {1, 1}, {1, 1}},
        {"two broadcasts from one bank",
         4,
         [](int lane) { return lane / 16 * 32; },
         {2, 1},
         {2, 1}},
        {"every other", 4, [](int lane) { return 2 * lane; }, {8, 4}, {2, 1}},
        {"every third", 4, [](int lane) { return 3 * lane; }, {12, 4}, {1, 1}},
        {"a column", 4, [](int lane) { return 32 * lane; }, {32, 4}, {32, 1}},
        {"a padded column", 4, [](int lane) { return 33 * lane; }, {32, 4}, {1, 1}},
        {"bytes in a row", 1, [](int lane) { return lane; }, {1, 1}, {1, 1}},
        {"doubles in a row", 8, [](int lane) { return lane; }, {8, 8}, {2, 2}},
        {"every other double", 8, [](int lane) { return 2 * lane; }, {16, 8}, {4, 2}},
        {"a double for all", 8, [](int) { return 0; }, {1, 1}, {1, 1}},
        {"a double for each pair", 8, [](int lane) { return lane / 2; }, {4, 4}, {1, 1}},
        {"float4s in a row", 16, [](int lane) { return lane; }, {16, 16}, {4, 4}},
        {"a column of float4s", 16, [](int lane) { return 8 * lane; }, {32, 16}, {32, 4}},
        {"a float4 for all", 16, [](int) { return 0; }, {1, 1}, {2, 2}},
    };
    for (const Pattern& pattern : patterns) {
        INFO(std::string(pattern.name));
        const auto lanes = request(pattern.element_bytes, pattern.index);
        CHECK(sector_cost(lanes).actual == pattern.sectors.actual);
        CHECK(sector_cost(lanes).ideal == pattern.sectors.ideal);
        CHECK(bank_cost(lanes).actual == pattern.passes.actual);
        CHECK(bank_cost(lanes).ideal == pattern.passes.ideal);
    }
}

TEST_CASE("lanes that take no part cost nothing") {
    const auto lanes = request(16, [](int lane) { return lane; }, 8);
    CHECK(sector_cost(lanes).actual == 4);
    CHECK(bank_cost(lanes).actual == 1);
}

TEST_CASE("traffic is counted for each line, memory and direction") {
    const Focus focus = focus_on("strided<<<1, 64>>>(A, C, 4)", {8, 8, 32});
    const auto lines = line_traffic(*focus.program, focus.launch, focus.log);
    std::string text;
    for (const LineTraffic& line : lines) {
        CHECK(line.requests == 2);
        CHECK(line.worst_request.lanes.size() == 32);
        text += std::to_string(line.where.line) + (line.writes ? " to " : " from ") + line.memory +
                ": " + describe(line) + "\n";
    }
    CHECK(text == "41 from A: 16 sectors per request, where 4 would do\n"
                  "41 to words: 4-way bank conflict\n"
                  "42 to C: 4 sectors per request\n");
}

std::vector<LineTraffic> traffic_of(const Focus& focus) {
    return line_traffic(*focus.program, focus.launch, focus.log);
}

Focus focus_on_pattern(const std::string& kernel, int n) {
    return focus_on(fmt::format("{}<<<1, 32, 8192>>>(A, C, {})", kernel, n), {64, 64, 64}, 0,
                    "profiled.cu");
}

TEST_CASE("the counts are those of Nsight Compute, but for the copies that the manual names") {
    // Our passes, ideal passes and sectors, where a GPU splits a copy that is not contiguous.
    const std::map<std::string, std::string> differences{
        {"copy4_from 2", "1 1 8"},   {"copy4_from 32", "1 1 32"},  {"copy16_from 2", "4 4 32"},
        {"copy16_from 8", "4 4 32"}, {"copy16_cg_to 2", "8 4 16"}, {"copy16_cg_to 8", "32 4 16"}};
    std::istringstream file(read_file("tests/inspect/profiled.txt"));
    int patterns = 0;
    for (std::string row; std::getline(file, row);) {
        std::string kernel;
        int n = 0, passes = 0, ideal = 0, sectors = 0;
        if (!(std::istringstream(row) >> kernel >> n >> passes >> ideal >> sectors)) continue;
        ++patterns;
        Cost shared, global;
        for (const LineTraffic& line : traffic_of(focus_on_pattern(kernel, n))) {
            (line.shared ? shared : global).actual += line.total.actual;
            (line.shared ? shared : global).ideal += line.total.ideal;
        }
        const std::string measured = fmt::format("{} {} {}", passes, ideal, sectors);
        const auto known = differences.find(fmt::format("{} {}", kernel, n));
        INFO(row);
        CHECK(fmt::format("{} {} {}", shared.actual, shared.ideal, global.actual) ==
              (known != differences.end() ? known->second : measured));
    }
    CHECK(patterns == 61);
}

/// "ldmatrix memory 1", with the number of requests, for all but the store of a pattern's result.
std::string requests_in(const Focus& focus) {
    std::vector<std::string> lines;
    for (const LineTraffic& line : traffic_of(focus))
        if (line.memory != "C")
            lines.push_back(fmt::format("{} {}", access_words(line), line.requests));
    return joined(lines);
}

TEST_CASE("a request is one instruction of an H100") {
    CHECK(requests_in(focus_on_pattern("store_float4", 1)) == "write memory 1");
    CHECK(requests_in(focus_on_pattern("ldmatrix_trans", 72)) == "ldmatrix memory 1");
    CHECK(requests_in(focus_on_pattern("stmatrix_x4", 72)) == "stmatrix memory 1");
    CHECK(requests_in(focus_on_pattern("wmma_b", 72)) == "ldmatrix memory 1");
    CHECK(requests_in(focus_on_pattern("wmma_a_int8", 16)) == "ldmatrix memory 1");
    CHECK(requests_in(focus_on_pattern("wmma_a_tf32", 36)) == "read memory 4");
    CHECK(requests_in(focus_on_pattern("wmma_a_global", 16)) == "read A 4");
    CHECK(requests_in(focus_on_pattern("wmma_store", 16)) == "write memory 4");
    CHECK(requests_in(focus_on_pattern("copy16_zero_fill", 10)) ==
          "copy from A 1, copy to memory 1");
}

TEST_CASE("a bulk copy is one request, and its mbarrier none") {
    const Focus focus = focus_on("bulk<<<1, 32>>>(A, C, 1)", {16, 16, 16}, 0, "copies.cu");
    CHECK(requests_in(focus) == "bulk copy from A 4, read stages 4");
    CHECK(describe(traffic_of(focus)[0]) == "4 sectors per request");
}

} // namespace
} // namespace gridlens::inspect
