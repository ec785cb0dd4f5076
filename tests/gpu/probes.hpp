// The launches that the GPU tests use: every case in the repository, and the kernels of probes.cu.
#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "core/case/case.hpp"
#include "core/trace/trace.hpp"

namespace gridlens::gpu {

inline std::vector<std::filesystem::path> case_files() {
    std::vector<std::filesystem::path> files;
    for (const char* folder : {"kernels", "tests/cases", "tests/corpus"})
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
            if (entry.path().extension() == ".toml") files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
}

inline Case probe_case(const std::string& launch) {
    return parse_case("source = 'probes.cu'\nexpect = 'none'\nlaunch = '" + launch + "'\n" +
                          "[sizes]\nN = 2048\n[buffers]\na = { shape = '259' }\n" +
                          "c = { shape = 'N', type = 'int', fill = 0 }\n",
                      "tests/gpu/probe.toml");
}

inline std::set<FindingKind> kinds_in(const Trace& trace) {
    std::set<FindingKind> kinds;
    for (const Fault& fault : trace.faults) kinds.insert(fault.kind);
    return kinds;
}

struct Probe {
    std::string launch;
    std::set<FindingKind> findings;
};

inline std::vector<Probe> ending_probes() {
    using enum FindingKind;
    return {
        {"leaves_turns<<<3, 50>>>(c, 7)", {}},
        {"nests_long_loops<<<1, 32>>>(c, 2)", {}},
        {"sums_array<4, 4><<<2, 32>>>(c, 0)", {}},
        {"sums_array<4, 4><<<2, 32>>>(c, 1)", {uninitialized_read}},
        {"sums_whole_array<4, 4><<<2, 32>>>(c)", {}},
        {"sums_whole_array<3, 4><<<2, 32>>>(c)", {uninitialized_read}},
        {"sums_whole_array<5, 4><<<2, 32>>>(c)", {out_of_bounds_write}},
        {"waits_in_turns<<<2, 64>>>(c)", {}},
        {"stores_in_disguise<<<2, 64>>>(c, 0)", {}},
        {"stores_in_disguise<<<2, 64>>>(c, 32)", {shared_race}},
        {"spin_lock<<<4, 40>>>(c)", {}},
        {"last_block<<<30, 64>>>(c)", {}},
        {"flag<<<1, 64>>>(c)", {}},
        {"warp_flag<<<1, 64>>>(c, 0xffffffff, 32)", {}},
        {"warp_flag<<<1, 64>>>(c, 0xff, 8)", {}},
        {"warp_flag<<<1, 64>>>(c, 0xff, 9)", {write_race}},
        {"last_warp<<<1, 128>>>(c)", {}},
        {"unrelated_atomic<<<3, 32>>>(c)", {write_race}},
        {"cleared_by_one<<<1, 64>>>(c)", {}},
        {"cleared_by_one<<<2, 64>>>(c)", {write_race}},
        {"read_by_all<<<1, 256>>>(c)", {}},
        {"read_by_all<<<2, 256>>>(c)", {write_race}},
        {"exchange_in_block<<<8, 64>>>(c)", {}},
        {"bytes<<<4, 64>>>(c, 1)", {}},
        {"bytes<<<4, 64>>>(c, 2)", {write_race}},
        {"halves<<<4, 63>>>(c, 1)", {}},
        {"halves<<<4, 63>>>(c, 2)", {write_race}},
        {"shared_halves<<<3, 64>>>(c, 1)", {}},
        {"shared_halves<<<3, 64>>>(c, 2)", {shared_race}},
        {"straddles<<<1, 130>>>(a)", {out_of_bounds_read, out_of_bounds_write}},
        {"shared_bytes<<<3, 64>>>(c)", {}},
        {"equal_values<<<1, 32>>>(c, 1)", {}},
        {"equal_values<<<1, 32>>>(c, 0)", {write_race}},
        {"equal_values<<<1, 64>>>(c, 1)", {write_race}},
        {"halves_disagree<<<1, 32>>>(c)", {write_race}},
        {"warp_sum<<<5, 32>>>(c, 1)", {}},
        {"warp_sum<<<5, 32>>>(c, 0)", {shared_race}},
        {"half_warps<<<2, 32>>>(c, 15)", {}},
        {"half_warps<<<2, 32>>>(c, 16)", {shared_race}},
        {"eighths_apart<<<3, 64>>>(c)", {}},
        {"late_block_races<<<5, 64>>>(c)", {shared_race}},
        {"histogram<<<3, 96>>>(c)", {}},
        {"two_barriers<<<2, 70>>>(c)", {barrier_divergence}},
        {"some_leave<<<3, 64>>>(c, 39)", {}},
        {"some_leave<<<3, 64>>>(c, 40)", {barrier_divergence}},
        {"votes<<<2, 64>>>(c)", {}},
        {"local_overrun<<<2, 40>>>(c, 4)", {}},
        {"local_overrun<<<2, 40>>>(c, 50)", {out_of_bounds_read, out_of_bounds_write}},
        {"module_variables<<<2, 40>>>(c, 4)", {}},
        {"module_variables<<<2, 40>>>(c, 5)", {out_of_bounds_read}},
        {"wild<<<2, 40>>>(c)", {out_of_bounds_read, out_of_bounds_write}},
        {"pointer_from_memory<<<2, 40>>>(c, a, 1)", {}},
        {"vectors<<<1, 64>>>(a, c, 0)", {}},
        {"vectors<<<1, 65>>>(a, c, 0)", {out_of_bounds_read}},
        {"vectors<<<1, 64>>>(a, c, 1)", {misaligned}},
        {"unwritten_shared<<<2, 64>>>(c)", {uninitialized_read}},
        {"all_shared<<<2, 1024>>>(c)", {}},
        {"many_registers<<<2, 1024>>>(a, c)", {}},
        {"sums_in_place<<<2, 40>>>(c, 300, 127)", {}},
        {"sums_in_place<<<2, 64>>>(c, 9, 63)", {write_race}},
        {"sums_pairs_in_place<<<2, 40>>>(c)", {}},
        {"stores_again<<<1, 64>>>(c, 5)", {}},
        {"stores_again<<<1, 64>>>(c, 6)", {write_race}},
        {"asserts<<<2, 40>>>(c)", {assertion}},
        {"prints<<<2, 40>>>(c)", {}},
        {"recursive<<<2, 40>>>(c, 3)",
         {uninitialized_read}}, // it saves registers that are not set yet,
    };
}

inline std::vector<Probe> endless_probes() {
    using enum FindingKind;
    return {
        {"endless<<<1, 1>>>(a, c, 0)", {timeout}},
        {"endless<<<4000, 256>>>(a, c, 2)", {out_of_bounds_read, timeout}},
        {"endless_barriers<<<4000, 256>>>(c, 0)", {timeout}},
        {"lock_never_freed<<<200, 256>>>()", {timeout}},
        {"lanes_deadlock<<<4000, 64>>>(c)", {barrier_divergence}},
    };
}

} // namespace gridlens::gpu
