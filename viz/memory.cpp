// Each line of a buffer (a row, or in column order a column) is one row of spots, a pitch wide.
#include <fmt/format.h>

#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

std::int64_t element_of(const Layout& layout, Cell spot) {
    return spot.row * layout.pitch_elements + spot.column;
}

Cell spot_of(const Layout& layout, std::int64_t element) {
    const Cell cell = layout.cell_at(element);
    return layout.order == Order::row || layout.rank() == 1 ? cell : transposed(cell);
}

Shade stray_shade(std::uint8_t marks, Shade otherwise) {
    if ((marks & mark::written) != 0) return Shade::stray_write;
    return (marks & mark::read) != 0 ? Shade::stray_read : otherwise;
}

struct Stray {
    Cell spot;
    Shade shade;
};

/// The accesses outside a buffer: all within its margin, and an example of those beyond.
std::vector<Stray> strays_of(const Subject& subject, std::size_t buffer) {
    const Layout& layout = subject.launch.buffers[buffer].layout;
    std::vector<Stray> strays;
    for (std::int64_t step = 0; step < layout.margin_elements(); ++step)
        for (const std::int64_t element : {-1 - step, layout.elements() + step})
            if (const auto marks = marks_at(layout, subject.trace.buffers[buffer], element))
                strays.push_back({spot_of(layout, element), stray_shade(marks, Shade::beyond)});
    for (const Fault& fault : subject.trace.faults) {
        const bool writes = fault.kind == FindingKind::out_of_bounds_write;
        const std::int64_t element = fault.byte_offset / bytes_of(layout.type);
        if (fault.buffer == buffer && (writes || fault.kind == FindingKind::out_of_bounds_read) &&
            (element < 0 || element >= layout.elements()))
            strays.push_back(
                {spot_of(layout, element), writes ? Shade::stray_write : Shade::stray_read});
    }
    return strays;
}

Shade allocated_shade(const Subject& subject, std::size_t buffer, Cell spot) {
    const Buffer& given = subject.launch.buffers[buffer];
    const std::uint8_t marks =
        marks_at(given.layout, subject.trace.buffers[buffer], element_of(given.layout, spot));
    if (spot.column >= given.layout.line_length()) return stray_shade(marks, Shade::padding);
    if ((marks & mark::written) != 0 && given.read_only) return Shade::stray_write;
    if ((marks & mark::raced) != 0) return Shade::raced;
    if ((marks & mark::read_uninitialized) != 0) return Shade::uninitialized;
    if ((marks & mark::written) != 0) return Shade::good;
    if (buffer == subject.launch.output) return Shade::missing;
    return (marks & mark::read) != 0 ? Shade::read : Shade::untouched;
}

/// How far into its lines a buffer has cells, or was touched.
std::int64_t used_width(const Subject& subject, std::size_t buffer) {
    const Layout& layout = subject.launch.buffers[buffer].layout;
    std::int64_t width = layout.line_length();
    if (!layout.padded()) return width;
    for (Cell spot; spot.row < layout.lines(); ++spot.row)
        for (spot.column = width; spot.column < layout.pitch_elements; ++spot.column)
            if (allocated_shade(subject, buffer, spot) != Shade::padding) width = spot.column + 1;
    for (const Stray& stray : strays_of(subject, buffer))
        width = std::max(width, stray.spot.column + 1);
    return width;
}

/// Padding that nothing touches is cut short where it would leave the cells too small to read. All
/// buffers are cut at one place, so that they do not seem to have different pitches.
std::int64_t widest_shown(const Subject& subject) {
    std::int64_t width = 24, pitch = 0;
    for (const std::size_t buffer : shown_buffers(subject)) {
        width = std::max(width, 3 * used_width(subject, buffer) / 2);
        pitch = std::max(pitch, subject.launch.buffers[buffer].layout.pitch_elements);
    }
    return pitch > 4 * width ? width : pitch;
}

