#include <algorithm>
#include <filesystem>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "core/diagnose/causes.hpp"
#include "core/inspect/cell.hpp"
#include "tests/causes/support.hpp"

namespace gridlens::test {
namespace {

CellHistory history_of(const Execution& execution, Cell cell) {
    return explain_cell(execution, 0, {execution.launches[0].report.cells()->buffer, cell}, {});
}

std::string story_of(const Case& of, Cell cell) {
    const Execution execution = run_case(of, on_cpu());
    return describe(execution, history_of(execution, cell));
}

/// As for a launch of a whole program.
Cause cause_without_case(const Case& of) {
    const Run run = run_of(of);
    return explain(task_of(run), {.launches = {run}}, on_cpu()).causes().at(0);
}

} // namespace

TEST_CASE("each reported mistake gets its line, or a launch that passes" *
          doctest::test_suite("bulk")) {
    int cases = 0, unexplained = 0;
    for (const auto& folder : std::filesystem::directory_iterator("tests/cases")) {
        if (!folder.is_directory()) continue;
        const std::string name = folder.path().filename().string();
        const auto place =
            nlohmann::json::parse(read_file(folder.path() / "expected.json"))["bug"]["place"];
        const Cause cause = first_cause(reported(name));
        INFO(name, ": ", cause.message);
        CHECK(cause.lines.size() <= 3);
        if (says(cause.message, "No fix was found"))
            ++unexplained;
        else if (place.is_string())
            CHECK((cause.launch && passes(with_launch(reported(name), *cause.launch))));
        else
            CHECK(std::ranges::any_of(cause.lines, [&](const SourceLine& where) {
                return std::count(place.begin(), place.end(), where.line) > 0;
            }));
        ++cases;
    }
    CHECK(cases >= 43);
    CHECK(unexplained == 2); // a borrow between packed bytes, and a sum that overflows a half
}

TEST_CASE("a cause names the mistake in the user's own terms") {
    const std::vector<std::pair<std::string, std::string>> phrases{
        {"transposed-grid",
         "spans 16 columns and 32 rows, but C has 29 columns and 13 rows: x and y are swapped"},
        {"wrong-row-start", "`row_start` to `cell / m * m` where it needs `cell / n * k`"},
        {"no-bounds-check", "Guard lines 5 and 6 with `row < n && col < n`"},
        {"pitch-ignored", "moves along A by `k` (10) for each row"},
        {"integer-accumulator", "make `total` (line 6) a float"},
    };
    for (const auto& [name, phrase] : phrases) {
        const Cause cause = first_cause(reported(name));
        INFO(cause.message);
        CHECK(says(cause.message, phrase));
        CHECK(cause.proven);
    }
}

TEST_CASE("a change that only steps round the failure is not offered") {
    const auto cause_of = [](const std::string& name) {
        const Case of = load_case("tests/corpus/mistakes/" + name + ".toml");
        return causes_of(of, {.step_budget = 1000}).at(0).message;
    };
    CHECK(says(cause_of("keeps-the-lock"), "must give it back"));
    CHECK(says(cause_of("overruns-local-array"), "goes past the end of `window`"));
    CHECK(says(cause_of("counts-down-unsigned"), "`step` is unsigned"));
}

TEST_CASE("a hand-over that fails is blamed on its fence, its scope or its wait") {
    for (const auto& [name, words] : {std::pair{"last-block-without-fence", "__threadfence()"},
                                      {"fences-too-early", "__threadfence()"},
                                      {"block-atomic-across-blocks", "without `_block`"},
                                      {"awaits-one-copy-too-few", "wait for it first"}}) {
        const Cause cause =
            first_cause(load_case(std::string("tests/corpus/mistakes/") + name + ".toml"));
        CHECK_MESSAGE(says(cause.message, words), cause.message);
    }
}

TEST_CASE("two missing barriers are both found") {
    const Cause cause = first_cause(load_case("assets/lessons/missing-barrier/bug.toml"));
    CHECK(says(cause.message, "Barriers are missing"));
    CHECK(cause.proven);
}

TEST_CASE("a grid is repaired in terms of the block's own sizes") {
    const Case naive = with_size(with_size(load_case("kernels/naive.toml"), "BX", 16), "BY", 2);
    const auto cause_of = [&](const std::string& grid) {
        return first_cause(with_launch(
            naive, "naive<<<" + grid + ", dim3(BX, BY)>>>(A, B, C, M, N, K, ld(A), ld(B), ld(C))"));
    };
    const Cause swapped = cause_of("dim3(cdiv(M, BY), cdiv(N, BX))");
    CHECK(says(swapped.message, "x and y are swapped"));
    CHECK(swapped.launch == naive.launch.text);
    const Cause crossed = cause_of("dim3(cdiv(N, BY), cdiv(M, BX))");
    CHECK(says(crossed.message, "divided by the block's size along the other"));
    CHECK(crossed.launch == naive.launch.text);
}

TEST_CASE("a run that passes has no cause") {
    CHECK(causes_of(reported("transposed-grid", "fixed")).empty());
}

TEST_CASE("a smaller block is not offered for a missing guard") {
    CHECK(!first_cause(with_size(reported("no-bounds-check"), "N", 24)).launch);
}

TEST_CASE("a large failure is explained from small shapes") {
    Case of = reported("transposed-grid");
    of = with_size(with_size(with_size(of, "M", 100), "N", 700), "K", 40);
    const Cause cause = first_cause(of);
    CHECK(says(cause.message, "x and y are swapped"));
    CHECK(says(cause.message, "smaller shapes"));
}

TEST_CASE("a launch without a case is explained at its own shape") {
    const auto without_case = [](const std::string& name) {
        return cause_without_case(reported(name));
    };
    CHECK(says(without_case("transposed-grid").message, "x and y are swapped"));
    CHECK(says(without_case("no-bounds-check").message, "row < n && col < n"));
    CHECK(!without_case("row-start-half-fixed").proven);
    const Case one_block =
        with_launch(reported("transposed-grid"), "product<<<1, dim3(8, 8)>>>(A, B, C, M, N, K)");
    CHECK(says(cause_without_case(one_block).message, "With a grid of dim3(4, 2)"));
}

TEST_CASE("the search for a cause can be cancelled") {
    const Task task = task_of(reported("wrong-row-start"), on_cpu());
    const Execution execution = run_task(task, {}, on_cpu());
    std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(explain(task, execution, on_cpu({}, {source.get_token()})), Cancelled);
}

TEST_CASE("a cell is followed back to the cells that fed it") {
    SUBCASE("directly") {
        CHECK(says(story_of(reported("wrong-row-start"), {1, 0}), "but ought to read A[1][0..2]"));
    }
    SUBCASE("through shared memory, twice") {
        CHECK(says(story_of(reported("double-buffer-last-stage-hardcoded"), {0, 0}),
                   "A[0][8..15] counted more than once"));
    }
    SUBCASE("through local arrays, shuffles and the atomics of several blocks") {
        for (const char* name :
             {"register-tile-stored-past-row-end", "warp-sum-mixes-output-columns",
              "column-sum-blocks-add-without-atomics"}) {
            INFO(name);
            const CellHistory cell =
                history_of(run_case(reported(name, "fixed"), on_cpu()), {0, 3});
            CHECK(cell.fed.size() == cell.due.size());
            CHECK((cell.complete && cell.missing.empty() && cell.unexpected.empty()));
        }
    }
    SUBCASE("unless nothing wrote it, or there is no such cell") {
        CHECK(says(story_of(reported("transposed-grid"), {0, 20}), "No thread wrote C[0][20]"));
        CHECK_THROWS_AS(story_of(reported("transposed-grid"), {13, 0}), Error);
    }
}

} // namespace gridlens::test
