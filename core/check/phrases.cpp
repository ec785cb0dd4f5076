#include "core/check/phrases.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "core/check/words.hpp"

namespace gridlens {
namespace {

constexpr std::size_t max_cause_lines = 3;
constexpr std::size_t max_listed_runs = 4;

/// How many cells from the start of `cells` fill a rectangle.
std::size_t run_length(std::span<const BufferCell> cells) {
    const auto fills = [&](std::size_t width) {
        const auto [buffer, corner] = cells.front();
        std::size_t length = 0;
        while (length < cells.size() &&
               cells[length] == BufferCell{buffer,
                                           {corner.row + std::int64_t(length / width),
                                            corner.column + std::int64_t(length % width)}})
            ++length;
        return length;
    };
    const std::size_t width = fills(cells.size());
    return fills(width) / width * width;
}

std::string range_words(std::int64_t first, std::int64_t last) {
    return first == last ? fmt::format("[{}]", first) : fmt::format("[{}..{}]", first, last);
}

} // namespace

std::string listed(std::vector<std::string> items) {
    std::set<std::string> seen;
    std::erase_if(items, [&](const std::string& item) { return !seen.insert(item).second; });
    std::string text;
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
        text += items[index];
    }
    return text;
}

std::string line_words(const SourceLine& where, const SourceLine& from) {
    return where.file == from.file ? fmt::format("line {}", where.line) : to_string(where);
}

std::string lines_words(std::span<const SourceLine> lines) {
    std::set<int> numbers;
    for (const SourceLine& where : lines) numbers.insert(where.line);
    std::vector<std::string> items;
    items.reserve(numbers.size());
    for (const int number : numbers) items.push_back(std::to_string(number));
    return (numbers.size() == 1 ? "line " : "lines ") + listed(std::move(items));
}

std::string cells_words(std::span<const Buffer> buffers, std::span<const BufferCell> cells) {
    std::vector<std::string> runs;
    while (!cells.empty() && runs.size() < max_listed_runs) {
        const Buffer& buffer = buffers[cells.front().buffer];
        const Layout& layout = buffer.layout;
        const auto in_first_slice = [&](const BufferCell& one) {
            return layout.rank() <= 2 || one.cell.row / layout.slice_rows() ==
                                             cells.front().cell.row / layout.slice_rows();
        };
        const std::size_t length =
            run_length({cells.begin(), std::ranges::find_if_not(cells, in_first_slice)});
        const Indices first = layout.indices_of(cells.front().cell);
        const Indices last = layout.indices_of(cells[length - 1].cell);
        std::string& run = runs.emplace_back(buffer.name);
        for (std::size_t axis = 0; axis < layout.rank(); ++axis)
            run += range_words(first[axis], last[axis]);
        cells = cells.subspan(length);
    }
    if (!cells.empty()) runs.push_back(counted(std::ssize(cells), "more cell"));
    return listed(std::move(runs));
}

std::string line_noun(const Layout& layout) {
    return layout.order == Order::row ? "row" : "column";
}

std::string capitalized(std::string text) {
    if (!text.empty())
        text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

void add_lines(Cause& cause, const std::vector<SourceLine>& lines) {
    for (const SourceLine& where : lines)
        if (where.line > 0 && cause.lines.size() < max_cause_lines &&
            std::ranges::count(cause.lines, where) == 0)
            cause.lines.push_back(where);
}

} // namespace gridlens
