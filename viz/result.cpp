#include <cmath>

#include "viz/layers.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

/// The ramp spans relative errors from 10^-decades to 1.
constexpr double error_decades = 4;

std::size_t number_at(const Subject& subject, std::size_t buffer, Site site) {
    return subject.launch.buffers[buffer].layout.number_of(subject.slicings[buffer].cell_at(site));
}

Shade result_shade(const Subject& subject, const CellResults& cells, Site site) {
    const std::size_t number = number_at(subject, cells.buffer, site);
    if (!cells.raced.empty() && cells.raced[number] != 0) return Shade::raced;
    switch (cells.states[number]) {
    case CellState::right: return Shade::good;
    case CellState::unwritten: return Shade::missing;
    case CellState::unchecked: return Shade::unchecked;
    case CellState::wrong: break;
    }
    const Number value = load_number(subject.launch.buffers[cells.buffer].layout.type,
                                     subject.trace.buffers[cells.buffer].content.span(),
                                     subject.element_at(cells.buffer, site));
    const Number expected = cells.expected[number];
    const auto error = static_cast<double>(std::abs((value - expected) / expected));
    return ramp_shade(Shade::first_error, 1 + std::log10(error) / error_decades);
}

void show_judgement(Layer& layer, const SharedSubject& subject, const CellResults& cells) {
    layer.shades =
        layer.mosaic.shaded([&](Site site) { return result_shade(*subject, cells, site); });
    layer.label = [subject, &cells, of_value = layer.label](Site site) {
        std::optional<Label> label = of_value(site);
        const std::size_t number = number_at(*subject, cells.buffer, site);
        if (label && cells.states[number] == CellState::wrong)
            label->instead_of = static_cast<double>(cells.expected[number]);
        return label;
    };
}

/// A launch that does a part of a host function's work is held to nothing, and lacks nothing.
bool is_intermediate(const Subject& subject) {
    const Report& report = subject.report;
    return report.cells() && report.cells()->expected.empty() && report.unjudged.empty() &&
           !report.waived && !subject.trace.cut_short;
}

} // namespace

Scene result_scene(const SharedSubject& subject) {
    if (!subject->output) return {.title = "Result", .axes = "This launch has no output."};
    Scene scene = scene_around(subject, "Result", matrix_layer(subject, *subject->output));
    std::int64_t wrong = 0;
    for (Layer& layer : scene.layers) {
        if (const CellResults* cells = subject->report.cells_of(layer.buffer))
            show_judgement(layer, subject, *cells);
        else if (layer.role == Role::main)
            layer.shades = layer.mosaic.shaded([](Site) { return Shade::unchecked; });
        wrong += layer.shades.count(Shade::first_error, ramp_steps);
    }

    explain_shade(scene, Shade::good, "right");
    if (wrong > 0)
        scene.legend.push_back({.text = "wrong: " + count_text(wrong) + ", off by",
                                .sample = LegendEntry::Sample::ramp,
                                .shade = Shade::first_error,
                                .low = "0.01%",
                                .high = "100%"});
    explain_shade(scene, Shade::missing, missed_words(*subject));
    explain_shade(scene, Shade::raced, "decided by a race");
    explain_shade(scene, Shade::unchecked,
                  is_intermediate(*subject) ? "on the way to the result" : "not checked");
    explain_surroundings(scene, *subject);
    return scene;
}

} // namespace gridlens::viz
