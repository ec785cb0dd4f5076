// Each line of a buffer (a row, or in column order a column) is one row of spots, a pitch wide.
#include <fmt/format.h>

#include "viz/layers.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

/// A buffer as lines. A place in it is a line, counted through all slices, and how far along.
struct Lines {
    const Subject& subject;
    std::size_t buffer;
    Layout layout;             ///< the buffer's, except that an image has a row of pixels to a line
    std::int64_t channels = 1; ///< of such an image

    Lines(const Subject& of, std::size_t index)
        : subject(of), buffer(index), layout(of.launch.buffers[index].layout) {
        if (!subject.slicings[buffer].by_channel()) return;
        channels = layout.columns();
        Indices extents;
        for (std::size_t axis = 0; axis + 1 < layout.rank(); ++axis)
            extents.push_back(layout.extents[axis]);
        extents[extents.size() - 1] *= channels;
        layout = Layout::dense(layout.type, extents);
    }

    [[nodiscard]] std::int64_t per_slice() const { return layout.lines() / layout.slices(); }
    [[nodiscard]] Cell place_of(std::int64_t element) const {
        if (layout.rank() == 1) return {0, element};
        const std::int64_t line = floor_div(element, layout.pitch_elements);
        return {line, element - line * layout.pitch_elements};
    }
    [[nodiscard]] std::uint8_t marks_of(std::int64_t element) const {
        return marks_at(layout, subject.trace.buffers[buffer], element);
    }
};

Shade stray_shade(std::uint8_t marks, Shade otherwise) {
    if ((marks & mark::written) != 0) return Shade::stray_write;
    return (marks & mark::read) != 0 ? Shade::stray_read : otherwise;
}

struct Stray {
    Cell place;
    Shade shade;
};

/// The accesses outside a buffer: all within its margin, and an example of those beyond.
std::vector<Stray> strays_of(const Lines& lines) {
    const Layout& layout = lines.layout;
    const std::int64_t elements = layout.elements(), margin = layout.margin_elements();
    const SharedArray<std::uint8_t>& marks = lines.subject.trace.buffers[lines.buffer].marks;
    std::vector<Stray> strays;
    for (std::int64_t step = 0; step < margin && !marks.empty(); ++step)
        for (const std::int64_t element : {-1 - step, elements + step})
            if (const auto found = marks[static_cast<std::size_t>(element + margin)])
                strays.push_back({lines.place_of(element), stray_shade(found, Shade::beyond)});
    for (const Fault& fault : lines.subject.trace.faults) {
        const bool writes = fault.kind == FindingKind::out_of_bounds_write;
        const std::int64_t element = fault.byte_offset / bytes_of(layout.type);
        if (fault.buffer == lines.buffer &&
            (writes || fault.kind == FindingKind::out_of_bounds_read) &&
            (element < 0 || element >= elements))
            strays.push_back(
                {lines.place_of(element), writes ? Shade::stray_write : Shade::stray_read});
    }
    return strays;
}

Shade allocated_shade(const Lines& lines, Cell place) {
    const Subject& subject = lines.subject;
    const Buffer& given = subject.launch.buffers[lines.buffer];
    const std::int64_t element = place.row * lines.layout.pitch_elements + place.column;
    const std::uint8_t marks = lines.marks_of(element);
    if (place.column >= lines.layout.line_length()) return stray_shade(marks, Shade::padding);
    if ((marks & mark::written) != 0 && given.read_only) return Shade::stray_write;
    if ((marks & mark::raced) != 0) return Shade::raced;
    if ((marks & mark::read_uninitialized) != 0) return Shade::uninitialized;
    if ((marks & mark::written) != 0) return Shade::good;
    if (!given.read_only && is_missed(subject, lines.buffer, given.layout.cell_at(element)))
        return Shade::missing;
    return (marks & mark::read) != 0 ? Shade::read : Shade::untouched;
}

