#include "core/trace/layout.hpp"

#include <tuple>
#include <utility>

namespace gridlens {
namespace {

/// The quotient, rounded down, and a remainder that is never negative.
std::pair<std::int64_t, std::int64_t> divided(std::int64_t value, std::int64_t divisor) {
    const std::int64_t quotient = value / divisor - (value % divisor < 0 ? 1 : 0);
    return {quotient, value - quotient * divisor};
}

} // namespace

Layout Layout::dense(ElementType type, Indices extents, Order order) {
    Layout layout{type, extents.size() == 1 ? Order::row : order, extents};
    layout.pitch_elements = layout.line_length();
    return layout;
}

std::int64_t Layout::element_by_columns(Cell cell) const {
    if (rank() <= 2) return cell.column * pitch_elements + cell.row;
    const auto [slice, row] = divided(cell.row, slice_rows());
    return (slice * columns() + cell.column) * pitch_elements + row;
}

Cell Layout::cell_at(std::int64_t element) const {
    if (rank() == 1 || pitch_elements == 0) return {0, element};
    const auto [line, along] = divided(element, pitch_elements);
    if (order == Order::row) return {line, along};
    if (rank() == 2) return {along, line};
    const auto [slice, column] = divided(line, columns());
    return {slice * slice_rows() + along, column};
}

Indices Layout::indices_of(Cell cell) const {
    Indices indices = extents;
    indices[rank() - 1] = cell.column;
    if (rank() == 1) return indices;
    indices[0] = cell.row;
    for (std::size_t axis = rank() - 2; axis > 0; --axis)
        std::tie(indices[0], indices[axis]) = divided(indices[0], extents[axis]);
    return indices;
}

Cell Layout::cell_of(const Indices& indices) const {
    Cell cell{0, indices.back()};
    for (std::size_t axis = 0; axis + 1 < rank(); ++axis)
        cell.row = cell.row * extents[axis] + indices[axis];
    return cell;
}

} // namespace gridlens
