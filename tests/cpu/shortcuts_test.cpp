// What a block does over and over is worked out once, which must change nothing in a trace.
#include <array>
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/cpu/indices.cuh"
#include "tests/cpu/run_kernel.hpp"

namespace gridlens::test {
namespace {

Trace run_with(const std::string& launch, const std::array<int, 4>& numbers) {
    const std::string buffers = fmt::format("\nout = {{ shape = '4096', type = 'int', fill = 0 }}"
                                            "\nin = {{ shape = '4', type = 'int', values = [{}] }}",
                                            fmt::join(numbers, ", "));
    return run_prepared(prepare_kernel(launch, buffers, "indices.cu"), {.count_reads = true});
}

} // namespace

TEST_CASE("index arithmetic gives what the host's does, near zero and near overflow too") {
    std::mt19937 random(16);
    const auto number = [&](bool may_be_large) {
        constexpr std::array<unsigned, 4> centres{0, 1U << 31, 1U << 16, 1U << 30};
        const unsigned spread = random() % 2 == 0 ? 20 : 2000;
        return static_cast<int>(centres[may_be_large ? random() % centres.size() : 0] +
                                random() % spread - spread / 2);
    };
    for (int trial = 0; trial < 60; ++trial) {
        std::array numbers{number(true), number(trial % 4 == 0), number(trial % 5 == 0), 0};
        numbers[3] = static_cast<int>(static_cast<unsigned>(numbers[0]) + random() % 400);
        const unsigned width = trial % 3 == 0 ? 16 : 8;
        std::vector<int> expected;
        for (unsigned id = 0; id < 24 * 8 * width; ++id)
            expected.push_back(static_cast<int>(
                digest_of_indices(id % width, id / width % 8, id / width / 8, numbers.data())));
        const Trace trace = run_with(fmt::format("digests<<<24, dim3({}, 8)>>>", width), numbers);
        REQUIRE_MESSAGE(output_of(trace, expected.size()) == expected, trial);
    }
}

TEST_CASE("addresses that follow a pattern are still held to their bounds") {
    const Trace trace =
        run_prepared(prepare_kernel("walks_off<<<1, 64>>>", zeroed_buffers, "indices.cu"));
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::out_of_bounds_read});
    CHECK(trace.faults[0].count == (68 * 60 + 64 - 4096) + 64);
}

TEST_CASE("every turn of a sum in global memory is counted") {
    for (const auto& [threads, turns] : {std::pair{64, 300}, {64, 7}, {41, 300}, {1, 9}}) {
        const Trace trace = run_with("sums_in_place<<<3, 64>>>", {threads, turns});
        CHECK(trace.faults.empty());
        const std::vector<int> sums = output_of(trace, 192);
        for (std::size_t cell = 0; cell < sums.size(); ++cell) {
            const int own = static_cast<int>(cell % 64) < threads ? turns : 0;
            REQUIRE(sums[cell] == own * (own - 1) / 2);
            REQUIRE(trace.buffers[0].writes[cell] == own);
            REQUIRE(trace.buffers[0].reads[cell] == own);
            REQUIRE(trace.threads[cell].stores == std::min(own, 255));
        }
    }
}

TEST_CASE("atomic stores to one cell are counted for every lane") {
    CHECK(run_with("stores_atomically<<<1, 32>>>", {}).buffers[0].writes[0] == 5 * 32);
}

TEST_CASE("a repeated access hides no race") {
    CHECK(kinds_of(run_with("peeks_late<<<1, 64>>>", {0})) == Kinds{FindingKind::write_race});
    CHECK(run_with("peeks_late<<<1, 64>>>", {1}).faults.empty());
    const Run again = prepare_kernel("stores_again<<<1, 64>>>", zeroed_buffers, "indices.cu");
    CHECK(kinds_of(run_prepared(again)) == Kinds{FindingKind::write_race});
}

} // namespace gridlens::test
