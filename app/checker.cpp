#include "app/checker.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "app/interrupt.hpp"
#include "core/archive/archive.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/causes.hpp"
#include "core/lesson/course.hpp"
#include "viz/png.hpp"

namespace gridlens::app {
namespace {

/// A class's worth of sources holds one that makes nvcc itself run for ever.
constexpr int default_submission_seconds = 120;

Case case_named(const std::string& target) {
    if (const auto lesson = find_lesson(target)) return lesson->named_case();
    const std::filesystem::path file = target;
    if (file.extension() == ".cu")
        throw Error({target}, "this is a source file, and --check needs a case. --init drafts one "
                              "for a kernel, and --run checks a whole program.");
    std::error_code unknown;
    if (!file.has_extension() && !std::filesystem::exists(file, unknown))
        throw Error({target}, "there is no such file or lesson." +
                                  suggestion(target, lesson_names(), "lessons"));
    return load_case(file);
}

/// A teacher's own lesson is held to its claims, unless a variant or a flag asks for one case.
std::optional<Lesson> lesson_to_prove(const std::string& target, const Options& options) {
    if (!options.sizes.empty() || options.launch || options.expect || options.sweep ||
        options.cell || !options.png.empty() || !options.save.empty())
        return std::nullopt;
    std::optional<NamedLesson> named = find_lesson(target);
    if (!named || named->lesson.built_in || !named->whole) return std::nullopt;
    return std::move(named->lesson);
}

std::size_t choose_launch(const capture::Result& program, std::optional<int> number) {
    const auto& launches = program.launches;
    if (number && *number > std::ssize(launches))
        throw Error(
            fmt::format("--launch-number {}: the report has only {}", *number, launches.size()));
    if (number) return static_cast<std::size_t>(*number - 1);
    const auto failed = std::ranges::find_if(launches, [](const capture::CapturedLaunch& launch) {
        return !launch.run.report.passed();
    });
    return failed == launches.end() ? 0 : static_cast<std::size_t>(failed - launches.begin());
}

std::string caption_for(const Report& report) {
    if (!report.causes.empty()) return report.causes.front().message;
    return report.passed() ? summary_of(report) : report.findings.front().message;
}

void save_shown_run(const std::string& file, const Result& result, const Control& control) {
    if (!result.program) return save_run(file, *result.of, *result.run, control);
    const capture::CapturedLaunch& launch = result.program->launches[result.chosen_launch];
    save_launch(file, shown_case(launch), standalone_run(*result.program, launch), control);
}

} // namespace

Checker::Checker(const Options& options) : options_(options) {
    try {
        engine_ = choose_engine(options.engine);
    } catch (const Error& error) {
        engine_error_ = error;
    }
}

Result Checker::attempt(const std::string& name, const Control& control, const Work& work) const {
    Result result{.name = name, .engine = engine_.name, .error = engine_error_};
    if (result.error) return result;
    std::optional<int> limit_seconds = options_.time_limit_seconds;
    if (!limit_seconds && options_.action == Action::grade)
        limit_seconds = default_submission_seconds;
    const Deadline deadline(control.stop, limit_seconds);
    const auto start = std::chrono::steady_clock::now();
    try {
        work(result, {deadline.token(), control.on_progress});
    } catch (const Cancelled&) {
        result.error =
            Error(fmt::format("the check did not end within {}; --time-limit allows more",
                              counted(limit_seconds.value_or(0), "second")));
    } catch (const Error& error) {
        result.error = error;
    } catch (const std::bad_alloc&) {
        result.error =
            Error("this machine has too little memory for the check. Try a smaller shape.");
    } catch (const std::exception& error) {
        result.error = Error(error.what());
    }
    control.throw_if_stopped();
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

void Checker::check_case(Result& result, Case of, const Control& control) const {
    Engine& engine = *engine_.engine;
    result.of = adjusted(std::move(of), options_);
    std::vector<SweepAxis> axes;
    if (options_.sweep)
        for (const std::string& axis : *options_.sweep)
            axes.push_back(parse_axis(*result.of, axis));

    result.run = run_case(*result.of, engine, options_.recording, control);
    if (options_.sweep) {
        const Sweep& swept = result.sweep.emplace(sweep(*result.of, axes, engine, control));
        if (result.run->report.passed() && swept.smallest_failure) {
            result.of =
                case_at(*result.of, swept.sizes, swept.results[*swept.smallest_failure].shape);
            result.run = run_case(*result.of, engine, options_.recording, control);
        }
    }
    try {
        result.run->report.causes = explain(*result.of, *result.run, control);
    } catch (const Cancelled&) {
        // Running out of time here must not turn a verdict into "could not check".
        result.run->report.notes.emplace_back("The time limit cut the search for a cause short.");
    }
    add_extras(result, control);
}

void Checker::reopen(Result& result, const Control& control) const {
    if (!options_.sizes.empty() || options_.launch || options_.expect || options_.sweep ||
        !options_.save.empty())
        throw Error({result.name}, "a saved run can be shown, but not changed or run again");
    SavedRun saved = load_run(result.name, control);
    result.engine = saved.run.trace.engine;
    result.of = std::move(saved.of);
    result.run = std::move(saved.run);
    result.saved_sources = std::move(saved.sources);
    add_extras(result, control);
}

void Checker::add_extras(Result& result, const Control& control) const {
    const Run* run = result.shown_run();
    if (run == nullptr) return;
    if (!options_.png.empty())
        write_file(options_.png, viz::heatmaps_png(run->launch, run->trace, run->report,
                                                   {result.name, caption_for(run->report)}));
    if (!options_.save.empty()) save_shown_run(options_.save, result, control);
    if (options_.cell) result.cell = explain_cell(*run, *options_.cell, control);
}

Result Checker::check_target(const std::string& target, const Control& control) const {
    return attempt(target, control, [&](Result& result, const Control& limited) {
        if (is_saved_run(target))
            reopen(result, limited);
        else if (const auto lesson = lesson_to_prove(target, options_))
            result.lesson = verify_lesson(*lesson, *engine_.engine, limited);
        else
            check_case(result, case_named(target), limited);
    });
}

Result Checker::check_submission(const std::string& source, const Control& control) const {
    return attempt(source, control, [&](Result& result, const Control& limited) {
        Case of = case_named(options_.targets.front());
        of.source = source;
        of.source_line = 0;
        of.prebuilt_ptx.reset();
        check_case(result, std::move(of), limited);
    });
}

Result Checker::check_lesson(const Lesson& lesson, const Control& control) const {
    return attempt(lesson.name, control, [&](Result& result, const Control& limited) {
        result.lesson = verify_lesson(lesson, *engine_.engine, limited);
    });
}

Result Checker::check_program(const Control& control) const {
    const ProgramOptions& asked = options_.program;
    return attempt(asked.sources.front(), control, [&](Result& result, const Control& limited) {
        if (std::filesystem::exists(asked.save_case))
            throw Error({asked.save_case}, "this file exists, and --save-case replaces none");
        const capture::Request request = program_request(options_);
        // No line of progress: it would run into the program's own output.
        auto& program = result.program.emplace(
            capture::run_program(request, *engine_.engine, limited.silent()));
        for (capture::CapturedLaunch& launch : program.launches)
            launch.run.report.causes = explain(launch.run, limited.silent());
        result.chosen_launch = choose_launch(program, asked.launch_number);
        add_extras(result, limited.silent());
        if (!asked.save_case.empty() && !program.launches.empty())
            write_file(asked.save_case,
                       to_toml(capture::to_case(program.launches[result.chosen_launch], request,
                                                asked.save_case)));
    });
}

} // namespace gridlens::app
