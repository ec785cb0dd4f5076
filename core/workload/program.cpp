#include "core/workload/program.hpp"

#include <algorithm>

#include "core/check/judge.hpp"
#include "core/inspect/arguments.hpp"
#include "core/workload/examiner.hpp"

namespace gridlens {

Execution run_program(const host::Executable& executable, const ProgramRequest& request,
                      const Setup& setup) {
    ProgramExaminer examiner(request, setup);
    Execution execution = host::run_host_code(executable,
                                              {.arguments = request.arguments,
                                               .output = request.output,
                                               .patience = setup.patience,
                                               .kept_launch = request.kept_launch},
                                              std::bind_front(&ProgramExaminer::examine, &examiner),
                                              setup.engine, setup.control);
    examiner.reconsider(execution.launches);
    if (execution.incomplete.empty()) execution.incomplete = examiner.unused();
    return execution;
}

Execution run_program(const ProgramRequest& request, const Setup& setup) {
    CompileOptions options = parse_flags(request.flags, {}, {});
    options.architecture = options.architecture.value_or(setup.engine.architecture());
    return run_program(host::build_program(request.sources, options, setup.control), request,
                       setup);
}

Execution excerpt(const Execution& program, std::size_t launch) {
    Run run = program.launches[launch];
    std::vector<std::string>& notes = run.report.notes;
    notes.insert(notes.begin(), run.origin.inferred.begin(), run.origin.inferred.end());
    return {.call = run.origin.line,
            .sizes = sizes_among(arguments_of(*run.program, run.launch)),
            .sources = program.sources,
            .oracle = run.oracle,
            .launches = {run},
            .launch_count = 1,
            .host = program.host,
            .ending = program.ending,
            .incomplete = program.incomplete};
}

} // namespace gridlens
