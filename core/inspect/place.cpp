#include "core/inspect/place.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/ptx/code_map.hpp"

namespace gridlens::inspect {
namespace {

constexpr std::int64_t unshaped_element_bytes = 4;
constexpr std::int64_t unshaped_columns = 32;

std::int64_t floor_quotient(std::int64_t dividend, std::int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

/// How many cells one of the array's own elements is drawn as: a struct or a vector goes by words.
std::int64_t cells_per_item(const ptx::Region& region) {
    const bool compound =
        region.element_bytes > 8 && region.element_bytes % unshaped_element_bytes == 0;
    return compound ? region.element_bytes / unshaped_element_bytes : 1;
}

/// The outermost subscript takes whatever is left, so an overrun shows as one.
std::string subscripts(const ptx::Region& region, const ArrayShape& shape, std::int64_t element) {
    const std::int64_t cells = cells_per_item(region);
    std::int64_t item = floor_quotient(element, cells);
    std::string inner = cells > 1 ? fmt::format(", word {}", element - item * cells) : "";
    if (region.extents.empty() && shape.elements == cells && item == 0) return inner;
    for (const std::int64_t extent : region.extents | std::views::drop(1) | std::views::reverse) {
        if (extent < 1) break;
        const std::int64_t outer = floor_quotient(item, extent);
        inner.insert(0, fmt::format("[{}]", item - outer * extent));
        item = outer;
    }
    return fmt::format("[{}]{}", item, inner);
}

} // namespace

ArrayShape shape_of(const ptx::Region& region, const Launch& launch) {
    const std::int64_t cells = cells_per_item(region);
    ArrayShape shape{region.element_bytes > 0 ? region.element_bytes / cells
                                              : unshaped_element_bytes};
    const std::int64_t size_bytes =
        region.dynamic ? launch.dynamic_shared_bytes : region.size_bytes;
    shape.elements = (size_bytes + shape.element_bytes - 1) / shape.element_bytes;
    const std::int64_t columns = region.extents.size() > 1
                                     ? region.extents.back() * cells
                                     : std::min(shape.elements, unshaped_columns);
    shape.columns = std::max<std::int64_t>(columns, 1);
    return shape;
}

Place place_of(const ptx::Program& program, const Launch& launch, std::uint64_t address) {
    Place place{.byte_offset = byte_offset_of(address)};
    const std::uint32_t window = window_of(address);
    if (const std::size_t index = window - first_buffer_window; index < launch.buffers.size()) {
        const Layout& layout = launch.buffers[index].layout;
        place.space = Space::global;
        place.buffer = index;
        place.element_bytes = bytes_of(layout.type);
        place.element = floor_quotient(place.byte_offset, place.element_bytes);
        place.cell = layout.cell_at(place.element);
        if (place.element >= 0 && place.element < layout.elements())
            place.fit = layout.contains(place.cell) ? Place::Fit::inside : Place::Fit::padding;
    } else if (const std::size_t at = window - first_region_window; at < program.regions.size()) {
        const ArrayShape shape = shape_of(program.regions[at], launch);
        place.space = program.regions[at].space;
        place.region = at;
        place.element_bytes = shape.element_bytes;
        place.element = floor_quotient(place.byte_offset, place.element_bytes);
        place.cell.row = floor_quotient(place.element, shape.columns);
        place.cell.column = place.element - place.cell.row * shape.columns;
        if (place.element >= 0 && place.element < shape.elements) place.fit = Place::Fit::inside;
    }
    return place;
}

std::optional<std::size_t> shared_region_at(const ptx::Program& program, std::uint64_t address) {
    const auto region = ptx::region_at(program, address);
    return region && program.regions[*region].space == Space::shared ? region : std::nullopt;
}

std::int64_t row_bytes_at(const ptx::Program& program, const Launch& launch,
                          std::uint64_t address) {
    const Place place = place_of(program, launch, address);
    std::int64_t elements = 0;
    if (place.buffer) elements = launch.buffers[*place.buffer].layout.pitch_elements;
    if (place.region && program.regions[*place.region].extents.size() > 1)
        elements = shape_of(program.regions[*place.region], launch).columns;
    return elements > 0 ? elements * place.element_bytes
                        : unshaped_columns * unshaped_element_bytes;
}

SourceLine line_in_kernel(const ptx::Program& program, ptx::Location where) {
    if (where.called_from_line != 0) where = {program.declared.file, where.called_from_line};
    return program.source_line(where.line != 0 ? where : program.declared);
}

std::string memory_name(const ptx::Program& program, const Launch& launch, const Place& place) {
    if (place.buffer) return launch.buffers[*place.buffer].name;
    return place.region ? program.regions[*place.region].name : "a wild pointer";
}

std::string to_string(const ptx::Program& program, const Launch& launch, const Place& place) {
    std::string name = memory_name(program, launch, place);
    if (place.region) {
        const ptx::Region& region = program.regions[*place.region];
        name += subscripts(region, shape_of(region, launch), place.element);
    } else if (place.buffer) {
        for (const std::int64_t index : launch.buffers[*place.buffer].layout.indices_of(place.cell))
            name += fmt::format("[{}]", index);
    }
    return name;
}

} // namespace gridlens::inspect
