#include <doctest/doctest.h>

#include "core/check/words.hpp"
#include "tests/check/matrices.hpp"

namespace gridlens::test {
namespace {

constexpr auto copy_formula = "B[i,j] = A[i,j]";

double one(Cell) { return 1; }
double zero(Cell) { return 0; }

Launch copy_launch() {
    return {.grid = {2, 2},
            .block = {4, 3},
            .buffers = {matrix("A", dense(6, 8), one), matrix("B", dense(6, 8), zero)}};
}

Trace without_writes(const Launch& launch, const CellValue& content) {
    Trace trace = trace_of(launch, content);
    trace.buffers.back().writes = {};
    return trace;
}

Fault stray_read(int line, std::uint32_t instruction, ThreadId thread, std::int64_t byte_offset) {
    return {.kind = FindingKind::out_of_bounds_read,
            .count = 1000,
            .party = {thread, instruction, {"k.cu", line}},
            .space = Space::global,
            .buffer = 0,
            .memory = "A",
            .byte_offset = byte_offset,
            .access_bytes = 4};
}

TEST_CASE("an unwritten cell is right if its given content is, but never if it held junk") {
    Launch launch = copy_launch();
    const Trace trace = without_writes(launch, one);
    CHECK(judged(copy_formula, launch, trace).cells()->right == 48);

    launch.buffers[1].uninitialized = SharedArray(std::vector<std::uint8_t>(48, 1));
    const Report report = judged(copy_formula, launch, trace);
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].message == "48 of 48 cells of B were never written.");
}

TEST_CASE("bad cells are named by the rows and columns that they fill") {
    const Launch launch = copy_launch();
    const auto region = [&](bool (*wrong)(Cell)) {
        const Report report = judged(copy_formula, launch, [&](Cell cell) { return !wrong(cell); });
        return region_words(launch.buffers[1].layout, *report.cells(), CellState::wrong);
    };
    CHECK(region([](Cell at) { return at.column >= 5; }) == "columns 5 to 7");
    CHECK(region([](Cell at) { return at.row == 0 || at.row > 3; }) == "rows 0, 4 to 5");
    CHECK(region([](Cell at) { return at.row > 3 || at.column > 6; }) ==
          "rows 4 to 5 and column 7");
    CHECK(region([](Cell at) { return at.row > 3 && at.column < 2; }) ==
          "columns 0 to 1 of rows 4 to 5");
    CHECK(region([](Cell at) { return at.row == at.column; }).empty());
    CHECK(region([](Cell at) { return at.column % 2 == 0; }).empty());
}

TEST_CASE("those of a tensor are named by the box around them") {
    const Layout cube = Layout::dense(ElementType::float32, {4, 2, 3});
    const Launch launch{.buffers = {matrix("A", cube, one), matrix("B", cube, zero)}};
    const auto region = [&](bool (*wrong)(Cell)) {
        const Report report =
            judged("B[b,i,j] = A[b,i,j]", launch, [&](Cell cell) { return !wrong(cell); });
        return region_words(cube, *report.cells(), CellState::wrong);
    };
    CHECK(region([](Cell at) { return at.row > 3 && at.column == 1; }) == "all of [2..3][*][1]");
    CHECK(region([](Cell at) { return at.row == at.column + 2; }) == "within [1..2][*][*]");
}

TEST_CASE("faults of one kind, memory and line are one finding") {
    const Launch launch = copy_launch();
    Trace trace = trace_of(launch, one);
    trace.faults = {stray_read(9, 40, 0, 192), stray_read(7, 10, 30, 200),
                    stray_read(7, 11, 17, -4)};
    const Report report = judged(copy_formula, launch, trace);
    REQUIRE(report.findings.size() == 2);
    CHECK(report.findings[0].where.line == 7);
    CHECK(report.findings[0].examples.size() == 2);
    CHECK(
        report.findings[0].message ==
        "2,000 reads landed outside A, which has 6 rows and 8 columns. For example, thread (1, 1) "
        "of block (1, 0) reads A[-1][7].");
}

TEST_CASE("a name that could be read as a word is set off") {
    CHECK(name_words("a") == "`a`");
    CHECK(name_words("A") == "A");
    CHECK(name_words("local variables") == "local variables");
}

TEST_CASE("a race names both threads and both lines, and stands at its write") {
    const Launch launch = copy_launch();
    Trace trace = trace_of(launch, one);
    Fault race = stray_read(7, 10, 1, 36);
    race.kind = FindingKind::write_race;
    race.other = Party{47, 20, {"k.cu", 12}, true};
    trace.faults = {race};
    const Finding finding = judged(copy_formula, launch, trace).findings.at(0);
    CHECK(finding.where.line == 12);
    CHECK(
        finding.message.find("thread (3, 2) of block (1, 1) writes A[1][1] at line 12, and thread "
                             "(1, 0) of block (0, 0) reads it at line 7") != std::string::npos);
}

TEST_CASE("a run that was refused or cut short fails for that reason alone") {
    const Launch launch = copy_launch();
    Trace trace = without_writes(launch, zero);
    FindingKind wanted = FindingKind::timeout;
    SUBCASE("cut short") { trace.cut_short = true; }
    SUBCASE("refused") {
        trace.refusal = Refusal{Refusal::Limit::grid_y, 70000, 65535};
        wanted = FindingKind::launch_refused;
    }
    const Report report = judged(copy_formula, launch, trace);
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].kind == wanted);
    CHECK(report.cells()->unwritten == 48);
}

TEST_CASE("an early exit is a note unless others then read what it left unwritten") {
    const Launch launch = copy_launch();
    Trace trace = trace_of(launch, one);
    trace.early_exit = EarlyExit{5, {3, 0, {"k.cu", 4}}, {0, 9, {"k.cu", 8}}};
    const Report harmless = judged(copy_formula, launch, trace);
    CHECK(passes(harmless));
    CHECK(harmless.notes.size() == 1);

    trace.faults = {{.kind = FindingKind::barrier_divergence,
                     .count = 2,
                     .party = {0, 12, {"k.cu", 9}},
                     .space = Space::shared,
                     .memory = "tile"}};
    const Report harmful = judged(copy_formula, launch, trace);
    REQUIRE(harmful.findings.size() == 2);
    CHECK(harmful.findings[0].kind == FindingKind::barrier_divergence);
    CHECK(harmful.findings[0].where.line == 4);
    CHECK(harmful.findings[1].kind == FindingKind::uninitialized_read);
}

TEST_CASE("values that nothing judges are unchecked, unless the user waives them") {
    const Report report = judged("", copy_launch(), zero);
    CHECK(report.verdict() == Verdict::unchecked);
    CHECK(report.cells()->buffer == 1);
    CHECK(report.cells()->unchecked == 48);
    const Report waived = judged("none", copy_launch(), zero);
    CHECK(passes(waived));
    CHECK(waived.waived);
}

TEST_CASE("a kernel that stores nothing is never a pass") {
    const Launch launch = copy_launch();
    CHECK(judged("none", launch, without_writes(launch, zero)).verdict() == Verdict::unchecked);
    CHECK(judged(copy_formula, launch, without_writes(launch, one)).verdict() ==
          Verdict::unchecked);
}

} // namespace
} // namespace gridlens::test
