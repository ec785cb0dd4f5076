#include "viz/layers.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

std::uint32_t writes_at(const Subject& subject, std::size_t buffer, Site site) {
    const SharedArray<std::uint32_t>& writes = subject.trace.buffers[buffer].writes;
    return writes.empty() ? 0 : writes[static_cast<std::size_t>(subject.element_at(buffer, site))];
}

bool has_raced(const Subject& subject, std::size_t buffer, std::int64_t element) {
    return (marks_at(subject.launch.buffers[buffer].layout, subject.trace.buffers[buffer],
                     element) &
            mark::raced) != 0;
}

Shade written_shade(const Subject& subject, std::size_t buffer, Site site) {
    const std::uint32_t writes = writes_at(subject, buffer, site);
    if (writes == 1) return Shade::good;
    if (writes == 0)
        return is_missed(subject, buffer, subject.slicings[buffer].cell_at(site))
                   ? Shade::missing
                   : Shade::unchecked;
    return has_raced(subject, buffer, subject.element_at(buffer, site)) ? Shade::raced
                                                                        : Shade::repeated;
}

/// Whether the thread's store fell on a cell that another thread has a claim to.
bool intrudes(const Subject& subject, const ThreadRecord& record) {
    return record.stores > 0 && record.buffer == subject.output &&
           has_raced(subject, record.buffer, record.element);
}

Shade overhang_shade(const Subject& subject, Site site) {
    if (subject.trace.threads.empty())
        return subject.map.plane.extent().contains(site.at) ? Shade::idle : Shade::nothing;
    const ThreadId thread = subject.map.thread_at(site);
    if (thread == no_thread) return Shade::nothing;
    const ThreadRecord& record = subject.trace.threads[thread];
    const bool wholly_outside =
        !subject.slicing().matrix().contains(subject.map.box_of(thread).box.first);
    if ((record.deeds & deed::stray_write) != 0 || (wholly_outside && intrudes(subject, record)))
        return Shade::stray_write;
    return (record.deeds & deed::stray_read) != 0 ? Shade::stray_read : Shade::idle;
}

} // namespace

Scene coverage_scene(const SharedSubject& subject) {
    Scene scene = scene_around(subject, "Coverage", launch_layer(subject));
    for (Layer& layer : scene.layers) {
        layer.label = nullptr;
        if (layer.role != Role::main && !subject->report.cells_of(layer.buffer)) continue;
        layer.shades = layer.mosaic.shaded([&](Site site) {
            return layer.matrix.contains(site.at) ? written_shade(*subject, *layer.buffer, site)
                                                  : overhang_shade(*subject, site);
        });
        layer.label = [subject, buffer = layer.buffer,
                       matrix = layer.matrix](Site site) -> std::optional<Label> {
            const std::uint32_t writes =
                matrix.contains(site.at) ? writes_at(*subject, *buffer, site) : 0;
            if (writes < 2) return std::nullopt;
            return Label{static_cast<double>(writes)};
        };
    }
    explain_shade(scene, Shade::good, "written once");
    explain_shade(scene, Shade::repeated, "written again, in order");
    explain_shade(scene, Shade::raced, "written by racing threads");
    explain_shade(scene, Shade::missing, missed_words(*subject));
    explain_shade(scene, Shade::unchecked, "left as it was");
    explain_shade(scene, Shade::idle, subject->trace.refusal ? "never launched" : "idle thread");
    explain_shade(scene, Shade::stray_read, "stray thread that reads");
    explain_shade(scene, Shade::stray_write, "stray thread that writes");
    scene.legend.push_back({.text = "block", .sample = LegendEntry::Sample::border});
    explain_surroundings(scene, *subject);
    return scene;
}

} // namespace gridlens::viz
