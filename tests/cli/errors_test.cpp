// Bad input gets one clear message, exit status 2 and, where a report was asked for, the verdict
// "error".
#include <fcntl.h>

#include <doctest/doctest.h>

#include "tests/cli/invoke.hpp"

namespace gridlens::test {
namespace {

constexpr auto naive_case = "kernels/naive.toml";

void expect_error(const Invocation& got, const std::string& words) {
    INFO(got.output);
    CHECK(got.status == 2);
    CHECK_MESSAGE(got.says(words), words);
    CHECK(got.report.at("verdict") == "error");
    CHECK(got.report.at("findings").empty());
    CHECK(got.report.at("error").get<std::string>().find(words) != std::string::npos);
}

/// Checks a case file that is right but for one replaced piece of text.
Invocation check_edited(const std::string& right, const std::string& wrong) {
    std::string text = read_file(naive_case);
    const std::string source = "naive.cu";
    text.replace(text.find(source), source.size(), std::filesystem::absolute("kernels/naive.cu"));
    text.replace(text.find(right), right.size(), wrong);
    return check({Scratch().write("case.toml", text)});
}

Invocation check_launch(const std::string& line) { return check({naive_case, "--launch", line}); }

TEST_CASE("a mistake in a case file is named with its line") {
    expect_error(check_edited("launch =", "lanuch ="), "case.toml:2:");
    expect_error(check_edited("launch =", "lanuch ="), "Did you mean `launch`");
    expect_error(check_edited("M = 13", "M = \"13\""), "case.toml:5:");
    expect_error(check_edited("M = 13", "M = 0"), "case.toml:5:");
    expect_error(check_edited("M = 13", "M = -13"), "case.toml:5:");
    expect_error(check_edited("M = 13", "M = 99999999999999999999"), "case.toml:5:");
    expect_error(check_edited("naive.cu", "absent.cu"), "absent.cu");
    expect_error(check({"absent.toml"}), "absent.toml");
    expect_error(check({"transposd-grid"}), "Did you mean `transposed-grid`?");
    expect_error(check({"kernels/naive.cu"}), "--init");
}

TEST_CASE("a mistake in a launch line or a formula is named") {
    expect_error(check_launch("naive<<<M / (K - 12), 8>>>(A, B, C, M, N, K, K, N, N)"), "zero");
    expect_error(check_launch("naiv<<<1, 8>>>(A, B, C, M, N, K, K, N, N)"), "naive");
    expect_error(check_launch("naive<<<1, 8>>>(A, B, C, M, N, K, K, N)"), "ldc");
    expect_error(check_launch("naive<<<1, 8>>>(A, B, C, M, N, K, K, C, N)"), "ldb");
    expect_error(check({naive_case, "--expect", "C[i,j] = A[i,j]"}), "index j");
    expect_error(check({naive_case, "--set", "Q=3"}), "Q");
    expect_error(check({naive_case, "--set", "M=0"}), "M");
}

TEST_CASE("input past a limit is refused before anything is allocated") {
    expect_error(check({naive_case, "--set", "M=2000000", "--set", "N=2000000"}), "limit");
    expect_error(check_launch("naive<<<2000000000, 1024>>>(A, B, C, M, N, K, K, N, N)"), "at most");
    expect_error(check_launch("naive<<<" + std::string(5000, '(') + "1" + std::string(5000, ')') +
                              ", 8>>>(A, B, C, M, N, K, K, N, N)"),
                 "deep");
}

TEST_CASE("what cannot be compiled or traced is an error at the user's own line") {
    const Scratch scratch;
    scratch.write("naive.cu", "__global__ void naive() {\n    undeclared = 1;\n}\n");
    const std::string file = scratch.write("case.toml", read_file(naive_case));
    const Invocation got = check({file});
    expect_error(got, "undeclared");
    CHECK(got.report.at("line") == 2);
    expect_error(check({file}, "cpu", {{"GRIDLENS_NVCC", scratch.path("no-nvcc")}}), "no-nvcc");
    expect_error(check({"tests/corpus/correct/sgemm-naive.toml", "--launch",
                        "warm_up_tensor_cores<<<1, 32>>>(C)"}),
                 "mma");
}

TEST_CASE("--engine gpu never falls back, and auto says where it ran") {
    const std::map<std::string, std::string> no_gpu{{"CUDA_VISIBLE_DEVICES", ""}};
    expect_error(check({naive_case}, "gpu", no_gpu), "--engine cpu");
    const Invocation automatic = check({naive_case}, "auto", no_gpu);
    CHECK(automatic.status == 0);
    CHECK(automatic.says("engine: cpu"));
}

TEST_CASE("a command line that makes no sense exits with 2") {
    const std::vector<std::pair<Words, std::string>> usages{
        {{"--chekc"}, "--chekc"},
        {{"--check", naive_case, "--engine", "tpu"}, "auto, cpu or gpu"},
        {{"--check", naive_case, "--set", "M"}, "N=100"},
        {{"--check", naive_case, "--set", "M=1e3"}, "whole number"},
        {{"--check", naive_case, "--step-budget", "-1"}, "--step-budget"},
        {{"--check", naive_case, "--cell", "a,b"}, "ROW,COLUMN"},
        {{"--check", naive_case, "--shape", "a=1,2"}, "--run"},
        {{"--check", naive_case, naive_case, "--png", "out.png"}, "several cases"},
        {{"--check", "--set", "M=3"}, "without a case"},
        {{"--check", "--run"}, "source file"},
        {{"--grade", naive_case, "a.cu"}, "one case before it"},
        {{"--check", naive_case, "--json", "no-such-folder/report.json"}, "no-such-folder"},
    };
    for (const auto& [arguments, words] : usages) {
        const Invocation got = invoke(arguments);
        INFO(got.output);
        CHECK(got.status == 2);
        CHECK(got.says(words));
    }
}

TEST_CASE("a report whose name was forgotten does not replace a case") {
    const Scratch scratch;
    const std::string file = scratch.write("first.toml", "mine");
    CHECK(invoke({"--check", "--json", file, naive_case}).status == 2);
    CHECK(read_file(file) == "mine");
}

TEST_CASE("an output replaces only a file of its own kind, by any name or link") {
    const Scratch scratch;
    const std::string saved = scratch.path("run"), link = scratch.path("link.png");
    REQUIRE(invoke({naive_case, "--save", saved}).status == 0);
    const std::string whole = read_file(saved);
    std::filesystem::create_symlink(saved, link);
    for (const std::string flag : {"--json", "--junit", "--png"})
        for (const std::string& file : {saved, link})
            CHECK(invoke({saved, flag, file}).says("does not replace it"));
    CHECK((read_file(saved) == whole));
    CHECK(invoke({saved, "--json", scratch.write("package.json", R"({"name": "mine"})")})
              .says("does not replace it"));
    CHECK(invoke({saved, "--junit", scratch.write("pom.xml", "<?xml version='1.0'?><project/>")})
              .says("does not replace it"));

    for (const std::string flag : {"--json", "--junit", "--png", "--save"}) {
        const std::string file = scratch.write("output" + flag, "");
        for (int time = 0; time < 2; ++time) CHECK(invoke({naive_case, flag, file}).status == 0);
        CHECK(invoke({naive_case, flag, scratch.write("notes", "[mine]")}).status == 2);
    }
    const std::string both = scratch.path("both");
    CHECK(invoke({naive_case, "--png", both, "--json", both}).says("cannot both write"));
}

TEST_CASE("a report that cannot be printed is an error") {
    const Descriptor full(open("/dev/full", O_WRONLY | O_CLOEXEC));
    const Command command{GRIDLENS_PROGRAM, {"--check", naive_case}, {}, {}, {{1, full.get()}}};
    CHECK(Process(command).wait({}).status == 2);
}

} // namespace
} // namespace gridlens::test
