#include <doctest/doctest.h>

#include "core/check/judge.hpp"
#include "core/inspect/cell.hpp"
#include "tests/inspect/focus.hpp"

namespace gridlens::inspect {
namespace {

using Columns = std::vector<std::int64_t>;

Run run_again(Run run) {
    run.oracle = std::make_shared<Oracle>(Oracle{.buffers = run.launch.buffers, .waived = true});
    return judged(traced(std::move(run), {}, test::on_cpu()));
}

/// The kernel's run with A and C, each a row of four floats, taken as 16 bytes.
Run run_on_bytes(const std::string& launch) {
    Run run = focus_on(launch + "(A, C)", {1, 4, 4});
    for (Buffer& buffer : run.launch.buffers) {
        buffer.layout.type = ElementType::opaque;
        buffer.layout.extents[1] *= 4;
        buffer.layout.pitch_elements *= 4;
        buffer.uninitialized = {};
    }
    return run_again(std::move(run));
}

CellHistory history_of(const Run& run, std::int64_t column) {
    return explain_cell({.launches = {run}}, 0, {run.launch.buffers.size() - 1, {0, column}}, {});
}

/// The columns of A that fed a column of C, each as often as it counts.
Columns feeds_of(const Run& run, std::int64_t column) {
    Columns columns;
    for (const Feed& feed : history_of(run, column).fed)
        columns.insert(columns.end(), static_cast<std::size_t>(feed.times), feed.from.cell.column);
    return columns;
}

} // namespace

TEST_CASE("a byte is followed apart from its neighbours") {
    for (const std::string kernel :
         {"bytes_directly", "bytes_through_shared", "bytes_through_local"}) {
        CAPTURE(kernel);
        const Run run = run_on_bytes(kernel + "<<<1, 16>>>");
        CHECK(run.trace.faults.empty());
        for (std::int64_t column = 0; column < 16; ++column)
            CHECK(feeds_of(run, column) == Columns{15 - column});
    }
    CHECK(history_of(run_on_bytes("bytes_directly<<<1, 16>>>"), 5).writer == 5);
}

TEST_CASE("the halves of a register are followed apart") {
    const Run swapped = run_on_bytes("halves_in_registers<<<1, 16>>>");
    CHECK(feeds_of(swapped, 0) == Columns{14});
    CHECK(feeds_of(swapped, 3) == Columns{13});

    const Run doubled = run_on_bytes("pairs_doubled<<<1, 1>>>");
    CHECK(feeds_of(doubled, 0) == Columns{0, 0, 1, 1});
    CHECK(feeds_of(doubled, 2) == Columns{2, 2, 3, 3});
}

TEST_CASE("a wide load follows all the narrow stores under it") {
    Run run = focus_on("bytes_through_shared<<<1, 16>>>(A, C)", {1, 4, 4});
    CHECK(feeds_of(run, 1) == Columns{2});

    run = run_on_bytes("bytes_through_shared<<<1, 16>>>");
    run.launch.buffers.back().layout = Layout::dense(ElementType::float32, {1, 4});
    CHECK(feeds_of(run_again(run), 1) == Columns{8, 9, 10, 11});
}

TEST_CASE("only the bytes that nothing wrote are junk") {
    const Run run = run_on_bytes("half_a_word_staged<<<1, 1>>>");
    CHECK(!history_of(run, 1).fed_by_junk);
    CHECK(history_of(run, 2).fed_by_junk);
}

} // namespace gridlens::inspect
