// How a tensor lies in memory: the one place that turns indices, cells and elements into each
// other. A tensor is a stack of slices, each the matrix of its last two extents. A cell is a row
// and a column of that stack. An element is a place in the allocation, padding included.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <initializer_list>

#include "core/trace/element.hpp"

namespace gridlens {

inline constexpr std::size_t max_rank = 5;

/// One number for each dimension, the outermost first: a shape, or a place in one.
class Indices {
public:
    Indices() = default;
    Indices(std::initializer_list<std::int64_t> values) {
        for (const std::int64_t value : values) push_back(value);
    }
    bool operator==(const Indices&) const = default;

    void push_back(std::int64_t value) { values_.at(size_++) = value; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const std::int64_t* begin() const { return values_.data(); }
    [[nodiscard]] const std::int64_t* end() const { return begin() + size_; }
    [[nodiscard]] std::int64_t back() const { return values_[size_ - 1]; }
    std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
    std::int64_t& operator[](std::size_t axis) { return values_[axis]; }

private:
    std::array<std::int64_t, max_rank> values_{};
    std::size_t size_ = 0;
};

/// Within each slice. The slices themselves follow each other, as in a strided batch.
enum class Order : std::uint8_t { row, column };

struct Cell {
    std::int64_t row = 0;
    std::int64_t column = 0;
    auto operator<=>(const Cell&) const = default;
};

/// A line is what lies contiguously: a row in row order, a slice's column in column order.
/// A one-dimensional buffer is a single row. Several slices in column order have no padding.
struct Layout {
    ElementType type = ElementType::float32;
    Order order = Order::row;
    Indices extents{0, 0};
    std::int64_t pitch_elements = 0; ///< from one line to the next; line_length() when dense

    static Layout dense(ElementType type, Indices extents, Order order = Order::row);
    bool operator==(const Layout&) const = default;

    [[nodiscard]] std::size_t rank() const { return extents.size(); }
    [[nodiscard]] std::int64_t slices() const {
        std::int64_t count = 1;
        for (std::size_t axis = 0; axis + 2 < rank(); ++axis) count *= extents[axis];
        return count;
    }
    [[nodiscard]] std::int64_t slice_rows() const { return rank() < 2 ? 1 : extents[rank() - 2]; }
    [[nodiscard]] std::int64_t rows() const { return slices() * slice_rows(); }
    [[nodiscard]] std::int64_t columns() const { return extents.back(); }
    [[nodiscard]] std::int64_t cells() const { return rows() * columns(); }

    [[nodiscard]] std::int64_t lines() const {
        return order == Order::row ? rows() : slices() * columns();
    }
    [[nodiscard]] std::int64_t line_length() const {
        return order == Order::row ? columns() : slice_rows();
    }
    [[nodiscard]] std::int64_t elements() const { return lines() * pitch_elements; }
    [[nodiscard]] std::int64_t size_bytes() const { return elements() * bytes_of(type); }
    [[nodiscard]] std::int64_t pitch_bytes() const { return pitch_elements * bytes_of(type); }
    [[nodiscard]] bool padded() const { return pitch_elements > line_length(); }

    /// How many elements before the start and past the end a trace has marks for.
    [[nodiscard]] std::int64_t margin_elements() const {
        return std::clamp<std::int64_t>(elements(), 1 << 12, 1 << 20);
    }

    [[nodiscard]] bool contains(Cell cell) const {
        return cell.row >= 0 && cell.row < rows() && cell.column >= 0 && cell.column < columns();
    }
    [[nodiscard]] std::int64_t element_at(Cell cell) const {
        return order == Order::row ? cell.row * pitch_elements + cell.column
                                   : element_by_columns(cell);
    }
    /// Continues the tensor in every direction: contains() is false for padding and beyond.
    [[nodiscard]] Cell cell_at(std::int64_t element) const;

    /// The cell's place in logical order: row by row, with no padding.
    [[nodiscard]] std::size_t number_of(Cell cell) const {
        return static_cast<std::size_t>(cell.row * columns() + cell.column);
    }
    [[nodiscard]] Cell cell_numbered(std::size_t number) const {
        const auto at = static_cast<std::int64_t>(number);
        return {at / columns(), at % columns()};
    }

    /// Of a cell that lies before or past the tensor, it is the first index that is out of range.
    [[nodiscard]] Indices indices_of(Cell cell) const;
    [[nodiscard]] Cell cell_of(const Indices& indices) const;

private:
    [[nodiscard]] std::int64_t element_by_columns(Cell cell) const;
};

} // namespace gridlens
