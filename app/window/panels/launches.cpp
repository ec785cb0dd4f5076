// The launches of a host function or of a whole program.
#include <fmt/format.h>

#include "app/window/code_view.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

/// True if it is the one that is shown.
bool launch_card(Ui& ui, std::size_t launch, const std::string& title, const Report& report) {
    const SharedOutcome& outcome = ui.state.main.outcome.value;
    const bool shown = outcome && outcome->launch == launch;
    const Status status = status_of(report);
    if (card(ui, title, status.line(), shown, color_of(ui, status.tone)))
        ui.ask(act::show_launch, launch);
    return shown;
}

} // namespace

void draw_program(Ui& ui) {
    if (!ui.state.document.program || checked_of(ui.state) == nullptr) return;
    if (ImGui::Button("Run again")) ui.ask(act::run_again);
    hint(ui, "Builds the program and runs its host code once more (F5).");
    if (!shows_launch(ui.state)) return;
    same_line_if_fits(button_width("Save as a case…"));
    if (ImGui::Button("Save as a case…")) ui.ask(act::export_case);
    hint(ui, "A case can be tried at other shapes.");
}

void draw_launches(Ui& ui) {
    const Checked* checked = checked_of(ui.state);
    if (checked == nullptr || checked->execution.kind == Execution::Kind::kernel ||
        veiled(ui.state))
        return;
    const Execution& execution = checked->execution;
    section(ui, "Launches");
    if (execution.launches.empty()) remark(ui, "No kernel was launched.");
    if (execution.launches.size() > 1 && ImGui::TextLink("Show what passes between them"))
        ui.ask(act::show, ViewChoice{"launches"});
    for (std::size_t launch = 0; launch < execution.launches.size(); ++launch) {
        const Run& run = execution.launches[launch];
        std::string title = fmt::format("{}.  {}", launch + 1, run.launch.kernel);
        if (run.origin.repeats > 1) title += ", " + counted(run.origin.repeats, "time");
        if (!launch_card(ui, launch, title, run.report)) continue;
        snippet(ui, run.origin.line);
        if (run.origin.where.line > 0) line_link(ui, run.origin.where);
        for (const std::string& sentence : run.origin.inferred) remark(ui, sentence);
    }
    if (!execution.host.results.empty() &&
        launch_card(ui, the_host, "What the host code left", execution.host))
        remark(ui, "No launch left this result as it is, so it is shown without threads.");
}

} // namespace gridlens::window
