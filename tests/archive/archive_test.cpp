#include "core/archive/archive.hpp"

#include <algorithm>
#include <functional>
#include <random>

#include <doctest/doctest.h>

#include "core/archive/contents.hpp"
#include "core/base/files.hpp"
#include "core/inspect/cell.hpp"
#include "tests/support/cases.hpp"

namespace gridlens {
namespace {

const std::filesystem::path kept_file = "tests/archive/format-1.gridlens";

/// The kept file with a change that its checksum does not give away.
SavedRun load_changed(const std::function<void(archive::Contents&)>& change) {
    const Control control;
    archive::Unpacker unpacker(kept_file, control);
    archive::Contents contents = read_contents(unpacker);
    change(contents);
    archive::Packer packer(control);
    write_contents(packer, contents);
    const TemporaryFolder folder;
    write_file(folder.path() / "run", packer.finish());
    return load_run(folder.path() / "run", {});
}

SavedRun load_bytes(std::string_view bytes) {
    const TemporaryFolder folder;
    write_file(folder.path() / "run", bytes);
    return load_run(folder.path() / "run", {});
}

} // namespace

TEST_CASE("a run comes back as it was saved, and its program runs the same") {
    for (const std::string name :
         {"early-return-before-barrier", "block-as-large-as-the-matrix", "leading-dimension"}) {
        CAPTURE(name);
        const Case of = load_case("tests/cases/" + name + "/bug.toml");
        Execution execution = run_case(of, test::on_cpu({.count_reads = true}));
        Run& run = execution.launches.at(0);
        run.report.causes.push_back(
            {"why", true, "k<<<1, 1>>>()", {{"bug.cu", 3}}, "--- a/bug.cu"});
        const TemporaryFolder folder;
        save_run(folder.path() / "first", of, execution, {});
        REQUIRE(is_saved_run(folder.path() / "first"));
        const SavedRun saved = load_run(folder.path() / "first", {});
        const Run& opened = saved.execution.launches.at(0);
        CHECK(saved.sources.at(opened.program->files[0]) == read_file(of.source));
        CHECK(opened.report.causes.at(0).launch == "k<<<1, 1>>>()");
        CHECK(opened.report.causes.at(0).diff == "--- a/bug.cu");
        CHECK(opened.report.findings.at(0).message == run.report.findings.at(0).message);

        save_run(folder.path() / "second", saved.of, saved.execution, {});
        CHECK((read_file(folder.path() / "second") == read_file(folder.path() / "first")));
        const Trace again = cpu::make_engine()->run(*opened.program, opened.launch, {}, {});
        CHECK(std::ranges::equal(again.buffers.back().content, run.trace.buffers.back().content));
    }
    CHECK_FALSE(is_saved_run("tests/cases/leading-dimension/bug.toml"));
}

// Never make these files again: they stand for those that people have kept.

TEST_CASE("a case in format 1 opens, with no source or compiler at hand") {
    const SavedRun saved = load_run(kept_file, {});
    const Run& run = saved.execution.launches.at(0);
    CHECK(saved.of->sizes.at(0).name == "M");
    CHECK(saved.sources.at("bug.cu").find("__global__") != std::string::npos);
    CHECK(run.report.findings.at(0).kind == FindingKind::padding_read);
    CHECK(run.formula()->terms.size() == 1);
    CHECK_FALSE(run.report.causes.empty());

    const auto oracle =
        std::make_shared<Oracle>(formula_oracle(run.launch.buffers, *run.formula(), {}));
    const Run anew = captured_workload(run)->run(oracle, {}, test::on_cpu()).launches.at(0);
    CHECK(anew.report.findings.size() == run.report.findings.size());
    CHECK(std::ranges::equal(anew.report.cells()->states, run.report.cells()->states));
    CHECK(double(anew.report.cells()->expected[3]) ==
          doctest::Approx(double(run.report.cells()->expected[3])));
    CHECK(std::ranges::equal(anew.trace.threads, run.trace.threads, {}, &ThreadRecord::element,
                             &ThreadRecord::element));
}

TEST_CASE("a program's launch in format 1 opens, and keeps its device variables when saved anew") {
    SavedRun kept = load_run("tests/archive/format-1-program.gridlens", {});
    kept.execution.sources.clear();
    const TemporaryFolder folder;
    save_run(folder.path() / "launch", kept.of, kept.execution, {});
    for (const SavedRun& saved : {kept, load_run(folder.path() / "launch", {})}) {
        CHECK_FALSE(saved.of);
        CHECK(saved.execution.verdict() == Verdict::unchecked);
        const Run& run = saved.execution.launches.at(0);
        const Trace again = cpu::make_engine()->run(*run.program, run.launch, {}, {});
        CHECK(load_element(ElementType::float32, again.buffers.back().content.span(), 5) == 20);
    }
}

TEST_CASE("a host function in format 2 opens, with its launches, tensors and reference") {
    const SavedRun saved = load_run("tests/archive/format-2.gridlens", {});
    const Execution& execution = saved.execution;
    CHECK(saved.sources.size() == 2);
    CHECK(execution.launches.size() == 2);
    const ResultView result = execution.results().at(0);
    CHECK(result.buffer.layout == Layout::dense(ElementType::float16, {2, 3, 4}));
    CHECK(result.cells.wrong == 24);
    const CellHistory history = explain_cell(execution, 1, {result.cells.buffer, {4, 1}}, {});
    CHECK(history.missing == std::vector<BufferCell>{{0, {4, 3}}});
}

TEST_CASE("a run in format 3 opens, with the diff of its cause") {
    const Cause cause = load_run("tests/archive/format-3.gridlens", {}).execution.causes().at(0);
    CHECK(cause.proven);
    CHECK(cause.diff.find("+    int row_start = (cell / n) * k;") != std::string::npos);
}

TEST_CASE("a file that is cut short, changed or newer gets a clear error") {
    const std::string whole = read_file(kept_file);
    const doctest::Contains damaged("this saved run is damaged");
    for (const std::size_t length :
         {std::size_t{28}, std::size_t{40}, whole.size() / 2, whole.size() - 1})
        CHECK_THROWS_WITH_AS(load_bytes(whole.substr(0, length)), damaged, Error);
    std::mt19937 random(1);
    for (int round = 0; round < 20; ++round) {
        std::string changed = whole;
        changed[29 + random() % (whole.size() - 29)] ^= 4;
        CHECK_THROWS_WITH_AS(load_bytes(changed), damaged, Error);
    }
    std::string newer = whole;
    newer[archive::signature.size()] = '1' + archive::format;
    CHECK_THROWS_WITH_AS(load_bytes(newer), doctest::Contains("newer gridlens"), Error);
    CHECK_THROWS_WITH_AS(load_bytes(""), doctest::Contains("not a saved run"), Error);
}

TEST_CASE("contents that disagree are refused, though the checksum holds") {
    using Change = void (*)(archive::Contents&);
    const std::vector<Change> changes{
        [](archive::Contents& in) { in.launches[0].launch.buffers[0].layout.extents[0] += 1; },
        [](archive::Contents& in) {
            in.launches[0].launch.buffers[0].layout.type = ElementType{99};
        },
        [](archive::Contents& in) { in.launches[0].launch.grid.x += 1; },
        [](archive::Contents& in) { in.launches[0].launch.block.x = 0; },
        [](archive::Contents& in) { in.launches[0].launch.arguments.pop_back(); },
        [](archive::Contents& in) { in.launches[0].launch.output = 0; },
        [](archive::Contents& in) { in.launches[0].trace.buffers.pop_back(); },
        [](archive::Contents& in) { in.launches[0].trace.buffers[2].lowest_writer = {}; },
        [](archive::Contents& in) { in.launches[0].trace.faults.at(0).party.thread = 1 << 20; },
        [](archive::Contents& in) { in.launches[0].trace.variables.at(0).values = {}; },
        [](archive::Contents& in) { in.launches[0].report.results[0].buffer = 3; },
        [](archive::Contents& in) { in.launches[0].report.findings.at(0).kind = FindingKind{99}; },
        [](archive::Contents& in) { in.launches[0].report.coordinates.row = 99; },
        [](archive::Contents& in) { in.launches[0].symbol = "other"; },
        [](archive::Contents& in) { in.units[0].compiled.ptx.resize(1000); },
        [](archive::Contents& in) { in.launches[0].unit = 1; },
        [](archive::Contents& in) { in.launches[0].launch.buffers[0].layout.extents = {}; },
        [](archive::Contents& in) {
            in.launches[0].report.results[0].expected.type = ElementType::int8;
        },
        [](archive::Contents& in) { in.launches.clear(); },
        [](archive::Contents& in) {
            in.frame.host = in.launches[0].report, in.frame.host.results[0].buffer = 3;
        },
        [](archive::Contents& in) { in.expectation = "Z[i] = 1"; },
        [](archive::Contents& in) { in.case_text = "["; }};
    for (std::size_t number = 0; number < changes.size(); ++number) {
        CAPTURE(number);
        CHECK_THROWS_WITH_AS(load_changed(changes[number]), doctest::Contains("is damaged"), Error);
    }
}

TEST_CASE("an instruction's number from another release is found again by its line") {
    const Run run = load_changed([](auto& in) {
                        in.launches[0].trace.faults.at(0).party.instruction = 1 << 20;
                    }).execution.launches.at(0);
    const Party& party = run.trace.faults[0].party;
    CHECK(run.program->source_line(run.program->code.at(party.instruction).location) ==
          party.where);
}

} // namespace gridlens