Layer memory_layer(const SharedSubject& subject, std::size_t buffer, std::int64_t widest) {
    const Layout& layout = subject->launch.buffers[buffer].layout;
    const Box allocation{{}, {layout.lines(), std::min(layout.pitch_elements, widest)}};
    const auto past = layout.rank() == 1 ? &Cell::column : &Cell::row;
    const std::int64_t length = allocation.end.*past;

    // Strays that lie too far off to be drawn to scale gather on the outermost line.
    const std::int64_t reach = std::max(length / 4, std::min<std::int64_t>(4 * length + 16, 256));
    std::vector<Stray> strays = strays_of(*subject, buffer);
    Box extent = allocation;
    extent.end.*past += 1 + length / 16;
    bool gathered = false;
    for (Stray& stray : strays) {
        const std::int64_t shown = std::clamp(stray.spot.*past, -reach, length + reach);
        gathered = gathered || shown != stray.spot.*past;
        stray.spot.*past = shown;
        extent = hull(extent, box_of(stray.spot));
    }
    std::ranges::sort(strays, {}, &Stray::spot);

    Layer layer = matrix_layer(subject, buffer);
    layer.transposed = layout.order == Order::column && layout.rank() == 2;
    layer.matrix = {{}, {layout.lines(), layout.line_length()}};
    if (layer.transposed) layer.subtitle += " by columns";
    if (layout.padded()) layer.subtitle += fmt::format(", pitch {}", layout.pitch_elements);
    if (widest < layout.pitch_elements) layer.subtitle += fmt::format(", first {} shown", widest);
    if (gathered) layer.subtitle += ", far strays at the edge";
    layer.shades = Pyramid(extent, [&](std::int64_t row, std::span<Shade> shades) {
        Cell spot{row, extent.first.column};
        for (Shade& shade : shades) {
            shade =
                allocation.contains(spot) ? allocated_shade(*subject, buffer, spot) : Shade::beyond;
            ++spot.column;
        }
        const auto row_of = [](const Stray& stray) { return stray.spot.row; };
        for (const Stray& stray : std::ranges::equal_range(strays, row, {}, row_of)) {
            Shade& shade =
                shades[static_cast<std::size_t>(stray.spot.column - extent.first.column)];
            shade = std::max(shade, stray.shade);
        }
    });
    layer.label = [layout](Cell spot) {
        return Label{static_cast<double>(element_of(layout, spot))};
    };
    layer.tip = [subject, buffer, layout](Cell spot) {
        return element_tip(*subject, buffer, element_of(layout, spot));
    };
    layer.thread_at = [subject, buffer, layout, allocation](Cell spot) {
        const SharedArray<ThreadId>& writers = subject->trace.buffers[buffer].lowest_writer;
        if (writers.empty() || !allocation.contains(spot)) return no_thread;
        return writers[static_cast<std::size_t>(element_of(layout, spot))];
    };
    return layer;
}

} // namespace

Scene memory_scene(const SharedSubject& subject) {
    Scene scene{.title = "Memory", .axes = "→ next element   ↓ one pitch on", .flexible = true};
    const std::int64_t widest = widest_shown(*subject);
    for (const std::size_t buffer : shown_buffers(*subject))
        scene.layers.push_back(memory_layer(subject, buffer, widest));
    explain_shade(scene, Shade::read, "read");
    explain_shade(scene, Shade::good, "written");
    explain_shade(scene, Shade::untouched, "not read");
    explain_shade(scene, Shade::missing, "never written");
    explain_shade(scene, Shade::uninitialized, "read uninitialized");
    explain_shade(scene, Shade::raced, "raced");
    explain_shade(scene, Shade::stray_read, "stray read");
    explain_shade(scene, Shade::stray_write, "stray write");
    explain_shade(scene, Shade::padding, "padding");
    explain_shade(scene, Shade::beyond, "outside the buffer");
    return scene;
}

} // namespace gridlens::viz
