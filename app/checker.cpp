#include "app/checker.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/archive/archive.hpp"
#include "core/base/deadline.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/case/submission.hpp"
#include "core/check/words.hpp"
#include "core/infer/to_case.hpp"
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
    if (!options.sizes.empty() || options.launch || !compiler_flags(options).empty() ||
        !options.expectations.empty() || options.sweep || options.cell || !options.png.empty() ||
        !options.save.empty() || !options.html.empty())
        return std::nullopt;
    std::optional<NamedLesson> named = find_lesson(target);
    if (!named || named->lesson.built_in || !named->whole) return std::nullopt;
    return std::move(named->lesson);
}

std::size_t choose_launch(const Execution& execution, std::optional<int> number) {
    if (!number) return execution.foremost_launch();
    if (*number > std::ssize(execution.launches))
        throw Error(fmt::format("--launch-number {}: the report has only {}", *number,
                                execution.launches.size()));
    return static_cast<std::size_t>(*number - 1);
}

std::string caption_for(const Result& result) {
    const Report& report = result.shown_run()->report;
    if (!report.causes.empty()) return report.causes.front().message;
    if (report.failed()) return report.findings.front().message;
    // A launch with no finding of its own must not pass for the whole.
    if (result.checked->execution.kind == Execution::Kind::kernel &&
        result.verdict() == report.verdict())
        return summary_of(report);
    return fmt::format("The verdict is {}. This launch: {}", name_of(result.verdict()),
                       summary_of(report));
}

/// A vector's cell may also be named as one of row 0.
Cell cell_named(const Buffer& buffer, const Indices& indices) {
    const Layout& layout = buffer.layout;
    if (layout.rank() <= 2 && indices.size() <= 2)
        return {indices.size() == 2 ? indices[0] : 0, indices.back()};
    const auto within = [](std::int64_t index, std::int64_t extent) {
        return index >= 0 && index < extent;
    };
    if (!std::ranges::equal(indices, layout.extents, within))
        throw Error(fmt::format("there is no cell {}[{}]: the last one is {}", buffer.name,
                                fmt::join(indices, "]["),
                                cell_words(buffer, {layout.rows() - 1, layout.columns() - 1})));
    return layout.cell_of(indices);
}

std::string host_cell_note(const ResultView& result, Cell cell) {
    const Layout& layout = result.buffer.layout;
    if (!layout.contains(cell)) throw Error("there is no cell " + cell_words(result.buffer, cell));
    const std::size_t number = layout.number_of(cell);
    const Values& expected = result.cells.expected;
    return fmt::format(
        "{} is {} ({}{}). No launch left {} as it is, so the cell cannot be followed back.",
        cell_words(result.buffer, cell),
        value_words(load_number(layout.type, result.content, layout.element_at(cell)), layout.type),
        name_of(result.cells.states[number]),
        expected.empty() ? "" : "; expected " + value_words(expected[number], layout.type),
        name_words(result.buffer.name));
}

/// Of a host function it is a cell of the case's results, unless a launch was asked for.
void explain_named_cell(Result& result, const Options& options, const Control& control) {
    Execution& execution = result.checked->execution;
    std::vector<ResultView> candidates;
    if (const Run* run = result.shown_run();
        run != nullptr &&
        (execution.kind != Execution::Kind::host_function || options.launch_number))
        for (const CellResults& cells : run->report.results)
            candidates.push_back({run->launch.buffers[cells.buffer], {}, cells, run});
    else
        candidates = execution.results();
    const std::string& name = options.cell->buffer;
    for (const ResultView& candidate : candidates) {
        if (!name.empty() && candidate.buffer.name != name) continue;
        const Cell cell = cell_named(candidate.buffer, options.cell->indices);
        if (candidate.writer == nullptr)
            return execution.host.notes.push_back(host_cell_note(candidate, cell));
        const auto launch = static_cast<std::size_t>(candidate.writer - execution.launches.data());
        result.cell = explain_cell(execution, launch, {candidate.cells.buffer, cell}, control);
        return;
    }
    if (execution.ending != Ending::finished) return; // the report says why there is no result
    throw Error("there is no cell to explain: the launch has no output" +
                (name.empty() ? "" : " " + name));
}

} // namespace

