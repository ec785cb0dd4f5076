#include "core/inspect/playback.hpp"

#include <algorithm>

#include <doctest/doctest.h>

#include "tests/inspect/focus.hpp"

namespace gridlens::inspect {
namespace {

std::vector<Frame> phase_ends(const Focus& focus) {
    std::vector<Frame> frames;
    for (const Moment& moment : moments_of(*focus.program, focus.log))
        if (moment.ends_phase)
            frames.push_back(frame_after(*focus.program, focus.launch, focus.log, moment));
    return frames;
}

std::ptrdiff_t cells_that(const Frame& frame, std::string_view tile, bool TileCell::* state) {
    const auto found = std::ranges::find(frame.tiles, tile, &Tile::name);
    REQUIRE(found != frame.tiles.end());
    return std::ranges::count(found->cells, true, state);
}

TEST_CASE("a tile is filled before the barrier and read after it") {
    const Focus focus = focus_on("mirror<<<1, dim3(8, 8)>>>(A, C, 1)", {8, 8, 8});
    const std::vector<Frame> frames = phase_ends(focus);
    REQUIRE(frames.size() == 2);
    CHECK(cells_that(frames[0], "tile", &TileCell::written_now) == 64);
    CHECK(cells_that(frames[0], "tile", &TileCell::read_now) == 0);
    CHECK(cells_that(frames[1], "tile", &TileCell::written_now) == 0);
    CHECK(cells_that(frames[1], "tile", &TileCell::read_now) == 64);
    CHECK(cells_that(frames[1], "tile", &TileCell::raced) == 0);

    const TileCell& cell = frames[0].tiles[0].cells[21];
    CHECK(cell.writer == 21);
    CHECK(cell.value ==
          load_element(ElementType::float32, focus.launch.buffers[0].content.span(), 21));

    REQUIRE(frames[1].touches.size() == 128);
    for (const Touch& touch : frames[1].touches) {
        CHECK(touch.written == (touch.buffer == 2));
        CHECK(touch.now == touch.written);
    }
}

TEST_CASE("without the barrier, every cell off the diagonal is raced") {
    const auto frames = phase_ends(focus_on("mirror<<<1, dim3(8, 8)>>>(A, C, 0)", {8, 8, 8}));
    REQUIRE(frames.size() == 1);
    CHECK(cells_that(frames[0], "tile", &TileCell::raced) == 56);
    CHECK_FALSE(frames[0].tiles[0].cells[9].raced);
}

TEST_CASE("__syncwarp orders a warp and no more, and atomics do not race") {
    const auto within = phase_ends(focus_on("neighbour<<<1, 64>>>(C, 1)", {8, 8, 8}));
    REQUIRE(within.size() == 2);
    CHECK(cells_that(within[0], "slots", &TileCell::raced) == 0);
    CHECK(cells_that(within[0], "count", &TileCell::raced) == 1);
    CHECK(cells_that(within[1], "count", &TileCell::raced) == 0);

    const auto across = phase_ends(focus_on("neighbour<<<1, 64>>>(C, 32)", {8, 8, 8}));
    CHECK(cells_that(across[0], "slots", &TileCell::raced) == 64);

    const auto one_warp = phase_ends(focus_on("neighbour<<<1, 32>>>(C, 1)", {8, 8, 8}));
    CHECK(cells_that(one_warp[0], "count", &TileCell::raced) == 0);
}

TEST_CASE("each turn of a loop is a moment, run by the threads that passed the guard") {
    const Focus focus = focus_on_product(7);
    std::vector<std::ptrdiff_t> reads;
    for (const Moment& moment : moments_of(*focus.program, focus.log)) {
        const Frame frame = frame_after(*focus.program, focus.launch, focus.log, moment);
        const auto latest = std::ranges::count(frame.touches, true, &Touch::latest);
        if (moment.where.line != 7 || latest == 0) continue;
        CHECK(frame.threads.size() == 25);
        reads.push_back(latest);
    }
    CHECK(reads == std::vector<std::ptrdiff_t>{10, 10});
}

TEST_CASE("a tile of halves shows halves, though it is filled and read as words") {
    const Focus focus = focus_on_case("kernels/mma-swizzled.toml");
    const Buffer& a = focus.launch.buffers[0];
    for (const Frame& frame : {phase_ends(focus)[0], phase_ends(focus)[1]})
        for (const std::size_t column : {0U, 1U, 7U})
            CHECK(frame.tiles[0].cells[64 + 8 + column].value ==
                  load_element(ElementType::float16, a.content.span(),
                               a.layout.element_at({1, static_cast<std::int64_t>(column)})));
}

TEST_CASE("a copy is in flight until its wait") {
    const std::vector<Frame> frames = phase_ends(focus_on_case("kernels/pipelined.toml"));
    CHECK(cells_that(frames[0], "tile_a", &TileCell::filled) == 512);
    CHECK(cells_that(frames[0], "tile_a", &TileCell::in_flight) == 256);
    CHECK(frames[0].tiles[0].cells[256].in_flight);
    CHECK(cells_that(frames.back(), "tile_a", &TileCell::in_flight) == 0);
}

TEST_CASE("a bulk copy is one moment, and races only if its mbarrier is not awaited") {
    const Focus focus = focus_on("bulk<<<1, 32>>>(A, C, 1)", {16, 16, 16}, 0, "copies.cu");
    std::vector<std::ptrdiff_t> reads;
    for (const Moment& moment : moments_of(*focus.program, focus.log)) {
        const Frame frame = frame_after(*focus.program, focus.launch, focus.log, moment);
        CHECK(cells_that(frame, "stages", &TileCell::raced) == 0);
        if (const auto fresh = std::ranges::count_if(
                frame.touches, [](const Touch& touch) { return touch.latest && !touch.written; }))
            reads.push_back(fresh);
    }
    CHECK(reads == std::vector<std::ptrdiff_t>(4, 32));

    const auto early =
        phase_ends(focus_on("bulk<<<1, 32>>>(A, C, 0)", {16, 16, 16}, 0, "copies.cu"));
    CHECK(cells_that(early[1], "stages", &TileCell::raced) == 32);
}

} // namespace
} // namespace gridlens::inspect
