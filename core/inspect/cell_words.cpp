// describe() of cell.hpp.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/inspect/cell.hpp"

namespace gridlens {
namespace {

/// "launch 2, `flip`"
std::string launch_name(const Execution& execution, std::size_t launch) {
    return fmt::format("launch {}, {}", launch + 1,
                       name_words(execution.launches[launch].launch.kernel));
}

std::string verdict_sentence(const Execution& execution, const CellHistory& history) {
    const Run& run = execution.launches[history.shown_launch];
    const CellResults& cells = *run.report.cells_of(history.output);
    const Buffer& buffer = run.launch.buffers[cells.buffer];
    const Layout& layout = buffer.layout;
    const std::size_t index = layout.number_of(history.cell);
    const std::string name = cell_words(buffer, history.cell);
    if (history.writer == no_thread) return fmt::format("No thread wrote {}.", name);

    const Number value = load_number(layout.type, run.trace.buffers[cells.buffer].content.span(),
                                     layout.element_at(history.cell));
    std::string text = fmt::format("{} is {}", name, value_words(value, layout.type));
    if (cells.states[index] == CellState::right) text += ", which is right";
    if (cells.states[index] == CellState::wrong)
        text += ", but should be " + value_words(cells.expected[index], layout.type);
    text += ". It was written by " +
            thread_words(execution.launches[history.writer_launch].launch, history.writer);
    if (history.store.line > 0) text += fmt::format(" on line {}", history.store.line);
    if (execution.kind == Execution::Kind::host_function && execution.launches.size() > 1)
        text += ", in " + launch_name(execution, history.writer_launch);
    const bool raced = !cells.raced.empty() && cells.raced[index] != 0;
    return text + (raced ? ", in a race: what follows is one way that it can go." : ".");
}

/// One sentence for each buffer that fed the cell, or ought to have.
std::string buffer_sentence(const CellHistory& history, std::size_t buffer) {
    const auto words = [&](std::span<const BufferCell> cells) {
        return cells_words(history.buffers, cells);
    };
    std::vector<BufferCell> fed;
    std::vector<BufferCell> repeated;
    std::vector<SourceLine> loads;
    for (const Feed& feed : history.fed) {
        if (feed.from.buffer != buffer) continue;
        fed.push_back(feed.from);
        if (feed.times > 1) repeated.push_back(feed.from);
        loads.push_back(feed.where);
    }
    std::vector<BufferCell> due = history.due;
    std::erase_if(due, [&](const BufferCell& cell) { return cell.buffer != buffer; });
    if (fed.empty()) return due.empty() ? "" : "It ought to read " + words(due) + ".";

    std::string text = fmt::format("It was fed by {} ({})", words(fed), lines_words(loads));
    if (fed == due)
        text += repeated.empty() ? ", as it ought to be" : ", which are the right cells";
    else if (!due.empty())
        text += ", but ought to read " + words(due);
    else if (history.knows_due && history.complete)
        text += ", which it ought not to read";
    const Layout& layout = history.buffers[buffer].layout;
    const auto strays = std::ranges::count_if(
        fed, [&](const BufferCell& from) { return !layout.contains(from.cell); });
    if (strays > 0) text += fmt::format("; {} lay outside the matrix", number_words(strays));
    if (!repeated.empty()) text += fmt::format("; {} counted more than once", words(repeated));
    return text + ".";
}

} // namespace

std::string describe(const Execution& execution, const CellHistory& history) {
    constexpr std::size_t max_relays = 4;
    std::vector<std::string> lines{verdict_sentence(execution, history)};
    for (const auto& [launch, cells] : history.relays | std::views::take(max_relays))
        lines.push_back(fmt::format("It comes by way of {}, from {}.",
                                    cells_words(history.buffers, cells),
                                    launch_name(execution, launch)));
    if (history.relays.size() > max_relays)
        lines.push_back(fmt::format("Before those, it passes through {} more.",
                                    history.relays.size() - max_relays));
    for (std::size_t buffer = 0; buffer < history.buffers.size(); ++buffer)
        lines.push_back(buffer_sentence(history, buffer));
    if (history.fed_by_junk)
        lines.emplace_back("It was also fed by shared or local memory that nothing had written.");
    if (!history.complete)
        lines.emplace_back(
            execution.kind == Execution::Kind::host_function
                ? "More may have fed it: its way is too long to follow, or leads through host code."
                : "More may have fed it: its blocks did too much to follow them to the end.");
    std::erase(lines, "");
    return fmt::to_string(fmt::join(lines, "\n"));
}

} // namespace gridlens
