#include <doctest/doctest.h>

#include "app/window/model/actions.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/workload/task.hpp"
#include "tests/window_model/user.hpp"

namespace gridlens::window {
namespace {

using viz::Shade;

SharedBlock block_of_case(const Case& of, std::int64_t block) {
    const auto outcome = std::make_shared<const Outcome>(
        make_outcome(std::make_shared<Checked>(of, run_case(of, {*cpu::make_engine()})), {}));
    return std::make_shared<const LoggedBlock>(
        outcome, cpu::log_block(*outcome->run.program, outcome->run.launch, block, {}));
}

SharedBlock block_of_lesson(std::string_view lesson, std::int64_t block) {
    return block_of_case(find_lesson(lesson)->named_case(), block);
}

State playing(const SharedBlock& block, Stride stride) {
    State state;
    state.block.value = block;
    state.replay.value = std::make_shared<const Replay>(make_replay(block));
    state.playhead = {.stride = stride, .playing = true};
    return state;
}

TEST_CASE("a block opens at its first barrier, with the holes that lost threads left") {
    const Replay replay = make_replay(block_of_lesson("early-return", 1));
    const Still still = make_still(replay, Playhead{}.moment);
    CHECK(still.caption == "40 threads at barrier 1 of 4.");
    REQUIRE(still.tiles.layers.size() == 2);
    const viz::Layer& tile = still.tiles.layers[0];
    CHECK(tile.shades.count(Shade::repeated) == 40);
    CHECK(tile.shades.at({0, 5}) == Shade::idle);
    CHECK(tile.tip({{2, 1}}).title == "a_tile[2][1]");
    CHECK(tile.thread_at({{2, 1}}) == 64 + 2 * 8 + 1);

    const Still next = make_still(replay, *replay.next({.stride = Stride::barrier}, 1));
    CHECK(next.tiles.layers[0].shades.count(Shade::missing) == 24);
}

TEST_CASE("playback goes from barrier to barrier, and on into the next block") {
    State state = playing(block_of_lesson("shared-tiles:tiled", 0), Stride::barrier);
    for (std::size_t phase = 1; phase <= 6; ++phase) {
        act::advance(state, 1);
        CHECK(state.replay.value->moments[state.playhead.moment].phase == phase);
    }
    act::advance(state, 1);
    CHECK(state.selection.thread->first == Dim3{1, 0, 0});
    CHECK(state.playhead.moment == Playhead::first_barrier);
    CHECK(state.playhead.playing);
}

TEST_CASE("playback stops at either end of the grid") {
    State last = playing(block_of_lesson("which-thread", 7), Stride::block);
    act::advance(last, 1);
    CHECK_FALSE(last.playhead.playing);

    State first = playing(block_of_lesson("which-thread", 0), Stride::line);
    first.playhead.moment = 0;
    act::advance(first, -1);
    CHECK(first.playhead.moment == 0);
    CHECK_FALSE(first.playhead.playing);
}

TEST_CASE("the worst request is drawn word by word") {
    const Traffic banks = make_traffic(*block_of_lesson("bank-conflicts:square", 0));
    CHECK(banks.lines[banks.most_wasteful].memory == "tile");
    const viz::Layer& column = banks.requests[banks.most_wasteful].layers[0];
    CHECK(column.shades.count(Shade::stray_read) == 31);
    CHECK(column.tip({{5, 0}}).title == "tile[5][0]");
    CHECK(column.tip({{5, 0}}).facts[0].value == "5");

    const Traffic sectors = make_traffic(*block_of_lesson("coalescing", 0));
    const viz::Layer& spread = sectors.requests[sectors.most_wasteful].layers[0];
    CHECK(spread.shades.count(Shade::good) == 32);
    CHECK(spread.shades.count(Shade::missing) == 32 * 7);
}

Drawing drawing_of(std::string_view lesson, const DiagramChoice& choice,
                   ThreadId selected = no_thread) {
    return make_drawing(make_diagrams(block_of_lesson(lesson, 0)), choice, selected);
}

TEST_CASE("a fragment is coloured by lane and labelled by register") {
    const Drawing drawing = drawing_of("fragments", {}, 5);
    REQUIRE(drawing.scene.layers.size() == 3);
    const viz::Layer& a = drawing.scene.layers[0];
    CHECK(a.shades.at({9, 3}) == viz::lane_shade(5));
    CHECK(a.label({{9, 2}})->word == "r1");
    CHECK(a.tip({{9, 3}}).facts[1].value == "1, high half");
    CHECK(a.thread_at({{9, 3}}) == 5);
    CHECK(drawing.overlay.highlights[0].cells.size() == 4);
    CHECK(drawing_of("fragments", {.labels = FragmentLabels::lanes})
              .scene.layers[2]
              .label({{10, 7}})
              ->value == 11);
}

TEST_CASE("memory shows which lane gave each row, and where a wrong stride leads") {
    const Drawing rows = drawing_of("ldmatrix-rows", {"ldmatrix"});
    CHECK(rows.scene.layers[0].label({{3, 1}})->value == 19);
    CHECK(rows.scene.layers[1].tip({{19, 2}}).facts.back().value == "tile[3][10]");

    const Drawing folded = drawing_of("fragment-stride", {.name = "load_matrix_sync", .turn = 9});
    CHECK(folded.turn == 1);
    CHECK(folded.scene.layers[0].shades.at({0, 15}) == Shade::idle);
    CHECK(folded.scene.layers[0].shades.at({1, 0}) == viz::lane_shade(4));
}

TEST_CASE("a fragment that strays is drawn within bounds, however far it goes") {
    for (const std::string stride : {"0", "18", "4096", "-16", "1073741824"}) {
        INFO(stride);
        const SharedBlock block = block_of_case(
            parse_case("source = 'copies.cu'\nexpect = 'none'\nsizes = { M = 16, N = 16, K = 16 }\n"
                       "launch = 'astray<<<1, 32>>>(A, C, " +
                           stride + ")'",
                       "tests/inspect/case.toml"),
            0);
        CHECK_FALSE(make_traffic(*block).lines.empty());
        const Diagrams diagrams = make_diagrams(block);
        REQUIRE(diagrams.list.size() == 4);
        for (const inspect::Diagram& diagram : diagrams.list) {
            const viz::Layer memory = make_drawing(diagrams, {diagram.name}, 0).scene.layers[0];
            CHECK(memory.matrix.rows() <= 1024);
            CHECK(memory.matrix.columns() <= 1024);
        }
        CHECK(make_drawing(diagrams, {}, 0).scene.layers[0].shades.count(Shade::stray_read) > 0);
    }
}

TEST_CASE("a column of a swizzled tile crosses the banks") {
    const auto bank_of_row_3 = [](std::string_view lesson) {
        return drawing_of(lesson, {"tile"}).scene.layers[1].label({{3, 0}})->value;
    };
    CHECK(bank_of_row_3("swizzle:plain") == 0);
    CHECK(bank_of_row_3("swizzle:swizzled") == 12);
    CHECK(drawing_of("swizzle:swizzled", {"tile"}).scene.layers[0].label({{3, 3}})->value == 0);
    CHECK(drawing_of("swizzle:padded", {"tile"}).scene.layers[0].shades.count(Shade::idle) == 16);
}

TEST_CASE("stages show a wait that ends too early") {
    CHECK(drawing_of("early-wait:fixed", {}).scene.layers[0].shades.count(Shade::raced) == 0);
    CHECK(drawing_of("early-wait:bug", {}).scene.layers[0].shades.count(Shade::raced) >= 5);
}

TEST_CASE("a diagram is chosen by its name, and gives way to a view") {
    User user("ldmatrix-rows#diagram=mma,labels=values");
    REQUIRE(user->drawing.value);
    CHECK(user->drawing.value->name == "mma");
    CHECK(user->diagram.labels == FragmentLabels::values);
    user.does(act::show_diagram, std::string("tile"));
    CHECK(user->drawing.value->name == "tile");
    user.does(act::show, ViewChoice{"memory"});
    CHECK_FALSE(user->drawing.value);
}

TEST_CASE("a reduction is drawn as its tree, and its idle lanes by warp") {
    const viz::Layer tree = User("reduction")->drawing.value->scene.layers[0];
    CHECK(tree.links.size() == 2 * 15);
    CHECK(tree.shades.count(Shade::good) == 16 + 15);
    CHECK(tree.row_names[2] == "1");

    const viz::Layer lanes = User("reduction#step=3")->drawing.value->scene.layers[0];
    CHECK(lanes.row_names[1] == "line 9");
    CHECK(lanes.shades.at({1, 63}) == Shade::good);
    CHECK(lanes.shades.at({1, 64}) == Shade::idle);
    CHECK(lanes.shades.at({5, 16}) == Shade::missing);
}

TEST_CASE("a block with a halo runs on the cells that it writes") {
    User user("halo");
    user.does(
        act::set(&State::playhead, Playhead{.moment = user->replay.value->moments.size() - 3}));
    const std::vector<viz::SliceBox>& running = user->still.value->overlay.highlights.back().cells;
    REQUIRE(running.size() == 1);
    CHECK(running[0].box == viz::Box{{8, 8}, {16, 16}});
}

TEST_CASE("the shape map shows where a mistake hides, and leads to those shapes") {
    const Case of = find_lesson("row-start-half-fixed")->named_case();
    int shows = 0;
    const ShapeMap map =
        map_shapes(of, {"gone", "M"}, {*cpu::make_engine()}, [&](const ShapeMap& part) {
            CHECK(part.summary.empty());
            ++shows;
        });
    CHECK(shows > 0);
    CHECK_FALSE(map.summary.empty());

    const Cell own = map.spot_of(of).value();
    CHECK(map.sizes_at(own) == std::vector<Size>{{"N", 3}, {"M", 5}});
    CHECK(map.scene.layers[0].shades.at(own) == Shade::stray_write);
    const Case square = with_size(of, "M", 3);
    CHECK(map.scene.layers[0].shades.at(map.spot_of(square).value()) == Shade::good);

    CHECK(shape_map_key(square, {}) == shape_map_key(of, {}));
    CHECK(shape_map_key(with_size(of, "K", 9), {}) != shape_map_key(of, {}));
}

} // namespace
} // namespace gridlens::window
