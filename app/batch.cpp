#include "app/batch.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <fmt/format.h>

#include "app/checker.hpp"
#include "app/outputs.hpp"
#include "app/report_files.hpp"
#include "app/site.hpp"
#include "app/text_report.hpp"
#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/check/words.hpp"
#include "core/lesson/course.hpp"

namespace gridlens::app {
namespace {

class Batch {
public:
    Batch(const Options& options, Terminal& terminal, const std::stop_token& stop)
        : options_(options), terminal_(terminal),
          checker_(options, std::bind_front(&Batch::on_findings, this)),
          control_{stop, std::bind_front(&Terminal::progress, &terminal)} {}

    std::vector<Entry> run() && {
        switch (options_.action) {
        case Action::check_program: report(checker_.check_program(control_)); break;
        case Action::check_lessons: prove_lessons(); break;
        case Action::grade: grade(); break;
        default:
            for (const std::string& target : options_.targets)
                report(checker_.check_target(target, control_));
            if (entries_.size() > 1) print_totals();
        }
        return std::move(entries_);
    }

private:
    /// Why something could not be checked is a diagnostic, and so goes to standard error.
    void print(const Result& result, void (*add)(Text&, const Result&)) {
        Terminal errors(stderr);
        Terminal& terminal = result.error && !result.checked ? errors : terminal_;
        Text text = terminal.text();
        add(text, result);
        terminal.print(text);
    }

    void print_findings(const Result& result) {
        terminal_.print(terminal_.text().add(entries_.empty() ? "" : "\n"));
        print(result, add_findings);
    }

    void on_findings(const Result& result) {
        if (options_.action == Action::grade) return;
        print_findings(result);
        findings_printed_ = true;
    }

    void report(const Result& result) {
        if (!std::exchange(findings_printed_, false)) print_findings(result);
        print(result, add_explanation);
        entries_.push_back(entry_for(result, options_));
        if (!options_.html.empty()) write_file(options_.html, page_of(result, control_));
    }

    /// Checks in parallel. The entries keep their order, whichever ends first.
    void check_each(std::size_t count, const std::function<Result(std::size_t)>& check) {
        entries_.resize(count);
        std::atomic<std::size_t> done = 0;
        parallel_for(count, [&](std::size_t at) {
            control_.throw_if_stopped();
            entries_[at] = entry_for(check(at), options_);
            control_.progress("checking", static_cast<double>(++done) / static_cast<double>(count));
        });
    }

    void grade() {
        if (options_.writes_site()) prepare_class_site(options_);
        check_each(options_.submissions.size(), [&](std::size_t at) {
            Result result = checker_.check_submission(options_.submissions[at], control_.silent());
            if (options_.writes_site())
                write_file(submission_page(options_, at), page_of(result, control_.silent()));
            return result;
        });
        if (options_.writes_site()) write_class_index(options_, entries_);
        print_table();
    }

    void prove_lessons() {
        const Course course = load_course();
        check_each(course.lessons.size(), [&](std::size_t at) {
            return checker_.check_lesson(course.lessons[at], control_.silent());
        });
        for (const std::string& error : course.errors)
            entries_.push_back(entry_for({.name = "a lesson", .error = Error(error)}, options_));
        print_table();
    }

    void print_table() {
        std::size_t width = 0;
        for (const Entry& entry : entries_) width = std::max(width, one_line(entry.name).size());
        const bool wide = std::ranges::count(entries_, Verdict::unchecked, &Entry::verdict) > 0;
        Text text = terminal_.text();
        for (const Entry& entry : entries_) {
            add_verdict(text, entry.verdict, wide);
            text.lines(
                fmt::format(" {:{}}  {}", one_line(entry.name), width, one_line(entry.headline)));
            if (options_.hints && !entry.cause.empty())
                text.lines(one_line(entry.cause), wide ? 10 : 6);
        }
        terminal_.print(text);
        print_totals();
    }

    void print_totals() {
        const auto count = [&](Verdict verdict) {
            return std::ranges::count(entries_, verdict, &Entry::verdict);
        };
        const std::string& engine = checker_.engine_name();
        const auto waived = std::ranges::count_if(entries_, &Entry::accesses_only);
        const auto unchecked = count(Verdict::unchecked);
        terminal_.print(terminal_.text().add(
            fmt::format("\n{} passed{}, {} failed, {}{} could not be checked{}\n",
                        count(Verdict::pass),
                        waived == 0 ? "" : fmt::format(" ({} {})", waived, accesses_only),
                        count(Verdict::fail),
                        unchecked == 0 ? "" : fmt::format("{} unchecked, ", unchecked),
                        count(Verdict::error), engine.empty() ? "" : " (engine: " + engine + ")"),
            Style::strong));
    }

    const Options& options_;
    Terminal& terminal_;
    Checker checker_;
    Control control_;
    std::vector<Entry> entries_;
    bool findings_printed_ = false; ///< of the check that is under way
};

} // namespace

Verdict check_all(const Options& options, Terminal& terminal, const std::stop_token& stop) {
    require_harmless_outputs(options);
    const std::vector<Entry> entries = Batch(options, terminal, stop).run();
    write_report_files(entries, options);
    terminal.require_written();
    Verdict verdict = entries.empty() ? Verdict::error : Verdict::pass;
    for (const Entry& entry : entries) verdict = worse(verdict, entry.verdict);
    return verdict;
}

} // namespace gridlens::app
