#include <doctest/doctest.h>

#include "core/base/parallel.hpp"
#include "core/check.hpp"
#include "tests/support/cases.hpp"
#include "tests/tensor_cores/probes.hpp"
#include "tests/tensor_cores/tutorials.hpp"

namespace gridlens::test {
namespace {

std::string messages_of(const Execution& execution) {
    std::string all;
    for (const Report* report : execution.reports())
        for (const Finding& finding : report->findings) all += finding.message + "\n";
    return all;
}

TEST_CASE("each probe has its findings, and says why") {
    for (const HardwareProbe& probe : hardware_probes()) {
        const Execution execution = run_case(probe.as_case(), on_cpu());
        const std::string said = messages_of(execution);
        INFO(probe.launch, "\n", said);
        CHECK(verdict_of(execution) == probe.verdict);
        CHECK(said.find(probe.says) != std::string::npos);
    }
}

TEST_CASE("kernels in the styles of tutorials pass, and a slip in each is found" *
          doctest::test_suite("bulk")) {
    const std::vector<std::filesystem::path> folders = tutorial_folders();
    REQUIRE(folders.size() >= 10);
    struct Outcome {
        Verdict right{};
        std::set<std::string> due, found;
    };
    std::vector<Outcome> outcomes(folders.size());
    parallel_for(folders.size(), [&](std::size_t at) {
        const TemporaryFolder scratch;
        const Slip slip = planted(folders[at], scratch.path());
        outcomes[at] = {check({load_case(folders[at] / "case.toml")}, on_cpu()).verdict(),
                        slip.findings, kinds_in(run_case(slip.of, on_cpu()))};
    });
    for (std::size_t at = 0; at < folders.size(); ++at) {
        INFO(folders[at].string());
        CHECK(outcomes[at].right == Verdict::pass);
        CHECK(std::ranges::includes(outcomes[at].found, outcomes[at].due));
    }
}

TEST_CASE("a CuTe kernel runs optimized, and its findings stand in its own file" *
          doctest::test_suite("bulk")) {
    const Case of = load_case("tests/tensor_cores/cute.toml");
    const Execution right = run_case(of, on_cpu());
    CHECK(verdict_of(right) == "pass");
    CHECK(right.launches.at(0).program->optimized);
    const Execution early = run_case(with_size(of, "OPEN", 2), on_cpu());
    CHECK(kinds_in(early).contains("shared-race"));
    const SourceLine where = early.launches.at(0).report.findings.at(0).where;
    CHECK(split(read_file(where.file), '\n').at(std::size_t(where.line - 1)).find("copy(g2s") !=
          std::string_view::npos);
}

} // namespace
} // namespace gridlens::test
