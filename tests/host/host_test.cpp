#include <memory>

#include <doctest/doctest.h>

#include "tests/host/scene.hpp"

namespace gridlens::test {
namespace {

class CountingEngine : public Engine {
public:
    std::int64_t pitch_bytes(std::int64_t line_bytes) override {
        return cpu_->pitch_bytes(line_bytes);
    }
    Trace run(const ptx::Program& program, const Launch& launch, const Recording& recording,
              const Control& control) override {
        ++runs;
        return cpu_->run(program, launch, recording, control);
    }

    int runs = 0;

private:
    std::unique_ptr<Engine> cpu_ = cpu::make_engine();
};

/// These scenes are about the host's calls, so their values are waived.
ProgramRequest host_scene(std::string_view name) {
    ProgramRequest request = scene("host.cu", name);
    request.expectations = {{"none"}};
    return request;
}

Execution play_host(std::string_view name) { return play(host_scene(name)); }

} // namespace

TEST_CASE("host mistakes are found, and what only resembles them is not") {
    for (const auto& entry : std::initializer_list<std::pair<std::string, std::string>>{
             {"past-heap", "out-of-bounds-write"},
             {"past-device", "out-of-bounds-read"},
             {"negative-size", "out-of-bounds-write"},
             {"swapped", "invalid-call"},
             {"width-as-pitch", "padding-write"},
             {"pitch-in-elements", "invalid-call"},
             {"dense-into-pitched", "padding-write"},
             {"whole-pitched", "pass"},
             {"inside-element", "partial-copy"},
             {"in-pieces", "pass"},
             {"symbol-by-name", "invalid-call"},
             {"copy-after-free", "out-of-bounds-read"},
             {"free-host-pointer", "invalid-call"},
             {"junk-by-way-of-device", "unwritten"},
             {"half-unused", "pass"},
             {"half-taken", "uninitialized-read unwritten"},
             {"null", "out-of-bounds-read out-of-bounds-write"},
             {"stack-pointer", "out-of-bounds-read out-of-bounds-write"},
             {"dereference", "out-of-bounds-read"},
             {"retry", "pass"},
             {"refusal-ignored", "launch-refused"},
             {"shared-unasked", "launch-refused"},
             {"shared-asked", "pass"},
             {"two-streams", "write-race"},
             {"default-stream-between", "pass"},
             {"non-blocking-stream", "write-race"},
             {"event-between", "pass"},
             {"event-too-early", "write-race"},
             {"streams-share-out", "pass"},
             {"streams-add-atomically", "pass"},
             {"copy-awaited", "pass"},
             {"copy-not-awaited", "write-race"},
             {"count-for-bytes", "partial-copy"},
             {"first-quarter", "pass"},
             {"quarter-of-whole", "pass"},
             {"doubles-as-floats", "partial-copy"},
             {"half-of-doubles", "pass"},

             {"one-result-fewer", "pass"}}) {
        INFO(entry.first);
        CHECK(verdict_of(play_host(entry.first)) == entry.second);
    }
}

TEST_CASE("a grid that is rounded down shows without a formula") {
    CHECK(verdict_of(play(scene("host.cu", "grid-rounded-down"))) == "unwritten");
}

TEST_CASE("a host finding names its line, and the lines that led to it") {
    const Execution result = play_host("copy-after-free");
    REQUIRE(result.host.findings.size() == 1);
    CHECK(result.host.findings[0].where == SourceLine{"tests/host/scenes/host.cu", 45});
    CHECK(result.host.findings[0].message == "cudaMemcpy reads out, which was freed at line 67.");
}

TEST_CASE("the cause of a kernel's faults is the host's line where that is to blame") {
    for (const auto& [name, words] :
         {std::pair{"null", "a null pointer as counts"},
          {"stored-host-pointer", "host pointer that is stored in rows"},
          {"in-place", "in and out point into the same allocation"}}) {
        CHECK(play_host(name).launches.at(1).report.causes.at(0).message ==
              doctest::Contains(words));
    }
}

TEST_CASE("buffers that no kernel has named have findings of their own") {
    CHECK(play_host("two-unnamed").host.findings.size() == 2);
}

TEST_CASE("the first of several chunks is not blamed for what the others did") {
    const Execution result = play_host("chunks-fall-short");
    REQUIRE(result.host.findings.size() == 1);
    CHECK(result.host.findings[0].count == 2);
    CHECK(!result.launches.at(1).report.failed());
}

TEST_CASE("three-dimensional memory is set and copied") {
    const Execution result = play_host("volume");
    CHECK(verdict_of(result) == "pass");
    CHECK(result.output == "1010101\n");
}

TEST_CASE("a refused launch has the runtime's error, once") {
    CHECK(play_host("retry").output == "cudaErrorInvalidValue\ncudaSuccess\n");
}

TEST_CASE("arguments reach the program as they are") {
    CHECK(play_host("echo $HOME;%s").output == "[$HOME;%s]\n");
}

TEST_CASE("a program that does not finish keeps its launches and does not pass") {
    struct Expected {
        std::string scene;
        Ending ending;
        const char* words;
    };
    for (const Expected& expected :
         {Expected{"give-up", Ending::failed, "status 3"},
          {"abort", Ending::crashed, "crashed at tests/host/scenes/host.cu:"},
          {"sleep", Ending::hung, "--patience"},
          {"endless-calls", Ending::hung, "--patience"},
          {"endless-kernel", Ending::hung, "did not end"},
          {"hoard", Ending::unsupported, "at most 239 allocations"},
          {"graph", Ending::unsupported, "cudaGraphLaunch is not supported"}}) {
        INFO(expected.scene);
        Setup setup = on_cpu({.step_budget = 1000});
        if (expected.words == std::string_view("--patience"))
            setup.patience = std::chrono::seconds(1);
        const Execution result = play(host_scene(expected.scene), setup);
        CHECK(result.ending == expected.ending);
        CHECK(result.incomplete == doctest::Contains(expected.words));
        CHECK(result.verdict() != Verdict::pass);
        CHECK(!result.launches.empty());
    }
    CHECK(play_host("abort").output == "so far\n");
    CHECK(verdict_of(play_host("idle")) == "error");
}

TEST_CASE("equal launches on equal data run once and read as one entry") {
    CountingEngine engine;
    const Execution result = play(host_scene("timing-loop"), {engine});
    CHECK(engine.runs == 2);
    CHECK(result.launch_count == 1001);
    REQUIRE(result.launches.size() == 2);
    CHECK(result.launches[1].origin.repeats == 1000);
    CHECK(result.launches[1].origin.line == "shift<<<1, 32>>>(in, out)");
}

TEST_CASE("equal launches on other data have other results") {
    const Execution result = play_host("accumulate");
    CHECK(result.output == "last 231\n");
    CHECK(result.launches.size() == 2);
    CHECK(play_host("changing-constant").output == "last 32\nlast 33\nlast 34\n");
    CHECK(play_host("cleared-between").output == "last 31\nlast 31\nlast 31\n");
}

TEST_CASE("a loop that allocates and changes its grid uses up neither addresses nor entries") {
    const Execution result = play_host("churn");
    CHECK(result.finding_kinds().empty());
    CHECK(result.launch_count == 301);
    CHECK(result.launches.size() == 9);
}

} // namespace gridlens::test
