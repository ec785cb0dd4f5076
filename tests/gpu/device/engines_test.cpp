// Holds the GPU engine to the CPU engine, and to its promise that no kernel spoils the next run.
#include <doctest/doctest.h>

#include "core/base/parallel.hpp"
#include "core/gpu/gpu_engine.hpp"
#include "tests/gpu/differences.hpp"
#include "tests/gpu/probes.hpp"
#include "tests/support/cases.hpp"
#include "tests/tensor_cores/probes.hpp"
#include "tests/tensor_cores/tutorials.hpp"

namespace gridlens::gpu {
namespace {

Engine& the_gpu() {
    static const std::unique_ptr<Engine> engine = make_engine();
    return *engine;
}

Trace run_on_gpu(const Case& of, const Recording& recording = {}, const Control& control = {}) {
    const Run prepared = test::prepared(of, {the_gpu()});
    return the_gpu().run(*prepared.program, prepared.launch, recording, control);
}

TEST_CASE("the engines make the same trace of every case") {
    // Most of the time goes into compiling, so several workers share the cases.
    const std::vector<std::filesystem::path> files = case_files();
    const std::size_t workers = std::min<std::size_t>(worker_count(), 8);
    std::vector<std::string> found(files.size());
    parallel_for(workers, [&](std::size_t worker) {
        const std::unique_ptr<Engine> gpu = make_engine();
        for (std::size_t index = worker; index < files.size(); index += workers)
            for (const auto streamlining : {Streamlining::never, Streamlining::always})
                found[index] += disagreement(load_case(files[index]), *gpu, streamlining);
    });
    for (std::size_t index = 0; index < files.size(); ++index)
        CHECK_MESSAGE(found[index].empty(), files[index].string(), "\n", found[index]);
}

TEST_CASE("the engines agree on fragments, copies and mbarriers") {
    for (const test::HardwareProbe& probe : test::hardware_probes()) {
        INFO(probe.launch);
        CHECK(test::verdict_of(run_case(probe.as_case(), {the_gpu()})) == probe.verdict);
        if (!probe.hangs_a_warp) CHECK(disagreement(probe.as_case(), the_gpu()) == "");
    }
    CHECK(disagreement(load_case("tests/tensor_cores/cute.toml"), the_gpu()) == "");
}

TEST_CASE("the engines make the same trace of each tutorial's kernel, and of its slip") {
    const std::vector<std::filesystem::path> folders = test::tutorial_folders();
    std::vector<std::string> found(folders.size());
    parallel_for(folders.size(), [&](std::size_t index) {
        const std::unique_ptr<Engine> gpu = make_engine();
        const TemporaryFolder scratch;
        found[index] =
            disagreement(load_case(folders[index] / "case.toml"), *gpu) +
            disagreement(load_case(folders[index] / "case.toml"), *gpu, Streamlining::always) +
            disagreement(test::planted(folders[index], scratch.path()).of, *gpu);
    });
    for (std::size_t index = 0; index < folders.size(); ++index)
        CHECK_MESSAGE(found[index].empty(), folders[index].string(), "\n", found[index]);
}

TEST_CASE("the engines agree on launches of many blocks") {
    for (const char* file : {"kernels/naive.toml", "kernels/tiled.toml", "kernels/vectorized.toml",
                             "tests/cases/no-barrier-before-next-tile-load/bug.toml"}) {
        const Case large = with_size(with_size(load_case(file), "M", 1000), "N", 1204);
        const std::string found = disagreement(large, the_gpu());
        CHECK_MESSAGE(found.empty(), std::string(file), "\n", found);
    }
}

TEST_CASE("blocks that outnumber the pool of shadows are all checked") {
    for (const char* launch : {"late_block_races<<<20000, 64>>>(c)", "histogram<<<20000, 96>>>(c)",
                               "eighths_apart<<<2000, 64>>>(c)"})
        CHECK(disagreement(probe_case(launch), the_gpu()) == "");
}

TEST_CASE("each probe has its findings, on every run") {
    for (const auto& [launch, findings] : ending_probes()) {
        INFO(launch);
        const std::string found = disagreement(probe_case(launch), the_gpu()) +
                                  disagreement(probe_case(launch), the_gpu(), Streamlining::always);
        CHECK_MESSAGE(found.empty(), found);
        int strays = 0;
        for (int run = 0; run < 10; ++run)
            strays += kinds_in(run_on_gpu(probe_case(launch))) != findings ? 1 : 0;
        CHECK(strays == 0);
    }
}

TEST_CASE("a kernel that never ends is a finding, and the next run is sound") {
    for (const auto& [launch, findings] : endless_probes()) {
        INFO(launch);
        const Trace trace = run_on_gpu(probe_case(launch));
        CHECK(trace.cut_short);
        CHECK(kinds_in(trace) == findings);
        CHECK(disagreement(load_case("kernels/tiled.toml"), the_gpu()) == "");
    }
}

TEST_CASE("a cancelled run ends, and the next run is sound") {
    for (const char* launch : {"endless<<<4000, 256>>>(a, c, 0)", "lanes_deadlock<<<1, 64>>>(c)"}) {
        std::stop_source stop;
        const Control control{stop.get_token(),
                              [&](std::string_view, double) { stop.request_stop(); }};
        CHECK_THROWS_AS(run_on_gpu(probe_case(launch), {.step_budget = UINT64_MAX}, control),
                        Cancelled);
        CHECK(disagreement(load_case("kernels/tiled.toml"), the_gpu()) == "");
    }
}

TEST_CASE("a thread may take exactly its budget of steps") {
    const Case naive = load_case("kernels/naive.toml");
    CHECK(!run_on_gpu(with_size(naive, "K", 2000), {.step_budget = 2000}).cut_short);
    CHECK(run_on_gpu(with_size(naive, "K", 2002), {.step_budget = 2000}).cut_short);
}

TEST_CASE("recursion past the limit cannot be checked") {
    CHECK_THROWS_WITH_AS(run_on_gpu(probe_case("recursive<<<1, 8>>>(c, 100)")),
                         doctest::Contains("recursion"), Error);
}

} // namespace
} // namespace gridlens::gpu
