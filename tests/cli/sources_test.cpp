// Sources and compiler flags as people have them.
#include <doctest/doctest.h>

#include "tests/cli/invoke.hpp"

namespace gridlens::test {

TEST_CASE("a file that is no source gets one sentence that says why") {
    const Scratch scratch;
    using namespace std::string_view_literals;
    for (const auto& [name, text, why] :
         {std::tuple{"cell.cu", "\n%%writefile k.cu\n__global__ void k() {}"sv,
                     "cell.cu:2: this line is a command for a notebook"},
          {"wide.cu", "\xFF\xFE_\0_\0g\0"sv, "UTF-16"},
          {"k.py", "import cupy"sv, "Python"}}) {
        const Invocation got = invoke({"--init", scratch.write(name, text)});
        INFO(got.output);
        CHECK(got.status == 2);
        CHECK(got.says(why));
        CHECK(std::ranges::count(got.output, '\n') == 1);
    }
}

TEST_CASE("a draft keeps the flags of a pasted nvcc line that matter, and --arch overrides them") {
    const Scratch scratch;
    std::filesystem::create_directory(scratch.path("my headers"));
    scratch.write("my headers/index.h", "#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)\n");
    const std::string source = scratch.write("copy.cu", R"(
        #include <cuda_profiler_api.h>
        #include <curand.h>
        #include <index.h>
        __global__ void copy(const REAL* x, REAL* y, int n) {
            if (INDEX < n) y[INDEX] = __CUDA_ARCH__ == 800 ? x[INDEX] : 0;
        })");
    const Invocation drafted =
        invoke({"--init", source, "-I", scratch.path("my headers"), "-DREAL=double", "--std",
                "c++20", "-O3", "-arch=sm_80", "-lcublas", "-Xcompiler", "-fopenmp", "-o", "copy"});
    REQUIRE_MESSAGE(drafted.status == 0, drafted.output);
    const Invocation own = check({scratch.path("copy.toml")});
    CHECK(own.status == 0);
    CHECK(own.report.at("arch") == "sm_80");
    const Invocation newer = check({scratch.path("copy.toml"), "--arch", "sm_90"});
    CHECK(newer.status == 1);
    CHECK(newer.says("compiled for sm_90"));
    CHECK(invoke({"--init", source, "-Xcompiler", "-wrapper=sh"}).says("is not allowed"));
}

TEST_CASE("a program may use Thrust and OpenMP" * doctest::test_suite("bulk")) {
    const Scratch scratch;
    const Invocation got = check({"--expect", "none", "--run", scratch.write("sum.cu", R"(
        #include <omp.h>
        #include <thrust/device_vector.h>
        int main() {
            int cells[20];
            #pragma omp parallel for num_threads(2)
            for (int i = 0; i < 20; ++i) cells[i] = omp_get_num_threads() * i;
            const thrust::device_vector<int> on_device(cells, cells + 20);
            printf("sum %d\n", thrust::reduce(on_device.begin(), on_device.end()));
        })")});
    INFO(got.output);
    CHECK(got.says("sum 380"));
    CHECK(got.status == 0);
}

TEST_CASE("too much constant memory is a refused launch") {
    const Scratch scratch;
    scratch.write("k.cu", "__constant__ float table[17000];\n__global__ void k(float* y) { *y = "
                          "table[threadIdx.x]; }");
    const Invocation got =
        check({scratch.write("k.toml", "source = 'k.cu'\nlaunch = 'k<<<1, 1>>>(y)'\nexpect = "
                                       "'none'\nbuffers.y = { shape = '1' }")});
    INFO(got.output);
    CHECK(got.report.at("findings").at(0).at("kind") == "launch-refused");
}

} // namespace gridlens::test
