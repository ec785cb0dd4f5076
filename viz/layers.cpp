#include "viz/layers.hpp"

#include <fmt/ranges.h>

namespace gridlens::viz {
namespace {

/// Left of the output or above it, for the two inputs that fit best there.
Role role_of(const Subject& subject, std::size_t buffer) {
    if (buffer == subject.output) return Role::main;
    const std::size_t none = subject.slicings.size();
    std::vector<std::size_t> inputs;
    for (const std::size_t other : shown_buffers(subject))
        if (other != subject.output && !subject.report.cells_of(other)) inputs.push_back(other);
    inputs.resize(2, none);
    const Box& output = subject.slicing().matrix();
    const auto lines_up = [&](std::size_t left, std::size_t above) {
        return (left != none && subject.slicings[left].matrix().rows() == output.rows()) +
               (above != none && subject.slicings[above].matrix().columns() == output.columns());
    };
    if (lines_up(inputs[1], inputs[0]) > lines_up(inputs[0], inputs[1]))
        std::swap(inputs[0], inputs[1]);
    if (buffer == inputs[0]) return Role::left;
    return buffer == inputs[1] ? Role::above : Role::other;
}

Mosaic mosaic_of(const Subject& subject, std::size_t buffer, const Box& canvas) {
    const auto tile_of = [&](std::size_t of) {
        return of == subject.output && !canvas.empty() ? canvas : subject.slicings[of].matrix();
    };
    if (subject.launch.buffers[buffer].layout.rank() == 1)
        return folded(subject, {tile_of(buffer)});
    if (subject.slice && subject.follows(buffer)) return {tile_of(buffer), *subject.slice};
    return lined_up(subject, buffer, {tile_of(buffer), 0, subject.slicings[buffer].count()},
                    [&](std::size_t of) { return tile_of(of).size(); });
}

/// A slice of the output with the launch around it, as far as that can be drawn.
Box launch_canvas(const Subject& subject) {
    // A wild launch must not shrink the matrix to nothing, nor cost much more memory than it.
    const Box& matrix = subject.slicing().matrix();
    const auto reach = [&](std::int64_t extent) {
        const std::int64_t generous = subject.slicing().count() > 256 ? 32 : 1024;
        return std::max(extent + extent / 4, std::min(4 * extent + 64, generous));
    };
    const Box limit = subject.output
                          ? Box{{-64, -64}, {reach(matrix.rows()), reach(matrix.columns())}}
                          : Box{{}, {4096, 4096}};
    const Box launch = overlap(subject.map.plane.extent(), limit);
    return launch.empty() ? matrix : hull(matrix, launch);
}

Borders block_borders(const SharedSubject& subject, const Mosaic& mosaic) {
    constexpr Cell worth_a_look{4, 4};
    if (subject->map.slices == 0 || mosaic.fold > 0)
        return {worth_a_look, {}, [subject](Site site) { return block_at(*subject, site); }};
    return {subject->map.plane.block_size(), [subject](const SliceBox& visible) {
                return visible.slice < subject->map.slices
                           ? subject->map.plane.block_edges(visible.box)
                           : std::vector<Box>();
            }};
}

Layer surrounding_layer(const SharedSubject& subject, std::size_t buffer, const Box& canvas) {
    Layer layer = matrix_layer(subject, buffer, canvas);
    const Layout& layout = subject->launch.buffers[buffer].layout;
    const BufferTrace& trace = subject->trace.buffers[buffer];
    layer.shades = layer.mosaic.shaded([&](Site site) {
        const bool touched = marks_at(layout, trace, subject->element_at(buffer, site)) != 0;
        return touched || !subject->is_launch() ? Shade::read : Shade::untouched;
    });
    return layer;
}

} // namespace

Mosaic folded(const Subject& subject, Mosaic vector) {
    if (vector.tile.first.row == 0 && vector.tile.end.row == 1 &&
        vector.tile.columns() > subject.fold)
        vector.fold = subject.fold;
    return vector;
}

Mosaic lined_up(const Subject& subject, std::size_t buffer, const Mosaic& mosaic,
                const std::function<Cell(std::size_t)>& size_of) {
    if (mosaic.count == 1) return mosaic;
    const Indices& leading = subject.slicings[buffer].leading();
    const std::vector<std::size_t> shown = shown_buffers(subject);
    MosaicRoom room{.group = leading.back(), .heatmaps = std::ssize(shown)};
    for (const std::size_t other : shown)
        if (subject.slicings[other].leading() == leading)
            room.largest_tile = hull({{}, room.largest_tile}, {{}, size_of(other)}).end;
    return side_by_side(mosaic, room);
}

std::string shape_words(const Layer& layer, const Subject& subject) {
    return fmt::format("{}{}", layer.shows_one_slice() ? "of " : "",
                       fmt::join(subject.launch.buffers[*layer.buffer].layout.extents, " × "));
}

Layer matrix_layer(const SharedSubject& subject, std::size_t buffer, const Box& canvas) {
    const Buffer& given = subject->launch.buffers[buffer];
    const Slicing& slicing = subject->slicings[buffer];
    Layer layer{.name = given.name,
                .role = role_of(*subject, buffer),
                .buffer = buffer,
                .slicing = slicing,
                .mosaic = mosaic_of(*subject, buffer, canvas),
                .matrix = slicing.matrix()};
    layer.subtitle = shape_words(layer, *subject);
    layer.cell_at = [slicing](Site site) {
        return slicing.matrix().contains(site.at) ? std::optional(slicing.cell_at(site))
                                                  : std::nullopt;
    };
    layer.label = [subject, buffer, type = given.layout.type](Site site) -> std::optional<Label> {
        const std::int64_t element = subject->element_at(buffer, site);
        if (holds_junk(*subject, buffer, element)) return std::nullopt;
        return Label{load_element(type, subject->trace.buffers[buffer].content.span(), element)};
    };
    layer.tip = [subject, buffer](Site site) {
        return element_tip(*subject, buffer, subject->element_at(buffer, site));
    };
    layer.thread_at = [subject, buffer](Site site) { return writer_of(*subject, buffer, site); };
    return layer;
}

std::string launch_layer_name(const Subject& subject) {
    return subject.output ? subject.launch.buffers[*subject.output].name : "Threads";
}

Layer launch_layer(const SharedSubject& subject) {
    const Box canvas = launch_canvas(*subject);
    Layer layer =
        subject->output
            ? matrix_layer(subject, *subject->output, canvas)
            : Layer{.name = launch_layer_name(*subject), .role = Role::main, .mosaic = {canvas}};
    if (const Box launch = subject->map.plane.extent(); overlap(launch, canvas) != launch)
        layer.subtitle +=
            fmt::format(", the launch goes on to {} × {}", launch.end.row, launch.end.column);
    if (subject->map.slices > subject->slicing().count())
        layer.subtitle += fmt::format(", z goes on to {}", subject->map.slices);
    if (subject->map.slices == 0) layer.subtitle += ", idle threads not drawn";
    layer.label = nullptr;
    layer.borders = block_borders(subject, layer.mosaic);
    layer.thread_at = [subject](Site site) {
        if (subject->trace.threads.empty()) return no_thread;
        const ThreadId writer =
            subject->output ? writer_of(*subject, *subject->output, site) : no_thread;
        return writer != no_thread ? writer : subject->map.thread_at(site);
    };
    layer.tip = [subject, of_cell = layer.tip, thread_at = layer.thread_at](Site site) {
        if (subject->slicing().matrix().contains(site.at)) return of_cell(site);
        const ThreadId thread = thread_at(site);
        return thread == no_thread ? Tip{} : thread_tip(*subject, thread);
    };
    return layer;
}

Scene scene_of(std::string title, std::vector<Layer> layers) {
    const bool flexible =
        std::ranges::any_of(
            layers,
            [](const Layer& layer) { return layer.mosaic.count > 1 || layer.mosaic.fold > 0; }) ||
        std::ranges::all_of(layers, [](const Layer& layer) { return layer.matrix.rows() == 1; });
    Scene scene{.title = std::move(title), .layers = std::move(layers), .flexible = flexible};
    if (!scene.layers.empty() && scene.layers[0].mosaic.fold > 0) scene.axes = "index = left + top";
    return scene;
}

Scene scene_around(const SharedSubject& subject, std::string title, Layer main) {
    const Box canvas = main.mosaic.tile;
    std::vector<Layer> layers;
    layers.push_back(std::move(main));
    for (const std::size_t buffer : shown_buffers(*subject))
        if (buffer != subject->output) layers.push_back(surrounding_layer(subject, buffer, canvas));
    return scene_of(std::move(title), std::move(layers));
}

void explain_surroundings(Scene& scene, const Subject& subject) {
    const bool only_read = std::ranges::all_of(scene.layers, [&](const Layer& layer) {
        return layer.shades.count(Shade::read) == 0 ||
               subject.trace.buffers[*layer.buffer].writes.empty();
    });
    explain_shade(scene, Shade::read,
                  !subject.is_launch() ? "the other buffers"
                  : only_read          ? "input read"
                                       : "read or written");
    explain_shade(scene, Shade::untouched, "not read");
}

} // namespace gridlens::viz