Checker::Checker(const Options& options, std::function<void(const Result&)> on_findings)
    : options_(options), on_findings_(std::move(on_findings)) {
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

void Checker::check_subject(Result& result, CheckRequest request, const Control& control) const {
    const Setup setup{*engine_.engine, options_.recording, control, options_.patience()};
    // The table of a class shows no causes, but for hints.
    result.explains = request.explains =
        !options_.no_causes &&
        (options_.action != Action::grade || !options_.json.empty() || !options_.junit.empty() ||
         !options_.csv.empty() || !options_.html.empty() || options_.hints);
    try {
        result.checked = check(request, setup, [&](const Checked& found) {
            result.checked = found;
            on_findings_(result);
        });
    } catch (const Cancelled&) {
        // Running out of time once there are findings must not turn them into "could not check".
        if (!result.checked) throw;
        result.search_cut_short = true;
        result.checked->execution.host.notes.emplace_back(
            "The time limit cut the search for a cause short.");
    }
    add_extras(result, control);
}

void Checker::check_case(Result& result, Case of, const Control& control) const {
    result.of = adjusted(std::move(of), options_);
    CheckRequest request{*result.of};
    if (options_.sweep) {
        request.sweep.emplace();
        for (const std::string& axis : *options_.sweep)
            request.sweep->push_back(parse_axis(*result.of, axis));
    }
    check_subject(result, request, control);
}

void Checker::reopen(Result& result, const Control& control) const {
    if (!options_.sizes.empty() || options_.launch || !compiler_flags(options_).empty() ||
        !options_.expectations.empty() || options_.sweep || !options_.save.empty())
        throw Error({result.name}, "a saved run can be shown, but not changed or run again");
    SavedRun saved = load_run(result.name, control);
    if (!saved.execution.launches.empty()) result.engine = saved.execution.launches[0].trace.engine;
    result.checked = {std::move(saved.of), std::move(saved.execution)};
    result.saved_sources = std::move(saved.sources);
    add_extras(result, control);
}

void Checker::add_extras(Result& result, const Control& control) const {
    if (options_.hints) withhold_fixes(result.checked->execution);
    const Execution& execution = result.checked->execution;
    result.chosen_launch = choose_launch(execution, options_.launch_number);
    result.names_launch = options_.launch_number.has_value();
    const Run* run = result.shown_run();
    const bool of_program = execution.kind == Execution::Kind::program;
    if (run != nullptr && run->is_sketch() &&
        (!options_.png.empty() || !options_.save.empty() || options_.cell ||
         !options_.program.save_case.empty()))
        throw Error(fmt::format("launch {} was too large to be kept with the others. Name another "
                                "with --launch-number.",
                                result.chosen_launch + 1));
    if (!options_.png.empty() && run != nullptr)
        write_file(options_.png, viz::heatmaps_png(run->launch, run->trace, run->report,
                                                   {result.name, caption_for(result)}));
    if (run == nullptr && of_program) return;
    if (!options_.save.empty())
        save_run(options_.save, result.checked->of,
                 of_program ? excerpt(execution, result.chosen_launch) : execution, control);
    if (options_.cell) explain_named_cell(result, options_, control);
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
        const std::vector<std::filesystem::path> all(options_.submissions.begin(),
                                                     options_.submissions.end());
        check_case(result, with_submission(case_named(options_.targets.front()), source, all),
                   limited);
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
        check_subject(result, {program_request(options_)}, limited);
        if (const Run* run = result.shown_run(); run != nullptr && !asked.save_case.empty())
            write_file(asked.save_case,
                       to_toml(infer::to_case(*run, compiler_flags(options_), asked.save_case)));
    });
}

} // namespace gridlens::app
