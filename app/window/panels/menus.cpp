// The menu bar and the help sheet.
#include "app/window/commands.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

void recent_files_menu(Ui& ui) {
    const std::vector<std::string>& recent = ui.state.settings.recent;
    if (!ImGui::BeginMenu("Open recent", !recent.empty())) return;
    for (const std::string& file : recent)
        if (ImGui::MenuItem(as_label(file).c_str())) ui.ask(act::open, file);
    ImGui::EndMenu();
}

void menu_items(Ui& ui, std::string_view menu) {
    for (const Command& command : commands()) {
        if (command.menu != menu) continue;
        if (command.starts_group) ImGui::Separator();
        if (ImGui::MenuItem(command.name.c_str(), shortcut_text(command.keys).c_str(),
                            command.checked && command.checked(ui.state),
                            !command.enabled || command.enabled(ui.state)))
            command.run(ui);
        if (&command == commands().data()) recent_files_menu(ui);
    }
}

void shortcuts_of(const Ui& ui, std::string_view menu) {
    std::vector<viz::Tip::Fact> list;
    for (const Command& command : commands())
        if (command.menu == menu && command.keys != 0)
            list.push_back({command.name, shortcut_text(command.keys)});
    section(ui, menu);
    facts(ui, list);
}

} // namespace

void draw_menu_bar(Ui& ui) {
    if (!ImGui::BeginMenuBar()) return;
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, 16 * ui.scale);
    for (const char* menu : menus)
        if (ImGui::BeginMenu(menu)) {
            menu_items(ui, menu);
            ImGui::EndMenu();
        }
    ImGui::PopStyleVar();
    if (const Checked* checked = checked_of(ui.state);
        checked && !checked->execution.launches.empty()) {
        const Run& run = checked->execution.launches.front();
        const std::string engine =
            (run.trace.engine == "gpu" ? "Ran on the GPU: " : "Ran on the CPU: ") +
            run.trace.device + (run.program->target.empty() ? "" : ", as " + run.program->target);
        ImGui::SetCursorPosX(ImGui::GetWindowWidth() - button_width(engine));
        ImGui::TextDisabled("%s", engine.c_str());
    }
    ImGui::EndMenuBar();
}

void draw_help(Ui& ui) {
    static const viz::Tip::Fact gestures[]{{"Select a cell or thread", "click"},
                                           {"Move the selection", "arrows"},
                                           {"Clear it", "Escape"},
                                           {"Zoom", "wheel"},
                                           {"Pan", "drag"},
                                           {"Reach every control", "Tab, Alt"},
                                           {"Step while presenting", "arrows"},
                                           {"Open a file", "drop it here"}};
    heading(ui, "Keys and mouse");
    if (ImGui::BeginTable("sheet", 3, ImGuiTableFlags_SizingStretchSame)) {
        ImGui::TableNextColumn();
        section(ui, "Heatmaps");
        facts(ui, gestures);
        shortcuts_of(ui, "Lesson");
        ImGui::TableNextColumn();
        shortcuts_of(ui, "File");
        shortcuts_of(ui, "Edit");
        ImGui::TableNextColumn();
        shortcuts_of(ui, "View");
        ImGui::EndTable();
    }
    if (ImGui::Button("Close")) ui.ask(act::dismiss);
}

} // namespace gridlens::window
