// A parallel loop over a matrix, in pieces large enough to be worth a thread.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/parallel.hpp"

namespace gridlens {

/// Calls `body(row)` for every row. A small matrix stays on the caller's thread.
void for_each_row(std::int64_t rows, std::int64_t columns, const auto& body) {
    constexpr std::int64_t band_cells = 1 << 16;
    const std::int64_t band_rows = band_cells / std::max<std::int64_t>(columns, 1) + 1;
    parallel_for(static_cast<std::size_t>((rows + band_rows - 1) / band_rows),
                 [&](std::size_t band) {
                     const std::int64_t first = static_cast<std::int64_t>(band) * band_rows;
                     const std::int64_t end = std::min(rows, first + band_rows);
                     for (std::int64_t row = first; row < end; ++row) body(row);
                 });
}

/// Calls `body(row, column)` for every cell. A long row is shared out too.
void for_each_cell(std::int64_t rows, std::int64_t columns, const auto& body) {
    constexpr std::int64_t stretch = 1 << 12;
    const std::int64_t across = (columns + stretch - 1) / stretch;
    for_each_row(rows * across, std::min(columns, stretch), [&](std::int64_t piece) {
        const std::int64_t row = piece / across, first = piece % across * stretch;
        for (std::int64_t column = first; column < std::min(columns, first + stretch); ++column)
            body(row, column);
    });
}

} // namespace gridlens
