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

double peak_megabytes_of(const Case& of) {
    std::vector<std::string> arguments{"--peak", of.file};
    for (const Size& size : of.sizes)
        arguments.push_back(fmt::format("{}={}", size.name, size.value));
    return usage_of(arguments).megabytes;
}

void compare_growth(Engine& cpu, const std::string& what, const Case& small, const Case& large) {
    // This also fills nvcc's cache for the processes below.
    const double before = kernel_seconds(small, cpu, 7), after = kernel_seconds(large, cpu, 3);
    report(what + ": time", after / before, {10, "×"},
           fmt::format("{} against {}", milliseconds(after), milliseconds(before)));
    const double least = peak_megabytes_of(small), most = peak_megabytes_of(large);
    report(what + ": memory", most / least, {10, "×"},
           fmt::format("{:.0f} MB against {:.0f} MB", most, least));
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
           check_seconds(reduction_case(), "cpu", 3), {1, " s"},
           fmt::format("the loop above takes {}", milliseconds(loop)));
}

void measure_scaling(Engine& cpu) {
    constexpr Shape base = cube(384);
    const auto measure = [&](const Subject& subject) {
        for (const auto& [grown, shape] : {std::pair{"M", Shape{10 * base.m, base.n, base.k}},
                                           {"K", Shape{base.m, base.n, 10 * base.k}}})
            compare_growth(
                cpu, fmt::format("CPU engine, {}, 384³ with ten times {}", subject.name, grown),
                product_case(subject.file, base), product_case(subject.file, shape));
    };
    std::ranges::for_each(products, measure);
    measure(tensor_cores);
    compare_growth(cpu, "CPU engine, tree reduction, ten times 2²⁰ floats", reduction_case(1 << 20),
                   reduction_case(10 << 20));
    for (const Subject& subject : std::span(products).first(2))
        report(fmt::format("peak memory, CPU engine, {}, 1024³", subject.name),
               peak_megabytes_of(product_case(subject.file, cube(1024))), {200, " MB"},
               "the whole process, reference included");
}

} // namespace gridlens::bench
