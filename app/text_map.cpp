#include "app/text_map.hpp"

#include <array>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/check/words.hpp"

namespace gridlens::app {
namespace {

constexpr std::int64_t max_map_rows = 40, max_map_columns = 72;

struct Symbol {
    std::string_view character;
    Style style;
};

/// By CellState, and then for a raced cell.
constexpr std::array<Symbol, 5> symbols{{{".", Style::good},
                                         {"X", Style::bad},
                                         {"-", Style::odd},
                                         {"o", Style::plain},
                                         {"!", Style::racy}}};
constexpr std::size_t raced_symbol = symbols.size() - 1;

} // namespace

void add_cell_map(Text& text, const Layout& layout, const CellResults& cells) {
    if (layout.rows() + layout.slices() - 1 > max_map_rows || layout.columns() > max_map_columns)
        return;
    // Characters are twice as tall as wide, so cells are spaced out where there is room.
    const std::string_view gap = 2 * layout.columns() <= max_map_columns ? " " : "";
    constexpr std::int64_t label_step = 4;

    std::string ruler;
    for (std::int64_t column = 0; column < layout.columns(); column += label_step) {
        ruler.resize(static_cast<std::size_t>(column) * (gap.size() + 1), ' ');
        ruler += fmt::to_string(column);
    }
    text.lines(ruler, 5, Style::faint);

    std::set<std::size_t> used;
    for (std::int64_t row = 0; row < layout.rows(); ++row) {
        if (layout.rank() > 2 && row % layout.slice_rows() == 0) {
            const Indices first = layout.indices_of({row, 0});
            text.lines(fmt::format("[{}]", fmt::join(first.begin(), first.end() - 2, "][")), 5,
                       Style::faint);
        }
        text.add(fmt::format("{:4} ", row % layout.slice_rows()), Style::faint);
        for (std::int64_t column = 0; column < layout.columns(); ++column) {
            const auto at = static_cast<std::size_t>(row * layout.columns() + column);
            const bool raced = !cells.raced.empty() && cells.raced[at] != 0;
            const std::size_t symbol =
                raced ? raced_symbol : static_cast<std::size_t>(cells.states[at]);
            used.insert(symbol);
            text.add(column == 0 ? "" : gap).add(symbols[symbol].character, symbols[symbol].style);
        }
        text.add("\n");
    }

    text.add("  ");
    for (const std::size_t symbol : used)
        text.add("   ")
            .add(symbols[symbol].character, symbols[symbol].style)
            .add(" ")
            .add(symbol == raced_symbol ? "raced" : name_of(static_cast<CellState>(symbol)));
    text.add("\n");
}

} // namespace gridlens::app
