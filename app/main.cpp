#include <csignal>

#include <fmt/format.h>

#include "app/batch.hpp"
#include "app/desktop.hpp"
#include "app/doctor.hpp"
#include "app/init.hpp"
#include "app/interrupt.hpp"
#include "app/kernel_list.hpp"
#include "app/site.hpp"
#include "core/gpu/gpu_engine.hpp"
#include "core/lesson/course.hpp"

namespace gridlens::app {
namespace {

Text lesson_list(Text text) {
    std::string chapter;
    for (const Lesson& lesson : load_course().lessons) {
        if (lesson.chapter != chapter) text.lines(chapter = lesson.chapter, 0, Style::strong);
        text.lines(fmt::format("{:36} {}", lesson.name, lesson.title), 2);
    }
    return text;
}

Verdict perform(const Options& options, const Control& control) {
    Terminal terminal(options.takes_standard_output() ? stderr : stdout);
    switch (options.action) {
    case Action::show_text: terminal.print(terminal.text().add(options.text)); break;
    case Action::open_window: open_window(options, control.stop); break;
    case Action::list_lessons: terminal.print(lesson_list(terminal.text())); break;
    case Action::write_course: write_course(options, terminal, control); break;
    case Action::list_kernels:
        terminal.print(terminal.text().lines(kernels_as_json(options, control)));
        break;
    case Action::init:
        write_drafts(options.targets.front(), compiler_flags(options), terminal, control);
        break;
    case Action::doctor: return print_diagnosis(terminal, control) ? Verdict::pass : Verdict::error;
    case Action::check_cases:
    case Action::check_lessons:
    case Action::check_program:
    case Action::grade: return check_all(options, terminal, control.stop);
    }
    return Verdict::pass;
}

Verdict run_command(int argc, const char* const* argv) {
    // `gridlens --check ... | head` must still write its files and give its verdict.
    std::signal(SIGPIPE, SIG_IGN);
    const Interrupt interrupt;
    try {
        return perform(parse_options(argc, argv), {interrupt.token()});
    } catch (const Cancelled&) {
        return Verdict::error;
    } catch (const std::exception& error) {
        Terminal errors(stderr);
        errors.print(errors.text().add("gridlens: ", Style::bad).lines(error.what()));
        return Verdict::error;
    }
}

} // namespace
} // namespace gridlens::app

int main(int argc, char** argv) {
    if (const auto status = gridlens::gpu::serve_if_worker(argc, argv)) return *status;
    return static_cast<int>(gridlens::app::run_command(argc, argv));
}
