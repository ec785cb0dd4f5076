// What hovering over an element or a thread says.
#include <cmath>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "viz/subject.hpp"

namespace gridlens::viz {
namespace {

std::string indices_of(const ThreadRecord& record, const Launch& launch) {
    const auto tuple = [](const Dim3& extent, std::int64_t x, std::int64_t y, std::int64_t z) {
        return extent.z > 1 ? fmt::format("({}, {}, {})", x, y, z) : fmt::format("({}, {})", x, y);
    };
    return fmt::format("blockIdx {}  threadIdx {}",
                       tuple(launch.grid, record.block_x, record.block_y, record.block_z),
                       tuple(launch.block, record.thread_x, record.thread_y, record.thread_z));
}

std::string landing_of(const ThreadRecord& record, const Launch& launch) {
    if (record.stores == 0) return "nothing";
    const Buffer& buffer = launch.buffers[record.buffer];
    const Cell cell = buffer.layout.cell_at(record.element);
    if (buffer.layout.rank() > 2)
        return fmt::format("{}, at index {}", cell_words(buffer, cell), record.element);
    return fmt::format("row {}, column {}: {}[{}]", cell.row, cell.column, buffer.name,
                       record.element);
}

void add_own_coordinates(Tip& tip, const Subject& subject, ThreadId thread) {
    std::string text;
    for (const auto& index : {subject.report.coordinates.row, subject.report.coordinates.column}) {
        if (!index) continue;
        const VariableTrace& variable = subject.trace.variables[*index];
        if (variable.values[thread] == unassigned) continue;
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", variable.name,
                            variable.values[thread]);
    }
    if (!text.empty()) tip.facts.push_back({"its variables", text});
}

void add_writer(Tip& tip, const Subject& subject, std::string name, ThreadId thread) {
    const ThreadRecord& record = subject.trace.threads[thread];
    tip.facts.push_back({std::move(name), indices_of(record, subject.launch)});
    tip.facts.push_back(
        {record.stores > 1 ? "its first store" : "its store", landing_of(record, subject.launch)});
    add_own_coordinates(tip, subject, thread);
}

void add_values(Tip& tip, const Subject& subject, std::size_t buffer, std::int64_t element) {
    const Layout& layout = subject.launch.buffers[buffer].layout;
    const Number value =
        load_number(layout.type, subject.trace.buffers[buffer].content.span(), element);
    const bool junk = holds_junk(subject, buffer, element);
    tip.facts.push_back({"value", value_words(value, layout.type) + (junk ? ", junk" : "")});

    const CellResults* cells = subject.report.cells_of(buffer);
    const Cell cell = layout.cell_at(element);
    if (cells == nullptr || cells->expected.empty() || !layout.contains(cell)) return;
    const std::size_t number = layout.number_of(cell);
    const CellState state = cells->states[number];
    const Number expected = cells->expected[number];
    // Where the reference leaves a cell alone, what it holds there is junk too.
    tip.facts.push_back({"expected", state == CellState::unchecked ? "not judged"
                                     : state == CellState::right && junk
                                         ? "to be left alone"
                                         : value_words(expected, layout.type)});
    if (state != CellState::wrong) return;
    std::string error = fmt::format("{:.3g}", std::abs(value - expected));
    if (cells->tolerance[number] > 0)
        error += fmt::format(", where rounding explains {:.2g}", cells->tolerance[number]);
    tip.facts.push_back({"off by", error});
}

std::string element_title(const Buffer& buffer, std::int64_t element) {
    const Layout& layout = buffer.layout;
    const Cell cell = layout.cell_at(element);
    if (element < 0) return fmt::format("Before the start of {}", buffer.name);
    if (element >= layout.elements()) return fmt::format("Past the end of {}", buffer.name);
    if (layout.rank() != 2)
        return layout.contains(cell)
                   ? cell_words(buffer, cell)
                   : "Padding after " + cell_words(buffer, {cell.row, layout.columns() - 1});
    if (layout.contains(cell))
        return fmt::format("{}, row {}, column {}", buffer.name, cell.row, cell.column);
    return layout.order == Order::row
               ? fmt::format("Padding after row {} of {}", cell.row, buffer.name)
               : fmt::format("Padding after column {} of {}", cell.column, buffer.name);
}

std::string touches_of(std::uint8_t marks) {
    constexpr std::pair<std::uint8_t, const char*> names[]{
        {mark::read, "read"},
        {mark::read_uninitialized, "uninitialized"},
        {mark::written, "written"},
        {mark::atomic, "atomically"},
        {mark::raced, "in a race"}};
    std::string text;
    for (const auto& [bit, name] : names)
        if ((marks & bit) != 0) text += (text.empty() ? "" : ", ") + std::string(name);
    return text.empty() ? "not touched by this launch" : text;
}

} // namespace

Tip element_tip(const Subject& subject, std::size_t buffer, std::int64_t element) {
    const Layout& layout = subject.launch.buffers[buffer].layout;
    const BufferTrace& trace = subject.trace.buffers[buffer];
    const bool allocated = element >= 0 && element < layout.elements();
    const auto index = static_cast<std::size_t>(element);

    Tip tip{element_title(subject.launch.buffers[buffer], element)};
    if (allocated) add_values(tip, subject, buffer, element);
    tip.facts.push_back(
        {"index", fmt::format("{}, at byte {}", element, element * bytes_of(layout.type))});
    if (!subject.is_launch()) return tip; // the accesses of host code are not seen
    tip.facts.push_back({"was", touches_of(marks_at(layout, trace, element))});
    if (allocated && !trace.reads.empty())
        tip.facts.push_back({"reads", fmt::format("{}", trace.reads[index])});
    if (!allocated || trace.writes.empty() || trace.writes[index] == 0) return tip;

    if (trace.writes[index] > 1)
        tip.facts.push_back({"writes", std::to_string(trace.writes[index])});
    const bool several = trace.highest_writer[index] != trace.lowest_writer[index];
    add_writer(tip, subject, several ? "lowest writer" : "writer", trace.lowest_writer[index]);
    if (several) add_writer(tip, subject, "highest writer", trace.highest_writer[index]);
    return tip;
}

Tip thread_tip(const Subject& subject, ThreadId thread) {
    const ThreadRecord& record = subject.trace.threads[thread];
    Tip tip{indices_of(record, subject.launch)};
    tip.facts.push_back({"stored to", landing_of(record, subject.launch)});
    add_own_coordinates(tip, subject, thread);
    if ((record.deeds & deed::stray_read) != 0) tip.facts.push_back({"read", "outside a matrix"});
    if ((record.deeds & deed::stray_write) != 0) tip.facts.push_back({"wrote", "outside a matrix"});
    return tip;
}

} // namespace gridlens::viz
