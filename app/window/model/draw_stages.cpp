// draw_stages() of drawings.hpp: a pipeline's stages through time.
#include <algorithm>

#include <fmt/format.h>

#include "app/window/model/drawings.hpp"

namespace gridlens::window {
namespace {

using inspect::StageState;

struct StageLook {
    StageState state;
    viz::Shade shade;
    const char* meaning;
};

/// In the order of a stage's life.
constexpr StageLook stage_looks[]{{StageState::empty, viz::Shade::idle, "empty"},
                                  {StageState::in_flight, in_flight_shade, "in flight"},
                                  {StageState::ready, viz::Shade::good, "ready"},
                                  {StageState::being_read, viz::Shade::repeated, "being read"},
                                  {StageState::raced, viz::Shade::raced, "used too early"}};

const StageLook& look_of(StageState state) {
    return *std::ranges::find(stage_looks, state, &StageLook::state);
}

} // namespace

void draw_stages(Drawing& drawing, const inspect::Pipeline& pipeline) {
    const auto kept = std::make_shared<const inspect::Pipeline>(pipeline);
    const auto stage_at = [kept](Cell spot) {
        return kept->periods[static_cast<std::size_t>(spot.column)]
            .stages[static_cast<std::size_t>(spot.row)];
    };
    viz::Layer layer{.name = "Stages",
                     .subtitle = "a row each, time runs to the right",
                     .matrix = {{}, {std::ssize(pipeline.stages), std::ssize(pipeline.periods)}}};
    layer.shades = viz::Pyramid::of(layer.matrix,
                                    [&](Cell spot) { return look_of(stage_at(spot).state).shade; });
    layer.label = [stage_at](viz::Site site) -> std::optional<viz::Label> {
        if (stage_at(site.at).state == StageState::empty) return std::nullopt;
        return viz::Label{static_cast<double>(stage_at(site.at).batch)};
    };
    layer.tip = [stage_at, kept](viz::Site site) {
        const auto [row, column] = site.at;
        return viz::Tip{
            fmt::format("Stage {} is {}", row, look_of(stage_at(site.at).state).meaning),
            {{"starts at", kept->stages[static_cast<std::size_t>(row)]},
             {"after",
              fmt::format("line {}", kept->periods[static_cast<std::size_t>(column)].where.line)}}};
    };
    drawing.scene = {.title = "Stages", .axes = "", .flexible = true, .stretches = true};
    for (const auto& [state, shade, meaning] : stage_looks)
        if (state != StageState::raced || layer.shades.count(shade) > 0)
            drawing.scene.legend.push_back({.text = meaning, .shade = shade});
    drawing.scene.layers.push_back(std::move(layer));
    for (const inspect::Pipeline::Period& period : pipeline.periods)
        drawing.column_lines.push_back(period.where);
    drawing.caption = "A column for each change, in one legal order; a click shows its line. "
                      "Numbers count the groups of copies, or their mbarriers' phases.";
}

} // namespace gridlens::window
