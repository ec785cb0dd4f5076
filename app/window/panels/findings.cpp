// What is wrong: the causes first, then the findings, then what else is worth knowing.
#include <fmt/format.h>

#include "app/window/code_view.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

constexpr std::size_t most_printed_bytes = 1 << 14;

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
    const Derived<std::vector<Cause>>& causes = ui.state.causes;
    if (!causes.value) return remark(ui, causes.busy ? "Looking for the cause…" : " ");
    for (const Cause& cause : *causes.value) {
        const std::string launch = cause.launch ? "\nThis launch passes: " + *cause.launch : "";
        if (card(ui, cause.proven ? "Cause, proven by a re-run" : "Cause, inferred", cause.message,
                 false, ui.palette.accent) &&
            !cause.lines.empty())
            ui.ask(act::point_at, cause.lines.front());
        copy_menu(cause.message + launch);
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

void list_host_findings(Ui& ui, const capture::Result& program) {
    paragraph(program.incomplete, ui.palette.caution);
    for (const Finding& finding : program.findings) {
        if (card(ui, "Host: " + finding_title(finding), finding.message, false, ui.palette.alarm))
            ui.ask(act::point_at, finding.where);
        copy_menu(finding.message);
    }
    for (const std::string& note : program.notes) remark(ui, note);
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
    if (state.program.value) list_host_findings(ui, *state.program.value);
    if (!state.main.outcome.value) return;

    const Run& run = state.main.outcome.value->run;
    if (!run.report.failed()) {
        card(ui, "No findings in this launch",
             run.formula()
                 ? "Every cell agrees with the formula, and every access is in order. Other "
                   "shapes may still fail: the Shapes tab tries them."
                 : "Every access is in order. With no formula, values were not checked.",
             false, ui.palette.accent);
    } else {
        list_causes(ui);
        list_findings(ui, run.report);
    }
    for (const std::string& note : run.report.notes) remark(ui, note);
    if (run.trace.printed.empty()) return;
    section(ui, "Printed by the kernel");
    code(ui, std::string_view(run.trace.printed).substr(0, most_printed_bytes));
    if (run.trace.printed.size() > most_printed_bytes)
        remark(ui, "There is more; --check prints it.");
}

} // namespace gridlens::window
