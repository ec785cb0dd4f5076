// gridlens_bench [GROUP...]: prints each figure beside its target, as a Markdown table. The groups
// are cpu, scaling, programs, causes, lesson, slider, frames and gpu; all run by default. Start it
// in the repository.
#include <algorithm>

#include <fmt/format.h>

#include "core/base/parallel.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/gpu/gpu_engine.hpp"
#include "tests/bench/bench.hpp"

namespace gridlens::bench {
namespace {

struct Group {
    std::string_view name;
    void (*measure)(Engine& cpu);
};

void measure_lesson(Engine&) {
    report("whole `--check` of a lesson, CPU engine",
           1000 * check_seconds({"--engine", "cpu", "transposed-grid"}, 11), {50, " ms"},
           "transposed-grid, with its cause");
}

void measure_gpu_if_present(Engine&) {
    std::unique_ptr<Engine> engine;
    try {
        engine = gpu::make_engine();
    } catch (const Error& error) {
        return report_unmeasured("GPU engine: kernel times, whole `--check` and slider",
                                 error.what());
    }
    measure_slider(*engine, "GPU");
    measure_gpu_engine(*engine);
    fmt::print("\nGPU: {}\n", gpu::describe_device());
}

constexpr auto groups = std::to_array<Group>({
    {"cpu", measure_cpu_engine},
    {"scaling", measure_scaling},
    {"programs", measure_programs},
    {"causes", measure_causes},
    {"lesson", measure_lesson},
    {"slider", [](Engine& cpu) { measure_slider(cpu, "CPU"); }},
    {"frames", measure_frames},
    {"gpu", measure_gpu_if_present},
});

/// "CASE [SIZE=VALUE...]", or "PROGRAM.cu ARGUMENT".
CheckRequest request_of(std::span<const std::string> words) {
    if (words[0].ends_with(".cu"))
        return {ProgramRequest{
            .sources = {words[0]}, .arguments = {words[1]}, .output = host::Output::collected}};
    Case of = load_case(words[0]);
    for (const std::string& size : words.subspan(1))
        of = with_size(of, size.substr(0, size.find('=')),
                       std::stol(size.substr(size.find('=') + 1)));
    return {of};
}

void run(const std::vector<std::string>& arguments) {
    const auto cpu = cpu::make_engine();
    if (!arguments.empty() && arguments[0] == "--peak")
        return print_usage(*cpu, request_of(std::span(arguments).subspan(1)));
    for (const std::string& name : arguments)
        if (std::ranges::find(groups, name, &Group::name) == groups.end())
            throw Error(
                name +
                " is not one of cpu, scaling, programs, causes, lesson, slider, frames and gpu");
    fmt::print("Medians of wall-clock time, on {} cores.\n\n| what | measured | target | | from |\n"
               "|---|---|---|---|---|\n",
               worker_count());
    for (const Group& group : groups)
        if (arguments.empty() || std::ranges::find(arguments, group.name) != arguments.end())
            group.measure(*cpu);
}

} // namespace
} // namespace gridlens::bench

int main(int argc, char** argv) try {
    if (const auto status = gridlens::gpu::serve_if_worker(argc, argv)) return *status;
    gridlens::bench::run({argv + 1, argv + argc});
} catch (const gridlens::Error& error) {
    fmt::print(stderr, "gridlens_bench: {}\n", error.what());
    return 2;
}
