#include "core/oracle/oracle.hpp"

#include <algorithm>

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

const Expected* Oracle::expected_of(std::string_view buffer) const {
    const auto found = std::ranges::find_if(
        results, [&](const Expected& result) { return buffers[result.buffer].name == buffer; });
    return found == results.end() ? nullptr : &*found;
}

} // namespace gridlens
