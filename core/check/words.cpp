#include "core/check/words.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridlens {
namespace {

struct KindWords {
    FindingKind kind;
    std::string_view name, title, advice;
};

constexpr auto kind_words = std::to_array<KindWords>({
    {FindingKind::launch_refused, "launch-refused", "Launch refused",
     "Change the launch. A program that ignores cudaGetLastError() goes on as if the kernel had "
     "run."},
    {FindingKind::unwritten, "unwritten", "Cells never written",
     "Check that the grid covers the whole output, and that each thread stores to its own cell."},
    {FindingKind::wrong_value, "wrong-value", "Wrong values",
     "Compare the input cells that fed one wrong cell with those that it ought to read."},
    {FindingKind::out_of_bounds_read, "out-of-bounds-read", "Read out of bounds",
     "Guard the read with the matrix's own extents, and check the row length in its index."},
    {FindingKind::out_of_bounds_write, "out-of-bounds-write", "Write out of bounds",
     "Guard the store with the matrix's own extents, and check the row length in its index."},
    {FindingKind::padding_read, "padding-read", "Read of padding",
     "Step through a pitched buffer by its own pitch, and stop at the end of the data."},
    {FindingKind::padding_write, "padding-write", "Write to padding",
     "Step through a pitched buffer by its own pitch, and stop at the end of the data."},
    {FindingKind::input_overwritten, "input-overwritten", "Input overwritten",
     "Check the order of the arguments, and declare the inputs const."},
    {FindingKind::misaligned, "misaligned", "Misaligned access",
     "Use the wide access only where the address is a multiple of its width, or pad each row to "
     "one."},
    {FindingKind::write_race, "write-race", "Race in global memory",
     "Give each cell to one thread, or combine the threads' parts with an atomic operation."},
    {FindingKind::uninitialized_read, "uninitialized-read", "Read of uninitialized memory",
     "Write the cell before reading it: start a sum from zero, and fill the whole of a tile."},
    {FindingKind::shared_race, "shared-race", "Race in shared memory",
     "Put __syncthreads() between the two accesses, or give each thread a cell of its own."},
    {FindingKind::shared_out_of_bounds, "shared-out-of-bounds", "Shared memory overrun",
     "Match the array to the block's size. An extern array has only the bytes that the launch "
     "asks for."},
    {FindingKind::barrier_divergence, "barrier-divergence", "Barrier divergence",
     "Let every thread reach the barriers and calls that count on it, and guard only the loads and "
     "stores."},
    {FindingKind::assertion, "assertion", "Assertion failed",
     "Check the values that this thread was given."},
    {FindingKind::timeout, "timeout", "Endless loop",
     "Check the loop's condition and step. If it does end, raise --step-budget."},
    {FindingKind::partial_copy, "partial-copy", "Partial copy",
     "Give the size in bytes: the number of elements times the sizeof of their type."},
    {FindingKind::invalid_call, "invalid-call", "Invalid call",
     "Check the call's arguments, and any error that it returns."},
});
static_assert(kind_words.size() == static_cast<std::size_t>(FindingKind::invalid_call) + 1);

const KindWords& words_of(FindingKind kind) {
    return *std::ranges::find(kind_words, kind, &KindWords::kind);
}

std::string index_words(Dim3 index, Dim3 extents) {
    if (extents.z > 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
    if (extents.y > 1) return fmt::format("({}, {})", index.x, index.y);
    return fmt::to_string(index.x);
}

/// "rows 3 and 8 to 12", of the entries that equal `wanted`; nothing for over three stretches.
std::string stretch_words(std::string_view noun, std::span<const std::int64_t> entries,
                          std::int64_t wanted) {
    std::vector<std::string> stretches;
    for (auto from = std::ranges::find(entries, wanted); from != entries.end();) {
        if (stretches.size() == 3) return {};
        const auto end = std::find_if(from, entries.end(), [&](auto n) { return n != wanted; });
        const auto first = from - entries.begin(), last = end - entries.begin() - 1;
        stretches.push_back(first == last ? fmt::to_string(first)
                                          : fmt::format("{} to {}", first, last));
        from = std::find(end, entries.end(), wanted);
    }
    if (stretches.empty()) return {};
    return fmt::format("{}{} {}", noun, std::ranges::count(entries, wanted) == 1 ? "" : "s",
                       fmt::join(stretches, ", "));
}

/// For a tensor, the least box around the cells: "[1..2][*][8]" if they fill it, else "within"
/// that.
std::string box_words(const Layout& layout, const CellResults& cells, CellState state) {
    Indices first = layout.extents, last;
    while (last.size() < layout.rank()) last.push_back(0);
    for (std::size_t number = 0; number < cells.states.size(); ++number) {
        if (cells.states[number] != state) continue;
        const Indices at = layout.indices_of(layout.cell_numbered(number));
        for (std::size_t axis = 0; axis < at.size(); ++axis) {
            first[axis] = std::min(first[axis], at[axis]);
            last[axis] = std::max(last[axis], at[axis]);
        }
    }
    std::string box;
    std::int64_t volume = 1;
    for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
        const std::int64_t length = last[axis] - first[axis] + 1;
        volume *= length;
        box += length == 1                      ? fmt::format("[{}]", first[axis])
               : length == layout.extents[axis] ? "[*]"
                                                : fmt::format("[{}..{}]", first[axis], last[axis]);
    }
    if (volume == layout.cells()) return {};
    return volume == std::ranges::count(cells.states, state) ? "all of " + box : "within " + box;
}

} // namespace

