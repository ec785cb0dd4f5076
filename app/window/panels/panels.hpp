// The panels, one to a file. Each fills the current ImGui window. Those that are structs keep what
// only they care about, such as half-typed text.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/window/ui.hpp"

namespace gridlens::window {

struct PanelTab {
    Panel panel;
    std::string_view title;
};

inline constexpr PanelTab panel_tabs[]{{Panel::findings, "Findings"}, {Panel::inspector, "Inspect"},
                                       {Panel::playback, "Play"},     {Panel::traffic, "Traffic"},
                                       {Panel::threads, "Threads"},   {Panel::shapes, "Shapes"},
                                       {Panel::diagrams, "Diagrams"}};

void draw_menu_bar(Ui& ui);
void draw_help(Ui& ui);

// On the left.
void draw_lesson(Ui& ui);
void draw_program(Ui& ui);
void draw_controls(Ui& ui);
void draw_launches(Ui& ui);
/// In place of the controls, while a lesson is presented.
void draw_setting(const Ui& ui);

// In the middle.
void draw_status(Ui& ui);
/// A line that says why the picture is older than its source. False if it is not.
bool draw_age(const Ui& ui);
/// There must be an outcome.
void draw_slice_bar(Ui& ui);

struct MatricesPanel {
    std::optional<BufferCell> revealed;
    void draw(Ui& ui);
};

// On the right.
struct SourcePanel {
    std::string file;       ///< the one that is shown, where there are several
    SourceLine scrolled_to; ///< the last line that was brought into view
    SourceLine landmark;
    bool was_editing = false;
    int cursor_line = 0; ///< where the editor is about to put its cursor
    float height_needed = FLT_MAX;
    void draw(Ui& ui);
    void draw_file(Ui& ui);
};

void draw_findings(Ui& ui);
void draw_inspector(Ui& ui);

// In dialogs.
void draw_question(Ui& ui);

struct FileChooser {
    struct Entry {
        std::string name;
        bool is_folder = false;
    };
    std::string typed;
    std::filesystem::path listed; ///< the folder of `entries`
    std::vector<Entry> entries;
    std::string warned; ///< the name that the user has been told exists
    void draw(Ui& ui);
};

struct DraftPanel {
    std::string proposed;
    std::string toml; ///< the same, with the user's changes
    void draw(Ui& ui);
};

} // namespace gridlens::window
