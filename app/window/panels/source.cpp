// The kernel's source: coloured, wrapped and marked, or in an editor.
#include "app/window/code_view.hpp"
#include "app/window/model/exercise.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"

namespace gridlens::window {
namespace {

LineMarks marks_in(const Ui& ui, const std::string& file) {
    const State& state = ui.state;
    LineMarks marks;
    const auto add = [&](const SourceLine& where, const LineMark& mark) {
        if (where.file != file) return;
        const auto [place, added] = marks.try_emplace(where.line, mark);
        if (!added) place->second.message += "\n\n" + mark.message;
    };
    if (const Failure* failure = run_failure(state)) {
        for (const auto& [where, message] : failure->marks)
            add(where, {ui.palette.caution, message});
        return marks;
    }
    if (veiled(state)) return marks;
    const SharedOutcome& outcome = state.main.outcome.value;
    if (const Checked* checked = checked_of(state); checked && (!outcome || shows_launch(state)))
        for (const Finding& finding : checked->execution.host.findings)
            add(finding.where, {ui.palette.alarm, finding.message});
    if (!outcome) return marks;
    const std::vector<Finding>& findings = outcome->run.report.findings;
    for (std::size_t index = 0; index < findings.size(); ++index) {
        const Finding& finding = findings[index];
        add(finding.where, {ui.palette.alarm, finding.message, index});
        if (finding.other && finding.other != finding.where)
            add(*finding.other, {ui.palette.alarm, finding.message, index});
    }
    for (const Cause& cause : causes_of(state))
        for (const SourceLine& line : cause.lines) add(line, {ui.palette.alarm, cause.message});
    return marks;
}

std::vector<source::Hunk> fix_in(const State& state, const std::string& file) {
    if (const std::optional<Cause> repair = repair_of(state))
        for (const source::Change& change : repair->changes)
            if (change.file == file) return change.hunks();
    return {};
}

/// The line that the rest of the window is about.
std::optional<SourceLine> current_line(const State& state) {
    const Failure* failure = run_failure(state);
    const SharedOutcome& outcome = state.main.outcome.value;
    if (failure != nullptr && !failure->marks.empty()) {
        const auto pointed = std::ranges::find(
            failure->marks, state.pointed_line.value_or(SourceLine{}), &Failure::Mark::where);
        return (pointed == failure->marks.end() ? failure->marks.front() : *pointed).where;
    }
    if (state.still.value) return state.still.value->where;
    if (state.drawing.value && !state.pointed_line) return state.drawing.value->where;
    if (state.pointed_line || !outcome || veiled(state)) return state.pointed_line;
    const std::vector<Finding>& findings = outcome->run.report.findings;
    if (state.selection.scope == Scope::finding && state.selection.finding < findings.size())
        return findings[state.selection.finding].where;
    if (state.inspection.value && !state.inspection.value->lines.empty())
        return state.inspection.value->lines.front();
    return std::nullopt;
}

/// Where to open the source: at the fix, at the first finding that has a line, or else at the
/// kernel.
SourceLine landmark_of(const State& state) {
    if (const std::optional<Cause> repair = repair_of(state); repair && !repair->changes.empty())
        return {repair->changes[0].file, repair->changes[0].hunks()[0].line};
    const Run& run = state.main.outcome.value->run;
    for (const Finding& finding : run.report.findings)
        if (finding.where.line > 0 && !veiled(state)) return finding.where;
    if (run.program) return run.program->source_line(run.program->declared);
    const std::vector<Run>& launches = state.main.outcome.value->execution().launches;
    return launches.empty() ? SourceLine{} : launches.back().origin.where;
}

std::string file_name(const std::string& path) {
    return std::filesystem::path(path).filename().string();
}

void edit_buttons(Ui& ui, const Edit& edit) {
    const char* save = exercise_of(ui.state) != nullptr ? "Check" : edit.of_lesson ? "Run" : "Save";
    const char* first = edit.showing ? save : "Edit";
    same_line_at_right(button_width(first) + button_width("Save as…") + button_width("Discard") +
                       2 * ImGui::GetStyle().ItemSpacing.x);
    if (!edit.showing) {
        if (ImGui::Button(first)) ui.cue = Cue::edit;
    } else {
        if (primary_button(ui, first)) ui.ask(act::save_edit);
        hint(ui, edit.of_lesson ? "Runs a copy; the lesson itself never changes (Ctrl+S)."
                                : "Saves the file, which runs it (Ctrl+S).");
    }
    ImGui::SameLine();
    if (ImGui::Button("Save as…")) ui.ask(act::save_edit_as);
    ImGui::SameLine();
    if (ImGui::Button("Discard")) ui.ask(act::discard_edit);
}

void file_choice(const Ui& ui, const std::vector<Listing>& listings, const Listing& shown,
                 std::string& file) {
    if (!begin_choice(ui, "##file", file_name(shown.file))) return;
    for (const Listing& listing : listings)
        if (ImGui::Selectable(as_label(without_own_folders(ui.state, listing.file)).c_str(),
                              &listing == &shown))
            file = listing.file;
    ImGui::EndCombo();
}

/// The file's name, and the buttons for editing it. `listing` is null while the editor shows.
void source_header(Ui& ui, const Listing* listing, std::string& file) {
    const State& state = ui.state;
    const std::optional<Edit>& edit = state.document.edit;
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, 2 * ui.scale);
    ImGui::AlignTextToFramePadding();
    if (listing != nullptr && state.listings.value->size() > 1) {
        file_choice(ui, *state.listings.value, *listing, file);
    } else {
        const FontScope font(viz::Face::bold, body_size);
        paragraph(ui, file_name(listing != nullptr ? listing->file : edit->file.string()) +
                          (has_unsaved_edit(state) ? " *" : ""));
    }
    if (edit) {
        edit_buttons(ui, *edit);
    } else if (state.document.saved_run.empty()) {
        same_line_at_right(button_width("Edit"));
        if (ImGui::Button("Edit")) ui.cue = Cue::edit;
        hint(ui, "For small edits (F2). Saving the file in any editor runs it too.");
    }
    ImGui::PopStyleVar();
}

} // namespace

