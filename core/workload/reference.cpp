#include "core/workload/reference.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/case/buffers.hpp"
#include "core/case/launch_line.hpp"
#include "core/check/words.hpp"

namespace gridlens {
namespace {

/// The case with its reference as the thing to run.
Case case_of_reference(Case of) {
    const auto ready =
        std::ranges::find(of.prebuilt_others, of.reference_source.path, &Prebuilt::source);
    if (of.prebuilt_ptx && ready != of.prebuilt_others.end())
        std::tie(of.prebuilt_ptx, of.prebuilt_optimized_ptx) =
            std::pair(ready->ptx, ready->optimized_ptx);
    else
        of.prebuilt_ptx.reset();
    of.source = of.reference_source.path;
    of.source_line = of.reference_source.where.line;
    of.launch = of.reference;
    of.pointers = Pointers::host;
    of.readable.reset();
    return of;
}

/// Throws Error, in words that follow the reference's name.
Execution run_reference(const Workload& reference, std::vector<Buffer> buffers,
                        const LaunchFix& fix, const Setup& setup) {
    for (Buffer& buffer : buffers) buffer.output = false; // it may leave cells alone
    const Execution execution = reference.run(
        std::make_shared<Oracle>(Oracle{.buffers = std::move(buffers), .waived = true}), fix,
        setup);
    for (const Report* report : execution.reports())
        for (const Finding& finding : report->findings) {
            if (finding.kind == FindingKind::input_overwritten)
                throw Error(fmt::format("writes {}. Add output = true to it if it is a result, or "
                                        "uninitialized = true if it is scratch memory.",
                                        finding.memory));
            throw Error(fmt::format("has a finding itself: {}{}. {}", name_of(finding.kind),
                                    finding.where.line > 0 ? " at " + to_string(finding.where) : "",
                                    finding.message));
        }
    if (execution.ending != Ending::finished)
        throw Error("did not return. " + execution.incomplete);
    return execution;
}

std::vector<SharedArray<std::byte>> contents_after(const Execution& execution) {
    std::vector<SharedArray<std::byte>> contents;
    for (const BufferTrace& after : execution.after) contents.push_back(after.content);
    return contents;
}

SharedWorkload build_reference(const Case& of, const std::vector<Buffer>& buffers,
                               const Control& control) {
    const Case own = case_of_reference(of);
    try {
        return parse_launch_line(own.launch).calls_host_function()
                   ? function_workload(own, buffers, true, control)
                   : kernel_workload(own, buffers, control);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot be built. {}", error.what()));
    }
}

Oracle measured_oracle(const Case& of, const std::vector<Buffer>& buffers, const Setup& setup) {
    const SharedWorkload reference = build_reference(of, buffers, setup.control);
    // The later runs guard the ends of its arrays.
    const Execution first = run_reference(*reference, buffers, {.guards_starts = true}, setup);
    std::vector<std::size_t> outputs;
    for (std::size_t index = 0; index < buffers.size(); ++index)
        if (buffers[index].output && of.buffers[index].expected.path.empty())
            outputs.push_back(index);
    const Sampler sample = [&](const std::vector<Buffer>& changed) {
        return contents_after(run_reference(*reference, changed, {}, setup));
    };
    Oracle oracle{of.reference.text, buffers,
                  measure_reference(buffers, outputs, contents_after(first), sample)};
    oracle.sources = first.sources;
    if (first.kind == Execution::Kind::kernel)
        oracle.reference_launch = std::make_shared<Run>(first.launches.front());
    return oracle;
}

} // namespace

Oracle reference_oracle(const Case& of, const std::vector<Buffer>& buffers, const Setup& setup) {
    setup.control.progress("running the reference", 0);
    const Setup quiet{setup.engine,
                      {.variables = false, .step_budget = setup.recording.step_budget},
                      setup.control.silent(),
                      setup.patience};
    const auto named = [&](const Error& error) {
        return fmt::format("the reference {} {}", of.reference.text, error.what());
    };
    try {
        return measured_oracle(of, buffers, quiet);
    } catch (const EmptyShape& error) {
        throw EmptyShape(of.reference.where, named(error));
    } catch (const Error& error) {
        throw Error(of.reference.where, named(error));
    }
}

} // namespace gridlens
