#include "core/diagnose/causes.hpp"

#include <algorithm>
#include <list>
#include <ranges>

#include "core/base/text.hpp"
#include "core/case/launch_line.hpp"
#include "core/diagnose/fixes/generators.hpp"
#include "core/diagnose/prover.hpp"
#include "core/diagnose/symptoms.hpp"
#include "core/diagnose/words.hpp"
#include "core/infer/to_case.hpp"

namespace gridlens {
namespace diagnose {
namespace {

using source::Definition;
using Definitions = std::vector<const Definition*>;

constexpr std::size_t max_suspect_launches = 4;
constexpr std::uintmax_t max_source_bytes = 4 << 20;

/// Files that cannot be read, or that no one wrote by hand, get no edit.
std::vector<std::filesystem::path> editable(std::vector<std::filesystem::path> sources) {
    std::uintmax_t bytes = 0;
    std::error_code unreadable;
    for (const std::filesystem::path& source : sources)
        if (bytes += std::filesystem::file_size(source, unreadable);
            unreadable || bytes > max_source_bytes)
            return {};
    return sources;
}

/// One for each kernel: those that have findings in their order, and then the others from the last,
/// since any of them can make a result wrong.
std::vector<const Run*> suspect_launches(const Execution& execution) {
    std::vector<const Run*> suspects;
    const auto add = [&](const Run& run) {
        const auto is_alike = [&](const Run* other) {
            return other->program->symbol == run.program->symbol;
        };
        if (suspects.size() < max_suspect_launches && !run.origin.library && !run.is_sketch() &&
            std::ranges::none_of(suspects, is_alike))
            suspects.push_back(&run);
    };
    for (const Run& run : execution.launches)
        if (run.report.failed()) add(run);
    for (const Run& run : execution.launches | std::views::reverse)
        if (run.launch.output && execution.kind != Execution::Kind::program) add(run);
    return suspects;
}

/// The search for the fix of one execution, over all the code that may be to blame.
class Inquiry {
public:
    Inquiry(const source::Code& code, const Case& of, const ProgramRequest* program,
            const Setup& setup)
        : code_(code), case_(of), program_(program), control_(setup.control),
          builder_(code, of, program, setup) {
        // What the results are held to must stay as it is.
        if (!of.reference.text.empty() && of.reference_source.path.empty())
            if (const Definition* reference =
                    function_named(parse_launch_line(of.reference).kernel))
                kept_ = code.reached_from(*reference);
    }

    void suspect_host(const Execution& execution, const Run* run, Trials& trials,
                      std::string_view function) {
        Suspect& host =
            suspects_.emplace_back(Suspect{execution, run, trials, true, function_named(function)});
        if (host.root == nullptr) return;
        host.definitions = without_kept(code_.reached_from(*host.root, true));
        // A constant that the host uses too changes more than the kernel.
        kept_.insert(kept_.end(), host.definitions.begin(), host.definitions.end());
    }

    const Suspect& suspect_kernel(const Execution& execution, const Run& run, Trials& trials) {
        Suspect& kernel = suspects_.emplace_back(Suspect{execution, &run, trials});
        // A kernel that runs optimized takes a minute to compile.
        if (run.program->optimized || !run.report.causes.empty()) return kernel;
        kernel.root = code_.function_at(run.program->source_line(run.program->declared));
        if (kernel.root != nullptr)
            kernel.definitions = without_kept(code_.reached_from(*kernel.root));
        return kernel;
    }

    /// With the suspect that it blames.
    [[nodiscard]] std::optional<std::pair<Cause, const Suspect*>> search() const {
        Ranking ranking(
            code_, [&](const Fix& fix) { return !case_.prebuilt_ptx || builder_.is_ready(fix); });
        for (const Suspect& suspect : suspects_) {
            if (suspect.trials.screen() == nullptr) continue;
            const Clues clues(code_, suspect, control_);
            ranking.turn_to(suspect);
            const auto generate = [&](const auto& generators) {
                for (Generator* generator : generators) {
                    control_.throw_if_stopped();
                    generator(clues, ranking);
                }
            };
            if (program_ == nullptr && suspect.execution.kind == Execution::Kind::kernel)
                generate(generators_for_launch_lines);
            if (suspect.definitions.empty() ||
                (case_.prebuilt_ptx && case_.prebuilt_others.empty()))
                continue;
            generate(generators_for_any_code);
            suspect.in_host ? generate(generators_for_host_code) : generate(generators_for_kernels);
        }
        const std::optional<Proven> found =
            prove_best(std::move(ranking).take(), code_, builder_, control_);
        if (!found) return std::nullopt;
        return std::pair(cause_of(*found), found->fix.suspect);
    }

private:
    [[nodiscard]] const Definition* function_named(std::string_view name) const {
        for (const Definition& one : code_.syntax().definitions)
            if (one.is_function && !one.roots.empty() && !one.names.empty() &&
                one.space + std::string(one.names[0]) == name)
                return &one;
        return nullptr;
    }

    [[nodiscard]] Definitions without_kept(Definitions definitions) const {
        std::erase_if(definitions,
                      [&](const Definition* one) { return std::ranges::count(kept_, one) > 0; });
        return definitions;
    }

