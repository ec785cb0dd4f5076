#include "app/page/page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "app/page/pictures.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/check/words.hpp"
#include "viz/views.hpp"

namespace gridlens::page {
namespace {

constexpr std::size_t most_launches = 8;
constexpr std::size_t most_run_bytes = 10'000'000, most_lesson_bytes = 500'000;

Json status_data(const Status& status) {
    constexpr std::array tones{"neutral", "good", "bad", "broken", "unchecked"};
    return {{"tone", tones.at(static_cast<std::size_t>(status.tone))},
            {"headline", status.headline},
            {"detail", status.detail}};
}

Json links_data(std::span<const Link> links) {
    Json all = Json::array();
    for (const auto& [file, title, group, status] : links)
        all.push_back(
            {{"file", file}, {"title", title}, {"group", group}, {"status", status_data(status)}});
    return all;
}

/// The words of a check, and the sources that they point into.
class ReportWriter {
public:
    explicit ReportWriter(const Check& check)
        : check_(check), execution_(check.latest().execution) {}

    Json write() && {
        if (!execution_.sources.empty()) source_for(execution_.sources.front());
        Json items = Json::array();
        for (const Cause& cause : execution_.causes()) {
            std::string text = cause.message;
            if (cause.launch)
                text += fmt::format(
                    "\n\n{} `{}`",
                    cause.proven ? "This launch passes:" : "That launch is:", *cause.launch);
            items.push_back(item("cause",
                                 cause.proven ? "Cause, proven by a re-run" : "Cause, inferred",
                                 text, cause.lines));
            if (!cause.launch) items.back()["diff"] = cause.diff;
        }
        const std::vector<const Report*> reports = execution_.reports();
        for (std::size_t launch = 0; launch < reports.size(); ++launch)
            for (const Finding& finding : reports[launch]->findings) {
                std::string title(title_of(finding.kind));
                if (execution_.launches.size() > 1 && launch < execution_.launches.size())
                    title += ", in " + launch_words(execution_, launch);
                items.push_back(item("finding", title, finding.message,
                                     {finding.where, finding.other.value_or(SourceLine{})}));
            }
        return {{"status", status_data(status_of(check_.latest()))},
                {"calls", calls()},
                {"items", std::move(items)},
                {"notes", notes()},
                {"sources", std::move(sources_)}};
    }

private:
    [[nodiscard]] std::vector<std::string> calls() const {
        std::vector<std::string> lines, sizes;
        for (const auto& [name, value] : execution_.sizes)
            sizes.push_back(fmt::format("{} = {}", name, value));
        if (!execution_.call.empty())
            return {execution_.call + (sizes.empty() ? "" : " with " + joined(sizes))};
        for (const Run& run : execution_.launches) lines.push_back(run.origin.line);
        lines.resize(std::min(lines.size(), most_launches));
        return lines;
    }

    [[nodiscard]] std::vector<std::string> notes() const {
        const Checked& checked = check_.latest();
        std::vector<std::string> all;
        const auto add = [&](const std::string& note) {
            if (!note.empty() && std::ranges::count(all, note) == 0) all.push_back(note);
        };
        if (checked.verdict() == Verdict::pass) add(pass_words(execution_));
        if (execution_.failed()) add(execution_.incomplete);
        if (checked.sweep) add(describe(*checked.sweep));
        std::ranges::for_each(execution_.unjudged(), add);
        for (const Run& run : execution_.launches) std::ranges::for_each(run.origin.inferred, add);
        for (const Report* report : execution_.reports()) std::ranges::for_each(report->notes, add);
        return all;
    }

    Json item(std::string_view kind, const std::string& title, const std::string& text,
              const std::vector<SourceLine>& lines) {
        Json places = Json::array();
        for (const SourceLine& where : lines)
            if (const Json source = where.line > 0 ? source_for(where.file) : Json();
                !source.is_null())
                places.push_back({source, where.line});
        return {{"kind", kind}, {"title", title}, {"text", text}, {"places", places}, {"diff", ""}};
    }

    /// Its number, or null if it is none of the checked sources or is gone.
    Json source_for(const std::string& file) {
        if (const auto known = std::ranges::find(files_, file); known != files_.end())
            return known - files_.begin();
        const auto& saved = check_.saved_sources;
        if (saved.empty()
                ? std::ranges::count(execution_.sources, std::filesystem::path(file)) == 0 ||
                      !std::filesystem::is_regular_file(file)
                : !saved.contains(file))
            return {};
        sources_.push_back({{"name", std::filesystem::path(file).filename().string()},
                            {"text", saved.empty() ? read_file(file) : saved.at(file)}});
        files_.push_back(file);
        return files_.size() - 1;
    }

