// What the groups of benchmarks share: products to run, a stopwatch, and the table's rows.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/check.hpp"
#include "core/engine/engine.hpp"

namespace gridlens::bench {

struct Shape {
    std::int64_t m, n, k;
};

constexpr Shape cube(std::int64_t size) { return {size, size, size}; }

/// A kernel that both engines are measured on, and their targets for it.
struct Subject {
    std::string_view name;
    std::string_view file;
    double most_loops;          ///< a whole check on the CPU, over a plain loop
    double least_over_memcheck; ///< on the GPU
};

inline constexpr auto products = std::to_array<Subject>({
    {"naive", "kernels/naive.toml", 0.5, 50},
    {"shared tiles", "kernels/tiled.toml", 0.8, 15},
    {"sum in C", "tests/bench/kernels/accumulating.toml", 1.5, 15},
    {"register tiles", "kernels/register-tiled.toml", 0.5, 5},
});
inline constexpr Subject tensor_cores{"mma, half", "kernels/mma-swizzled.toml", 1, 1};

/// At that shape, and with blocks of 16 x 16 threads if it has the choice.
Case product_case(std::string_view file, Shape shape);
/// A tree in shared memory.
Case reduction_case(std::int64_t floats = 1 << 24);

double seconds_of(const std::function<void()>& action);
/// The median of `repeats` calls of `measure`, after one more that warms the caches.
double median_of(int repeats, const std::function<double()>& measure);

/// Engine::run() with every default check. Throws Error if the kernel does not pass.
double kernel_seconds(const Case& of, Engine& engine, int repeats);
/// The gridlens beside this program, from its start to its exit, which must be a verdict.
double check_seconds(std::vector<std::string> arguments, int repeats);
double check_seconds(const Case& of, std::string engine, int repeats);

struct Usage {
    double seconds = 0, cpu_seconds = 0, megabytes = 0;
};

/// Of this program with these arguments, which start with --peak: a peak cannot be measured twice.
Usage usage_of(std::vector<std::string> arguments);
/// What --peak does: checks something, and prints this process's CPU time and peak memory.
void print_usage(Engine& cpu, const CheckRequest& request);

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
void measure_programs(Engine& cpu);
void measure_causes(Engine& cpu);
void measure_gpu_engine(Engine& gpu);
void measure_slider(Engine& engine, std::string_view engine_name);
void measure_frames(Engine& cpu);

} // namespace gridlens::bench
