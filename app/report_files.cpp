#include "app/report_files.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/json_report.hpp"
#include "app/text_report.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/check/words.hpp"

namespace gridlens::app {
namespace {

/// XML has no way to hold most control characters, so they are spelled out first.
std::string xml_escaped(std::string_view text) {
    std::string escaped;
    for (const char character : harmless(text)) {
        switch (character) {
        case '<': escaped += "&lt;"; break;
        case '>': escaped += "&gt;"; break;
        case '&': escaped += "&amp;"; break;
        case '"': escaped += "&quot;"; break;
        default: escaped += character;
        }
    }
    return escaped;
}

std::string junit_xml(std::span<const Entry> entries, std::string_view suite) {
    std::string cases;
    double seconds = 0;
    for (const Entry& entry : entries) {
        seconds += entry.seconds;
        cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                             xml_escaped(suite), xml_escaped(entry.name), entry.seconds);
        // By Verdict.
        constexpr std::array tags{"", "failure", "error", "skipped"};
        if (entry.accesses_only)
            cases += fmt::format(">\n      <system-out>{}</system-out>\n    </testcase>\n",
                                 accesses_only);
        else if (entry.verdict == Verdict::pass)
            cases += "/>\n";
        else
            cases += fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
                                 tags[static_cast<std::size_t>(entry.verdict)],
                                 xml_escaped(entry.headline), xml_escaped(entry.details));
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                       xml_escaped(suite), entries.size(),
                       std::ranges::count(entries, Verdict::fail, &Entry::verdict),
                       std::ranges::count(entries, Verdict::error, &Entry::verdict),
                       std::ranges::count(entries, Verdict::unchecked, &Entry::verdict), seconds,
                       cases);
}

/// A spreadsheet takes a field for a formula or a number by how it starts, unless that is with '.
std::string csv_text(std::string_view text) {
    std::string field = one_line(text);
    if (const std::size_t start = field.find_first_not_of(' ');
        start != std::string::npos &&
        (std::string_view("=+-@'").find(field[start]) != std::string_view::npos ||
         number_from<double>(field)))
        field.insert(0, "'");
    replace_all(field, "\"", "\"\"");
    return '"' + field + '"';
}

std::string csv_table(std::span<const Entry> entries) {
    std::string table = fmt::format("{}\r\n", csv_header);
    for (const Entry& entry : entries)
        table +=
            fmt::format("{},{},{},{},{},{:.2f}\r\n", csv_text(entry.name), name_of(entry.verdict),
                        csv_text(entry.headline), entry.line > 0 ? std::to_string(entry.line) : "",
                        csv_text(entry.cause), entry.seconds);
    return table;
}

/// Only a whole program has several proven causes, whose diffs would not apply after each other.
std::string proven_diff(std::vector<Cause> causes) {
    std::erase_if(causes, [](const Cause& cause) { return !cause.proven; });
    std::vector<source::Change> changes;
    for (const Cause& cause : causes)
        changes.insert(changes.end(), cause.changes.begin(), cause.changes.end());
    if (causes.size() > 1 && !changes.empty())
        return source::unified_diff(source::merged(changes), {});
    return causes.empty() ? "" : causes[0].diff;
}

void write_or_print(const std::string& file, std::string_view content) {
    if (file != "-") return write_file(file, content);
    if (std::fwrite(content.data(), 1, content.size(), stdout) != content.size() ||
        std::fflush(stdout) != 0)
        throw Error("cannot write the report to standard output");
}

} // namespace

Entry entry_for(const Result& result, const Options& options) {
    Text details;
    if (!options.junit.empty()) {
        add_findings(details, result);
        add_explanation(details, result);
    }
    const std::vector<Cause> causes =
        result.checked ? result.checked->execution.causes() : std::vector<Cause>{};
    return {.name = result.name,
            .verdict = result.verdict(),
            .accesses_only = result.is_accesses_only(),
            .headline = headline(result),
            .cause = causes.empty() ? "" : causes[0].message,
            .line = causes.empty() || causes[0].lines.empty() ? 0 : causes[0].lines[0].line,
            .seconds = result.seconds,
            .json = options.json.empty() ? "" : to_json(result),
            .details = details.bytes(),
            .diff = proven_diff(causes)};
}

void write_report_files(std::span<const Entry> entries, const Options& options) {
    const bool graded = options.action == Action::grade;
    if (!options.json.empty()) {
        const auto objects = entries | std::views::transform(&Entry::json);
        // A class of one is still a list, so that a grading script has one shape to read.
        write_or_print(options.json, entries.size() == 1 && !graded
                                         ? entries.front().json + "\n"
                                         : fmt::format("[\n{}\n]\n", fmt::join(objects, ",\n")));
    }
    if (!options.diff.empty() && !entries.empty()) write_or_print(options.diff, entries[0].diff);
    if (!options.csv.empty()) write_or_print(options.csv, csv_table(entries));
    if (!options.junit.empty())
        write_or_print(options.junit,
                       junit_xml(entries, graded ? options.targets.front() : "gridlens"));
}

} // namespace gridlens::app
