// A streamlined program does what the program does. The comparison is the one between the engines.
#include "core/ptx/streamline.hpp"

#include <map>

#include <doctest/doctest.h>

#include "core/base/parallel.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/gpu/job.hpp"
#include "tests/gpu/differences.hpp"
#include "tests/gpu/probes.hpp"
#include "tests/support/cases.hpp"
#include "tests/tensor_cores/probes.hpp"

namespace gridlens::gpu {
namespace {

TEST_CASE("streamlining changes no trace" * doctest::test_suite("bulk")) {
    std::vector<Case> cases;
    for (const auto& file : case_files()) cases.push_back(load_case(file));
    for (const Probe& probe : ending_probes()) cases.push_back(probe_case(probe.launch));
    for (const test::HardwareProbe& probe : test::hardware_probes())
        if (!probe.hangs_a_warp) cases.push_back(probe.as_case());
    std::vector<std::string> found(cases.size());
    parallel_for(cases.size(), [&](std::size_t index) {
        found[index] = disagreement(cases[index], *cpu::make_engine(), Streamlining::always);
    });
    for (std::size_t index = 0; index < cases.size(); ++index)
        CHECK_MESSAGE(found[index].empty(), cases[index].launch.text, "\n", found[index]);
}

TEST_CASE("register tiles lose their inner loops and their local memory") {
    const Run run = test::prepared(load_case("kernels/register-tiled.toml"));
    const ptx::Program quicker = ptx::streamlined(*run.program);
    const Job job(*run.program, run.launch, {});
    std::map<Space, int> accesses;
    std::vector<std::uint32_t> turns;
    for (std::size_t index = 0; const ptx::Instruction& instruction : quicker.code) {
        if (instruction.accesses_memory())
            ++accesses[job.space(*job.survey.code[instruction.origin].memory)];
        if (instruction.is(Opcode::bra) && instruction.target <= index)
            turns.push_back(instruction.turns);
        ++index;
    }
    CHECK(accesses[Space::local] == 0);
    CHECK(accesses[Space::shared] == 2 + 8 * (4 + 4));
    CHECK(accesses[Space::global] == 2 + 4 * 4);
    CHECK(turns == std::vector<std::uint32_t>{1, 1 + 8 * (1 + 4 + 4 + 4 * (1 + 4))});
}

TEST_CASE("a streamlined loop still runs out of turns") {
    const Run run = test::prepared(with_size(load_case("kernels/tiled.toml"), "K", 1600));
    const auto is_cut_short = [&](std::uint64_t budget) {
        const Recording recording{.step_budget = budget, .streamlining = Streamlining::always};
        return cpu::make_engine()->run(*run.program, run.launch, recording, {}).cut_short;
    };
    CHECK(is_cut_short(1699));
    CHECK(!is_cut_short(1700));
}

} // namespace
} // namespace gridlens::gpu
