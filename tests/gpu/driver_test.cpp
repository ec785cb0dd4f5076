// What the engine does when the driver, the GPU or the worker lets it down.
#include <chrono>
#include <cstdlib>
#include <thread>

#include <sys/wait.h>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/gpu/gpu_engine.hpp"
#include "tests/gpu/differences.hpp"
#include "tests/gpu/probes.hpp"
#include "tests/support/cases.hpp"
#include "tests/tensor_cores/probes.hpp"

namespace gridlens::gpu {
namespace {

/// Holds for the workers that start from now on.
void mock_driver(const char* trouble, const char* folder = MOCK_DRIVER_FOLDER) {
    setenv("LD_LIBRARY_PATH", folder, 1);
    setenv("MOCK_TROUBLE", trouble, 1);
}

Trace run_naive(Engine& engine) {
    const Run naive = test::prepared(load_case("kernels/naive.toml"), {engine});
    return engine.run(*naive.program, naive.launch, {}, {});
}

bool has_children() {
    siginfo_t info{};
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

TEST_CASE("a missing or old driver or GPU is named") {
    const TemporaryFolder folder;
    write_file(folder.path() / "libcuda.so.1", "");
    mock_driver("", folder.path().c_str());
    CHECK_THROWS_WITH_AS(make_engine(), doctest::Contains("no NVIDIA driver"), Error);
    mock_driver("old driver");
    CHECK_THROWS_WITH_AS(make_engine(), doctest::Contains("it supports CUDA 11.4"), Error);
    mock_driver("no device");
    CHECK_THROWS_WITH_AS(make_engine(), doctest::Contains("sees no GPU"), Error);
    mock_driver("old gpu");
    CHECK_THROWS_WITH_AS(make_engine(), doctest::Contains("compute capability 6.0"), Error);
    CHECK(!has_children());
}

TEST_CASE("the pitch and the description come from the driver") {
    mock_driver("");
    CHECK(make_engine()->pitch_bytes(100) == 128);
    CHECK(describe_device() == "Mock GPU, compute capability 9.0, driver for CUDA 13.0");
    CHECK(!has_children());
}

TEST_CASE("on an emulated GPU the recorder makes the CPU engine's trace" *
          doctest::test_suite("bulk")) {
    mock_driver("");
    const auto engine = make_engine();
    for (const Probe& probe : ending_probes()) {
        // Following the recorder's own atomics over all of shared memory takes the emulator
        // minutes.
        if (probe.launch.starts_with("all_shared")) continue;
        const std::string found = disagreement(probe_case(probe.launch), *engine);
        CHECK_MESSAGE(found.empty(), probe.launch, "\n", found);
    }
    // Likewise for the kernels that inline much of a library. These reach all of the recorder.
    for (const char* launch :
         {"fragments<<<1, 32>>>(a, c, 8, 20, 32, 16)", "fragments<<<1, 64>>>(a, c, 0, 32, 50, 0)",
          "rows<<<1, 32>>>(c, 128, 4, 0, true)", "rows_of_a_buffer<<<1, 32>>>(a, c)",
          "phased<<<1, 64>>>(a, c, 0)", "phased<<<1, 64>>>(a, c, 3)"}) {
        const std::string found = disagreement(test::HardwareProbe{launch}.as_case(), *engine);
        CHECK_MESSAGE(found.empty(), std::string(launch), "\n", found);
    }
}

TEST_CASE("after a failure the next run gets a new worker") {
    for (const auto& [trouble, message] : {std::pair{"no memory", "too little free memory"},
                                           {"fault", "could not run the kernel"},
                                           {"crash", "ended without an answer"}}) {
        mock_driver(trouble);
        const auto engine = make_engine();
        mock_driver("");
        CHECK_THROWS_WITH_AS(run_naive(*engine), doctest::Contains(message), Error);
        CHECK(run_naive(*engine).device == "Mock GPU");
    }
    CHECK(!has_children());
}

TEST_CASE("a stop gets rid of a worker that is stuck") {
    for (const char* trouble : {"hang", "stuck driver"}) {
        mock_driver(trouble);
        const auto engine = make_engine();
        mock_driver("");
        const Run naive = test::prepared(load_case("kernels/naive.toml"), {*engine});
        std::stop_source stop;
        const std::jthread stopper([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
            stop.request_stop();
        });
        CHECK_THROWS_AS((void)engine->run(*naive.program, naive.launch, {}, {stop.get_token()}),
                        Cancelled);
    }
    CHECK(!has_children());
}

} // namespace
} // namespace gridlens::gpu
