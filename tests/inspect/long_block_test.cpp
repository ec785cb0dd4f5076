// A block that does more than its log can keep.
#include <doctest/doctest.h>

#include "core/inspect/cell.hpp"
#include "core/inspect/playback.hpp"
#include "core/inspect/thread_story.hpp"
#include "tests/inspect/focus.hpp"

namespace gridlens::inspect {
namespace {

TEST_CASE("a long block is followed to its end") {
    Case of = load_case("tests/inspect/register-tiles.toml");
    for (const Size& size : {Size{"M", 64}, Size{"N", 128}})
        of = with_size(of, size.name, size.value);
    const Execution execution = run_case(of, test::on_cpu());
    const Run& run = execution.launches[0];
    const BlockLog log = cpu::log_block(*run.program, run.launch, 1, {});
    REQUIRE(log.length > 3 * log.steps.size());
    CHECK_FALSE(log.truncated);

    const ThreadStory story = thread_story(*run.program, run.launch, log, 64 + 9);
    const auto accesses_to = [&](std::size_t buffer) {
        return std::ranges::count(story.accesses, buffer,
                                  [](const Access& one) { return one.place.buffer; });
    };
    CHECK(accesses_to(0) + accesses_to(1) == 512);
    CHECK(accesses_to(2) == 64);

    const std::vector<Moment> moments = moments_of(*run.program, log);
    CHECK(moments.back().phase == 64);
    const Frame frame = frame_after(*run.program, run.launch, log, moments.back());
    CHECK(std::ranges::count(frame.touches, true, &Touch::written) == 64 * 64);
    std::map<std::string, std::int64_t> columns;
    for (const Tile& tile : frame.tiles) columns[tile.name] = tile.shape.columns;
    CHECK(columns == std::map<std::string, std::int64_t>{{"left", 8}, {"top", 64}});

    const CellHistory history = explain_cell(execution, 0, {2, {13, 70}}, {});
    CHECK(history.complete);
    CHECK(history.fed.size() == 512);
    CHECK(std::ranges::all_of(history.fed, [](const Feed& feed) { return feed.times == 1; }));
    CHECK(history.missing.empty());
}

TEST_CASE("an array that is indexed with no rows gets none") {
    const Focus focus = focus_on_case("assets/lessons/reduction/spread.toml");
    const Frame frame = frame_after(*focus.program, focus.launch, focus.log,
                                    moments_of(*focus.program, focus.log).back());
    CHECK(frame.tiles.at(0).shape.rows() == 1);
}

} // namespace
} // namespace gridlens::inspect
