#include <algorithm>
#include <filesystem>
#include <map>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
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

/// For a case with one source.
bool passes_with(const Cause& cause, Case of) {
    const TemporaryFolder folder;
    for (const source::Change& change : cause.changes) {
        of.source = folder.path() / change.file.filename();
        write_file(of.source, change.after());
    }
    of.launch.text = cause.launch.value_or(cause.launch_with_changes.value_or(of.launch.text));
    return passes(of);
}

} // namespace

TEST_CASE("each reported mistake gets its line or a launch, and a proven fix passes" *
          doctest::test_suite("bulk")) {
    // No generator knows these, and looking in vain takes longest.
    const std::set<std::string> unmended{"dp4a-sign-extension-borrows-across-bytes",
                                         "float4-load-on-odd-row-length",
                                         "warp-sum-mixes-output-columns"};
    const std::map<std::string, std::string> phrases{
        {"transposed-grid",
         "spans 16 columns and 32 rows, but C has 29 columns and 13 rows: x and y are swapped"},
        {"wrong-row-start",
         "`row_start = (cell / m) * m` where it needs `row_start = (cell / n) * k`"},
        {"no-bounds-check", "Guard it with `row < n && col < n`"},
        {"pitch-ignored", "moves along A by `k` (10) for each row"},
        {"integer-accumulator", "`total` is declared int on line 6"},
        {"layernorm-partials-reused-without-barrier", "Add __syncthreads() after line 17"},
    };
    std::vector<std::string> names;
    for (const auto& folder : std::filesystem::directory_iterator("tests/cases"))
        if (!unmended.contains(folder.path().filename())) names.push_back(folder.path().filename());
    REQUIRE(names.size() >= 40);
    std::vector<std::pair<Cause, bool>> found(names.size());
    parallel_for(names.size(), [&](std::size_t at) {
        const Cause cause = causes_of(reported(names[at])).at(0);
        found[at] = {cause, passes_with(cause, reported(names[at]))};
    });
    for (std::size_t at = 0; const auto& [cause, passed] : found) {
        const std::string& name = names[at++];
        const auto place = nlohmann::json::parse(
            read_file("tests/cases/" + name + "/expected.json"))["bug"]["place"];
        INFO(name, ": ", cause.message);
        CHECK((cause.proven && passed && !cause.diff.empty() && cause.lines.size() <= 3));
        CHECK(place.is_string() == cause.launch.has_value());
        CHECK((cause.launch || std::ranges::any_of(cause.lines, [&](const SourceLine& where) {
                   return std::count(place.begin(), place.end(), where.line) > 0;
               })));
        if (phrases.contains(name)) CHECK(says(cause.message, phrases.at(name)));
    }
}

TEST_CASE("a loop that never ends, an overrun array and a failed hand-over get their own causes" *
          doctest::test_suite("bulk")) {
    for (const auto& [name, words] :
         {std::pair{"keeps-the-lock", "must give it back"},
          {"overruns-local-array", "window"},
          {"counts-down-unsigned", "`step` is unsigned"},
          {"last-block-without-fence", "__threadfence()"},
          {"block-atomic-across-blocks", "only among some of the threads"}}) {
        const Case of = load_case(std::string("tests/corpus/mistakes/") + name + ".toml");
        const Cause cause = causes_of(of, {.step_budget = 1000}).at(0);
        CHECK_MESSAGE(says(cause.message, words), cause.message);
    }
}

TEST_CASE("a block with a side of 0 is not called too large") {
    const Case of = reported("transposed-grid");
    CHECK(
        says(first_cause(with_launch(of, "product<<<4, dim3(80, 0)>>>(A, B, C, M, N, K)")).message,
             "A block of 80 x 0 threads has none"));
}

TEST_CASE("two missing barriers are both found") {
    const Cause cause = first_cause(load_case("assets/lessons/missing-barrier/bug.toml"));
    CHECK(says(cause.message, "Barriers are missing"));
    CHECK(cause.proven);
}

TEST_CASE("of two sizes that are equal, a guard takes the one that is already there") {
    const Cause cause = first_cause(load_case("assets/lessons/tile-edges/bug.toml"));
    CHECK(cause.proven);
    CHECK(cause.changes.at(0).after() == read_file("assets/lessons/tile-edges/repaired.cu"));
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

TEST_CASE("a large failure is explained from small shapes, and proven at its own") {
    Case of = reported("transposed-grid");
    of = with_size(with_size(with_size(of, "M", 100), "N", 700), "K", 40);
    const Cause cause = first_cause(of);
    CHECK(says(cause.message, "x and y are swapped"));
    CHECK(says(cause.message, "passes at this shape"));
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
