// The views that colour the launch by something that each thread has.
#include <limits>

#include "viz/layers.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

constexpr std::int64_t warp_lanes = 32;

/// Who wrote each cell, as `number_of(ThreadId)` in the shade `shade_of(ThreadId)`.
Scene owner_scene(const SharedSubject& subject, std::string title, LegendEntry entry,
                  auto number_of, auto shade_of) {
    Layer layer = launch_layer(subject);
    const auto owner = [subject](Site site) {
        return subject->output ? writer_of(*subject, *subject->output, site) : no_thread;
    };
    layer.shades = layer.mosaic.shaded([&](Site site) {
        if (const ThreadId thread = owner(site); thread != no_thread) return shade_of(thread);
        if (layer.matrix.contains(site.at)) return Shade::untouched;
        return layer.thread_at(site) == no_thread ? Shade::nothing : Shade::idle;
    });
    layer.label = [owner, number_of](Site site) -> std::optional<Label> {
        const ThreadId thread = owner(site);
        if (thread == no_thread) return std::nullopt;
        return Label{static_cast<double>(number_of(thread))};
    };
    Scene scene = scene_around(subject, std::move(title), std::move(layer));
    for (Layer& input : std::span(scene.layers).subspan(1)) input.label = nullptr;
    scene.legend.push_back(std::move(entry));
    explain_shade(scene, Shade::idle, "overhanging thread");
    explain_shade(scene, Shade::untouched, "not touched");
    scene.legend.push_back({.text = "block", .sample = LegendEntry::Sample::border});
    return scene;
}

LegendEntry amount_entry(std::string text, std::int64_t low, std::int64_t high) {
    return {.text = std::move(text),
            .sample = LegendEntry::Sample::ramp,
            .shade = Shade::first_amount,
            .low = count_text(low),
            .high = count_text(high)};
}

Shade amount_shade(std::int64_t value, std::int64_t low, std::int64_t high) {
    const auto from = static_cast<double>(low);
    return ramp_shade(Shade::first_amount, (static_cast<double>(value) - from) /
                                               std::max(1.0, static_cast<double>(high) - from));
}

std::string reads_subtitle(const BufferTrace& trace) {
    std::int64_t total = 0;
    std::uint32_t most = 0, least = UINT32_MAX;
    for (const std::uint32_t reads : trace.reads) {
        total += reads;
        most = std::max(most, reads);
        least = std::min(least, reads);
    }
    if (total == 0) return "not read";
    return (least < most ? "up to " : "") + count_text(most) + " each, " + count_text(total) +
           " in all";
}

} // namespace

Scene block_owner_scene(const SharedSubject& subject) {
    const std::int64_t threads = subject->launch.block.count();
    return owner_scene(
        subject, "Owner by block",
        {.text = "one colour for each block", .sample = LegendEntry::Sample::categories},
        [threads](ThreadId thread) { return thread / threads; },
        [&](ThreadId thread) {
            const ThreadRecord& record = subject->trace.threads[thread];
            return category_shade(record.block_x + 3 * record.block_y + 2 * record.block_z);
        });
}

Scene warp_owner_scene(const SharedSubject& subject) {
    const std::int64_t threads = subject->launch.block.count();
    const auto warp_of = [threads](ThreadId thread) { return thread % threads / warp_lanes; };
    return owner_scene(
        subject, "Owner by warp",
        {.text = "one colour for each warp of a block", .sample = LegendEntry::Sample::categories},
        warp_of, [&](ThreadId thread) { return category_shade(warp_of(thread)); });
}

Scene lane_owner_scene(const SharedSubject& subject) {
    const std::int64_t threads = subject->launch.block.count();
    const auto lane_of = [threads](ThreadId thread) { return thread % threads % warp_lanes; };
    return owner_scene(
        subject, "Owner by lane", amount_entry("lane", 0, warp_lanes - 1), lane_of,
        [&](ThreadId thread) { return amount_shade(lane_of(thread), 0, warp_lanes - 1); });
}

