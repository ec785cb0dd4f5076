// The selection in detail: a cell's feeds, and a thread's arithmetic, variables and accesses.
#include <set>

#include "app/window/panels/panels.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

void scope_switch(Ui& ui, const Outcome& outcome) {
    static const std::string names[]{"Cell", "Thread", "Warp", "Block"};
    constexpr Scope scopes[]{Scope::cell, Scope::thread, Scope::warp, Scope::block};
    const Focus focus = focus_of(outcome, ui.state.selection);
    if (focus.thread == no_thread) return;
    const std::size_t first = focus.cell ? 0 : 1;
    const auto current =
        static_cast<std::size_t>(std::ranges::find(scopes, ui.state.selection.scope) - scopes);
    const auto clicked = segments(ui, "scope", std::span(names).subspan(first), current - first);
    if (!clicked) return;
    const Scope scope = scopes[*clicked + first];
    ui.ask(act::select, scope == Scope::cell
                            ? cell_selection(outcome.run.launch, *focus.cell)
                            : thread_selection(outcome.run.launch, focus.thread, scope));
}

/// A line number in a narrow column, which points the source panel at its line.
void line_cell(Ui& ui, const SourceLine& where) {
    ImGui::TableNextColumn();
    if (ImGui::TextLink(std::to_string(where.line).c_str())) ui.ask(act::point_at, where);
    ImGui::TableNextColumn();
}

/// The numbers go below the names where both do not fit in one row.
std::string folded(std::string sum) {
    const std::size_t numbers = sum.rfind(" = ", sum.rfind(" = ") - 1);
    if (ImGui::CalcTextSize(sum.c_str()).x > ImGui::GetContentRegionAvail().x &&
        numbers != std::string::npos && numbers > sum.find(' '))
        sum.insert(numbers, "\n ");
    return sum;
}

/// A loop assigns and accesses again and again, so each line is shown only the first time.
void arithmetic(Ui& ui, const std::string& title, const inspect::ThreadStory& story) {
    struct Sum {
        std::size_t step;
        const SourceLine* where;
        std::string text;
    };
    std::vector<Sum> rows;
    std::set<std::pair<int, std::string_view>> seen;
    for (const inspect::Assignment& assignment : story.assignments)
        if (seen.emplace(assignment.where.line, assignment.name).second)
            rows.push_back({assignment.step, &assignment.where, to_string(assignment)});
    for (const inspect::Access& access : story.accesses) {
        const std::string_view memory =
            std::string_view(access.name).substr(0, access.name.find('['));
        if (seen.emplace(access.where.line, memory).second)
            rows.push_back({access.step, &access.where,
                            std::string(memory) + " at " + to_string(access.index)});
    }
    std::ranges::sort(rows, {}, &Sum::step);

    if (rows.empty()) return;
    section(ui, title);
    const FontScope font(viz::Face::mono, code_size);
    if (!ImGui::BeginTable("arithmetic", 2, ImGuiTableFlags_RowBg)) return;
    ImGui::TableSetupColumn("line", ImGuiTableColumnFlags_WidthFixed);
    for (const Sum& row : rows) {
        ImGui::PushID(static_cast<int>(row.step));
        line_cell(ui, *row.where);
        paragraph(ui, folded(row.text));
        ImGui::PopID();
    }
    ImGui::EndTable();
}

void access_row(Ui& ui, const inspect::Access& access) {
    constexpr const char* verbs[]{"read", "write", "atomic"};
    const inspect::Place::Fit fit = access.place.fit;
    line_cell(ui, access.where);
    ImGui::TextDisabled("%s", verbs[static_cast<int>(access.kind)]);
    ImGui::TableNextColumn();
    ImGui::PushStyleColor(
        ImGuiCol_Text,
        packed(fit == inspect::Place::Fit::inside ? ui.palette.ink : ui.palette.alarm));
    ImGui::TextUnformatted(access.name.c_str());
    hint(ui, "at " + to_string(access.index));
    ImGui::TableNextColumn();
    ImGui::TextUnformatted(fit == inspect::Place::Fit::outside   ? "outside"
                           : fit == inspect::Place::Fit::padding ? "padding"
                                                                 : access.value.c_str());
    ImGui::PopStyleColor();
}

void accesses(Ui& ui, const inspect::ThreadStory& story) {
    if (story.accesses.empty()) return section(ui, "It touched no memory");
    section(ui, "The thread's accesses, in order: " + number_words(std::ssize(story.accesses)));
    if (story.truncated) remark(ui, "The thread went on after these.");
    const FontScope font(viz::Face::mono, code_size);
    if (!ImGui::BeginTable("accesses", 4, ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingFixedFit))
        return;
    for (const char* name : {"line", "kind", "place"}) ImGui::TableSetupColumn(name);
    ImGui::TableSetupColumn("value", ImGuiTableColumnFlags_WidthStretch);
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(story.accesses.size()));
    while (clipper.Step())
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            ImGui::PushID(row);
            ImGui::TableNextRow();
            access_row(ui, story.accesses[static_cast<std::size_t>(row)]);
            ImGui::PopID();
        }
    ImGui::EndTable();
}

} // namespace

void draw_inspector(Ui& ui) {
    const State& state = ui.state;
    if (state.selection.scope == Scope::nothing || !state.main.outcome.value)
        return remark(ui, "Click a cell to see what fed it, or a thread to see what it computed. "
                          "The arrow keys move the selection.");
    scope_switch(ui, *state.main.outcome.value);
    if (!ready(ui, state.inspection, state.inspection.value != nullptr)) return;
    const Inspection& inspection = *state.inspection.value;
    if (state.block.failure) paragraph(state.block.failure->message, ui.palette.caution);
    if (inspection.summary.title.empty())
        return remark(ui, "The selection is not part of this run.");
    {
        const FontScope font(viz::Face::bold, body_size);
        paragraph(ui, inspection.summary.title);
    }
    const Scope scope = state.selection.scope;
    if (scope == Scope::warp || scope == Scope::block) return facts(ui, inspection.summary.facts);

    // An explanation says most of what the facts do, so they make way for the arithmetic.
    const bool explained = !inspection.explanation.empty() && !inspection.thread_title.empty();
    sentences(ui, inspection.explanation, body_size - 1);
    if (scope != Scope::thread && !explained) facts(ui, inspection.summary.facts);
    if (inspection.thread_title.empty()) return;
    arithmetic(ui,
               scope == Scope::thread ? "Its arithmetic, by line"
                                      : "The arithmetic of " + inspection.thread_title,
               inspection.story);
    if (!inspection.variables.empty()) {
        section(ui, "Its variables, at its first store or exit");
        facts(ui, inspection.variables);
    }
    if (explained) {
        section(ui, "The cell");
        facts(ui, inspection.summary.facts);
    }
    accesses(ui, inspection.story);
}

} // namespace gridlens::window
