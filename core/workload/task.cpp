#include "core/workload/task.hpp"

#include "core/base/text.hpp"
#include "core/case/buffers.hpp"
#include "core/case/launch_line.hpp"
#include "core/case/npy.hpp"
#include "core/case/source.hpp"
#include "core/check/notes.hpp"
#include "core/workload/reference.hpp"

namespace gridlens {
namespace {

SharedOracle oracle_of(const Case& of, const std::optional<Formula>& formula,
                       const std::vector<Buffer>& buffers, const Setup& setup) {
    Oracle oracle = formula                      ? formula_oracle(buffers, *formula, setup.control)
                    : !of.reference.text.empty() ? reference_oracle(of, buffers, setup)
                                                 : Oracle{.buffers = buffers};
    for (std::size_t index = 0; index < of.buffers.size(); ++index) {
        const NamedFile& file = of.buffers[index].expected;
        if (file.path.empty()) continue;
        const Buffer& output = buffers[index];
        if (oracle.expected_of(output.name) != nullptr)
            throw Error(file.where, output.name + " has both a formula and an `expected` array");
        oracle.results.push_back(expected_from_array(
            buffers, index, values_of(output.layout, load_array(file, output).span())));
    }
    oracle.tolerance = of.tolerance;
    oracle.waived = trimmed(of.expect.text) == no_formula;
    oracle.remedy = formula ? "Use a `reference` in place of the formula, or an `expected` array."
                            : "Add a formula as `expect`, a function as `reference`, or expect = "
                              "\"none\" to ask for the accesses alone.";
    return std::make_shared<Oracle>(std::move(oracle));
}

} // namespace

SharedWorkload workload_of(const Case& of, std::span<const Buffer> buffers,
                           const Control& control) {
    return parse_launch_line(of.launch).calls_host_function()
               ? function_workload(of, buffers, false, control)
               : kernel_workload(of, buffers, control);
}

Task task_of(Case of, const Setup& setup) {
    of.architecture = compile_job(of).options.architecture.value_or(setup.engine.architecture());
    std::vector<Buffer> buffers = lay_out_buffers(of, setup.engine);
    const std::optional<Formula> formula = formula_of(of, buffers);
    SharedWorkload workload = workload_of(of, buffers, setup.control);
    fill_buffers(buffers, of, setup.control);
    SharedOracle oracle = oracle_of(of, formula, buffers, setup);
    return {std::move(of), std::move(workload), std::move(oracle)};
}

Task task_of(const Run& captured) {
    Oracle oracle = captured.formula() ? *captured.oracle : Oracle{};
    oracle.buffers = captured.launch.buffers;
    return {{}, captured_workload(captured), std::make_shared<Oracle>(std::move(oracle))};
}

Task with_inputs(Task task, const std::function<void(Buffer&)>& change, const Setup& setup) {
    std::vector<Buffer> buffers = task.oracle->buffers;
    std::ranges::for_each(buffers, change);
    task.oracle = oracle_of(task.of, task.oracle->formula, buffers, setup);
    return task;
}

Execution run_task(const Task& task, const LaunchFix& fix, const Setup& setup) {
    Execution execution = task.workload->run(task.oracle, fix, setup);
    if (!meets_requirement(task.of))
        execution.host.notes.push_back(unmet_requirement_note(task.of.require.text));
    return execution;
}

} // namespace gridlens