std::string_view name_of(FindingKind kind) { return words_of(kind).name; }
std::string_view title_of(FindingKind kind) { return words_of(kind).title; }
std::string_view advice_for(FindingKind kind) { return words_of(kind).advice; }

std::optional<FindingKind> finding_kind_named(std::string_view name) {
    const auto* found = std::ranges::find(kind_words, name, &KindWords::name);
    return found == kind_words.end() ? std::nullopt : std::optional(found->kind);
}

std::string_view name_of(CellState state) {
    constexpr std::array names{"right", "wrong", "unwritten", "unchecked"};
    return names[static_cast<std::size_t>(state)];
}

std::string_view name_of(Verdict verdict) {
    constexpr std::array names{"pass", "fail", "error", "unchecked"};
    return names[static_cast<std::size_t>(verdict)];
}

std::string number_words(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string name_words(std::string_view name) {
    // What has a space in it, as "local memory" has, is no name from the source.
    const bool wordlike = !name.empty() && name.front() >= 'a' && name.front() <= 'z' &&
                          name.find(' ') == std::string_view::npos;
    return wordlike ? fmt::format("`{}`", name) : std::string(name);
}

std::string counted(std::int64_t count, std::string_view noun) {
    const std::string_view plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
    return fmt::format("{} {}{}", number_words(count), noun, count == 1 ? "" : plural);
}

std::string value_words(Number value, ElementType type) {
    const ElementTraits& traits = traits_of(type);
    if (!std::isfinite(value)) return fmt::to_string(static_cast<double>(value));
    if (!traits.is_real()) return fmt::format("{:.0f}", std::trunc(value));
    const Number stored = traits.rounded(value);
    for (int digits = 1;; ++digits) {
        const double brief = std::strtod(fmt::format("{:.{}g}", stored, digits).c_str(), nullptr);
        if (traits.rounded(brief) == stored) return fmt::to_string(brief);
    }
}

std::string cell_words(const Buffer& buffer, Cell cell) {
    return fmt::format("{}[{}]", buffer.name, fmt::join(buffer.layout.indices_of(cell), "]["));
}

std::string region_words(const Layout& layout, const CellResults& cells, CellState state) {
    const auto columns = static_cast<std::size_t>(layout.columns());
    std::vector<std::int64_t> in_row(static_cast<std::size_t>(layout.rows())), in_column(columns);
    std::int64_t total = 0;
    for (std::size_t row = 0; row < in_row.size(); ++row)
        for (std::size_t column = 0; column < columns; ++column)
            if (cells.states[row * columns + column] == state)
                ++in_row[row], ++in_column[column], ++total;
    if (total == 0 || total == layout.cells()) return {};
    if (layout.rank() == 1) return stretch_words("cell", in_column, 1);

    if (layout.rank() > 2) return box_words(layout, cells, state);

    const std::int64_t whole_rows = std::ranges::count(in_row, layout.columns());
    const std::int64_t whole_columns = std::ranges::count(in_column, layout.rows());
    if (total == whole_rows * layout.columns())
        return stretch_words("row", in_row, layout.columns());
    if (total == whole_columns * layout.rows())
        return stretch_words("column", in_column, layout.rows());

    // Either whole rows and whole columns, or the cells where some rows and columns cross.
    const std::int64_t widest = std::ranges::max(in_row), tallest = std::ranges::max(in_column);
    const bool bands =
        total == layout.cells() - (layout.rows() - whole_rows) * (layout.columns() - whole_columns);
    if (!bands && total != widest * tallest) return {};
    if (!bands && (std::ranges::count(in_row, widest) != tallest ||
                   std::ranges::count(in_column, tallest) != widest))
        return {};
    const std::string rows = stretch_words("row", in_row, widest);
    const std::string across = stretch_words("column", in_column, tallest);
    if (rows.empty() || across.empty()) return {};
    return bands ? rows + " and " + across : across + " of " + rows;
}

std::string block_words(const Launch& launch, std::int64_t block) {
    return "block " + index_words(launch.grid.index_at(block), launch.grid);
}

std::string thread_words(const Launch& launch, ThreadId thread) {
    return fmt::format("thread {} of {}", index_words(launch.thread_index(thread), launch.block),
                       block_words(launch, thread / launch.block.count()));
}

std::string tally_words(const CellResults& cells) {
    std::vector<std::string> parts;
    for (const auto& [state, count] : {std::pair(CellState::right, cells.right),
                                       {CellState::wrong, cells.wrong},
                                       {CellState::unchecked, cells.unchecked},
                                       {CellState::unwritten, cells.unwritten}})
        if (count > 0) parts.push_back(fmt::format("{} {}", number_words(count), name_of(state)));
    return fmt::to_string(fmt::join(parts, ", "));
}

std::string summary_of(const Report& report) {
    std::string text =
        report.failed() ? counted(std::ssize(report.findings), "finding") : "no findings";
    if (report.verdict() == Verdict::unchecked) text += ", but values were not judged";
    if (report.verdict() == Verdict::pass && report.waived) text.append(", ").append(accesses_only);
    return report.cells() ? text + "; cells: " + tally_words(*report.cells()) : text;
}

} // namespace gridlens
