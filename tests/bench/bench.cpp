#include "tests/bench/bench.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "core/base/process.hpp"
#include "core/workload/task.hpp"

namespace gridlens::bench {

Case product_case(std::string_view file, Shape shape) {
    Case of = load_case(file);
    for (Size& size : of.sizes)
        if (size.name == "BX" || size.name == "BY") size.value = 16;
    return with_size(with_size(with_size(of, "M", shape.m), "N", shape.n), "K", shape.k);
}

Case reduction_case(std::int64_t floats) {
    return with_size(load_case("tests/bench/kernels/reduction.toml"), "N", floats);
}

double seconds_of(const std::function<void()>& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_of(int repeats, const std::function<double()>& measure) {
    measure();
    std::vector<double> figures(static_cast<std::size_t>(repeats));
    std::ranges::generate(figures, measure);
    std::ranges::sort(figures);
    return figures[figures.size() / 2];
}

double kernel_seconds(const Case& of, Engine& engine, int repeats) {
    return median_of(repeats, [&] {
        const Run run = run_case(of, {engine}).launches.at(0);
        if (run.report.failed()) throw Error(of.file.string() + " does not pass");
        return run.trace.kernel_seconds;
    });
}

double check_seconds(std::vector<std::string> arguments, int repeats) {
    arguments.insert(arguments.begin(), "--check");
    const Command command{
        std::filesystem::read_symlink("/proc/self/exe").parent_path() / "gridlens", arguments};
    return median_of(repeats, [&] {
        return seconds_of([&] {
            const Finished finished = run_process(command, {});
            if (finished.exit.signal != 0 || finished.exit.status > 1) throw Error(finished.output);
        });
    });
}

double check_seconds(const Case& of, std::string engine, int repeats) {
    std::vector<std::string> arguments{"--engine", std::move(engine), of.file};
    for (const Size& size : of.sizes)
        arguments.insert(arguments.end(), {"--set", fmt::format("{}={}", size.name, size.value)});
    return check_seconds(std::move(arguments), repeats);
}

Usage usage_of(std::vector<std::string> arguments) {
    Usage usage;
    usage.seconds = seconds_of([&] {
        const Finished finished =
            run_process({std::filesystem::read_symlink("/proc/self/exe"), arguments}, {});
        if (!finished.exit.succeeded()) throw Error(finished.output);
        std::istringstream(finished.output) >> usage.cpu_seconds >> usage.megabytes;
    });
    return usage;
}

void print_usage(Engine& cpu, const CheckRequest& request) {
    if (const Verdict verdict = check(request, {cpu}).verdict();
        verdict != Verdict::pass && verdict != Verdict::fail)
        throw Error("its values were not checked");
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;)
        if (word == "VmHWM:") status >> kibibytes;
    fmt::print("{} {}\n", static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
               kibibytes * 1024 / 1e6);
}

void report(std::string_view what, double figure, const Target& target, std::string_view beside) {
    const bool met = target.at_least ? figure >= target.bound : figure <= target.bound;
    fmt::print("| {} | {:.{}f}{} | {} {}{} | {} | {} |\n", what, figure,
               figure < 1     ? 2
               : figure < 100 ? 1
                              : 0,
               target.unit, target.at_least ? "at least" : "at most", target.bound, target.unit,
               met ? "met" : "MISSED", beside);
    std::fflush(stdout);
}

void report_unmeasured(std::string_view what, std::string_view why) {
    fmt::print("| {} | | | not measured | {} |\n", what, why.substr(0, why.find('\n')));
}

std::string milliseconds(double seconds) { return fmt::format("{:.0f} ms", 1000 * seconds); }

} // namespace gridlens::bench
