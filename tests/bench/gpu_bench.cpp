// The GPU engine beside compute-sanitizer, on the same kernels.
#include <fmt/format.h>

#include "core/base/process.hpp"
#include "core/compile/nvcc.hpp"
#include "tests/bench/bench.hpp"

namespace gridlens::bench {
namespace {

constexpr std::int64_t gpu_size = 4096;

/// A small launch first, so that the time of the second leaves out loading and patching the kernel.
constexpr std::string_view timing_main = R"(
#include <cstdio>
int main() {{
    const int n = {0};
    float *a, *b, *c, milliseconds = 0;
    for (float** matrix : {{&a, &b, &c}}) {{
        cudaMalloc(matrix, sizeof(float) * n * n);
        cudaMemset(*matrix, 0, sizeof(float) * n * n);
    }}
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    {1}<<<1, dim3(16, 16)>>>(a, b, c, 16, 16, 16, n, n, n);
    cudaEventRecord(start);
    {1}<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n, n, n, n, n, n);
    cudaEventRecord(end);
    if (cudaEventSynchronize(end) != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;
    cudaEventElapsedTime(&milliseconds, start, end);
    std::printf("seconds %f\n", milliseconds / 1000);
}})";

double seconds_printed_by(const Command& command) {
    constexpr std::string_view label = "seconds ";
    const Finished finished = run_process(command, {});
    const std::size_t found = finished.output.find(label);
    if (found == std::string::npos)
        throw Error(command.program.string() + " failed: " + finished.output);
    return std::stod(finished.output.substr(found + label.size()));
}

void compare_with_memcheck(Engine& gpu, const std::string& kernel, double least_ratio) {
    const std::string what =
        fmt::format("memcheck over GPU engine, {}, 4096³, kernel time", kernel);
    const Case of = product_case(kernel, cube(gpu_size));
    const double engine = kernel_seconds(of, gpu, 1);
    const auto sanitizer = find_on_path("compute-sanitizer");
    if (!sanitizer)
        return report_unmeasured(what, "compute-sanitizer is not on PATH; the engine took " +
                                           milliseconds(engine));
    Nvcc nvcc({});
    nvcc.run({"--resource-usage", "-o", "plain",
              nvcc.wrap(of.source, fmt::format(timing_main, gpu_size, kernel))},
             {});
    const std::filesystem::path program = nvcc.folder() / "plain";
    const double plain = seconds_printed_by({program});
    const double memcheck = seconds_printed_by({*sanitizer, {"--tool", "memcheck", program}});
    report(what, memcheck / engine, {least_ratio, "×", true},
           fmt::format("{} against {}; {} unchecked", milliseconds(memcheck), milliseconds(engine),
                       milliseconds(plain)));
}

} // namespace

void measure_gpu_engine(Engine& gpu) {
    compare_with_memcheck(gpu, "naive", 25);
    compare_with_memcheck(gpu, "tiled", 3);
    std::vector<std::string> arguments{"--engine", "gpu", "kernels/naive.toml"};
    for (const char* size : {"M=4096", "N=4096", "K=4096", "BX=16", "BY=16"})
        arguments.insert(arguments.end(), {"--set", size});
    report("whole `--check`, GPU, naive, 4096³", check_seconds(arguments, 1), {5, " s"},
           "warm cache, reference included");
}

} // namespace gridlens::bench
