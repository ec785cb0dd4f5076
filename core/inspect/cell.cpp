#include "core/inspect/cell.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/inspect/dataflow.hpp"

namespace gridlens {
namespace {

std::string verdict_sentence(const Run& run, const CellExplanation& explanation) {
    const CellResults& cells = *run.report.cells;
    const Buffer& buffer = run.launch.buffers[cells.buffer];
    const Layout& layout = buffer.layout;
    const Cell cell = explanation.cell;
    const auto index = static_cast<std::size_t>(cell.row * layout.columns + cell.column);
    const std::string name = cell_words(buffer, cell);
    if (explanation.writer == no_thread) return fmt::format("No thread wrote {}.", name);

    const double value = load_element(layout.type, run.trace.buffers[cells.buffer].content.span(),
                                      layout.element_at(cell));
    std::string text = fmt::format("{} is {}", name, value_words(value, layout.type));
    if (cells.states[index] == CellState::right) text += ", which is right";
    if (cells.states[index] == CellState::wrong)
        text += ", but should be " + value_words(cells.expected[index], layout.type);
    text += ". It was written by " + thread_words(run.launch, explanation.writer);
    if (explanation.store.line > 0) text += fmt::format(" on line {}", explanation.store.line);
    const bool raced = !cells.raced.empty() && cells.raced[index] != 0;
    return text + (raced ? ", in a race: what follows is one way that it can go." : ".");
}

/// One sentence for each buffer that fed the cell, or ought to have.
std::string buffer_sentence(const Run& run, const CellExplanation& explanation,
                            std::size_t buffer) {
    std::vector<BufferCell> fed;
    std::vector<BufferCell> repeated;
    std::vector<SourceLine> loads;
    for (const Feed& feed : explanation.fed) {
        if (feed.from.buffer != buffer) continue;
        fed.push_back(feed.from);
        if (feed.times > 1) repeated.push_back(feed.from);
        loads.push_back(feed.where);
    }
    std::vector<BufferCell> due = explanation.due;
    std::erase_if(due, [&](const BufferCell& cell) { return cell.buffer != buffer; });
    if (fed.empty())
        return due.empty() ? "" : "It ought to read " + cells_words(run.launch, due) + ".";

    std::string text =
        fmt::format("It was fed by {} ({})", cells_words(run.launch, fed), lines_words(loads));
    if (fed == due)
        text += repeated.empty() ? ", as it ought to be" : ", which are the right cells";
    else if (!due.empty())
        text += ", but ought to read " + cells_words(run.launch, due);
    else if (run.formula)
        text += ", which the formula does not read";
    const Layout& layout = run.launch.buffers[buffer].layout;
    const auto strays = std::ranges::count_if(
        fed, [&](const BufferCell& from) { return !layout.contains(from.cell); });
    if (strays > 0) text += fmt::format("; {} lay outside the matrix", number_words(strays));
    if (!repeated.empty())
        text += fmt::format("; {} counted more than once", cells_words(run.launch, repeated));
    return text + ".";
}

} // namespace

CellExplanation explain_cell(const Run& run, Cell cell, const Control& control) {
    if (!run.report.cells) throw Error("there is no cell to explain: the launch has no output");
    const Buffer& output = run.launch.buffers[run.report.cells->buffer];
    const Layout& layout = output.layout;
    if (!layout.contains(cell))
        throw Error(fmt::format("there is no cell {}: the last one is {}", cell_words(output, cell),
                                cell_words(output, {layout.rows - 1, layout.columns - 1})));
    TracedCell traced = Dataflow(run, control).trace(cell);
    return std::move(static_cast<CellExplanation&>(traced));
}

std::string describe(const Run& run, const CellExplanation& explanation) {
    std::vector<std::string> lines{verdict_sentence(run, explanation)};
    for (std::size_t buffer = 0; buffer < run.launch.buffers.size(); ++buffer)
        lines.push_back(buffer_sentence(run, explanation, buffer));
    if (explanation.fed_by_junk)
        lines.emplace_back("It was also fed by shared or local memory that nothing had written.");
    if (!explanation.complete)
        lines.emplace_back(
            "More may have fed it: its blocks did too much to follow them to the end.");
    std::erase(lines, "");
    return fmt::format("{}", fmt::join(lines, "\n"));
}

} // namespace gridlens