/// How far into its lines a buffer has cells, or was touched.
std::int64_t used_width(const Lines& lines) {
    const Layout& layout = lines.layout;
    std::int64_t width = layout.line_length();
    if (!layout.padded()) return width;
    for (Cell place; place.row < layout.lines(); ++place.row)
        for (place.column = width; place.column < layout.pitch_elements; ++place.column)
            if (allocated_shade(lines, place) != Shade::padding) width = place.column + 1;
    for (const Stray& stray : strays_of(lines)) width = std::max(width, stray.place.column + 1);
    return width;
}

/// Padding that nothing touches is cut short where it would leave the cells too small to read. All
/// buffers are cut at one place, so that they do not seem to have different pitches.
std::int64_t widest_shown(const Subject& subject) {
    std::int64_t width = 24, pitch = 0;
    for (const std::size_t buffer : shown_buffers(subject)) {
        const Lines lines(subject, buffer);
        width = std::max(width, 3 * used_width(lines) / 2);
        pitch = std::max(pitch, lines.layout.pitch_elements);
    }
    return pitch > 4 * width ? width : pitch;
}

/// The places of a buffer that are drawn.
struct Surroundings {
    Box allocation;
    Box extent;                ///< with the strays
    std::vector<Stray> strays; ///< sorted by place
    bool gathered = false;     ///< some lie too far off to be drawn to scale, and are at the edge
};

Surroundings surroundings_of(const Lines& lines, std::int64_t widest, bool with_margin) {
    const Layout& layout = lines.layout;
    const Box allocation{{}, {layout.lines(), std::min(layout.pitch_elements, widest)}};
    const auto past = layout.rank() == 1 ? &Cell::column : &Cell::row;
    const std::int64_t length = allocation.end.*past;
    const std::int64_t reach = std::max(length / 4, std::min<std::int64_t>(4 * length + 16, 256));
    Surroundings around{allocation, allocation, strays_of(lines)};
    if (with_margin) around.extent.end.*past += 1 + length / layout.slices() / 16;
    for (Stray& stray : around.strays) {
        const std::int64_t shown = std::clamp(stray.place.*past, -reach, length + reach);
        around.gathered = around.gathered || shown != stray.place.*past;
        stray.place.*past = shown;
        around.extent = hull(around.extent, box_of(stray.place));
    }
    std::ranges::sort(around.strays, [](const Stray& a, const Stray& b) {
        return std::tie(a.place, b.shade) < std::tie(b.place, a.shade); // the worst first
    });
    return around;
}

Shade place_shade(const Lines& lines, const Surroundings& around, Cell place) {
    if (around.allocation.contains(place)) return allocated_shade(lines, place);
    if (!around.extent.contains(place)) return Shade::nothing;
    const auto stray = std::ranges::lower_bound(around.strays, place, {}, &Stray::place);
    return stray != around.strays.end() && stray->place == place ? stray->shade : Shade::beyond;
}

/// One slice. What lies outside the buffer goes with the first or the last.
Mosaic single_slice(const Lines& lines, Box extent, std::int64_t slice) {
    const std::int64_t top = slice * lines.per_slice();
    if (slice > 0) extent.first.row = top;
    if (slice + 1 < lines.layout.slices()) extent.end.row = top + lines.per_slice();
    return {shifted(extent, {-top, 0}), slice};
}

/// What lies outside the buffer makes further slices.
Mosaic all_slices(const Lines& lines, const Box& extent, std::int64_t widest) {
    const auto size_of = [&](std::size_t buffer) {
        const Lines other(lines.subject, buffer);
        return Cell{other.per_slice(), std::min(other.layout.pitch_elements, widest)};
    };
    const std::int64_t first = floor_div(extent.first.row, lines.per_slice());
    const std::int64_t last = (extent.end.row - 1) / lines.per_slice();
    return lined_up(lines.subject, lines.buffer,
                    {{{}, size_of(lines.buffer)}, first, last - first + 1}, size_of);
}

