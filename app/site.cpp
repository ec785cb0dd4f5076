#include "app/site.hpp"

#include <algorithm>
#include <atomic>
#include <cctype>

#include <fmt/format.h>

#include "app/engine_choice.hpp"
#include "app/outputs.hpp"
#include "app/page/page.hpp"
#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/check/words.hpp"
#include "core/lesson/course.hpp"

namespace gridlens::app {
namespace {

constexpr const char* index_file = "index.html";

/// The number keeps two alike names apart, and the rest is safe in a link on any system.
std::string page_name(std::size_t index, std::string words) {
    constexpr std::size_t longest = 80;
    std::ranges::replace_if(
        words, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    return fmt::format("{:02}-{}.html", index + 1,
                       words.substr(words.size() - std::min(words.size(), longest)));
}

void prepare_folder(const std::filesystem::path& folder, std::vector<std::string> files) {
    if (std::error_code failure; std::filesystem::create_directories(folder, failure), failure)
        throw Error({folder}, "cannot make this folder for the pages: " + failure.message());
    files.emplace_back(index_file);
    for (const std::string& file : files) require_harmless_page(folder / file);
}

} // namespace

std::string page_of(const Result& result, const Control& control) {
    Check check;
    if (result.checked) check.found = std::make_shared<const Checked>(*result.checked);
    if (result.saved_sources) check.saved_sources = *result.saved_sources;
    return page::run_page(result.name, check, result.error ? result.error->what() : "",
                          result.names_launch ? Part{result.chosen_launch} : Part{}, control);
}

std::filesystem::path submission_page(const Options& options, std::size_t submission) {
    std::filesystem::path source = options.submissions[submission];
    return std::filesystem::path(options.html) /
           page_name(submission, source.replace_extension().relative_path());
}

void prepare_class_site(const Options& options) {
    std::vector<std::string> files;
    while (files.size() < options.submissions.size())
        files.push_back(submission_page(options, files.size()).filename());
    prepare_folder(options.html, files);
}

void write_class_index(const Options& options, std::span<const Entry> entries) {
    // By Verdict.
    constexpr std::array tones{Tone::good, Tone::bad, Tone::broken, Tone::unchecked};
    std::vector<page::Link> links;
    for (const Entry& entry : entries)
        links.push_back({submission_page(options, links.size()).filename(),
                         entry.name,
                         "",
                         {tones.at(static_cast<std::size_t>(entry.verdict)),
                          std::string(name_of(entry.verdict)), entry.headline}});
    write_file(std::filesystem::path(options.html) / index_file,
               page::index_page(options.targets.front(), links));
}

void write_course(const Options& options, Terminal& terminal, const Control& control) {
    const Course course = load_course();
    if (!course.errors.empty()) throw Error(course.errors.front());
    std::vector<page::Link> links;
    std::vector<std::string> files;
    for (const Lesson& lesson : course.lessons) {
        std::string text = lesson.text;
        std::erase(text, '`');
        links.push_back({files.emplace_back(page_name(links.size(), lesson.name)),
                         lesson.title,
                         lesson.chapter,
                         {.detail = text}});
    }
    const std::filesystem::path folder = options.html;
    prepare_folder(folder, files);

    const ChosenEngine engine = choose_engine(options.engine);
    std::atomic<std::size_t> done = 0;
    parallel_for(links.size(), [&](std::size_t at) {
        std::vector<page::Link> onward{{index_file, "All lessons"}};
        if (at + 1 < links.size())
            onward.push_back({links[at + 1].file, "Next: " + links[at + 1].title});
        write_file(folder / files[at],
                   page::lesson_page(course.lessons[at], onward, {*engine.engine, {}, control}));
        terminal.progress("writing lessons",
                          static_cast<double>(++done) / static_cast<double>(links.size()));
    });
    write_file(folder / index_file, page::index_page("The gridlens course", links));
    terminal.print(
        terminal.text().lines(fmt::format("Wrote {}. Open {}", counted(std::ssize(links), "lesson"),
                                          (folder / index_file).string())));
}

} // namespace gridlens::app
