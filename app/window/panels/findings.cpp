// What is wrong: the causes first, then the findings, then what else is worth knowing.
#include <fmt/format.h>

#include "app/window/code_view.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

constexpr std::size_t most_printed_bytes = 1 << 14;
constexpr std::size_t most_other_findings = 12;

std::string finding_title(const Finding& finding) {
    const std::string title(title_of(finding.kind));
    return finding.where.line > 0 ? fmt::format("{}, line {}", title, finding.where.line) : title;
}

void copy_menu(const std::string& text) {
    if (!ImGui::BeginPopupContextItem()) return;
    if (ImGui::MenuItem("Copy")) ImGui::SetClipboardText(text.c_str());
    ImGui::EndPopup();
}

void list_causes(Ui& ui) {
    const Derived<Check>& check = ui.state.main.check;
    if (!check.value->explained) return remark(ui, check.busy ? "Looking for the cause…" : " ");
    for (const Cause& cause : causes_of(ui.state)) {
        const std::string launch = cause.launch ? "\nThis launch passes: " + *cause.launch : "";
        if (card(ui, cause.proven ? "Cause, proven by a re-run" : "Cause, inferred", cause.message,
                 false, ui.palette.accent) &&
            !cause.lines.empty())
            ui.ask(act::point_at, cause.lines.front());
        copy_menu(cause.message +
                  (cause.launch || cause.diff.empty() ? launch : "\n" + cause.diff));
        // A saved run has the diff alone, and no edit to show in the source.
        if (!cause.launch && cause.changes.empty() && !cause.diff.empty()) code(ui, cause.diff);
        if (!cause.launch) continue;
        remark(ui, "This launch passes:");
        snippet(ui, *cause.launch);
    }
}

void list_findings(Ui& ui, const Report& report) {
    const Selection& selection = ui.state.selection;
    for (std::size_t index = 0; index < report.findings.size(); ++index) {
        const Finding& finding = report.findings[index];
        const bool selected = selection.scope == Scope::finding && selection.finding == index;
        if (card(ui, finding_title(finding), finding.message, selected, ui.palette.alarm))
            ui.ask(act::select,
                   selected ? Selection{} : Selection{.scope = Scope::finding, .finding = index});
        copy_menu(finding.message);
        if (selected) remark(ui, advice_for(finding.kind));
    }
}

/// Those of the launches that are not shown, and the host's. A click goes there.
void list_other_findings(Ui& ui, const Execution& execution, std::optional<std::size_t> shown) {
    std::size_t listed = 0;
    const auto list = [&](std::size_t launch, const Report& report, const std::string& whose) {
        for (std::size_t index = 0; index < report.findings.size() && launch != shown; ++index) {
            const Finding& finding = report.findings[index];
            if (++listed > most_other_findings && launch != the_host) continue;
            if (card(ui, whose + ": " + finding_title(finding), finding.message, false,
                     ui.palette.alarm)) {
                if (launch != the_host || report.cells_of(finding.buffer))
                    ui.ask(act::show_finding, launch, index);
                else
                    ui.ask(act::point_at, finding.where);
            }
            copy_menu(finding.message);
        }
    };
    for (std::size_t launch = 0; launch < execution.launches.size(); ++launch)
        list(launch, execution.launches[launch].report, fmt::format("Launch {}", launch + 1));
    if (listed > most_other_findings) remark(ui, "The list of launches leads to more findings.");
    list(the_host, execution.host, "Host");
}

void list_verdict(Ui& ui, const Checked& checked) {
    const Execution& execution = checked.execution;
    if (!execution.incomplete.empty()) {
        card(ui, "Not checked to the end", execution.incomplete, false, ui.palette.caution);
        copy_menu(execution.incomplete);
    }
    if (checked.sweep)
        card(ui,
             checked.verdict() == Verdict::pass ? "Right at every shape that was tried"
                                                : "Tried at many shapes",
             describe(*checked.sweep) + (checked.of->sizes == ui.state.document.of->sizes
                                             ? ""
                                             : "\nThe picture is of that shape."),
             false, checked.verdict() == Verdict::pass ? ui.palette.accent : ui.palette.alarm);
    if (checked.verdict() == Verdict::fail) list_causes(ui);
    if (checked.verdict() != Verdict::pass || checked.sweep) return;
    const char* more =
        ui.state.document.of ? " Other shapes may still fail: the Shapes tab tries them." : "";
    card(ui, status_of(checked).headline, pass_words(execution) + more, false, ui.palette.accent);
}

void list_printed(const Ui& ui, std::string_view title, std::string_view printed) {
    if (printed.empty()) return;
    section(ui, title);
    code(ui, printed.substr(0, most_printed_bytes));
    if (printed.size() > most_printed_bytes) remark(ui, "There is more; --check prints it.");
}

void list_failure(Ui& ui, const Failure& failure) {
    const std::string message = without_own_folders(ui.state, failure.message);
    if (failure.marks.empty()) {
        card(ui, "Could not run", message, false, ui.palette.caution);
        return copy_menu(message);
    }
    for (const auto& [where, text] : failure.marks) {
        const std::string title =
            fmt::format("Error in {}, line {}",
                        std::filesystem::path(where.file).filename().string(), where.line);
        if (card(ui, title, without_own_folders(ui.state, text), false, ui.palette.caution))
            ui.ask(act::point_at, where);
        copy_menu(message);
    }
    if (failure.from_compiler &&
        ImGui::TreeNodeEx("All that nvcc said", ImGuiTreeNodeFlags_NoTreePushOnOpen))
        code(ui, message);
}

} // namespace

void draw_findings(Ui& ui) {
    const State& state = ui.state;
    if (const Failure* failure = run_failure(state)) return list_failure(ui, *failure);
    const Checked* checked = checked_of(state);
    if (checked == nullptr) return;
    const Execution& execution = checked->execution;
    const SharedOutcome& outcome = state.main.outcome.value;

    list_verdict(ui, *checked);
    if (outcome) list_findings(ui, outcome->run.report);
    list_other_findings(ui, execution, outcome ? std::optional(outcome->launch) : std::nullopt);
    for (const std::string& sentence : execution.unjudged()) {
        card(ui, "Unchecked", sentence, false, ui.palette.caution);
        copy_menu(sentence);
    }
    if (shows_launch(state))
        for (const std::string& note : outcome->run.report.notes) remark(ui, note);
    for (const std::string& note : execution.host.notes) remark(ui, note);
    if (!execution.output.empty())
        list_printed(ui, "Printed by the host code and its kernels", execution.output);
    else if (outcome)
        list_printed(ui, "Printed by the kernel", outcome->run.trace.printed);
}

} // namespace gridlens::window
