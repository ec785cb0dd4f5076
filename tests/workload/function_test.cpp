// A host function as the thing under test.
#include "core/archive/archive.hpp"
#include "core/base/files.hpp"
#include "core/inspect/cell.hpp"
#include "tests/workload/support.hpp"

namespace gridlens::test {
namespace {

using enum Way;

Execution multiplied(Way way, Pointers pointers = Pointers::device) {
    return run_case(product_case(way, pointers), on_cpu());
}

CellHistory history_of(const Execution& execution, Cell cell) {
    const std::size_t launch = execution.launches.size() - 1;
    const std::size_t result = execution.launches[launch].report.cells()->buffer;
    return explain_cell(execution, launch, {result, cell}, {});
}

TEST_CASE("a host function may launch what it likes, with either kind of pointer") {
    for (const Pointers pointers : {Pointers::device, Pointers::host})
        for (const Way way :
             {right, through_scratch, in_two_halves, cleared_then_added, by_cublas}) {
            CAPTURE(pointers);
            CAPTURE(way);
            const Execution execution = multiplied(way, pointers);
            CHECK(verdict_of(execution) == "pass");
            CHECK(execution.results().at(0).cells.right == 19 * 21);
        }
}

TEST_CASE("its mistakes are found, in its launches and in its own code") {
    for (const Pointers pointers : {Pointers::device, Pointers::host}) {
        CAPTURE(pointers);
        CHECK(verdict_of(multiplied(grid_rounded_down, pointers)) == "unwritten");
        CHECK(kinds_in(multiplied(nothing, pointers)).contains("unwritten"));
        CHECK(kinds_in(multiplied(added_uncleared, pointers)).contains("uninitialized-read"));
        CHECK(verdict_of(multiplied(scratch_rounded_down, pointers)) ==
              "uninitialized-read unwritten wrong-value");
        CHECK(verdict_of(multiplied(second_half_races, pointers)) ==
              "unwritten write-race wrong-value");
        CHECK(verdict_of(multiplied(dereferences, pointers)) == "out-of-bounds-read");
    }
    CHECK(verdict_of(multiplied(input_changed, Pointers::host)) == "input-overwritten");
    CHECK(multiplied(copied_back_short, Pointers::host).results().at(0).cells.unwritten == 21);
}

TEST_CASE("unwritten scratch memory may be copied back, unless its junk can reach a result") {
    const auto verdict = [](int taken, std::string_view judged_by) {
        const std::string text = fmt::format("source = 'scratch.cu'\n"
                                             "launch = 'maximum(x, y, M, N, TAKEN)'\n"
                                             "sizes = {{ M = 5, N = 7, TAKEN = {} }}\n"
                                             "buffers.x = {{ shape = 'M, N' }}\n"
                                             "buffers.y = {{ shape = '1', output = true }}\n{}",
                                             taken, judged_by);
        return verdict_of(run_case(parse_case(text, "tests/workload/scratch.toml"), on_cpu()));
    };
    for (const std::string_view judged_by :
         {"reference = 'maximum_on_host(x, y, M, N, TAKEN)'", "expect = 'none'"}) {
        CAPTURE(judged_by);
        CHECK(verdict(5, judged_by) == "pass");
        CHECK(verdict(6, judged_by).starts_with("unwritten"));
    }
}

TEST_CASE("one that does not return, or that uses no kernel, does not pass") {
    const Execution thrown = multiplied(throws);
    CHECK(thrown.verdict() != Verdict::pass);
    CHECK(thrown.output == doctest::Contains("no luck"));
    CHECK(multiplied(on_the_host, Pointers::host).verdict() == Verdict::error);
    CHECK(multiplied(idle_kernel, Pointers::host).verdict() == Verdict::unchecked);
}

TEST_CASE("a call that cannot be made names the case's line") {
    Case of = product_case(right);
    of.launch.text = "on_device(A, B, C, M, N, K)";
    CHECK_THROWS_WITH_AS(run_case(of, on_cpu()),
                         doctest::Contains("product.toml:2: cannot call on_device"), Error);
}

TEST_CASE("a cause names the host's line, and a sweep the host's tile") {
    const Checked checked =
        check({product_case(grid_rounded_down), std::vector<SweepAxis>{}}, on_cpu());
    const Cause cause = checked.execution.causes().at(0);
    CHECK(cause.proven);
    CHECK(cause.lines.at(0) == SourceLine{"tests/workload/products.cu", 34});
    CHECK(check({product_case(one_block)}, on_cpu()).execution.causes().at(0).message ==
          doctest::Contains("dim3((n + 15) / 16, (m + 15) / 16)"));
    CHECK(checked.sweep->rule ==
          "passes only when M is a multiple of 16 and N is a multiple of 16");
}

TEST_CASE("a guard is not called the fix where the host passes a wrong length") {
    const Cause cause = check({product_case(one_cell_more)}, on_cpu()).execution.causes().at(0);
    CHECK(cause.message.find("Guard") == std::string::npos);
}

TEST_CASE("the launch to show is the one to blame, or else the last") {
    CHECK(multiplied(scratch_rounded_down).foremost_launch() == 0);
    const Case waived = with_formula(product_case(through_scratch), {"none"});
    CHECK(run_case(waived, on_cpu()).foremost_launch() == 1);
}

TEST_CASE("a cell is followed back through scratch memory") {
    for (const Pointers pointers : {Pointers::device, Pointers::host}) {
        CAPTURE(pointers);
        const CellHistory history = history_of(multiplied(through_scratch, pointers), {2, 3});
        CHECK(history.fed.size() == 10);
        CHECK((history.knows_due && history.missing.empty() && history.unexpected.empty()));
        CHECK(history.relays.at(0).cells.size() == 5);
    }
    CHECK(history_of(multiplied(scratch_rounded_down), {0, 20}).missing.size() == 1);
    CHECK(history_of(multiplied(in_two_halves), {0, 0}).writer_launch == 0);
}

TEST_CASE("all its launches are saved") {
    const TemporaryFolder folder;
    for (const Pointers pointers : {Pointers::device, Pointers::host})
        for (const Way way : {scratch_rounded_down, by_cublas, nothing, throws}) {
            CAPTURE(pointers);
            CAPTURE(way);
            const Case of = product_case(way, pointers);
            const Execution ran = run_case(of, on_cpu());
            save_run(folder.path() / "run", of, ran, {});
            const Execution opened = load_run(folder.path() / "run", {}).execution;
            CHECK(verdict_of(opened) == verdict_of(ran));
            REQUIRE(opened.launches.size() == ran.launches.size());
            if (!ran.launches.empty())
                CHECK(describe(opened, history_of(opened, {0, 20})) ==
                      describe(ran, history_of(ran, {0, 20})));
        }
}

} // namespace
} // namespace gridlens::test
