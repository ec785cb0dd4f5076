#include "core/archive/archive.hpp"

#include <algorithm>
#include <functional>
#include <random>

#include <doctest/doctest.h>

#include "core/archive/contents.hpp"
#include "core/base/files.hpp"
#include "core/cpu/cpu_engine.hpp"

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
        Run run = run_case(of, *cpu::make_engine(), {.count_reads = true}, {});
        run.report.causes.push_back({"why", true, "k<<<1, 1>>>()", {{"bug.cu", 3}}});
        const TemporaryFolder folder;
        save_run(folder.path() / "first", of, run, {});
        REQUIRE(is_saved_run(folder.path() / "first"));
        const SavedRun saved = load_run(folder.path() / "first", {});
        CHECK(saved.sources.at(saved.run.program->files[0]) == read_file(of.source));
        CHECK(saved.run.report.causes.at(0).launch == "k<<<1, 1>>>()");
        CHECK(saved.run.report.findings.at(0).message == run.report.findings.at(0).message);

        save_run(folder.path() / "second", saved.of, saved.run, {});
        CHECK((read_file(folder.path() / "second") == read_file(folder.path() / "first")));
        const Trace again = cpu::make_engine()->run(*saved.run.program, saved.run.launch, {}, {});
        CHECK(std::ranges::equal(again.buffers.back().content, run.trace.buffers.back().content));
    }
    CHECK_FALSE(is_saved_run("tests/cases/leading-dimension/bug.toml"));
}

TEST_CASE("a launch of a whole program keeps its device variables, and needs no valid case") {
    SavedRun kept = load_run(kept_file, {});
    kept.run.launch.globals["weights"] = {std::byte{7}};
    kept.run.sources.clear();
    kept.of.launch.text = "kernel<<<1, 1>>>({...})";
    const TemporaryFolder folder;
    save_launch(folder.path() / "launch", kept.of, kept.run, {});
    const SavedRun saved = load_run(folder.path() / "launch", {});
    CHECK(saved.of.launch.text == kept.of.launch.text);
    CHECK(saved.of.sizes == kept.of.sizes);
    CHECK((saved.run.launch.globals == kept.run.launch.globals));
}

// Never make this file again: it stands for those that people have kept.
TEST_CASE("a file of format 1 opens, with no source or compiler at hand") {
    const SavedRun saved = load_run(kept_file, {});
    CHECK(saved.of.sizes.at(0).name == "M");
    CHECK(saved.sources.at("bug.cu").find("__global__") != std::string::npos);
    CHECK(saved.run.report.findings.at(0).kind == FindingKind::padding_read);
    CHECK(saved.run.formula()->terms.size() == 1);
    CHECK_FALSE(saved.run.report.causes.empty());
    CHECK_FALSE(cpu::log_block(*saved.run.program, saved.run.launch, 0, {}).steps.empty());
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
        [](archive::Contents& in) { in.launch.buffers[0].layout.rows() += 1; },
        [](archive::Contents& in) { in.launch.buffers[0].layout.type = ElementType{9}; },
        [](archive::Contents& in) { in.launch.grid.x += 1; },
        [](archive::Contents& in) { in.launch.block.x = 0; },
        [](archive::Contents& in) { in.launch.arguments.pop_back(); },
        [](archive::Contents& in) { in.launch.output = 0; },
        [](archive::Contents& in) { in.trace.buffers.pop_back(); },
        [](archive::Contents& in) { in.trace.buffers[2].lowest_writer = {}; },
        [](archive::Contents& in) { in.trace.faults.at(0).party.thread = 1 << 20; },
        [](archive::Contents& in) { in.trace.variables.at(0).values = {}; },
        [](archive::Contents& in) { in.report.cells()->buffer = 3; },
        [](archive::Contents& in) { in.report.findings.at(0).kind = FindingKind{99}; },
        [](archive::Contents& in) { in.report.coordinates.row = 99; },
        [](archive::Contents& in) { in.symbol = "other"; },
        [](archive::Contents& in) { in.compiled.ptx.resize(1000); },
        [](archive::Contents& in) { in.case_text = "["; }};
    for (const Change change : changes)
        CHECK_THROWS_WITH_AS(load_changed(change), doctest::Contains("is damaged"), Error);
}

TEST_CASE("an instruction's number from another release is found again by its line") {
    const Run run =
        load_changed([](auto& in) { in.trace.faults.at(0).party.instruction = 1 << 20; }).run;
    const Party& party = run.trace.faults[0].party;
    CHECK(run.program->source_line(run.program->code.at(party.instruction).location) ==
          party.where);
}

} // namespace gridlens