    /// Nothing if the launch line is not spelled out in the case file.
    [[nodiscard]] std::optional<source::Change> change_of_case(const std::string& launch) const {
        if (case_.launch.where.file != case_.file || !std::filesystem::is_regular_file(case_.file))
            return std::nullopt;
        const source::Code file(std::span(&case_.file, 1));
        const std::string_view line = file.line_at(case_.launch.where);
        const std::size_t at = line.find(case_.launch.text);
        if (at == std::string_view::npos) return std::nullopt;
        return file.changes_for({{line.substr(at, case_.launch.text.size()), launch}})[0];
    }

    [[nodiscard]] Cause cause_of(const Proven& found) const {
        const Fix& fix = found.fix;
        const bool of_function = fix.suspect->execution.kind == Execution::Kind::host_function;
        Cause cause =
            cause_for(fix, found.proof, code_,
                      program_ == nullptr ? (of_function ? "function" : "kernel")
                                          : (fix.suspect->in_host ? "program" : "launch"));
        cause.changes = code_.changes_for(fix.edits);
        std::vector<source::Change> changes = cause.changes;
        if (!fix.launch.empty()) {
            (fix.edits.empty() ? cause.launch : cause.launch_with_changes) = fix.launch;
            if (auto change = change_of_case(fix.launch))
                changes.push_back(std::move(*change));
            else if (!fix.edits.empty())
                cause.message += " The launch must then be " + fix.launch + ".";
        }
        const std::filesystem::path folder = case_.file.parent_path();
        cause.diff = source::unified_diff(changes, folder);
        if (const auto root = source::root_of(changes, folder); root != source::root_of({}, folder))
            cause.message += " The diff applies in " + root.string() + ".";
        return cause;
    }

    const source::Code& code_;
    const Case& case_;
    const ProgramRequest* program_;
    const Control& control_;
    Builder builder_;
    Definitions kept_;
    std::list<Suspect> suspects_;
};

Report& report_for(Execution& execution, const Run* run) {
    return run == nullptr
               ? execution.host
               : execution.launches[static_cast<std::size_t>(run - execution.launches.data())]
                     .report;
}

/// Where the host was seen to be to blame, that stays unless there is a fix.
void add_symptom(Report& report, const Suspect& suspect, const Control& control) {
    if (!report.failed() || !report.causes.empty()) return;
    if (const std::optional<Fix> symptom = symptom_of(suspect, control))
        report.causes = {cause_for(*symptom)};
}

/// A captured launch at other sizes, if a case can say it.
std::optional<Case> family_of(const Run& run, const ProgramRequest& request) try {
    Case of = infer::to_case(run, request.flags, "launch.toml");
    return has_values(of) ? std::nullopt : std::optional(std::move(of));
} catch (const Error&) {
    return std::nullopt;
}

} // namespace
} // namespace diagnose

Execution explain(const Task& task, Execution execution, const Setup& setup) {
    using namespace diagnose;
    if (!execution.failed()) return execution;
    // Python is not edited, so only its launch can get a fix.
    const source::Code code(task.of.numba_ptx.path.empty() ? editable(execution.sources)
                                                           : std::vector<std::filesystem::path>());
    Trials trials(task, execution, task.of, setup);
    Inquiry inquiry(code, task.of, nullptr, setup);
    const std::vector<const Run*> launches = suspect_launches(execution);
    const Run* foremost = launches.empty() ? nullptr : launches[0];
    if (execution.kind == Execution::Kind::host_function)
        inquiry.suspect_host(execution, foremost, trials, parse_launch_line(task.of.launch).kernel);
    std::vector<const Suspect*> kernels;
    for (const Run* run : launches)
        kernels.push_back(&inquiry.suspect_kernel(execution, *run, trials));

    if (const auto found = inquiry.search()) {
        for (Run& run : execution.launches) run.report.causes.clear();
        report_for(execution, found->second->run).causes = {found->first};
    } else if (foremost != nullptr) {
        add_symptom(report_for(execution, foremost), *kernels[0], setup.control);
    }
    return execution;
}

/// A kernel is tried on its captured launch alone. Only an edit of the host code runs the program
/// again, confined.
Execution explain(const ProgramRequest& request, Execution execution, const Setup& setup) {
    using namespace diagnose;
    if (!execution.failed()) return execution;
    const source::Code code(editable(execution.sources));
    const Task whole{.oracle = std::make_shared<Oracle>()};
    Trials program_trials(whole, execution, std::nullopt, setup);
    std::vector<const Run*> launches = suspect_launches(execution);
    if (launches.empty()) launches = {nullptr};
    for (const Run* run : launches) {
        Inquiry inquiry(code, whole.of, &request, setup);
        inquiry.suspect_host(execution, run, program_trials, "main");
        const Task captured = run != nullptr ? task_of(*run) : whole;
        const Execution alone{.launches = run != nullptr ? std::vector{*run} : std::vector<Run>{}};
        std::optional<Trials> trials;
        const Suspect* kernel = nullptr;
        if (run != nullptr)
            kernel = &inquiry.suspect_kernel(
                alone, *run, trials.emplace(captured, alone, family_of(*run, request), setup));

        Report& report = report_for(execution, run);
        if (const auto found = inquiry.search()) {
            report.causes = {found->first};
            if (found->second->in_host) break;
        } else if (kernel != nullptr) {
            add_symptom(report, *kernel, setup.control);
        }
    }
    return execution;
}

} // namespace gridlens
