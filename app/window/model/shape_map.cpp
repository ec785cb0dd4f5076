#include "app/window/model/shape_map.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>

#include "core/base/text.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

using viz::Shade;

/// Unset until the shape has run.
using ShapeResults = std::vector<std::optional<ShapeResult>>;

struct ShapeLook {
    Shade shade;
    std::string meaning;
};

/// In the order of ShapeOutcome.
using ShapeLooks = std::array<ShapeLook, 5>;

ShapeLooks shape_looks(const Case& of) {
    const bool waived = trimmed(of.expect.text) == no_formula;
    return {{{Shade::good, waived ? "passes, " + std::string(accesses_only) : "passes"},
             {Shade::stray_write, "fails"},
             {Shade::untouched, "excluded by require"},
             {Shade::stray_read, "could not be checked"},
             {Shade::missing, "unchecked"}}};
}

const ShapeLook& look_of(const ShapeLooks& looks, const ShapeResult& result) {
    return looks[static_cast<std::size_t>(result.outcome)];
}

/// The one or two different sizes along the map.
std::vector<std::string> mapped_sizes(const Case& of, const ShapeQuery& query) {
    std::vector<std::string> spare = shape_sizes(of);
    for (const Size& size : of.sizes) spare.push_back(size.name);
    std::vector<std::string> sizes{query.down, query.across == query.down ? "" : query.across};
    for (std::string& size : sizes) {
        if (std::ranges::count(spare, size) > 0) continue;
        const auto unused = std::ranges::find_if(
            spare, [&](const std::string& name) { return std::ranges::count(sizes, name) == 0; });
        size = unused == spare.end() ? "" : *unused;
    }
    std::erase(sizes, "");
    return sizes;
}

viz::Tip shape_tip(const std::vector<std::string>& sizes, const ShapeResult& result,
                   const ShapeLook& look) {
    viz::Tip tip{describe(sizes, result.shape), {{"result", look.meaning}}};
    for (const FindingKind kind : result.kinds)
        tip.facts.push_back({"finding", std::string(title_of(kind))});
    if (!result.error.empty()) tip.facts.push_back({"why", result.error});
    return tip;
}

ShapeMap shape_map_of(const std::vector<SweepAxis>& axes, const std::vector<std::string>& sizes,
                      const ShapeLooks& looks, ShapeResults so_far) {
    const auto results = std::make_shared<const ShapeResults>(std::move(so_far));
    const std::int64_t columns = std::ssize(axes.back().values);
    const auto result_at = [results, columns](Cell spot) -> const std::optional<ShapeResult>& {
        return (*results)[static_cast<std::size_t>(spot.row * columns + spot.column)];
    };
    viz::Layer layer{.name = "Shapes",
                     .subtitle = "click one to open it",
                     .role = viz::Role::main,
                     .matrix = {{}, {std::ssize(*results) / columns, columns}},
                     .column_names = viz::names_of(axes.back().values)};
    if (axes.size() > 1) layer.row_names = viz::names_of(axes[0].values);
    layer.shades = viz::Pyramid::of(layer.matrix, [&](Cell spot) {
        return result_at(spot) ? look_of(looks, *result_at(spot)).shade : Shade::idle;
    });
    layer.tip = [result_at, sizes, looks](viz::Site site) {
        const std::optional<ShapeResult>& result = result_at(site.at);
        return result ? shape_tip(sizes, *result, look_of(looks, *result))
                      : viz::Tip{"Not run yet"};
    };

    ShapeMap map{axes, {.axes = "→ " + sizes.back() + (axes.size() > 1 ? "   ↓ " + sizes[0] : "")}};
    map.scene.layers.push_back(std::move(layer));
    for (const ShapeLook& look : looks) viz::explain_shade(map.scene, look.shade, look.meaning);
    return map;
}

} // namespace

std::vector<Size> ShapeMap::sizes_at(Cell spot) const {
    std::vector<Size> sizes;
    for (const SweepAxis& axis : axes) {
        const std::int64_t place = &axis == &axes.back() ? spot.column : spot.row;
        sizes.push_back({axis.size, axis.values[static_cast<std::size_t>(place)]});
    }
    return sizes;
}

std::optional<Cell> ShapeMap::spot_of(const Case& of) const {
    Cell spot;
    for (const SweepAxis& axis : axes) {
        const auto size = std::ranges::find(of.sizes, axis.size, &Size::name);
        if (size == of.sizes.end()) return std::nullopt;
        const auto value = std::ranges::find(axis.values, size->value);
        if (value == axis.values.end()) return std::nullopt;
        (&axis == &axes.back() ? spot.column : spot.row) = value - axis.values.begin();
    }
    return spot;
}

std::string shape_map_key(const Case& of, const ShapeQuery& query) {
    const std::vector<std::string> sizes = mapped_sizes(of, query);
    return joined(sizes) + "\n" + of.file.string() + "\n" +
           to_toml(case_at(of, sizes, Shape(sizes.size(), 1)));
}

ShapeMap map_shapes(const Case& of, const ShapeQuery& query, const Setup& setup,
                    const std::function<void(ShapeMap)>& show) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds pause_between_shows{60};

    const std::vector<std::string> sizes = mapped_sizes(of, query);
    if (sizes.empty()) throw Error("This case has no sizes to vary.");
    std::vector<SweepAxis> axes;
    std::size_t shapes = 1;
    for (const std::string& size : sizes) {
        axes.push_back(default_axis(of, size));
        shapes *= axes.back().values.size();
    }

    const ShapeLooks looks = shape_looks(of);
    ShapeResults results(shapes);
    Clock::time_point shown;
    const Sweep swept = sweep(of, axes, setup, [&](std::size_t index, const ShapeResult& result) {
        results[index] = result;
        if (Clock::now() - shown < pause_between_shows) return;
        shown = Clock::now();
        show(shape_map_of(axes, sizes, looks, results));
    });
    ShapeMap map = shape_map_of(axes, sizes, looks, {swept.results.begin(), swept.results.end()});
    map.summary = describe(swept);
    return map;
}

} // namespace gridlens::window
