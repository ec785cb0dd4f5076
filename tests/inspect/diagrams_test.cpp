#include "core/inspect/diagrams.hpp"

#include <doctest/doctest.h>

#include "tests/inspect/focus.hpp"

namespace gridlens::inspect {
namespace {

std::vector<Diagram> diagrams_in(const Focus& focus) {
    return diagrams_of(*focus.program, focus.launch, focus.log);
}

template <typename Subject>
Subject subject_named(const Focus& focus, std::string_view name) {
    const std::vector<Diagram> diagrams = diagrams_in(focus);
    const Diagram& found = diagram_to_show(diagrams, name);
    REQUIRE(found.name == name);
    return std::get<Subject>(found.subject);
}

double cell_of(const Focus& focus, std::size_t number, Cell cell) {
    const Buffer& buffer = focus.launch.buffers[number];
    return load_element(buffer.layout.type, buffer.content.span(), buffer.layout.element_at(cell));
}

/// A letter for each state that the stage goes through: empty, ready, in flight, being read, raced.
std::string life_of(const Pipeline& pipeline, std::size_t stage) {
    std::string life;
    for (const Pipeline::Period& period : pipeline.periods)
        if (const char letter = ".rfR!"[static_cast<int>(period.stages[stage].state)];
            !life.ends_with(letter))
            life += letter;
    return life;
}

TEST_CASE("a block lists its instructions, tiles and stages") {
    const Focus focus = focus_on_case("kernels/mma-swizzled.toml");
    std::vector<std::string> lines;
    for (const Diagram& diagram : diagrams_in(focus))
        lines.push_back(diagram.name + ": " + diagram.title);
    CHECK(joined(lines, "; ") ==
          "ldmatrix: ldmatrix from tile_a; ldmatrix-2: ldmatrix.trans from tile_b; "
          "mma: mma m16n8k16; tile_a: tile_a, copied from A; tile_b: tile_b, copied from B; "
          "divergence: divergence: which lanes ran");
    CHECK(diagram_to_show(diagrams_in(focus), "gone").name == "mma");
    CHECK(diagram_to_show(diagrams_in(focus), "tile_b").where.line == 22);
    CHECK(diagrams_in(focus_on_product(0)).size() == 1);
}

TEST_CASE("the rounds of a reduction make a tree") {
    const auto rounds =
        subject_named<Rounds>(focus_on_case("assets/lessons/reduction/packed.toml"), "rounds");
    REQUIRE(rounds.rounds.size() == 5);
    const std::uint64_t start = rounds.spans.at(0).address;
    for (std::size_t number = 1, width = 8; number < 5; ++number, width /= 2) {
        const Rounds::Round& round = rounds.rounds[number];
        CHECK(round.barriers == number);
        REQUIRE(round.writes.size() == width);
        for (std::size_t at = 0; at < width; ++at) {
            const auto& above = rounds.rounds[number - 1].writes;
            CHECK(round.writes[at].sources ==
                  std::vector{start + 4 * at, start + 4 * (at + width)});
            CHECK(round.writes[at].value == above[at].value + above[at + width].value);
        }
    }
}

TEST_CASE("a scan's value is followed through a register, over a barrier") {
    const auto rounds =
        subject_named<Rounds>(focus_on_case("assets/lessons/scan/fixed.toml"), "rounds");
    const Rounds::Write& last = rounds.rounds.back().writes.back();
    CHECK(last.sources == std::vector{last.address - 32, last.address});
}

TEST_CASE("divergence has the lanes that ran each line") {
    const auto divergence = subject_named<Divergence>(
        focus_on_case("assets/lessons/reduction/spread.toml"), "divergence");
    const Divergence::Passage& addition = divergence.passages.at(1);
    CHECK(addition.where.line == 9);
    CHECK(addition.threads == std::vector<std::uint16_t>{0, 2, 4, 6, 8, 10, 12, 14});
    CHECK(divergence.split_count() == 5);
}

TEST_CASE("the fragments of a product hold the tiles of the matrices") {
    const Focus focus = focus_on_case("kernels/mma-swizzled.toml");
    const std::vector<WarpStep> turns = subject_named<WarpInstruction>(focus, "mma").turns_of(2);
    REQUIRE(turns.size() == 16);
    // The second step along K, and the second half of the warp's columns.
    const auto [a, b, c, d] = held_product(*focus.program, focus.log, turns[3]);
    for (std::int64_t row = 0; row < 16; ++row)
        for (std::int64_t column = 0; column < 8; ++column) {
            double sum = c.values[c.index_of({row, column})];
            for (std::int64_t k = 0; k < 16; ++k) {
                REQUIRE(a.values[a.index_of({row, k})] == cell_of(focus, 0, {row, 16 + k}));
                REQUIRE(b.values[b.index_of({k, column})] ==
                        cell_of(focus, 1, {16 + k, 40 + column}));
                sum += a.values[a.index_of({row, k})] * b.values[b.index_of({k, column})];
            }
            CHECK(d.values[d.index_of({row, column})] == doctest::Approx(sum));
        }
}

TEST_CASE("ldmatrix takes each row from the lane that gave it, transposed or not") {
    const Focus focus = focus_on_case("kernels/mma-swizzled.toml");
    const MovedMatrix moved =
        moved_matrix(*focus.program, focus.log,
                     subject_named<WarpInstruction>(focus, "ldmatrix-2").turns_of(1)[0]);
    for (std::int64_t row = 0; row < 32; ++row)
        for (std::int64_t column = 0; column < 8; ++column) {
            const std::size_t index = moved.held.index_of({row, column});
            CHECK(moved.addresses[index] == moved.pointers[static_cast<std::size_t>(row)] +
                                                2 * static_cast<std::uint64_t>(column));
            CHECK(moved.held.values[index] ==
                  cell_of(focus, 1, {row % 16, 16 + row / 16 * 8 + column}));
        }
}

TEST_CASE("every wmma load of the tutorials finds the values that lie at its addresses") {
    int compared = 0;
    for (const char* name : {"wmma-naive-alpha-beta", "wmma-int8-32x8x16", "wmma-tf32"}) {
        const Focus focus =
            focus_on_case(std::string("tests/tensor_cores/tutorials/") + name + "/case.toml");
        for (const Diagram& diagram : diagrams_in(focus)) {
            if (!diagram.name.starts_with("load_matrix_sync")) continue;
            const MovedMatrix moved =
                moved_matrix(*focus.program, focus.log,
                             std::get<WarpInstruction>(diagram.subject).executions[0]);
            for (std::size_t index = 0; index < moved.addresses.size(); ++index) {
                const Place place = place_of(*focus.program, focus.launch, moved.addresses[index]);
                if (!place.buffer) continue;
                ++compared;
                REQUIRE(moved.held.values[index] == cell_of(focus, *place.buffer, place.cell));
            }
        }
    }
    CHECK(compared >= 768);
}

TEST_CASE("a swizzle is found from where each chunk was copied from") {
    const TileMap map =
        subject_named<TileMap>(focus_on_case("kernels/mma-swizzled.toml"), "tile_a");
    CHECK(map.chunk_bytes == 16);
    CHECK(map.starts == std::vector<std::int64_t>{0, 8, 16, 24, 32, 40, 48, 56});
    REQUIRE(map.chunks.size() == 128);
    for (const TileMap::Chunk& chunk : map.chunks)
        CHECK(chunk.lies == Cell{chunk.meant.row, chunk.meant.column ^ chunk.meant.row % 8});
}

TEST_CASE("a band of a tile has its own part of the buffer") {
    const auto bands =
        bands_of(subject_named<TileMap>(focus_on_case("kernels/mma-swizzled.toml"), "tile_b"), 32);
    REQUIRE(bands.size() == 2);
    CHECK(bands[1].lines.front() == 32);
    CHECK(bands[1].chunks[8].lies == Cell{33, 0});
    CHECK(bands[1].chunks[8].meant == Cell{1, 1});
}

TEST_CASE("a tile is followed through a conversion, and a sum is no tile") {
    const Focus focus =
        focus_on("converted<<<1, dim3(8, 8)>>>(A, C)", {16, 16, 16}, 0, "copies.cu");
    const std::vector<TileMap> maps = tile_maps(*focus.program, focus.launch, focus.log);
    REQUIRE(maps.size() == 1);
    CHECK(maps[0].chunk_bytes == 2);
    CHECK(maps[0].lines.front() == 2);
    CHECK(maps[0].starts.front() == 8);
    REQUIRE(maps[0].chunks.size() == 64);
    for (const TileMap::Chunk& chunk : maps[0].chunks)
        CHECK(chunk.lies == Cell{chunk.meant.row, chunk.meant.column ^ chunk.meant.row});
}

TEST_CASE("groups of copies take turns in their stages") {
    const auto pipeline =
        subject_named<Pipeline>(focus_on_case("kernels/pipelined.toml"), "stages");
    REQUIRE(pipeline.stages.size() == 3);
    CHECK(pipeline.stages[1] == "tile_a[1][0][0], tile_b[1][0][0]");
    for (std::size_t stage = 0; stage < 3; ++stage) CHECK(life_of(pipeline, stage) == ".frR.frR.");
}

TEST_CASE("so do bulk copies, which are used too early if nothing waits") {
    const auto stages = [](const std::string& waits) {
        return subject_named<Pipeline>(
            focus_on("bulk<<<1, 32>>>(A, C, " + waits + ")", {16, 16, 16}, 0, "copies.cu"),
            "stages");
    };
    REQUIRE(stages("1").stages.size() == 2);
    CHECK(life_of(stages("1"), 1) == ".frR.frR.");
    CHECK(life_of(stages("0"), 1).starts_with(".f!"));
}

TEST_CASE("the tutorials' pipelines have their stages, and none is used too early") {
    for (const auto& [name, stages] : {std::pair{"mma-warp-specialised-bulk", 3U},
                                       {"mma-swizzled-multistage", 3U},
                                       {"wmma-block-pipeline", 2U},
                                       {"wmma-double-buffered-cp-async", 2U}}) {
        INFO(std::string(name));
        const auto pipeline = subject_named<Pipeline>(
            focus_on_case(std::string("tests/tensor_cores/tutorials/") + name + "/case.toml"),
            "stages");
        CHECK(pipeline.stages.size() == stages);
        const std::string life = life_of(pipeline, 0);
        CHECK(life.starts_with(".frR"));
        CHECK(life.find('!') == std::string::npos);
    }
}

} // namespace
} // namespace gridlens::inspect