    const Check& check_;
    const Execution& execution_;
    std::vector<std::string> files_;
    Json sources_ = Json::array();
};

/// What a page opens on.
struct Focus {
    Part part;
    std::optional<ViewChoice> view; ///< unset: the one that shows the first finding
    std::optional<Cell> cell;
};

/// The launch to look at first, and then the others that have pictures.
std::vector<std::size_t> launches_to_draw(const Execution& execution, const Part& part) {
    std::vector<std::size_t> launches;
    if (const auto first = launch_to_show(execution, part)) launches.push_back(*first);
    for (std::size_t launch = 0; launch < execution.launches.size(); ++launch)
        if (launch != launches.front()) launches.push_back(launch);
    std::erase_if(launches, [&](std::size_t launch) {
        return launch != the_host && execution.launches[launch].is_sketch();
    });
    launches.resize(std::min(launches.size(), most_launches));
    return launches;
}

Json step_data(const Check& check, const Focus& focus, std::size_t share, const Control& control) {
    const SharedChecked& checked = check.explained ? check.explained : check.found;
    const std::vector<std::size_t> numbers = launches_to_draw(checked->execution, focus.part);
    Json launches = Json::array();
    for (const std::size_t launch : numbers) {
        const auto outcome =
            std::make_shared<const Outcome>(make_outcome(checked, {launch, focus.part.result}));
        const ViewChoice view =
            focus.view.value_or(ViewChoice{std::string(viz::view_for(outcome->run.report).name)});
        launches.push_back(launch_data(outcome, view, focus.cell, share * numbers.size(), control));
    }
    return {{"title", ""},
            {"text", ""},
            {"report", ReportWriter(check).write()},
            {"launches", std::move(launches)}};
}

Check check_of(const LessonStep& step, Setup setup) {
    setup.recording.count_reads = step.view == LessonView::reads;
    // The cause of an exercise's findings is its answer.
    return {std::make_shared<const Checked>(
        check({.subject = step.of, .explains = !step.exercise}, setup))};
}

Json lesson_step_data(const Lesson& lesson, const LessonStep& step, const Check& check,
                      std::size_t share, const Control& control) {
    Json data = step_data(check, {.view = view_of(step), .cell = step.cell}, share, control);
    data["title"] = step.title;
    data["text"] = step.text;
    if (const auto& asked = step.prediction)
        data["question"] = {{"text", asked->question},
                            {"choices", asked->choices},
                            {"right", asked->right},
                            {"answer", asked->answer}};
    if (step.exercise)
        data["aside"] = fmt::format("The window checks your answer: `gridlens {}`.", lesson.name);
    else if (step.panel > LessonPanel::source &&
             !(step.panel == LessonPanel::inspector && step.cell))
        data["aside"] =
            fmt::format("The window shows more for this step, in its {} panel: `gridlens {}`.",
                        lesson_panel_names.at(static_cast<std::size_t>(step.panel)), lesson.name);
    return data;
}

Json page_data(const std::string& title, const std::string& text, std::span<const Link> links) {
    return {
        {"title", title}, {"text", text}, {"links", links_data(links)}, {"steps", Json::array()}};
}

/// `data(share)` tells of fewer spots as `share` grows, which it does until the page is small
/// enough.
std::string document_within(std::size_t bytes, std::size_t share, const auto& data) {
    constexpr std::size_t most_shares = 1024; // by then it is the sources that are large
    for (;; share *= 2)
        if (std::string page = document_of(data(share)); page.size() < bytes || share > most_shares)
            return page;
}

} // namespace

std::string run_page(const std::string& title, const Check& check, const std::string& error,
                     const Part& first, const Control& control) {
    return document_within(most_run_bytes, 1, [&](std::size_t share) {
        Json data = page_data(title, "", {});
        if (!error.empty()) data["error"] = error;
        if (check.found) data["steps"].push_back(step_data(check, {first}, share, control));
        return data;
    });
}

std::string lesson_page(const Lesson& lesson, std::span<const Link> links, const Setup& setup) {
    std::vector<Check> checks;
    for (const LessonStep& step : lesson.steps) checks.push_back(check_of(step, setup));
    return document_within(most_lesson_bytes, 2 * checks.size(), [&](std::size_t share) {
        Json data = page_data(lesson.title, lesson.text, links);
        for (std::size_t step = 0; step < checks.size(); ++step)
            data["steps"].push_back(
                lesson_step_data(lesson, lesson.steps[step], checks[step], share, setup.control));
        return data;
    });
}

std::string index_page(const std::string& title, std::span<const Link> links) {
    return document_of(page_data(title, "", links));
}

} // namespace gridlens::page
