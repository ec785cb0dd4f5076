#include <algorithm>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/window/panels/studies.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

/// ImGui scrolls by a float, which cannot tell the pixels of a taller table apart.
constexpr std::size_t most_table_rows = 200'000;
constexpr std::size_t most_table_columns = 256;

void draw_filter(Ui& ui, const std::shared_ptr<const ThreadList>& list) {
    ThreadQuery query = ui.state.thread_query;
    ImGui::SetNextItemWidth(-button_width("Save CSV") - ImGui::GetStyle().ItemSpacing.x);
    if (ImGui::InputTextWithHint("##filter", "Filter: stores == 0 && warp < 2", &query.filter))
        ui.ask(act::set(&State::thread_query, query));
    ImGui::SameLine();
    ImGui::BeginDisabled(!ui.state.thread_list.current());
    if (ImGui::Button("Save CSV"))
        ui.ask(act::export_file, "Save the threads", ".csv",
               [list](const Control& control) { return list->table.to_csv(list->rows, control); });
    ImGui::EndDisabled();
}

void draw_headers(Ui& ui, const inspect::ThreadTable& table, std::size_t columns) {
    for (std::size_t column = 0; column < columns; ++column)
        ImGui::TableSetupColumn(as_label(table.columns()[column]).c_str(),
                                table.unused(column) ? ImGuiTableColumnFlags_Disabled : 0);
    ImGui::TableSetupScrollFreeze(1, 1);
    ImGui::TableHeadersRow();

    const ImGuiTableSortSpecs* sorting = ImGui::TableGetSortSpecs();
    if (sorting == nullptr || sorting->SpecsCount == 0) return;
    ThreadQuery query = ui.state.thread_query;
    query.order = {static_cast<std::size_t>(sorting->Specs->ColumnIndex),
                   sorting->Specs->SortDirection == ImGuiSortDirection_Descending};
    if (query != ui.state.thread_query) ui.ask(act::set(&State::thread_query, query));
}

void draw_rows(Ui& ui, const ThreadList& list, std::size_t columns) {
    const ThreadId selected = focus_of(*list.outcome, ui.state.selection).thread;
    const FontScope font(viz::Face::mono, code_size);
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(std::min(list.rows.size(), most_table_rows)));
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const ThreadId thread = list.rows[static_cast<std::size_t>(row)];
            ImGui::TableNextColumn();
            if (ImGui::Selectable(std::to_string(thread).c_str(), thread == selected,
                                  ImGuiSelectableFlags_SpanAllColumns))
                ui.ask(act::select, thread_selection(list.outcome->run.launch, thread));
            for (std::size_t column = 1; column < columns; ++column) {
                const auto value = list.table.value(thread, column);
                if (ImGui::TableNextColumn() && value)
                    ImGui::TextUnformatted(std::to_string(*value).c_str());
            }
        }
    }
}

} // namespace

void draw_threads(Ui& ui) {
    const Derived<ThreadList>& derived = ui.state.thread_list;
    draw_filter(ui, derived.value);
    if (!ready(ui, derived, derived.value != nullptr)) return;

    const ThreadList& list = *derived.value;
    std::string count = number_words(std::ssize(list.rows)) + " of " +
                        counted(std::ssize(list.outcome->run.trace.threads), "thread");
    if (list.rows.size() > most_table_rows)
        count += ". The first " + number_words(most_table_rows) + " are listed; the CSV has all.";
    remark(ui, count);

    const std::size_t columns = std::min(list.table.columns().size(), most_table_columns);
    const FontScope font(viz::Face::text, small_size);
    if (!ImGui::BeginTable("threads", static_cast<int>(columns),
                           ImGuiTableFlags_ScrollX | ImGuiTableFlags_ScrollY |
                               ImGuiTableFlags_Sortable | ImGuiTableFlags_RowBg |
                               ImGuiTableFlags_BordersInnerV | ImGuiTableFlags_NoSavedSettings))
        return;
    draw_headers(ui, list.table, columns);
    draw_rows(ui, list, columns);
    ImGui::EndTable();
}

} // namespace gridlens::window
