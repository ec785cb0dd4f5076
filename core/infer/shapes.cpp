#include "core/infer/shapes.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/case/expression.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::infer {
namespace {

/// The length of a row, if a step along some axis of the launch moves a store by one.
std::optional<std::int64_t> row_length_by_stores(const Run& run, std::size_t buffer) {
    const Launch& launch = run.launch;
    const ThreadRecords& threads = run.trace.threads;
    const auto stored = [&](std::int64_t thread) {
        const auto at = static_cast<std::size_t>(thread);
        return at < threads.size() && threads[at].stores > 0 && threads[at].buffer == buffer;
    };
    std::vector<std::int64_t> neighbours{1};
    if (launch.block.y > 1) neighbours.push_back(launch.block.x);
    const std::int64_t cells = launch.buffers[buffer].layout.cells();
    for (const std::int64_t neighbour : neighbours) {
        if (!stored(0) || !stored(neighbour) || launch.block.count() == 1) continue;
        const std::int64_t step =
            threads[static_cast<std::size_t>(neighbour)].element - threads[0].element;
        if (step > threads[0].stores && cells % step == 0) return step;
    }
    return std::nullopt;
}

std::optional<std::int64_t> row_length_by_sizes(const Launch& launch, std::int64_t cells,
                                                std::span<const Size> sizes) {
    if (is_size(sizes, cells)) return std::nullopt;
    for (const Size& rows : sizes)
        if (cells % rows.value == 0 && is_size(sizes, cells / rows.value))
            return cells / rows.value;
    const std::int64_t side = std::llround(std::sqrt(cells));
    const bool planar = launch.block.y > 1 || launch.grid.y > 1 ||
                        (launch.grid.x == side && launch.block.x <= 2 * side);
    return planar && side > 1 && side * side == cells ? std::optional(side) : std::nullopt;
}

/// Three extents, where the sizes account for no fewer: a batch of matrices, or an image's
/// channels.
std::optional<Indices> stack_by_sizes(const Launch& launch, std::int64_t cells,
                                      std::optional<std::int64_t> row_length,
                                      std::span<const Size> sizes) {
    if (is_size(sizes, cells)) return std::nullopt;
    std::vector<std::int64_t> known;
    if (launch.grid.z > 1) known.push_back(launch.grid.z);
    for (const Size& size : sizes)
        if (size.value > 1 && cells % size.value == 0 && size.value != launch.grid.z)
            known.push_back(size.value);
    const auto is_known = [&](std::int64_t value) { return value > 1 && is_size(sizes, value); };
    for (const std::int64_t first : known)
        if (launch.grid.z == 1 && is_known(cells / first)) return std::nullopt;
    for (const std::int64_t first : known)
        for (const Size& second : sizes) {
            if (second.value == 1 || cells % (first * second.value) != 0) continue;
            const std::int64_t last = cells / first / second.value;
            // With channels, a step of threadIdx.y moves by a whole row of pixels.
            const bool channels = (last == 3 || last == 4) && first != launch.grid.z;
            if (channels || (is_known(last) && row_length.value_or(last) == last))
                return Indices{first, second.value, last};
        }
    return std::nullopt;
}

Layout layout_by(const Phrase& shape, const Buffer& buffer, std::span<const Size> sizes) {
    std::string extents(trimmed(std::string_view(shape.text).substr(shape.text.find('=') + 1)));
    const std::size_t comma = extents.rfind(',');
    const bool column =
        comma != std::string::npos && trimmed(extents.substr(comma + 1)) == "column";
    if (column) extents.resize(comma);
    Indices values;
    for (const Expression& extent : parse_shape({extents, shape.where}))
        values.push_back(
            std::clamp<std::int64_t>(evaluate_integer(extent, {sizes}, shape.where), 0, INT32_MAX));
    const std::optional<Layout> layout =
        as_shape(buffer.layout, values, column ? Order::column : Order::row);
    if (!layout)
        throw Error(shape.where, fmt::format("the shape {} does not fit the allocation: {}",
                                             shape.text, shape_words(buffer)));
    return *layout;
}

} // namespace

std::optional<Layout> as_shape(const Layout& memory, const Indices& extents, Order order) {
    double cells = 1;
    for (const std::int64_t extent : extents) cells *= static_cast<double>(extent);
    if (cells != static_cast<double>(memory.cells())) return std::nullopt;
    Layout shaped = Layout::dense(memory.type, extents, order);
    if (!memory.padded()) return shaped;
    if (extents.size() == 1) return memory.rows() == 1 ? std::optional(memory) : std::nullopt;
    shaped.pitch_elements = memory.pitch_elements;
    const bool fits =
        shaped.elements() == memory.elements() && (order == Order::row || shaped.rank() == 2);
    return fits ? std::optional(shaped) : std::nullopt;
}

Layout flattened(const Layout& memory) {
    return memory.padded() ? memory : Layout::dense(memory.type, {memory.cells()});
}

Layouts guess_shapes(const Run& run, std::span<const Size> sizes) {
    Layouts layouts;
    for (std::size_t index = 0; index < run.launch.buffers.size(); ++index) {
        const Layout& memory = run.launch.buffers[index].layout;
        const std::int64_t cells = memory.cells();
        if (memory.rank() > 1 || memory.type == ElementType::opaque || cells == 0) continue;
        std::optional<std::int64_t> length = row_length_by_stores(run, index);
        std::optional<Indices> extents = stack_by_sizes(run.launch, cells, length, sizes);
        if (!length) length = row_length_by_sizes(run.launch, cells, sizes);
        if (!extents && length) extents = {cells / *length, *length};
        if (extents) layouts[index] = *as_shape(memory, *extents);
    }
    return layouts;
}

std::string shaped_name(const Phrase& shape) {
    const std::size_t equals = shape.text.find('=');
    std::string name(trimmed(std::string_view(shape.text).substr(0, equals)));
    if (equals == std::string::npos || !is_identifier(name))
        throw Error(shape.where,
                    fmt::format("`{}` is not a shape. Write a kernel's parameter with its "
                                "extents, such as a=13,7 or a=m,k,column.",
                                shape.text));
    return name;
}

Layouts given_shapes(const Launch& launch, std::span<const Phrase> shapes,
                     std::span<const Size> sizes) {
    Layouts layouts;
    for (const Phrase& shape : shapes) {
        const auto buffer = std::ranges::find(launch.buffers, shaped_name(shape), &Buffer::name);
        if (buffer != launch.buffers.end())
            layouts[static_cast<std::size_t>(buffer - launch.buffers.begin())] =
                layout_by(shape, *buffer, sizes);
    }
    return layouts;
}

Layouts layouts_of(const Launch& launch) {
    Layouts layouts;
    for (const Buffer& buffer : launch.buffers) layouts.emplace(layouts.size(), buffer.layout);
    return layouts;
}

Run reshaped(Run run, const Layouts& layouts) {
    for (const auto& [buffer, layout] : layouts) run.launch.buffers[buffer].layout = layout;
    return run;
}

std::string shape_words(const Buffer& buffer) {
    const Layout& layout = buffer.layout;
    std::string words = fmt::format("{} is {}[{}]", buffer.name, traits_of(layout.type).name,
                                    fmt::join(layout.extents, "]["));
    if (layout.order == Order::column) words += " in column order";
    if (layout.padded()) words += fmt::format(" with a pitch of {} bytes", layout.pitch_bytes());
    return words;
}

} // namespace gridlens::infer
