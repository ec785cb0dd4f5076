// The CPU engine beside a plain loop, and how its time and memory grow.
#include <algorithm>

#include <fmt/format.h>

#include "tests/bench/bench.hpp"

namespace gridlens::bench {
namespace {

/// The naive kernel as one thread would run it. This program is built with -O2.
[[gnu::noipa]] void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    for (int row = 0; row < m; ++row)
        for (int column = 0; column < n; ++column) {
            float sum = 0;
            for (int step = 0; step < k; ++step) sum += a[row * k + step] * b[step * n + column];
            c[row * n + column] = sum;
        }
}

double loop_seconds(int size) {
    const auto cells = static_cast<std::size_t>(size) * static_cast<std::size_t>(size);
    const std::vector<float> a(cells, 0.75F);
    const std::vector<float> b(cells, -0.5F);
    std::vector<float> c(cells);
    return median_of(5, [&] {
        return seconds_of([&] { multiply(a.data(), b.data(), c.data(), size, size, size); });
    });
}

double peak_megabytes_of(const std::string& kernel, Shape shape) {
    return peak_megabytes({"--peak", kernel, std::to_string(shape.m), std::to_string(shape.n),
                           std::to_string(shape.k)});
}

} // namespace

void measure_cpu_engine(Engine& cpu) {
    constexpr int size = 512;
    const double loop = loop_seconds(size);
    const auto measure = [&](const Subject& subject) {
        const Case of = product_case(subject.file, cube(size));
        const double whole = check_seconds(of, "cpu", 5);
        report(fmt::format("whole `--check`, CPU, {}, 512³, over a one-thread loop", subject.name),
               whole / loop, {subject.most_loops, "×"},
               fmt::format("{} against {}; the kernel takes {}", milliseconds(whole),
                           milliseconds(loop), milliseconds(kernel_seconds(of, cpu, 3))));
    };
    std::ranges::for_each(products, measure);
    measure(tensor_cores);
    report("whole `--check`, CPU, tree reduction, 2²⁴ floats",
           check_seconds(reduction_case(), "cpu", 1), {1, " s"});
}

void measure_scaling(Engine& cpu) {
    constexpr Shape base = cube(320);
    for (const std::string kernel : {"kernels/naive.toml", "kernels/tiled.toml"}) {
        // This also fills nvcc's cache for the processes below.
        const double base_seconds = kernel_seconds(product_case(kernel, base), cpu, 5);
        const double base_megabytes = peak_megabytes_of(kernel, base);
        for (const auto& [grown, shape] : {std::pair{"M", Shape{10 * base.m, base.n, base.k}},
                                           {"K", Shape{base.m, base.n, 10 * base.k}}}) {
            const std::string what =
                fmt::format("CPU engine, {}, 320³ with ten times {}", kernel, grown);
            const double seconds = kernel_seconds(product_case(kernel, shape), cpu, 3);
            report(what + ": time", seconds / base_seconds, {10, "×"},
                   fmt::format("{} against {}", milliseconds(seconds), milliseconds(base_seconds)));
            const double megabytes = peak_megabytes_of(kernel, shape);
            report(what + ": memory", megabytes / base_megabytes, {10, "×"},
                   fmt::format("{:.0f} MB against {:.0f} MB", megabytes, base_megabytes));
        }
        report(fmt::format("peak memory, CPU engine, {}, 1024³", kernel),
               peak_megabytes_of(kernel, cube(1024)), {200, " MB"},
               "the whole process, reference included");
    }
}

} // namespace gridlens::bench
