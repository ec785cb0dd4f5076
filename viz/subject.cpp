#include "viz/subject.hpp"

#include <fmt/format.h>

namespace gridlens::viz {
namespace {

std::optional<std::size_t> output_of(const Subject& subject) {
    if (subject.report.cells()) return subject.report.cells()->buffer;
    if (subject.launch.output) return subject.launch.output;
    for (std::size_t buffer = 0; buffer < subject.trace.buffers.size(); ++buffer)
        if (!subject.trace.buffers[buffer].writes.empty()) return buffer;
    return std::nullopt;
}

Layer input_layer(const SharedSubject& subject, std::size_t buffer) {
    Layer layer = matrix_layer(subject, buffer);
    const Layout& layout = subject->launch.buffers[buffer].layout;
    const BufferTrace& trace = subject->trace.buffers[buffer];
    layer.shades = Pyramid::of(layer.matrix, [&](Cell cell) {
        return marks_at(layout, trace, layout.element_at(cell)) != 0 ? Shade::read
                                                                     : Shade::untouched;
    });
    return layer;
}

} // namespace

SharedSubject make_subject(Launch launch, Trace trace, Report report) {
    Subject subject{std::move(launch), std::move(trace), std::move(report)};
    subject.output = output_of(subject);
    subject.map = conventional_map(subject.launch);
    if (subject.output) {
        subject.matrix = subject.launch.buffers[*subject.output].layout;
        subject.map = fit_thread_map(subject.launch, subject.trace, subject.report.coordinates,
                                     *subject.output);
    }
    return std::make_shared<const Subject>(std::move(subject));
}

std::vector<std::size_t> shown_buffers(const Subject& subject) {
    std::vector<std::size_t> shown;
    for (std::size_t buffer = 0; buffer < subject.launch.buffers.size(); ++buffer)
        if (subject.launch.buffers[buffer].layout.cells() > 0) shown.push_back(buffer);
    return shown;
}

Role role_of(const Subject& subject, std::size_t buffer) {
    if (buffer == subject.output) return Role::main;
    std::vector<std::size_t> inputs;
    for (const std::size_t other : shown_buffers(subject))
        if (other != subject.output) inputs.push_back(other);
    inputs.resize(2, subject.launch.buffers.size());
    const auto lines_up = [&](std::size_t left, std::size_t above) {
        const auto& buffers = subject.launch.buffers;
        return (left < buffers.size() && buffers[left].layout.rows() == subject.matrix.rows()) +
               (above < buffers.size() &&
                buffers[above].layout.columns() == subject.matrix.columns());
    };
    if (lines_up(inputs[1], inputs[0]) > lines_up(inputs[0], inputs[1]))
        std::swap(inputs[0], inputs[1]);
    if (buffer == inputs[0]) return Role::left;
    return buffer == inputs[1] ? Role::above : Role::other;
}

ThreadId writer_of(const Subject& subject, std::size_t buffer, Cell cell) {
    const Layout& layout = subject.launch.buffers[buffer].layout;
    const SharedArray<ThreadId>& writers = subject.trace.buffers[buffer].lowest_writer;
    if (writers.empty() || !layout.contains(cell)) return no_thread;
    return writers[static_cast<std::size_t>(layout.element_at(cell))];
}

Layer matrix_layer(const SharedSubject& subject, std::size_t buffer) {
    const Layout& layout = subject->launch.buffers[buffer].layout;
    Layer layer;
    layer.name = subject->launch.buffers[buffer].name;
    layer.subtitle = layout.rank() == 1 ? fmt::format("{}", layout.columns())
                                        : fmt::format("{} × {}", layout.rows(), layout.columns());
    layer.role = role_of(*subject, buffer);
    layer.buffer = buffer;
    layer.matrix = {{}, {layout.rows(), layout.columns()}};
    layer.label = [subject, buffer, layout](Cell cell) -> std::optional<Label> {
        if (!layout.contains(cell)) return std::nullopt;
        return Label{load_element(layout.type, subject->trace.buffers[buffer].content.span(),
                                  layout.element_at(cell))};
    };
    layer.tip = [subject, buffer, layout](Cell cell) {
        return element_tip(*subject, buffer, layout.element_at(cell));
    };
    layer.thread_at = [subject, buffer](Cell cell) { return writer_of(*subject, buffer, cell); };
    return layer;
}

Box launch_canvas(const Subject& subject, const ThreadMap& map) {
    // A wild launch must not shrink the matrix to nothing, nor cost much more memory than it.
    const Cell size{subject.matrix.rows(), subject.matrix.columns()};
    const auto reach = [](std::int64_t extent) {
        return std::max(extent + extent / 4, std::min<std::int64_t>(4 * extent + 64, 1024));
    };
    const Box limit = subject.output ? Box{{-64, -64}, {reach(size.row), reach(size.column)}}
                                     : Box{{}, {4096, 4096}};
    const Box launch = overlap(map.extent(), limit);
    return launch.empty() ? Box{{}, size} : hull({{}, size}, launch);
}

std::string launch_layer_name(const Subject& subject) {
    return subject.output ? subject.launch.buffers[*subject.output].name : "Threads";
}

Layer launch_layer(const SharedSubject& subject) {
    Layer layer = subject->output ? matrix_layer(subject, *subject->output)
                                  : Layer{.name = launch_layer_name(*subject), .role = Role::main};
    const Box launch = subject->map.extent();
    if (overlap(launch, launch_canvas(*subject, subject->map)) != launch)
        layer.subtitle +=
            fmt::format(", the launch goes on to {} × {}", launch.end.row, launch.end.column);
    layer.label = nullptr;
    layer.borders = {subject->map.block_size(),
                     [subject](const Box& visible) { return subject->map.block_edges(visible); }};
    layer.thread_at = [subject](Cell spot) {
        if (subject->trace.refusal) return no_thread;
        const ThreadId writer =
            subject->output ? writer_of(*subject, *subject->output, spot) : no_thread;
        return writer != no_thread ? writer : subject->map.thread_at(spot);
    };
    layer.tip = [subject, thread_at = layer.thread_at](Cell spot) {
        if (subject->matrix.contains(spot))
            return element_tip(*subject, *subject->output, subject->matrix.element_at(spot));
        const ThreadId thread = thread_at(spot);
        return thread == no_thread ? Tip{} : thread_tip(*subject, thread);
    };
    return layer;
}

Scene scene_around(const SharedSubject& subject, std::string title, Layer main) {
    Scene scene{.title = std::move(title)};
    scene.layers.push_back(std::move(main));
    for (const std::size_t buffer : shown_buffers(*subject))
        if (buffer != subject->output) scene.layers.push_back(input_layer(subject, buffer));
    return scene;
}

} // namespace gridlens::viz
