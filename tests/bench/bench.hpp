// What the groups of benchmarks share: products to run, a stopwatch, and the table's rows.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.hpp"
#include "core/engine/engine.hpp"

namespace gridlens::bench {

struct Shape {
    std::int64_t m, n, k;
};

constexpr Shape cube(std::int64_t size) { return {size, size, size}; }

/// kernels/NAME.toml at that shape, with blocks of 16 x 16 threads.
Case product_case(const std::string& name, Shape shape);

double seconds_of(const std::function<void()>& action);
/// The median of `repeats` calls of `measure`, after one more that warms the caches.
double median_of(int repeats, const std::function<double()>& measure);

/// Engine::run() with every default check. Throws Error if the kernel does not pass.
double kernel_seconds(const Case& of, Engine& engine, int repeats);
/// The gridlens beside this program, from its start to its exit, which must be a verdict.
double check_seconds(std::vector<std::string> arguments, int repeats);

/// Of this program with these arguments, which start with --peak: a peak cannot be measured twice.
double peak_megabytes(std::vector<std::string> arguments);
/// What --peak does: checks the case, and prints this process's peak memory in bytes.
void print_peak_memory(Engine& cpu, const Case& of);

/// What a figure may be at most, or must be at least.
struct Target {
    double bound;
    std::string_view unit;
    bool at_least = false;
};

/// Prints a row of a Markdown table.
void report(std::string_view what, double figure, const Target& target,
            std::string_view beside = {});
void report_unmeasured(std::string_view what, std::string_view why);
std::string milliseconds(double seconds);

void measure_cpu_engine(Engine& cpu);
void measure_scaling(Engine& cpu);
void measure_causes(Engine& cpu);
void measure_gpu_engine(Engine& gpu);
void measure_slider(Engine& engine, std::string_view engine_name);
void measure_frames(Engine& cpu);

} // namespace gridlens::bench
