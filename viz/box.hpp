// A rectangle of cells, and the little arithmetic that heatmaps need on cells.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/trace/layout.hpp"

namespace gridlens {

constexpr Cell operator+(Cell a, Cell b) { return {a.row + b.row, a.column + b.column}; }
constexpr Cell operator-(Cell a, Cell b) { return {a.row - b.row, a.column - b.column}; }
constexpr Cell operator*(Cell a, std::int64_t times) { return {a.row * times, a.column * times}; }

} // namespace gridlens

namespace gridlens::viz {

/// Rounded down, also below zero.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr Cell transposed(Cell cell) { return {cell.column, cell.row}; }

/// From `first` up to, but not including, `end`.
struct Box {
    Cell first;
    Cell end;

    bool operator==(const Box&) const = default;

    [[nodiscard]] std::int64_t rows() const { return end.row - first.row; }
    [[nodiscard]] std::int64_t columns() const { return end.column - first.column; }
    [[nodiscard]] Cell size() const { return end - first; }
    [[nodiscard]] bool empty() const { return rows() <= 0 || columns() <= 0; }

    [[nodiscard]] bool contains(Cell cell) const {
        return cell.row >= first.row && cell.row < end.row && cell.column >= first.column &&
               cell.column < end.column;
    }
};

constexpr Box box_of(Cell cell) { return {cell, cell + Cell{1, 1}}; }
constexpr Box shifted(const Box& box, Cell by) { return {box.first + by, box.end + by}; }
constexpr Box transposed(const Box& box) { return {transposed(box.first), transposed(box.end)}; }

constexpr Box overlap(const Box& a, const Box& b) {
    return {{std::max(a.first.row, b.first.row), std::max(a.first.column, b.first.column)},
            {std::min(a.end.row, b.end.row), std::min(a.end.column, b.end.column)}};
}

constexpr Box hull(const Box& a, const Box& b) {
    return {{std::min(a.first.row, b.first.row), std::min(a.first.column, b.first.column)},
            {std::max(a.end.row, b.end.row), std::max(a.end.column, b.end.column)}};
}

} // namespace gridlens::viz
