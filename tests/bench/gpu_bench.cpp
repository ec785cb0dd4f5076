// The GPU engine beside compute-sanitizer, on the same kernels.
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/process.hpp"
#include "core/compile/nvcc.hpp"
#include "core/workload/task.hpp"
#include "tests/bench/bench.hpp"

namespace gridlens::bench {
namespace {

/// One block first, so that the time of the whole grid leaves out loading and patching the kernel.
constexpr std::string_view timing_main = R"(
#include <cstdio>
struct Zeros {{
    void* data;
    Zeros(size_t bytes) {{ cudaMalloc(&data, bytes); cudaMemset(data, 0, bytes); }}
    template <class T> operator T*() const {{ return static_cast<T*>(data); }}
}};
int main() {{
    Zeros buffers[]{{{sizes}}};
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    {kernel}<<<1, {block}>>>({arguments});
    cudaEventRecord(start);
    {kernel}<<<{grid}, {block}>>>({arguments});
    cudaEventRecord(end);
    if (cudaEventSynchronize(end) != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, end);
    std::printf("seconds %f\n", milliseconds / 1000);
}})";

/// For a kernel that takes buffers and ints.
std::string timing_main_for(const Run& run) {
    std::vector<std::int64_t> sizes;
    for (const Buffer& buffer : run.launch.buffers) sizes.push_back(buffer.layout.size_bytes());
    std::vector<std::string> arguments;
    for (const ptx::Parameter& parameter : run.program->parameters) {
        std::uint64_t value = 0;
        std::memcpy(&value, run.launch.arguments.data() + parameter.byte_offset,
                    static_cast<std::size_t>(parameter.type.size_bytes));
        arguments.push_back(parameter.pointee
                                ? fmt::format("buffers[{}]", window_of(value) - first_buffer_window)
                                : std::to_string(value));
    }
    const auto spelled = [](const auto& extents) {
        return fmt::format("dim3({}, {}, {})", extents.x, extents.y, extents.z);
    };
    return fmt::format(timing_main, fmt::arg("sizes", fmt::format("{}", fmt::join(sizes, ", "))),
                       fmt::arg("kernel", run.program->name),
                       fmt::arg("grid", spelled(run.launch.grid)),
                       fmt::arg("block", spelled(run.launch.block)),
                       fmt::arg("arguments", fmt::format("{}", fmt::join(arguments, ", "))));
}

double seconds_printed_by(const Command& command) {
    constexpr std::string_view label = "seconds ";
    const Finished finished = run_process(command, {});
    const std::size_t found = finished.output.find(label);
    if (found == std::string::npos)
        throw Error(command.program.string() + " failed: " + finished.output);
    return std::stod(finished.output.substr(found + label.size()));
}

void compare_with(const std::vector<std::string>& tools, Engine& gpu, const std::string& name,
                  const Case& of, double least_ratio) {
    const std::string what =
        fmt::format("{} over GPU engine, {}, kernel time", fmt::join(tools, " and "), name);
    const std::string main = timing_main_for(run_case(of, {gpu}).launches.at(0));
    const double engine = kernel_seconds(of, gpu, 1);
    const auto sanitizer = find_on_path("compute-sanitizer");
    if (!sanitizer)
        return report_unmeasured(what, "compute-sanitizer is not on PATH; the engine took " +
                                           milliseconds(engine));
    Nvcc nvcc({});
    nvcc.run({"--resource-usage", "-o", "plain", nvcc.wrap(of.source, main)}, {});
    const std::filesystem::path program = nvcc.folder() / "plain";
    double sanitized = 0;
    for (const std::string& tool : tools)
        sanitized += seconds_printed_by({*sanitizer, {"--tool", tool, program}});
    report(what, sanitized / engine, {least_ratio, "×", true},
           fmt::format("{} against {}; {:.2f} ms unchecked", milliseconds(sanitized),
                       milliseconds(engine), 1000 * seconds_printed_by({program})));
}

} // namespace

void measure_gpu_engine(Engine& gpu) {
    for (const Subject& subject : products)
        compare_with({"memcheck"}, gpu, fmt::format("{}, 4096³", subject.name),
                     product_case(subject.file, cube(4096)), subject.least_over_memcheck);
    report("whole `--check`, GPU, naive, 4096³",
           check_seconds(product_case(products[0].file, cube(4096)), "gpu", 1), {1.2, " s"},
           "warm cache, reference included");
    // racecheck is too slow for a larger product.
    compare_with({"memcheck", "racecheck"}, gpu, fmt::format("{}, 1024³", tensor_cores.name),
                 product_case(tensor_cores.file, cube(1024)), tensor_cores.least_over_memcheck);
    compare_with({"memcheck", "racecheck"}, gpu, "tree reduction, 2²⁴ floats", reduction_case(), 1);
}

} // namespace gridlens::bench
