#include "core/workload/program.hpp"

#include <algorithm>

#include "core/check/judge.hpp"
#include "core/inspect/arguments.hpp"
#include "core/workload/examiner.hpp"

namespace gridlens {
namespace {

class WholeProgram : public Workload {
public:
    WholeProgram(host::Executable executable, ProgramRequest request)
        : executable_(std::move(executable)), request_(std::move(request)) {}

    [[nodiscard]] Execution run(const SharedOracle& /*oracle*/, const LaunchFix& /*fix*/,
                                const Setup& setup) const override {
        return run_program(executable_, request_, setup);
    }

private:
    host::Executable executable_;
    ProgramRequest request_;
};

} // namespace

Execution run_program(const host::Executable& executable, const ProgramRequest& request,
                      const Setup& setup) {
    ProgramExaminer examiner(request, setup);
    Execution execution = host::run_host_code(executable,
                                              {.arguments = request.arguments,
                                               .output = request.output,
                                               .patience = setup.patience,
                                               .kept_launch = request.kept_launch,
                                               .confined = request.trial},
                                              std::bind_front(&ProgramExaminer::examine, &examiner),
                                              setup.engine, setup.control);
    examiner.reconsider(execution.launches);
    if (execution.incomplete.empty()) execution.incomplete = examiner.unused();
    return execution;
}

host::Executable build_program(const ProgramRequest& request, const Setup& setup) {
    CompileOptions options = parse_flags(request.flags, {}, {});
    options.architecture = options.architecture.value_or(setup.engine.architecture());
    return host::build_program(request.sources, options, setup.control);
}

Execution run_program(const ProgramRequest& request, const Setup& setup) {
    return run_program(build_program(request, setup), request, setup);
}

SharedWorkload program_workload(host::Executable executable, ProgramRequest request) {
    return std::make_shared<WholeProgram>(std::move(executable), std::move(request));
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