Scene reads_scene(const SharedSubject& subject) {
    std::uint32_t most = 1;
    for (const BufferTrace& trace : subject->trace.buffers)
        for (const std::uint32_t reads : trace.reads) most = std::max(most, reads);
    // Against what a kernel without tiles would read, so that tiling shows as a paler picture.
    const Box& matrix = subject->slicing().matrix();
    const std::int64_t top = std::max({std::int64_t{most}, matrix.rows(), matrix.columns()});

    std::vector<Layer> layers;
    for (const std::size_t buffer : shown_buffers(*subject)) {
        const auto reads_at = [subject, buffer](Site site) -> std::int64_t {
            const SharedArray<std::uint32_t>& reads = subject->trace.buffers[buffer].reads;
            const std::int64_t element = subject->element_at(buffer, site);
            return reads.empty() ? 0 : reads[static_cast<std::size_t>(element)];
        };
        Layer& layer = layers.emplace_back(matrix_layer(subject, buffer));
        layer.shades = layer.mosaic.shaded([&](Site site) {
            const std::int64_t reads = reads_at(site);
            return reads == 0 ? Shade::idle : amount_shade(reads, 1, top);
        });
        layer.label = [reads_at](Site site) -> std::optional<Label> {
            if (reads_at(site) == 0) return std::nullopt;
            return Label{static_cast<double>(reads_at(site))};
        };
        layer.subtitle = reads_subtitle(subject->trace.buffers[buffer]);
    }
    Scene scene = scene_of("Reads per cell", std::move(layers));
    scene.legend.push_back(amount_entry("reads of global memory", 1, top));
    explain_shade(scene, Shade::idle, "not read");
    return scene;
}

Scene variable_scene(const SharedSubject& subject, std::size_t variable) {
    const VariableTrace& trace = subject->trace.variables[variable];
    std::int64_t low = std::numeric_limits<std::int64_t>::max(), high = unassigned;
    for (const std::int64_t value : trace.values) {
        if (value != unassigned) low = std::min(low, value);
        high = std::max(high, value);
    }

    // Every thread needs a spot of its own here, which the map over the output may not give.
    Subject spread = *subject;
    if (spread.map.slices == 0 || !spread.map.plane.one_to_one()) {
        spread.map = {conventional_map(spread.launch)};
        spread.output.reset();
    }
    const auto shown = std::make_shared<const Subject>(std::move(spread));
    const auto value_at = [shown, values = trace.values](Site site) -> std::optional<std::int64_t> {
        const ThreadId thread = shown->map.thread_at(site);
        return thread < values.size() ? std::optional(values[thread]) : std::nullopt;
    };

    Layer layer = launch_layer(shown);
    layer.shades = layer.mosaic.shaded([&](Site site) {
        const std::optional<std::int64_t> value = value_at(site);
        if (!value) return layer.matrix.contains(site.at) ? Shade::beyond : Shade::nothing;
        return *value == unassigned ? Shade::idle : amount_shade(*value, low, high);
    });
    layer.label = [value_at](Site site) -> std::optional<Label> {
        const std::int64_t value = value_at(site).value_or(unassigned);
        if (value == unassigned) return std::nullopt;
        return Label{static_cast<double>(value)};
    };
    layer.thread_at = [shown](Site site) { return shown->map.thread_at(site); };
    layer.tip = [shown, value_at, name = trace.name](Site site) {
        const std::optional<std::int64_t> value = value_at(site);
        if (!value) return Tip{};
        Tip tip = thread_tip(*shown, shown->map.thread_at(site));
        tip.facts.insert(tip.facts.begin(),
                         {name, *value == unassigned ? "no value yet" : std::to_string(*value)});
        return tip;
    };

    Scene scene{.title = "Variable " + trace.name};
    scene.layers.push_back(std::move(layer));
    if (low <= high)
        scene.legend.push_back(amount_entry(trace.name + " at the first store or exit", low, high));
    explain_shade(scene, Shade::idle, "no value");
    explain_shade(scene, Shade::beyond, "no thread");
    scene.legend.push_back({.text = "block", .sample = LegendEntry::Sample::border});
    return scene;
}

} // namespace gridlens::viz
