#include "app/text_report.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/text_map.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/check/guesses.hpp"
#include "core/check/words.hpp"

namespace gridlens::app {
namespace {

constexpr std::size_t max_findings_shown = 12;
constexpr std::size_t max_excerpt_bytes = 140;

/// A built-in lesson's files lie deep in the cache, where nobody needs to find them.
std::string place_label(SourceLine where) {
    const std::filesystem::path file = where.file;
    if (where.file.starts_with((cache_folder() / "lessons").string()))
        where.file = file.parent_path().filename() / file.filename();
    return one_line(to_string(where));
}

/// Empty if the file is no longer there.
std::string source_text(const Result& result, const std::string& file) {
    if (const auto& saved = result.saved_sources)
        return saved->contains(file) ? saved->at(file) : "";
    try {
        return read_file(file);
    } catch (const Error&) {
        return "";
    }
}

void add_source_line(Text& text, const Result& result, const SourceLine& where) {
    if (where.line <= 0) return;
    const std::string source = source_text(result, where.file);
    const std::vector<std::string_view> lines = split(source, '\n');
    if (where.line > std::ssize(lines)) return;
    const std::string_view line = trimmed(lines[static_cast<std::size_t>(where.line - 1)]);
    text.lines(fmt::format("{:4} | {}{}", where.line, line.substr(0, max_excerpt_bytes),
                           line.size() > max_excerpt_bytes ? "..." : ""),
               2, Style::faint);
}

void add_diff(Text& text, std::string_view diff) {
    for (std::string_view line : split(diff, '\n')) {
        if (line.ends_with('\r')) line.remove_suffix(1);
        const bool names_file = line.starts_with("--- ") || line.starts_with("+++ ");
        text.lines(line, 2,
                   names_file              ? Style::faint
                   : line.starts_with('+') ? Style::good
                   : line.starts_with('-') ? Style::bad
                                           : Style::faint);
    }
}

void add_cause(Text& text, const Result& result, const Cause& cause) {
    text.add("\n").add(cause.proven ? "Cause, proven by a re-run" : "Cause, inferred",
                       Style::strong);
    if (!cause.lines.empty()) text.add("  " + place_label(cause.lines.front()));
    text.add("\n").lines(cause.message, 2);
    if (cause.launch)
        text.add(cause.proven ? "  This launch passes: " : "  That launch is: ")
            .lines(*cause.launch, 0, Style::good);
    else if (!cause.diff.empty())
        add_diff(text, cause.diff);
    else
        for (const SourceLine& where : cause.lines) add_source_line(text, result, where);
}

void add_list(Text& text, const Result& result, std::span<const Finding> findings, bool explained,
              const std::string& whose = "") {
    std::set<std::string_view> advised;
    for (const Finding& finding : findings | std::views::take(max_findings_shown)) {
        text.add("\n").add(name_of(finding.kind), Style::bad);
        if (finding.where.line > 0) text.add("  " + place_label(finding.where));
        text.add(whose).add("\n").lines(finding.message, 2);
        add_source_line(text, result, finding.where);
        if (finding.other && finding.other != finding.where)
            add_source_line(text, result, *finding.other);
        if (!explained && advised.insert(advice_for(finding.kind)).second)
            text.lines(advice_for(finding.kind), 2);
    }
    if (findings.size() > max_findings_shown)
        text.add(fmt::format("\nAnd {} more, which --json lists.\n",
                             findings.size() - max_findings_shown));
}

void add_notes(Text& text, std::span<const std::string> notes) {
    if (!notes.empty()) text.add("\n");
    for (const std::string& note : notes) text.add("note: ", Style::odd).lines(note);
}

void add_section(Text& text, std::string_view title, std::string_view body) {
    text.add("\n").lines(title, 0, Style::strong).lines(body, 2);
}

void add_unjudged(Text& text, std::span<const std::string> sentences) {
    if (!sentences.empty()) text.add("\n");
    for (const std::string& sentence : sentences)
        if (sentence != unconfirmed_words) text.add("unchecked: ", Style::odd).lines(sentence);
}

void add_cells(Text& text, const ResultView& result, bool with_map) {
    if (result.writer != nullptr && result.writer->trace.refusal) return;
    text.add("\n").add("Cells of " + result.buffer.name, Style::strong);
    const auto raced = std::ranges::count(result.cells.raced, 1);
    text.lines(": " + tally_words(result.cells) +
               (raced == 0 ? "" : " (" + number_words(raced) + " raced)"));
    if (with_map) add_cell_map(text, result.buffer.layout, result.cells);
}

void add_launch_title(Text& text, std::size_t number, const Origin& origin) {
    text.add(fmt::format(" launch {}", number), Style::strong);
    if (origin.where.line > 0) text.add("  " + place_label(origin.where));
    if (origin.repeats > 1) text.add(", " + counted(origin.repeats, "time"));
}

std::string dim_words(Dim3 extents) {
    if (extents.z != 1) return fmt::format("dim3({}, {}, {})", extents.x, extents.y, extents.z);
    if (extents.y != 1) return fmt::format("dim3({}, {})", extents.x, extents.y);
    return fmt::to_string(extents.x);
}

void add_call(Text& text, const Execution& execution) {
    constexpr std::size_t max_launches_shown = 8;
    std::vector<std::string> sizes;
    for (const Size& size : execution.sizes)
        sizes.push_back(fmt::format("{} = {}", size.name, size.value));
    const std::string with = sizes.empty() ? "" : " with " + joined(sizes);
    if (execution.kind == Execution::Kind::kernel) {
        const Launch& launch = execution.launches.front().launch;
        text.lines(fmt::format("launch: {}<<<{}, {}>>>{}", launch.kernel, dim_words(launch.grid),
                               dim_words(launch.block), with));
    } else {
        text.lines("call: " + execution.call + with);
        for (std::size_t number = 1;
             const Run& run : execution.launches | std::views::take(max_launches_shown)) {
            add_launch_title(text.add(" "), number++, run.origin);
            text.lines("  " + run.origin.line);
        }
        if (execution.launches.size() > max_launches_shown)
            text.lines(
                fmt::format("and more: {} in all", counted(execution.launch_count, "launch")), 2);
    }
    if (const SharedOracle& oracle = execution.oracle;
        oracle && !oracle->formula && !oracle->text.empty())
        text.lines("reference: " + oracle->text);
}

void add_case(Text& text, const Result& result) {
    const Execution& execution = result.checked->execution;
    add_call(text, execution);
    if (!execution.incomplete.empty())
        add_section(text, "Not checked to the end", execution.incomplete);
    if (const auto& sweep = result.checked->sweep) add_section(text, "Sweep", describe(*sweep));
    for (std::size_t number = 1; const Run& run : execution.launches)
        add_list(text, result, run.report.findings, result.explains,
                 execution.launches.size() > 1 ? fmt::format("  in launch {}", number++) : "");
    add_list(text, result, execution.host.findings, true);
    for (const ResultView& view : execution.results()) add_cells(text, view, true);
    add_unjudged(text, execution.unjudged());
    std::vector<std::string> notes;
    for (const Report* report : execution.reports())
        for (const std::string& note : report->notes)
            if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    add_notes(text, notes);
    if (!execution.output.empty())
        add_section(text, "The host function and its kernels printed", execution.output);
    else if (execution.kind == Execution::Kind::kernel &&
             !execution.launches[0].trace.printed.empty())
        add_section(text, "The kernel printed", execution.launches[0].trace.printed);
}

void add_program(Text& text, const Result& result) {
    const Execution& program = result.checked->execution;
    if (!program.incomplete.empty())
        add_section(text, "Not checked to the end", program.incomplete);
    add_list(text, result, program.host.findings, true);
    for (std::size_t number = 1; const Run& run : program.launches) {
        const Report& report = run.report;
        add_verdict(text.add("\n"), report.verdict());
        add_launch_title(text, number++, run.origin);
        if (report.verdict() == Verdict::pass && report.waived)
            text.add(fmt::format("  ({})", accesses_only));
        text.add("\n").lines(run.origin.line, 2);
        for (const std::string& sentence : run.origin.inferred) text.lines(sentence, 2);
        add_list(text, result, report.findings, result.explains);
        for (const CellResults& cells : report.results)
            add_cells(text, {run.launch.buffers[cells.buffer], {}, cells, &run}, report.failed());
        add_unjudged(text, report.unjudged);
        add_notes(text, report.notes);
    }
    add_unjudged(text, program.host.unjudged);
    add_notes(text, program.host.notes);
}

std::string claim_words(const BrokenClaim& claim) {
    return to_string(claim.where) + ": " + claim.message;
}

/// nvcc may begin with warnings, so its first error says more than its first line.
std::string first_error_line(const std::string& message) {
    const std::size_t error = message.find("error");
    const std::size_t start = error == std::string::npos ? 0 : message.rfind('\n', error) + 1;
    return message.substr(start, message.find('\n', start) - start);
}

} // namespace

void add_verdict(Text& text, Verdict verdict, bool wide) {
    constexpr std::array words{"PASS", "FAIL", "ERROR", "UNCHECKED"};
    constexpr std::array styles{Style::good, Style::bad, Style::odd, Style::odd};
    const auto index = static_cast<std::size_t>(verdict);
    text.add(fmt::format("{:{}}", words[index], wide ? 9 : 5), styles[index]);
}

void add_findings(Text& text, const Result& result) {
    add_verdict(text, result.verdict());
    text.add(" ").add(one_line(result.name), Style::strong);
    text.lines(result.is_accesses_only() ? fmt::format("  ({})", accesses_only) : "");
    const Run* run = result.shown_run();
    if (result.checked && is_doubted(result.checked->execution))
        text.lines(unconfirmed_words, 0, Style::odd);
    if (!result.engine.empty())
        text.lines(
            "engine: " + result.engine +
            (run == nullptr || run->trace.device.empty() ? "" : " (" + run->trace.device + ")") +
            (run == nullptr || run->program->target.empty()
                 ? ""
                 : ", compiled for " + run->program->target));

    if (result.checked)
        (result.checked->execution.kind == Execution::Kind::program ? add_program
                                                                    : add_case)(text, result);
    if (result.lesson)
        for (const BrokenClaim& claim : result.lesson->broken) text.lines(claim_words(claim));
}

void add_explanation(Text& text, const Result& result) {
    if (result.checked)
        for (const Cause& cause : result.checked->execution.causes())
            add_cause(text, result, cause);
    if (result.search_cut_short) text.add("\n").lines(result.checked->execution.host.notes.back());
    if (result.cell)
        add_section(text, "One cell", describe(result.checked->execution, *result.cell));
    if (result.error) text.add("\n").lines(result.error->what());
}

std::string headline(const Result& result) {
    if (result.error) return first_error_line(result.error->what());
    if (result.lesson) {
        std::vector<std::string> broken;
        for (const BrokenClaim& claim : result.lesson->broken) broken.push_back(claim_words(claim));
        return broken.empty() ? counted(static_cast<std::int64_t>(result.lesson->claims), "claim")
                              : fmt::to_string(fmt::join(broken, "; "));
    }
    const auto& [of, execution, sweep] = *result.checked;
    switch (result.verdict()) {
    case Verdict::pass:
        return result.is_accesses_only() ? fmt::format("no findings, {}", accesses_only)
                                         : "no findings";
    case Verdict::error:
        return execution.incomplete.empty() ? "the sweep could not check every shape"
                                            : execution.incomplete;
    case Verdict::unchecked:
        return execution.unjudged().empty() ? "the sweep could not judge the values at every shape"
                                            : execution.unjudged().front();
    case Verdict::fail: break;
    }
    std::vector<std::string> kinds;
    for (const FindingKind kind : execution.finding_kinds()) kinds.emplace_back(name_of(kind));
    return joined(kinds) + (sweep && !sweep->rule.empty() ? "; " + sweep->rule : "");
}

} // namespace gridlens::app
