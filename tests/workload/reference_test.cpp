// A reference in place of a formula, and the tolerance that comes with it.
#include "core/inspect/cell.hpp"
#include "tests/workload/support.hpp"

namespace gridlens::test {
namespace {

constexpr auto by_function = "reference = 'sum_on_host(X, Y, M, N, REFERENCE)'";
constexpr auto by_kernel = "reference = 'sum_serially<<<M, 1>>>(X, Y, N, REFERENCE)'";
constexpr auto by_formula = "expect = 'Y[i] = X[i,k]'";

struct RowSums {
    Way way = Way::right;
    std::string oracle = by_function;
    Way reference = Way::right;
    int rows = 70;
    int length = 300;
    std::string type = "float";
    std::string input;

    [[nodiscard]] Case as_case() const {
        return parse_case(
            fmt::format("source = 'sums.cu'\nlaunch = 'sum_rows<<<M, 32>>>(X, Y, N, WAY)'\n{}\n"
                        "sizes = {{ M = {}, N = {}, WAY = {}, REFERENCE = {} }}\n[buffers]\n"
                        "Y = {{ shape = 'M', type = '{}', output = true }}\n"
                        "X = {{ shape = 'M, N', type = '{}'{} }}",
                        oracle, rows, length, int(way), int(reference), type, type, input),
            "tests/workload/sums.toml");
    }
    [[nodiscard]] std::string verdict() const { return verdict_of(run_case(as_case(), on_cpu())); }
};

// Random inputs have either sign, so that the sums cancel. Those with a range do not.
TEST_CASE("the default tolerance passes any order of a sum, and fails a term too few or many") {
    for (const std::string oracle : {by_function, by_kernel, by_formula})
        for (const std::string input : {"", ", range = [1, 2]", ", fill = 0.1"})
            for (const auto& [rows, length] : {std::pair{70, 3}, {70, 300}, {1, 1000}, {3, 1200}}) {
                INFO(oracle, input, ", ", rows, " by ", length);
                RowSums sums{.oracle = oracle, .rows = rows, .length = length, .input = input};
                for (const Way way : {Way::right, Way::backwards, Way::by_atomics}) {
                    sums.way = way;
                    CHECK(sums.verdict() == "pass");
                }
                for (const Way way : {Way::term_dropped, Way::term_doubled}) {
                    sums.way = way;
                    CHECK(sums.verdict() == "wrong-value");
                }
            }
    CHECK(RowSums{.way = Way::by_atomics, .reference = Way::in_doubles}.verdict() == "pass");
}

TEST_CASE("it follows the buffers' types") {
    for (const std::string oracle : {by_function, by_formula})
        for (const std::string type : {"half", "bfloat16"}) {
            INFO(oracle, " ", type);
            RowSums sums{.way = Way::backwards, .oracle = oracle, .length = 40, .type = type};
            CHECK(sums.verdict() == "pass");
            sums.way = Way::term_dropped;
            CHECK(sums.verdict() == "wrong-value");
        }
}

TEST_CASE("a sum too long for its type does not pass without one of its terms") {
    for (const std::string oracle : {by_function, by_formula}) {
        INFO(oracle);
        RowSums sums{.oracle = oracle, .rows = 2, .length = 100000};
        CHECK(sums.verdict() == "pass");
        sums.way = Way::term_dropped;
        CHECK(sums.verdict() != "pass");
    }
}

TEST_CASE("nor does one whose terms lie just above its last place") {
    CHECK(RowSums{Way::term_dropped, by_function, Way::right, 1, 1000000, "float", ", fill = 1"}
              .verdict() != "pass");
}

TEST_CASE("a tolerance so wide that a wrong result fits is no judgement") {
    const auto with = [](Way way, std::string_view tolerance) {
        return RowSums{way, fmt::format("{}\ntolerance = {}", by_function, tolerance)}.verdict();
    };
    CHECK(with(Way::backwards, "1e-3") == "pass");
    CHECK(with(Way::backwards, "0") == "wrong-value");
    CHECK(with(Way::term_dropped, "1e-3") == "wrong-value");
    CHECK(with(Way::term_dropped, "0.2") == "unchecked");
    CHECK(with(Way::right, "10") == "unchecked");
}

TEST_CASE("a near miss is told which tolerance it would fit, and a dropped term is not") {
    RowSums sums{.way = Way::backwards, .input = ", range = [1, 2]"};
    sums.oracle += "\ntolerance = 0";
    CHECK(run_of(sums.as_case()).report.notes.at(0) == doctest::Contains("tolerance = 1e-"));
    sums.way = Way::term_dropped;
    CHECK(run_of(sums.as_case()).report.notes.empty());
}

TEST_CASE("a reference that goes wrong is an error that names it") {
    struct Trouble {
        const char* oracle;
        Way way;
        const char* words;
    };
    Setup impatient = on_cpu({.step_budget = 10000});
    impatient.patience = std::chrono::seconds(1);
    for (const auto& [oracle, way, words] :
         {Trouble{by_function, Way::crashes, "REFERENCE) did not return"},
          {by_function, Way::reads_before_the_start, "REFERENCE) did not return"},
          {by_function, Way::reads_past_the_end, "REFERENCE) did not return"},
          {by_function, Way::never_ends, "REFERENCE) did not return"},
          {by_function, Way::adds_to_junk, "give Y fill = 0"},
          {by_kernel, Way::reads_past_the_end, "has a finding itself: out-of-bounds-read at "},
          {by_kernel, Way::never_ends, "has a finding itself: timeout"},
          {by_kernel, Way::input_changed, "writes X"},
          {"reference = 'absent(X, Y)'", Way::right, "sums.toml:3: the reference absent(X, Y)"}})
        CHECK_THROWS_WITH_AS(run_case(RowSums{Way::right, oracle, way}.as_case(), impatient),
                             doctest::Contains(words), Error);
}

TEST_CASE("cells that the reference leaves alone are not judged") {
    Case of = RowSums{.reference = Way::lower_half_only}.as_case();
    CHECK(run_of(of).report.cells()->unchecked == 35);
    of.launch.text = "sum_rows<<<M / 2, 32>>>(X + M / 2 * N, Y + M / 2, N, WAY)";
    CHECK(verdict_of(run_case(of, on_cpu())) == "pass");
    of.launch.text = "sum_rows<<<M / 2, 32>>>(X, Y, N, WAY)";
    CHECK(run_of(of).report.cells()->unwritten == 35);
}

TEST_CASE("a reference kernel tells which cells are due, and a function does not") {
    const auto history_with = [](const char* oracle) {
        return explain_cell(run_case(RowSums{Way::term_dropped, oracle}.as_case(), on_cpu()), 0,
                            {0, {0, 4}}, {});
    };
    CHECK(history_with(by_kernel).missing == std::vector<BufferCell>{{1, {4, 150}}});
    CHECK_FALSE(history_with(by_function).knows_due);
}

TEST_CASE("each of several results is judged") {
    Case of = parse_case(R"toml(source = "sums.cu"
        launch = "extremes<<<4, 1>>>(X, least, most, 9, WAY)"
        reference = "extremes<<<4, 1>>>(X, least, most, 9, 1)"
        sizes = { WAY = 1 }
        [buffers]
        X = { shape = "4, 9" }
        least = { shape = "4", output = true }
        most = { shape = "4", output = true })toml",
                         "tests/workload/extremes.toml");
    CHECK(verdict_of(run_case(of, on_cpu())) == "pass");
    const Execution wrong = run_case(with_size(of, "WAY", 2), on_cpu());
    CHECK(verdict_of(wrong) == "wrong-value");
    CHECK(wrong.results().at(0).buffer.name == "most");
}

std::string verdict_on_cells(std::string_view keys, std::string_view type, int wrong,
                             std::string_view input = "") {
    const std::string text =
        fmt::format("source = 'cells.cu'\n{0}\nsizes = {{ W = {1} }}\n[buffers]\n"
                    "X = {{ shape = '256', type = '{2}'{3} }}\nY = {{ shape = '256', type = '{2}', "
                    "output = true }}",
                    keys, wrong + 1, type, input);
    return verdict_of(run_case(parse_case(text, "tests/workload/cells.toml"), on_cpu()));
}

std::string against_itself(std::string_view kernel) {
    return fmt::format(
        "launch = '{0}<<<1, 256>>>(X, Y, W - 1)'\nreference = '{0}<<<1, 256>>>(X, Y, 0)'", kernel);
}

TEST_CASE("the large values of a mask do not excuse the other cells") {
    for (const std::string tolerance : {"", "\ntolerance = 1e-4"}) {
        CHECK(verdict_on_cells(against_itself("masked") + tolerance, "float", 0) == "pass");
        CHECK(verdict_on_cells(against_itself("masked") + tolerance, "float", 1) == "wrong-value");
    }
}

TEST_CASE("a small term that is dropped in bfloat16 does not pass") {
    CHECK(verdict_on_cells(against_itself("biased"), "bfloat16", 0) == "pass");
    CHECK(verdict_on_cells(against_itself("biased"), "bfloat16", 256) != "pass");
}

TEST_CASE("an integer may be off by one only in a few cells, and only if a real was rounded") {
    CHECK(verdict_on_cells(against_itself("halved"), "uint8", 3) == "pass");
    CHECK(verdict_on_cells(against_itself("halved"), "uint8", 25) == "unchecked");
    CHECK(verdict_on_cells(against_itself("halved"), "uint8", 100) == "wrong-value");
    CHECK(verdict_on_cells(against_itself("counted"), "uint8", 1) == "wrong-value");
}

TEST_CASE("a byte that equals the junk counts as written where it is right") {
    constexpr auto keys =
        "launch = 'pooled(X, Y, W - 1)'\npointers = 'host'\nexpect = 'Y[i] = X[i]'";
    CHECK(verdict_on_cells(keys, "uint8", 0, ", range = [200, 210]") == "pass");
    CHECK(verdict_on_cells(keys, "uint8", 9, ", range = [200, 210]") == "unwritten");
}

TEST_CASE("integers of every width are compared exactly, up to their ends") {
    for (const auto& [type, range] : {std::pair{"int8", "-128, 125"},
                                      {"uint16", "65000, 65533"},
                                      {"int64", "9007199254740992, 9223372036854775805"}}) {
        const auto verdict_by = [&](int by) {
            const std::string text = fmt::format(
                "source = 'sums.cu'\nlaunch = 'next<<<1, 99>>>(X, Y, {0})'\n"
                "expect = 'Y[i] = X[i] + 1'\n[buffers]\nY = {{ shape = '99', type = '{1}' }}\n"
                "X = {{ shape = '99', type = '{1}', range = [{2}] }}",
                by, type, range);
            return verdict_of(run_case(parse_case(text, "tests/workload/next.toml"), on_cpu()));
        };
        INFO(type);
        CHECK(verdict_by(1) == "pass");
        CHECK(verdict_by(2) == "wrong-value");
    }
}

} // namespace
} // namespace gridlens::test
