// The launches of a whole program.
#include <fmt/format.h>

#include "app/window/code_view.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {

void draw_program(Ui& ui) {
    const State& state = ui.state;
    if (!state.program.value) return;
    const capture::Result& program = *state.program.value;
    if (ImGui::Button("Run again")) ui.ask(act::run_again);
    hint(ui, "Builds the program and runs its host code once more (F5).");
    if (!program.launches.empty()) {
        same_line_if_fits(button_width("Save as a case…"));
        if (ImGui::Button("Save as a case…")) ui.ask(act::export_case);
        hint(ui, "A case can be tried at other shapes.");
    }

    section(ui, "Launches");
    for (std::size_t index = 0; index < program.launches.size(); ++index) {
        const capture::CapturedLaunch& launch = program.launches[index];
        const Report& report = launch.run.report;
        std::string title = fmt::format("{}.  {}", index + 1, launch.run.launch.kernel);
        if (launch.repeats > 1) title += ", " + counted(launch.repeats, "time");
        const bool shown = index == state.document.launch;
        if (card(ui, title, summary_of(report), shown,
                 color_of(ui, !report.failed() ? Tone::good : Tone::bad)))
            ui.ask(act::show_launch, index);
        if (!shown) continue;
        snippet(ui, launch.line);
        if (launch.where.line > 0) line_link(ui, launch.where);
        for (const std::string& sentence : launch.inferred) remark(ui, sentence);
    }
}

} // namespace gridlens::window
