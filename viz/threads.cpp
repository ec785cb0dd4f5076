// The views that colour the launch by something that each thread has.
#include <bitset>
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

/// Each pair of blocks that wrote cells next to each other, the later first, in order.
std::vector<std::pair<ThreadId, ThreadId>> neighbouring_blocks(const Subject& subject) {
    std::vector<std::pair<ThreadId, ThreadId>> pairs;
    if (!subject.output || subject.trace.buffers[*subject.output].lowest_writer.empty())
        return pairs;
    const auto threads = static_cast<ThreadId>(subject.launch.block.count());
    const Cell size = subject.slicing().matrix().end;
    const auto add_all = [&](Cell step) {
        for (std::int64_t line = 0; line < subject.slicing().count() * size.row; ++line)
            for (Site site{{line % size.row, 0}, line / size.row}; site.at.column < size.column;
                 ++site.at.column) {
                const ThreadId here = writer_of(subject, *subject.output, site);
                const ThreadId there =
                    writer_of(subject, *subject.output, {site.at + step, site.slice});
                const std::pair pair{std::max(here, there) / threads,
                                     std::min(here, there) / threads};
                if (std::max(here, there) != no_thread && pair.first != pair.second &&
                    (pairs.empty() || pairs.back() != pair))
                    pairs.push_back(pair);
            }
    };
    add_all({0, 1});
    add_all(size.row == 1 ? Cell{0, subject.fold} : Cell{1, 0});
    std::ranges::sort(pairs);
    return pairs;
}

/// By block. Where all plain colours are taken round a block, it gets a paler one.
std::vector<Shade> block_shades(const Subject& subject) {
    const auto pairs = neighbouring_blocks(subject);
    std::vector<Shade> shades(
        subject.trace.threads.empty() ? 0 : static_cast<std::size_t>(subject.launch.grid.count()));
    auto pair = pairs.begin();
    for (std::size_t block = 0; block < shades.size(); ++block) {
        std::bitset<UINT8_MAX + 1> taken;
        for (; pair != pairs.end() && pair->first == block; ++pair)
            taken.set(static_cast<std::size_t>(shades[pair->second]));
        const Dim3 index = subject.launch.grid.index_at(static_cast<std::int64_t>(block));
        const std::int64_t usual = index.x + 3 * index.y + 2 * index.z;
        for (int tried = 0; tried < category_count + lane_shades; ++tried) {
            shades[block] =
                tried < category_count ? category_shade(usual + tried) : lane_shade(usual + tried);
            if (!taken[static_cast<std::size_t>(shades[block])]) break;
        }
    }
    return shades;
}

} // namespace

Scene block_owner_scene(const SharedSubject& subject) {
    const std::vector<Shade> shades = block_shades(*subject);
    const std::int64_t threads = subject->launch.block.count();
    return owner_scene(
        subject, "Owner by block",
        {.text = "one colour for each block", .sample = LegendEntry::Sample::categories},
        [threads](ThreadId thread) { return thread / threads; },
        [&](ThreadId thread) { return shades[static_cast<std::size_t>(thread / threads)]; });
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
    std::vector<Layer> layers;
    std::vector<LegendEntry> scales;
    for (const std::size_t buffer : shown_buffers(*subject)) {
        const SharedArray<std::uint32_t>& counts = subject->trace.buffers[buffer].reads;
        const std::int64_t top = counts.empty() ? 0 : std::ranges::max(counts);
        if (top > 0)
            scales.push_back(
                amount_entry("reads of " + subject->launch.buffers[buffer].name, 0, top));
        const auto reads_at = [subject, buffer](Site site) -> std::int64_t {
            const SharedArray<std::uint32_t>& reads = subject->trace.buffers[buffer].reads;
            const std::int64_t element = subject->element_at(buffer, site);
            return reads.empty() ? 0 : reads[static_cast<std::size_t>(element)];
        };
        Layer& layer = layers.emplace_back(matrix_layer(subject, buffer));
        layer.shades = layer.mosaic.shaded([&](Site site) {
            const std::int64_t reads = reads_at(site);
            return reads == 0 ? Shade::idle : amount_shade(reads, 0, top);
        });
        layer.label = [reads_at](Site site) -> std::optional<Label> {
            if (reads_at(site) == 0) return std::nullopt;
            return Label{static_cast<double>(reads_at(site))};
        };
        layer.subtitle = reads_subtitle(subject->trace.buffers[buffer]);
    }
    Scene scene = scene_of("Reads per cell", std::move(layers));
    scene.legend = std::move(scales);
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