/// Layer::relocate, from the cells of a buffer to where they lie in its lines.
auto relocation(const Lines& lines, const Mosaic& mosaic) {
    const bool turned = lines.layout.order == Order::column;
    return [mosaic, turned, channels = lines.channels, height = lines.per_slice()](SliceBox cells) {
        const std::int64_t stack = floor_div(cells.slice, channels);
        const std::int64_t slice = mosaic.count == 1 ? mosaic.first : stack;
        const Box box =
            shifted(turned ? transposed(cells.box) : cells.box, {(stack - slice) * height, 0});
        if (channels == 1) return std::vector<SliceBox>{{box, slice}};
        std::vector<SliceBox> strips;
        for (std::int64_t pixel = box.first.column; pixel < box.end.column; ++pixel) {
            const std::int64_t along = pixel * channels + cells.slice - stack * channels;
            strips.push_back({{{box.first.row, along}, {box.end.row, along + 1}}, slice});
        }
        return strips;
    };
}

std::string memory_remarks(const Lines& lines, std::int64_t widest, bool gathered) {
    const Layout& layout = lines.layout;
    std::string text;
    if (layout.order == Order::column) text += " by columns";
    if (lines.channels > 1) text += ", channels interleaved";
    if (layout.padded()) text += fmt::format(", pitch {}", layout.pitch_elements);
    if (widest < layout.pitch_elements) text += fmt::format(", first {} shown", widest);
    return gathered ? text + ", far strays at the edge" : text;
}

Layer memory_layer(const SharedSubject& subject, std::size_t buffer, std::int64_t widest) {
    const Lines lines(*subject, buffer);
    const bool stepped = subject->slice && subject->follows(buffer);
    const bool single = stepped || lines.layout.slices() == 1;
    const Surroundings around = surroundings_of(lines, widest, single);
    const auto place_at = [height = lines.per_slice()](Site site) {
        return site.at + Cell{site.slice * height, 0};
    };
    const auto element_at = [place_at, pitch = lines.layout.pitch_elements](Site site) {
        return place_at(site).row * pitch + site.at.column;
    };

    Layer layer = matrix_layer(subject, buffer);
    layer.slicing = Slicing(lines.layout);
    layer.matrix = {{}, {lines.per_slice(), lines.layout.line_length()}};
    layer.mosaic =
        single ? single_slice(lines, around.extent, stepped ? *subject->slice / lines.channels : 0)
               : all_slices(lines, around.extent, widest);
    if (lines.layout.rank() == 1) layer.mosaic = folded(*subject, layer.mosaic);
    layer.subtitle = shape_words(layer, *subject) + memory_remarks(lines, widest, around.gathered);
    layer.relocate = relocation(lines, layer.mosaic);
    layer.shades =
        layer.mosaic.shaded([&](Site site) { return place_shade(lines, around, place_at(site)); });
    layer.cell_at = [element_at, layout = subject->launch.buffers[buffer].layout](Site site) {
        return layout.cell_at(element_at(site));
    };
    layer.label = [element_at, place_at,
                   extent = around.extent](Site site) -> std::optional<Label> {
        if (!extent.contains(place_at(site))) return std::nullopt;
        return Label{static_cast<double>(element_at(site))};
    };
    layer.tip = [subject, buffer, element_at](Site site) {
        return element_tip(*subject, buffer, element_at(site));
    };
    layer.thread_at = nullptr;
    return layer;
}

} // namespace

Scene memory_scene(const SharedSubject& subject) {
    Scene scene{.title = "Memory",
                .axes = "→ next element   ↓ one pitch on",
                .flexible = true,
                .stretches = true};
    const std::int64_t widest = widest_shown(*subject);
    for (const std::size_t buffer : shown_buffers(*subject))
        scene.layers.push_back(memory_layer(subject, buffer, widest));
    explain_shade(scene, Shade::read, "read");
    explain_shade(scene, Shade::good, "written");
    explain_shade(scene, Shade::untouched, "not read");
    explain_shade(scene, Shade::missing, missed_words(*subject));
    explain_shade(scene, Shade::uninitialized, "read uninitialized");
    explain_shade(scene, Shade::raced, "raced");
    explain_shade(scene, Shade::stray_read, "stray read");
    explain_shade(scene, Shade::stray_write, "stray write");
    explain_shade(scene, Shade::padding, "padding");
    explain_shade(scene, Shade::beyond, "outside the buffer");
    return scene;
}

} // namespace gridlens::viz
