// Tensor cores in a draft, in a whole program, and on an architecture that lacks them.
#include <doctest/doctest.h>

#include "core/check.hpp"
#include "core/draft/draft.hpp"
#include "core/workload/program.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::test {
namespace {

TEST_CASE("a draft gives warps whole tiles, and passes") {
    for (const char* source : {"kernels/wmma.cu", "kernels/mma-swizzled.cu"}) {
        const Case blank = blank_case(source, {});
        const std::vector<ListedKernel> kernels = list_kernels(blank, {});
        const Draft draft = draft_case(blank, kernels.at(0), kernels, {});
        INFO(draft.toml);
        CHECK_FALSE(draft.proposed.guessed);
        CHECK_FALSE(draft.proposed.require.text.empty());
        CHECK(verdict_of(run_case(parse_case(draft.toml, blank.file), on_cpu())) == "pass");
    }
}

TEST_CASE("a program's inputs of ones do not hide a wrong tile") {
    const auto verdict_with = [](const std::string& skipped) {
        ProgramRequest request{.expectations = {{"C[i,j] = A[i,k] * B[k,j]"}}};
        request.sources = {"tests/tensor_cores/program.cu"};
        request.flags = {"-DSKIPPED=" + skipped};
        return run_program(request, on_cpu()).verdict();
    };
    CHECK(verdict_with("-1") == Verdict::pass);
    CHECK(verdict_with("2048") == Verdict::fail);
}

TEST_CASE("an instruction that the architecture lacks is an error") {
    Case of = load_case("kernels/mma-swizzled.toml");
    of.architecture = 75;
    CHECK_THROWS_WITH(run_case(of, on_cpu()), doctest::Contains("needs sm_80 or later"));
}

} // namespace
} // namespace gridlens::test
