// The launches of probes.cu, and what each must be found to do, on either engine.
#pragma once

#include <string>
#include <vector>

#include "core/case/case.hpp"

namespace gridlens::test {

struct HardwareProbe {
    std::string launch;
    std::string verdict = "pass"; ///< or the kinds of finding, in alphabetical order
    std::string says;             ///< in one of the messages
    bool hangs_a_warp = false;

    [[nodiscard]] Case as_case() const {
        return parse_case("source = 'probes.cu'\nexpect = 'none'\nlaunch = '" + launch + "'\n" +
                              "[buffers]\na = { shape = '32, 32', type = 'half' }\n" +
                              "c = { shape = '512', fill = 0 }\n",
                          "tests/tensor_cores/probe.toml");
    }
};

inline std::vector<HardwareProbe> hardware_probes() {
    const std::string race = "shared-race", divergence = "barrier-divergence";
    return {
        {"fragments<<<1, 64>>>(a, c, 16, 32, 64, 0)"},
        {"fragments<<<1, 64>>>(a, c, 16, 32, 32, 0)"},
        {"fragments<<<1, 32>>>(a, c, 0, 0, 32, 0)"},
        {"fragments<<<1, 32>>>(a, c, 544, 32, 32, 0)", "out-of-bounds-read", "a[32][0]"},
        {"fragments<<<1, 32>>>(a, c, 8, 32, 32, 0)", "misaligned",
         "load_matrix_sync needs its matrix to start at a multiple of 32 bytes"},
        {"fragments<<<1, 32>>>(a, c, 0, 20, 32, 0)", "misaligned",
         "a stride that is a multiple of 8 elements"},
        {"fragments<<<1, 32>>>(a, c, 0, 32, 32, 16)", "invalid-call", "31 threads gave it others"},
        {"fragments<<<1, 64>>>(a, c, 0, 32, 50, 0)", divergence, "18 threads came to it without"},
        {"fragments<<<1, 48>>>(a, c, 0, 32, 48, 0)", divergence, "a block of 48 threads"},
        {"same_tile<<<1, 32>>>(c)"},
        {"same_tile<<<1, 64>>>(c)", "write-race"},
        {"parted<<<1, 32>>>(c, false)", divergence, "taken another branch"},
        {"parted<<<1, 32>>>(c, true)", divergence, "which wait at line", true},
        {"rows<<<1, 32>>>(c, 128, 8, 99999, true)"},
        {"rows<<<1, 32>>>(c, 128, 8, 0, false)", race},
        {"rows<<<1, 32>>>(c, 120, 8, 0, true)", "uninitialized-read", "tile[120]"},
        {"rows<<<1, 32>>>(c, 128, 16, 0, true)", "shared-out-of-bounds", "tile[128]"},
        {"rows<<<1, 32>>>(c, 128, 4, 0, true)", "misaligned", "ldmatrix needs each row"},
        {"rows_of_a_buffer<<<1, 32>>>(a, c)", "invalid-call", "only shared memory"},
        {"rows_stored<<<1, 32>>>(c, 8)"},
        {"rows_stored<<<1, 32>>>(c, 4)", race},
        {"grouped<<<1, 64>>>(a, c, 0)"},
        {"grouped<<<1, 64>>>(a, c, 1)", race, "had not been committed"},
        {"grouped<<<1, 64>>>(a, c, 2)", race, "leaves the copy in flight"},
        {"grouped<<<1, 64>>>(a, c, 3)", race, "for its own thread only"},
        {"grouped<<<1, 64>>>(a, c, 4)", race, "before a barrier that the copy follows"},
        {"grouped<<<1, 64>>>(a, c, 5)", race, "in flight until the wait at line"},
        {"by_group<<<1, 64>>>(a, c, true)"},
        {"by_group<<<1, 64>>>(a, c, false)", race},
        {"phased<<<1, 64>>>(a, c, 0)"},
        {"phased<<<1, 64>>>(a, c, 1)", divergence, "expects 32 more arrivals"},
        {"phased<<<1, 64>>>(a, c, 2)", race, "has not seen the end of the phase"},
        {"phased<<<1, 64>>>(a, c, 3)", divergence, "expects 16 more bytes"},
        {"phased<<<1, 64>>>(a, c, 4)", race, "initializes the mbarrier"},
        {"phased<<<1, 64>>>(a, c, 5)", "invalid-call " + race, "has not been initialized"},
        {"phased<<<1, 64>>>(a, c, 6)", "invalid-call", "no multiple of 16"},
        {"phased<<<1, 64>>>(a, c, 7)", race},
        {"phased<<<1, 64>>>(a, c, 8)", "invalid-call", "a count of 0"},
        {"phased<<<1, 64>>>(a, c, 9)", divergence, "got 16 bytes more"},
        {"split<<<1, 64>>>(a, c, 0)"},
        {"split<<<1, 64>>>(a, c, 1)", race, "`own`"},
        {"split<<<1, 64>>>(a, c, 2)", race, "`fetched`"},
        {"split<<<1, 64>>>(a, c, 3)", divergence, "expects 1 more arrival"},
        {"primitives<<<1, 64>>>(a, c, true)"},
        {"primitives<<<1, 64>>>(a, c, false)", race, "for its own thread only"},
        {"lone<<<1, 1>>>(a, c, 0)"},
        {"lone<<<1, 1>>>(a, c, 1)", race},
        {"lone<<<1, 1>>>(a, c, 2)", "invalid-call", "has had all its arrivals"},
        {"lone<<<1, 1>>>(a, c, 3)", "invalid-call", "only after the last arrival"},
        {"lone<<<1, 1>>>(a, c, 4)", "invalid-call " + race, "overwritten"},
        {"relaxed<<<1, 64>>>(c)"},
        {"source_size<<<1, 1>>>(a, c, 7)"},
        {"source_size<<<1, 1>>>(a, c, 17)", "invalid-call", "a source size of 17"},
        {"roles<<<1, 64>>>(a, c, false)"},
        {"roles<<<1, 64>>>(a, c, true)", race},
        {"elected<<<1, 64>>>(c)"},
    };
}

} // namespace gridlens::test
