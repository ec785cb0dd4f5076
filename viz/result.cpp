#include <cmath>

#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

/// The ramp spans relative errors from 10^-decades to 1.
constexpr double error_decades = 4;

double value_at(const Subject& subject, Cell cell) {
    return load_element(subject.matrix.type, subject.trace.buffers[*subject.output].content.span(),
                        subject.matrix.element_at(cell));
}

Shade result_shade(const Subject& subject, const CellResults& cells, Cell cell) {
    const auto index = static_cast<std::size_t>(cell.row * subject.matrix.columns() + cell.column);
    if (!cells.raced.empty() && cells.raced[index] != 0) return Shade::raced;
    switch (cells.states[index]) {
    case CellState::right: return Shade::good;
    case CellState::unwritten: return Shade::missing;
    case CellState::unchecked: return Shade::unchecked;
    case CellState::wrong: break;
    }
    const auto expected = static_cast<double>(cells.expected[index]);
    const double error = std::abs((value_at(subject, cell) - expected) / expected);
    return ramp_shade(Shade::first_error, 1 + std::log10(error) / error_decades);
}

std::optional<Label> result_label(const Subject& subject, Cell cell) {
    const CellResults& cells = *subject.report.cells();
    const auto index = static_cast<std::size_t>(cell.row * subject.matrix.columns() + cell.column);
    const bool starts_as_junk = !subject.launch.buffers[cells.buffer].uninitialized.empty();
    if (cells.states[index] == CellState::unwritten && starts_as_junk) return std::nullopt;
    Label label{value_at(subject, cell)};
    if (cells.states[index] == CellState::wrong)
        label.instead_of = static_cast<double>(cells.expected[index]);
    return label;
}

} // namespace

Scene result_scene(const SharedSubject& subject) {
    if (!subject->output) return {.title = "Result", .axes = "This launch has no output."};
    Layer layer = matrix_layer(subject, *subject->output);
    if (const CellResults* cells = subject->report.cells()) {
        layer.shades = Pyramid::of(layer.matrix,
                                   [&](Cell cell) { return result_shade(*subject, *cells, cell); });
        layer.label = [subject](Cell cell) { return result_label(*subject, cell); };
    } else {
        layer.shades = Pyramid::of(layer.matrix, [](Cell) { return Shade::unchecked; });
    }
    const std::int64_t wrong = layer.shades.count(Shade::first_error, ramp_steps);

    Scene scene = scene_around(subject, "Result", std::move(layer));
    explain_shade(scene, Shade::good, "right");
    if (wrong > 0)
        scene.legend.push_back({.text = "wrong: " + count_text(wrong) + ", off by",
                                .sample = LegendEntry::Sample::ramp,
                                .shade = Shade::first_error,
                                .low = "0.01%",
                                .high = "100%"});
    explain_shade(scene, Shade::missing, "never written");
    explain_shade(scene, Shade::raced, "decided by a race");
    explain_shade(scene, Shade::unchecked, "not checked");
    explain_shade(scene, Shade::read, "input read");
    explain_shade(scene, Shade::untouched, "not read");
    return scene;
}

} // namespace gridlens::viz