void SourcePanel::draw(Ui& ui) {
    const std::optional<Edit>& edit = ui.state.document.edit;
    const bool editing = edit && edit->showing;
    const bool opens = !std::exchange(was_editing, editing);
    if (!editing) return draw_file(ui);

    source_header(ui, nullptr, file);
    if (opens || ui.cue == Cue::edit) ImGui::SetKeyboardFocusHere();
    // What was typed comes before a Ctrl+S of the same frame.
    if (const auto text = code_editor(ui, edit->text, Language::cuda, -FLT_MIN, cursor_line))
        ui.asked.insert(ui.asked.begin(), [text](State& state) { act::type_text(state, *text); });
}

void SourcePanel::draw_file(Ui& ui) {
    const State& state = ui.state;
    if (!state.listings.value || state.listings.value->empty()) return;
    const std::vector<Listing>& listings = *state.listings.value;
    const std::optional<SourceLine> current = current_line(state);
    SourceLine wanted = current.value_or(scrolled_to);
    if (state.main.outcome.value && !current) {
        const SourceLine now = landmark_of(state);
        if (std::exchange(landmark, now) != now) wanted = now;
    }
    const bool scrolls = std::exchange(scrolled_to, wanted) != wanted;
    if (scrolls) file = wanted.file;
    const auto found = std::ranges::find(listings, file, &Listing::file);
    const Listing& listing = found == listings.end() ? listings.front() : *found;
    const int line = listing.file == wanted.file ? wanted.line : 0;
    if (line == 0 && scrolls) landmark = scrolled_to = {}; // not listed yet

    source_header(ui, &listing, file);
    if (ui.cue == Cue::edit) {
        ui.ask(act::begin_edit, std::filesystem::path(listing.file));
        cursor_line = line;
    }
    const float header = ImGui::GetCursorPosY();
    ImGui::PushStyleColor(ImGuiCol_ChildBg, packed(ui.palette.paper));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2());
    ImGui::BeginChild("listing", {}, ImGuiChildFlags_Borders);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    {
        // On a projector, whole lines are worth more than the largest letters.
        const FontScope font(viz::Face::mono, state.presenting ? code_size - 2 : code_size);
        height_needed =
            header + 12 * ui.scale +
            draw_listing(ui, listing, marks_in(ui, listing.file), fix_in(state, listing.file),
                         current ? line : 0, scrolls ? line : 0);
    }
    ImGui::EndChild();
}

} // namespace gridlens::window
