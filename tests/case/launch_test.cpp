#include <algorithm>

#include "core/compile/compile.hpp"
#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

Case launching(const std::string& line) {
    return parse_case("source = 'kernels.cu'\nlaunch = '" + line + R"toml('
expect = "none"
sizes = { N = 16 }
buffers = { F = { shape = "N" }, D = { shape = "N", type = "double" } })toml",
                      "tests/case/case.toml");
}

Run launched(const std::string& line) { return prepared(launching(line)); }

} // namespace

TEST_CASE("arguments convert to the parameters' types") {
    const Run made = launched("scalars<<<dim3(ceil(N / 5.0), 2), 0, 2 * N>>>"
                              "(7, N, 65, 0.1f, N / 5.0, -1, F + 2)");
    CHECK(made.launch.grid == Dim3{4, 2, 1});
    CHECK(made.launch.block.x == 0);
    CHECK(made.launch.dynamic_shared_bytes == 32);
    CHECK(argument_at<std::uint8_t>(made, 0) == 1);
    CHECK(argument_at<float>(made, 4) == 16);
    CHECK(argument_at<char>(made, 8) == 'A');
    CHECK(argument_at<double>(made, 16) == double{0.1F});
    CHECK(argument_at<std::uint64_t>(made, 24) == 3);
    CHECK(argument_at<std::uint32_t>(made, 32) == 0xFFFFFFFF);
    CHECK(argument_at<std::uint64_t>(made, 40) == buffer_address(0) + 8);
    CHECK(argument_at<std::uint64_t>(launched("vectors<<<1, 1>>>((float4*)F, nullptr)"), 8) == 0);
    CHECK(argument_at<int>(launched("unnamed<<<1, 1>>>(F, N)"), 8) == 16);
}

TEST_CASE("a struct is passed member by member") {
    const Run made = launched("by_value<<<1, 1>>>(Matrix{N, {3}, F}, dim3(5, 6))");
    CHECK(argument_at<int>(made, 0) == 16);
    CHECK(argument_at<short>(made, 4) == 3);
    CHECK(argument_at<std::uint64_t>(made, 8) == buffer_address(0));
    CHECK(argument_at<std::array<int, 3>>(made, 16) == std::array{5, 6, 1});
    CHECK_REFUSED(launched("by_value<<<1, 1>>>(F, 1)"), "{m.columns, m.inner.rows, m.cells}");
}

TEST_CASE("a wrong argument names the parameter") {
    CHECK_REFUSED(launched("vectors<<<1, 1>>>((float4*)F)"),
                  "nothing is left for the parameter `any`");
    CHECK_REFUSED(launched("nested<<<1, 1>>>(F, N)"), "no parameter is left for `N`");
    CHECK_REFUSED(launched("nested<<<1, 1>>>(D)"), "case.toml:2: argument 1, `D`, does not fit the "
                                                   "parameter `float* out`");
    CHECK_REFUSED(launched("nested<<<1, 1>>>(N)"), "int does not convert to float*");
    CHECK_REFUSED(launched("vectors<<<1, 1>>>(F, F)"), "cast it with (float4*)");
    CHECK_REFUSED(launched("scalars<<<1, 1>>>(1, F, 1, 1, 1, 1, F)"), "`float a`");
    CHECK_REFUSED(launched("scalars<<<1, 1>>>(1, 1, 300, 1, 1, 1, F)"), "overflows");
    CHECK_REFUSED(launched("nested<<<100000000, 1024>>>(F)"), "at most");
}

TEST_CASE("a kernel is found however it is declared") {
    for (const std::string name : {"file_local", "c_linkage", "anonymous", "ops::nested"})
        CHECK(launched(name + "<<<1, 1>>>(F)").launch.kernel == name);
    CHECK(launched("overloaded<<<1, 1>>>(F)").program->parameters[0].name == "singles");
    CHECK(launched("overloaded<<<1, 1>>>(D)").program->parameters[0].name == "doubles");
    CHECK_REFUSED(launched("overloaded<<<1, 1>>>(N)"), "fit none");
    CHECK_REFUSED(launched("overloaded<<<1, 1>>>(nullptr)"), "several");
    CHECK_REFUSED(launched("overlaoded<<<1, 1>>>(F)"), "Did you mean `overloaded`?");
}

TEST_CASE("templates are instantiated and deduced, whatever the host code instantiates") {
    CHECK(launched("tiled<cdiv(N, 5)><<<1, 1>>>(F)").launch.kernel == "tiled<4, (Mode)0>");
    CHECK(launched("tiled<own_tile * N, doubled><<<1, 1>>>(F)").launch.kernel ==
          "tiled<64, (Mode)1>");
    CHECK(launched("deduced<N / 2><<<1, 1>>>(D, 1.0)").launch.kernel == "deduced<8, double>");
    CHECK(launched("deduced<<<1, 1>>>(D, 1.0)").launch.kernel == "deduced<1, double>");
    CHECK_REFUSED(launched("deduced<<<1, 1>>>(D, 1)"), "(double*, int): no instance");
}

TEST_CASE("a vector store that -G splits keeps its alignment") {
    const auto program = launched("split_store<<<1, 1>>>(F)").program;
    CHECK(std::ranges::count(program->code, 16U, &ptx::Instruction::alignment_bytes) == 1);
}

TEST_CASE("prebuilt PTX needs no source, so no nvcc") {
    const std::string ptx = launched("nested<<<1, 1>>>(F)").compilation->compiled().ptx;
    Case lesson = launching("tiled<2><<<1, 1>>>(F)");
    lesson.source = "nowhere/kernels.cu";
    CHECK_REFUSED(prepared(lesson), "case.toml:1: the source nowhere/kernels.cu was not found");
    lesson.prebuilt_ptx = ptx;
    const auto program = prepared(lesson).program;
    CHECK(program->source_line(program->declared) == SourceLine{"nowhere/kernels.cu", 30});
}

TEST_CASE("a size in `defines` reaches the source, and cannot be overridden unseen") {
    const Scratch scratch;
    Case of = launching("k<<<1, 1>>>()");
    of.defines = {"N"};
    const std::string kernel = "__global__ __launch_bounds__(N) void k() {}\n";
    of.source = scratch.put("open.cu", kernel);
    CHECK(prepared(of).program->max_block_threads == 16);
    of.source = scratch.put("closed.cu", "#define N 32\n" + kernel);
    CHECK_REFUSED(prepared(of), "Put #ifndef N around it");
}

} // namespace gridlens
