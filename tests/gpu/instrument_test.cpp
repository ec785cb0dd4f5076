#include "core/gpu/instrument.hpp"

#include <map>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/base/process.hpp"
#include "core/compile/toolchain.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/gpu/execute.hpp"
#include "tests/gpu/probes.hpp"
#include "tests/support/cases.hpp"
#include "tests/tensor_cores/probes.hpp"

namespace gridlens::gpu {
namespace {

std::string module_of(const Case& of, Streamlining streamlining = Streamlining::never) {
    const Run prepared = test::prepared(of);
    const Job job(*prepared.program, prepared.launch, {.streamlining = streamlining});
    return instrument(job, Tracking(job, 227 << 10));
}

/// What ptxas has to say against a module.
std::string complaints_about(const std::string& module, std::vector<std::string> options = {}) {
    const TemporaryFolder folder;
    write_file(folder.path() / "kernel.ptx", module);
    options.insert(options.end(), {"-arch=sm_90", "kernel.ptx"});
    const Finished ptxas = run_process({.program = find_toolchain().nvcc.parent_path() / "ptxas",
                                        .arguments = std::move(options),
                                        .folder = folder.path()},
                                       {});
    return ptxas.exit.succeeded() ? ptxas.output : "failed: " + ptxas.output;
}

TEST_CASE("ptxas assembles every instrumented kernel" * doctest::test_suite("bulk")) {
    std::vector<Case> cases;
    for (const auto& file : case_files()) cases.push_back(load_case(file));
    for (const auto& probes : {ending_probes(), endless_probes()})
        for (const Probe& probe : probes) cases.push_back(probe_case(probe.launch));
    for (const test::HardwareProbe& probe : test::hardware_probes())
        cases.push_back(probe.as_case());
    REQUIRE(cases.size() > 100);

    std::vector<std::string> modules(cases.size());
    parallel_for(cases.size(),
                 [&](std::size_t index) { modules[index] = module_of(cases[index]); });

    // The recorder takes longer to assemble than any kernel, so all of them share one copy.
    const std::string entry = std::string(".visible .entry ") + kernel_symbol;
    const std::string& newest = *std::ranges::max_element(modules); // by its .version
    std::string together = newest.substr(0, newest.find(entry));
    for (const std::string& module : std::set(modules.begin(), modules.end()))
        together += entry + std::to_string(together.size()) +
                    module.substr(module.find(entry) + entry.size());
    CHECK(complaints_about(together, {"-O0", "--compile-only"}) == "");
    CHECK(complaints_about(module_of(load_case("kernels/vectorized.toml"))) == "");
    CHECK(complaints_about(
              module_of(load_case("kernels/register-tiled.toml"), Streamlining::always)) == "");
    CHECK(complaints_about("not ptx") != "");
}

TEST_CASE("the probes expect what the CPU engine finds") {
    for (const Probe& probe : ending_probes()) {
        INFO(probe.launch);
        const Run run = test::prepared(probe_case(probe.launch));
        CHECK(kinds_in(cpu::make_engine()->run(*run.program, run.launch, {}, {})) ==
              probe.findings);
    }
}

TEST_CASE("a long launch loses most of its allowance of steps, but none that are assured") {
    using std::chrono::seconds;
    const StepBudget budget{.assured = 1000, .allowance = 1 << 20};
    CHECK(budget.after(seconds(2)) == 1000 + (1 << 20));
    CHECK(budget.after(seconds(3)) == 1000 + (1 << 17));
    CHECK(budget.after(seconds(3600)) == 1000 + (1 << 12));
    CHECK(StepBudget{.assured = 77}.after(seconds(3600)) == 77);
}

TEST_CASE("one module serves every shape") {
    const Case small = load_case("kernels/naive.toml");
    CHECK(module_of(small) == module_of(with_size(with_size(small, "M", 300), "BX", 32)));
}

TEST_CASE("the survey finds the memory behind each access of a tiled kernel") {
    const Run tiled = test::prepared(load_case("kernels/tiled.toml"));
    const Job job(*tiled.program, tiled.launch, {});
    std::map<Space, int> accesses;
    for (const Surveyed& found : job.survey.code) {
        if (found.site.bytes == 0) continue;
        REQUIRE(found.memory);
        ++accesses[job.space(*found.memory)];
    }
    CHECK(accesses[Space::global] == 3);
    CHECK(accesses[Space::shared] == 4);
    CHECK(std::ranges::count_if(job.survey.code, [&](const Surveyed& found) {
              return found.quiet && found.memory && job.space(*found.memory) == Space::shared;
          }) == 2);

    const Tracking tracking(job, 1 << 16);
    CHECK(!tracking.shadowed[0]);
    CHECK(tracking.shadowed[2]);
    CHECK(!tracking.exact_shared);
    CHECK(Tracking(job, 4096).exact_shared);
    CHECK_THROWS_WITH(Tracking(job, 1024), doctest::Contains("shared memory"));
}

TEST_CASE("an instruction that cannot be traced is refused with its name and line") {
    CHECK_THROWS_WITH(module_of(probe_case("part_barrier<<<1, 64>>>()")),
                      doctest::Contains("bar.arrive"));
    CHECK_THROWS_WITH(module_of(probe_case("part_barrier<<<1, 64>>>()")),
                      doctest::Contains("probes.cu:"));
}

} // namespace
} // namespace gridlens::gpu
