// kernel_workload() and captured_workload() of workload.hpp: a single launch.
#include "core/case/expression.hpp"
#include "core/case/kernel_choice.hpp"
#include "core/case/numba.hpp"
#include "core/case/source.hpp"
#include "core/check/judge.hpp"
#include "core/engine/limits.hpp"
#include "core/workload/workload.hpp"

namespace gridlens {
namespace {

class SingleLaunch : public Workload {
public:
    /// `blank` has all but its launch's buffers, and `frame` all that does not come from the
    /// launch.
    SingleLaunch(Run blank, Execution frame) : blank_(std::move(blank)), frame_(std::move(frame)) {}

    [[nodiscard]] Execution run(const SharedOracle& oracle, const LaunchFix& fix,
                                const Setup& setup) const override {
        Run run = blank_;
        run.launch.buffers = oracle->buffers;
        run.oracle = oracle;
        Execution execution = frame_;
        const Run& done =
            execution.launches.emplace_back(judged(traced(std::move(run), fix, setup)));
        execution.launch_count = 1;
        execution.buffers = done.launch.buffers;
        execution.after = done.trace.buffers;
        execution.oracle = oracle;
        return execution;
    }

private:
    Run blank_;
    Execution frame_;
};

} // namespace

SharedWorkload kernel_workload(const Case& of, std::span<const Buffer> buffers,
                               const Control& control) {
    const LaunchLine line = parse_launch_line(of.launch);
    const SourceLine& where = of.launch.where;
    const auto integer = [&](const std::string& text) {
        return evaluate_integer(parse_expression({text, where}), {of.sizes, buffers}, where);
    };
    const auto dim3 = [&](std::vector<std::string> extents) {
        extents.resize(3, "1");
        return Dim3{integer(extents[0]), integer(extents[1]), integer(extents[2])};
    };
    Launch launch{.grid = dim3(line.grid), .block = dim3(line.block)};
    if (!line.shared_bytes.empty()) launch.dynamic_shared_bytes = integer(line.shared_bytes);
    if (launch.dynamic_shared_bytes < 0)
        throw Error(where, "the launch asks for a negative number of shared bytes");

    std::vector<Argument> arguments = evaluate_arguments(line, of, buffers);
    if (!of.numba_ptx.path.empty()) arguments = with_arrays_spread(arguments, buffers);
    const auto [compilation, kernel] = choose_kernel(of, line, arguments, control);
    launch.kernel = kernel.name;
    launch.arguments = pack_arguments(arguments, kernel, where);
    const auto program = compilation->program(kernel.symbol, control);
    launch.arguments.resize(static_cast<std::size_t>(program->argument_bytes));
    refused_trace(*program, launch); // throws for too many threads, before anything is allocated
    return std::make_shared<SingleLaunch>(
        Run{program, compilation, std::move(launch)},
        Execution{.call = of.launch.text, .sizes = of.sizes, .sources = compilation->sources()});
}

SharedWorkload captured_workload(const Run& run) {
    return std::make_shared<SingleLaunch>(Run{run.program, run.compilation, run.launch, run.origin},
                                          Execution{.call = run.origin.line});
}

} // namespace gridlens
