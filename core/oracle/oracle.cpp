#include "core/oracle/oracle.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/bands.hpp"

namespace gridlens {

Values values_of(const Layout& layout, std::span<const std::byte> content) {
    const std::int64_t bytes = bytes_of(layout.type);
    std::vector<std::byte> cells(static_cast<std::size_t>(layout.cells() * bytes));
    for_each_row(layout.rows(), layout.columns(), [&](std::int64_t row) {
        for (Cell cell{row, 0}; cell.column < layout.columns(); ++cell.column)
            std::copy_n(content.begin() + layout.element_at(cell) * bytes, bytes,
                        cells.begin() + (row * layout.columns() + cell.column) * bytes);
    });
    return {layout.type, SharedArray<std::byte>(std::move(cells))};
}

bool holds_whole_numbers(const Layout& layout, std::span<const std::byte> content) {
    for (std::int64_t line = 0; line < layout.lines() && traits_of(layout.type).is_real(); ++line)
        for (std::int64_t along = 0; along < layout.line_length(); ++along)
            if (const double value =
                    load_element(layout.type, content, line * layout.pitch_elements + along);
                value != std::trunc(value))
                return false;
    return true;
}

const Expected* Oracle::expected_of(std::string_view buffer) const {
    const auto found = std::ranges::find_if(
        results, [&](const Expected& result) { return buffers[result.buffer].name == buffer; });
    return found == results.end() ? nullptr : &*found;
}

} // namespace gridlens
