// A launch of one of the kernels in this folder, with the log of one block.
#pragma once

#include <filesystem>
#include <string>

#include "core/base/files.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::inspect {

struct Focus : Run {
    BlockLog log;
};

/// A is M x K, B is K x N and C is M x N.
inline Focus focus_on(const std::string& launch, Dim3 mnk, std::int64_t block = 0,
                      const std::string& source = "kernels.cu") {
    const TemporaryFolder folder;
    write_file(folder.path() / "case.toml",
               "source = '" + std::filesystem::absolute("tests/inspect/" + source).string() +
                   "'\nlaunch = '" + launch +
                   "'\nexpect = 'none'\nsizes = { M = " + std::to_string(mnk.x) +
                   ", N = " + std::to_string(mnk.y) + ", K = " + std::to_string(mnk.z) + " }\n");
    const Run run = test::run_of(load_case(folder.path() / "case.toml"));
    return {run, cpu::log_block(*run.program, run.launch, block, {})};
}

inline Focus focus_on_case(const std::filesystem::path& file) {
    const Run run = test::run_of(load_case(file));
    return {run, cpu::log_block(*run.program, run.launch, 0, {})};
}

inline Focus focus_on_product(std::int64_t block) {
    return focus_on("product<<<dim3(4, 2), dim3(8, 8)>>>(A, B, C, M, N, K)", {13, 29, 2}, block);
}

} // namespace gridlens::inspect
