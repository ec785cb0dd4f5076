#include <algorithm>
#include <array>

#include <doctest/doctest.h>

#include "core/sweep/rule.hpp"
#include "core/sweep/sweep.hpp"
#include "tests/causes/support.hpp"

namespace gridlens::test {
namespace {

Sweep swept(const Case& of, const std::vector<std::string>& ranges = {}) {
    std::vector<SweepAxis> axes;
    axes.reserve(ranges.size());
    for (const std::string& range : ranges) axes.push_back(parse_axis(of, range));
    return sweep(of, axes, on_cpu());
}

std::string rule_for(bool (*passes)(std::int64_t m, std::int64_t n)) {
    std::vector<ShapeResult> results;
    for (std::int64_t m = 1; m <= 40; ++m)
        for (std::int64_t n = 1; n <= 40; ++n)
            results.push_back({{m, n}, passes(m, n) ? ShapeOutcome::pass : ShapeOutcome::fail});
    return find_rule(std::array<std::string, 2>{"M", "N"}, results, {}, {});
}

} // namespace

TEST_CASE("the default sweep states the rule of a reported mistake, and passes its fix" *
          doctest::test_suite("bulk")) {
    const std::vector<std::pair<std::string, std::string>> rules{
        {"wrong-row-start",
         "passes only when M = N and M = K (leaving aside shapes with a size of 1)"},
        {"row-start-half-fixed", "passes only when M = N"},
        {"transposed-grid", "passes only when cdiv(M, 8) = cdiv(N, 8)"},
        {"grid-size-rounded-down",
         "passes only when M is a multiple of 16 and N is a multiple of 16"},
        {"one-block-per-row", "fails when N > 1024"},
    };
    for (const auto& [name, rule] : rules) {
        INFO(name);
        const Sweep bug = swept(reported(name));
        CHECK(bug.verdict() == Verdict::fail);
        CHECK(bug.rule == rule);
        CHECK(swept(reported(name, "fixed")).verdict() == Verdict::pass);
    }
}

TEST_CASE("a kernel that is right only for squares fails a sweep of its square case") {
    const Case square = with_size(reported("row-start-half-fixed"), "M", 3);
    REQUIRE(passes(square));
    const Sweep result = swept(square, {"M=1..4", "N=1..4"});
    CHECK(result.verdict() == Verdict::fail);
    CHECK(result.results[*result.smallest_failure].shape == Shape{1, 2});
    CHECK(says(describe(result), "The smallest failing shape is M = 1, N = 2"));
}

TEST_CASE("a shape map hears of every shape once, by its place in the map") {
    const Case of = reported("transposed-grid");
    const std::array axes{parse_axis(of, "M=8,9"), parse_axis(of, "N=4..12:4")};
    std::vector<Shape> heard(6);
    const Sweep result = sweep(of, axes, on_cpu(), [&](std::size_t index, const ShapeResult& one) {
        heard[index].insert(heard[index].end(), one.shape.begin(), one.shape.end());
    });
    CHECK(heard == std::vector<Shape>{{8, 4}, {8, 8}, {8, 12}, {9, 4}, {9, 8}, {9, 12}});
    CHECK(result.count(ShapeOutcome::fail) == 3);
}

TEST_CASE("shapes that were skipped or could not be checked are no passes") {
    Case of = reported("transposed-grid", "fixed");
    of.require.text = "K == 7";
    CHECK(swept(of, {"K=6..8"}).count(ShapeOutcome::skipped) == 2);
    CHECK(swept(of, {"K=6..8"}).verdict() == Verdict::pass);
    CHECK(swept(of, {"K=1..3"}).verdict() == Verdict::error);

    of = with_launch(reported("transposed-grid", "fixed"),
                     "product<<<dim3(4, 2), dim3(8, 8), 0 / (K - 2)>>>(A, B, C, M, N, K)");
    const Sweep result = swept(of, {"K=1..3"});
    CHECK(result.count(ShapeOutcome::pass) == 2);
    CHECK(result.verdict() == Verdict::error);
    CHECK(says(describe(result), "1 shape could not be checked. At K = 2"));
}

TEST_CASE("the default sweep keeps to the steps that `require` allows") {
    Case of = reported("grid-size-rounded-down");
    of.require.text = "M % 48 == 0 && N % 16 == 0";
    of = with_size(with_size(of, "M", 48), "N", 16);
    const Sweep result = swept(of);
    CHECK(result.verdict() == Verdict::pass);
    CHECK(result.count(ShapeOutcome::pass) > 20);
}

TEST_CASE("with many sizes, each still goes out alone") {
    Case of = with_launch(reported("batch-stride-of-b-uses-m", "fixed"),
                          "batchedProduct<<<dim3(4, cdiv(M, 16), L * P), dim3(16, 16)>>>(A, B, C, "
                          "M, N, K, M * K, K * N, M * N)");
    of.sizes.push_back({"P", 2});
    for (BufferSpec& buffer : of.buffers) buffer.shape.text.insert(0, "P * ");
    CHECK(swept(of).rule == "fails when N > 64");
}

TEST_CASE("bad ranges are refused") {
    const Case of = reported("transposed-grid");
    for (const char* range : {"Q=1..4", "N=", "N=0..4", "N=5..2", "N=1..4:0", "N=1..x", "N=-3",
                              "N=1,", "N=1..99999999999", "N=1..2000000000"}) {
        INFO(range);
        CHECK_THROWS_AS(parse_axis(of, range), Error);
    }
    CHECK_THROWS_AS(swept(of, {"N=1..2", "N=3"}), Error);
    CHECK_THROWS_AS(swept(of, {"M=1..1000", "N=1..1000"}), Error);
}

TEST_CASE("a rule is given only if it fits every shape") {
    CHECK(rule_for([](auto m, auto n) { return m * n <= 256; }) == "fails when M * N > 256");
    CHECK(rule_for([](auto m, auto n) { return m <= n; }) == "fails when M > N");
    CHECK(rule_for([](auto m, auto n) { return m % 8 == 0 || n % 8 == 0; }) ==
          "fails when M is not a multiple of 8 and N is not a multiple of 8");
    CHECK(rule_for([](auto m, auto n) { return (m * 7 + n * n) % 11 < 5; }).empty());
}

TEST_CASE("a rule may name a size that the sweep holds fixed") {
    const Case of = with_size(without_values(reported("wrong-row-start")), "K", 4);
    CHECK(swept(of, {"M=2..12", "N=2..12"}).rule == "passes only when M = N and M = K");
}

TEST_CASE("no rule is drawn round a shape or two") {
    CHECK(rule_for([](auto m, auto n) { return m == 4 && n == 4; }).empty());
}

TEST_CASE("a sweep can be cancelled") {
    std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(sweep(reported("transposed-grid"), {}, on_cpu({}, {source.get_token()})),
                    Cancelled);
}

} // namespace gridlens::test
