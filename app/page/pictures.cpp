#include "app/page/pictures.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/stretches.hpp"
#include "core/inspect/cell.hpp"
#include "viz/views.hpp"

namespace gridlens::page {
namespace {

using viz::Box;
using viz::Layer;
using viz::Shade;

// For each heatmap of a page that has one launch.
constexpr std::int64_t most_patch_spots = 1 << 20, most_told_spots = 1 << 14;
/// For all its cells' histories, as CellExplanation::work counts: a second or two.
constexpr double most_following = 1 << 28;

std::int64_t spots_in(const Box& box) { return box.rows() * box.columns(); }

Json box_data(const Box& box) {
    return {box.first.row, box.first.column, box.end.row, box.end.column};
}

Json boxes_data(std::span<const Box> boxes) {
    Json all = Json::array();
    for (const Box& box : boxes) all.push_back(box_data(box));
    return all;
}

Json legend_data(std::span<const viz::LegendEntry> legend) {
    using Sample = viz::LegendEntry::Sample;
    Json all = Json::array();
    for (const viz::LegendEntry& entry : legend) {
        const bool categories = entry.sample == Sample::categories;
        all.push_back({{"text", entry.text},
                       {"low", entry.low},
                       {"high", entry.high},
                       {"shade", categories ? Shade::first_category : entry.shade},
                       {"shades", categories                         ? viz::category_count
                                  : entry.sample != Sample::ramp     ? 1
                                  : entry.shade == Shade::first_lane ? viz::lane_shades
                                                                     : viz::ramp_steps},
                       {"border", entry.sample == Sample::border}});
    }
    return all;
}

/// The first of the spots that the patch's shade number `at` stands for.
Cell spot_at(const viz::Patch& patch, std::int64_t at) {
    return patch.box.first +
           Cell{at / patch.columns * patch.grain.row, at % patch.columns * patch.grain.column};
}

/// The first spot with the worst shade, found from the coarsest level down.
Cell worst_spot(const viz::Pyramid& shades) {
    for (Box box = shades.extent();;) {
        const std::int64_t grain = std::max(box.rows(), box.columns()) / 64 + 1;
        const viz::Patch patch = shades.patch(box, {grain, grain});
        const auto at = std::ranges::max_element(patch.shades) - patch.shades.begin();
        const Cell spot = spot_at(patch, at);
        if (grain == 1) return spot;
        box = overlap({spot, spot + patch.grain}, shades.extent());
    }
}

/// About `spots` of `extent`, with `centre` among them.
Box window_around(Cell centre, const Box& extent, std::int64_t spots) {
    const auto side = static_cast<std::int64_t>(std::sqrt(spots));
    const std::int64_t rows = std::min(extent.rows(), std::max(side, spots / extent.columns()));
    const std::int64_t columns = std::min(extent.columns(), spots / rows);
    const Cell first{
        std::clamp(centre.row - rows / 2, extent.first.row, extent.end.row - rows),
        std::clamp(centre.column - columns / 2, extent.first.column, extent.end.column - columns)};
    return {first, first + Cell{rows, columns}};
}

Json patch_data(const Layer& layer, const Box& box, std::int64_t most_spots) {
    const auto grain = static_cast<std::int64_t>(
        std::ceil(std::sqrt(static_cast<double>(spots_in(box)) / static_cast<double>(most_spots))));
    const viz::Patch patch = layer.shades.patch(box, {grain, grain});
    Json data{{"box", box_data(overlap(patch.box, layer.shades.extent()))},
              {"grain", {patch.grain.row, patch.grain.column}},
              {"columns", patch.columns}};
    // Lengths and shades in turn: most of a large heatmap is one shade.
    std::vector<std::int64_t> runs;
    for_each_stretch(std::span<const Shade>(patch.shades), std::identity{},
                     [&](std::int64_t first, std::int64_t end, Shade shade) {
                         runs.insert(runs.end(), {end - first, static_cast<std::int64_t>(shade)});
                     });
    data["runs"] = runs;
    for (std::int64_t at = 0; layer.pixel && at < std::ssize(patch.shades); ++at) {
        const auto pixel = layer.pixel({spot_at(patch, at)});
        data["pixels"].push_back(pixel ? Json(colour_data(*pixel)) : Json());
    }
    return data;
}

/// The lines between blocks, those round the cells, and the names of the slices.
void add_lines(Json& data, const Layer& layer, const Box& window) {
    constexpr std::int64_t most_slices = 256, most_blocks = 1 << 16;
    const Box& extent = layer.shades.extent();
    const viz::Mosaic& mosaic = layer.mosaic;
    const Cell spacing = layer.borders.spacing;
    const std::int64_t each = layer.borders.edges ? spacing.row * spacing.column : 1;
    const Box outlined =
        spots_in(extent) <= most_blocks * each && mosaic.count <= most_slices ? extent : window;
    data["edges"] = boxes_data(layer.block_edges(outlined, mosaic.sites_in(outlined)));
    data["spacing"] = std::min(spacing.row, spacing.column);
    data["frames"] = data["slices"] = Json::array();
    for (std::int64_t slice = mosaic.first;
         slice < mosaic.first + std::min(mosaic.count, most_slices); ++slice) {
        if (slice < 0 || slice >= layer.slicing.count()) continue;
        for (const Box& frame : mosaic.spots_of({layer.matrix, slice}))
            if (frame != extent && mosaic.fold == 0) data["frames"].push_back(box_data(frame));
        if (const Cell corner = mosaic.offset_of(slice) + mosaic.tile.first; mosaic.count > 1)
            data["slices"].push_back({layer.slicing.name_of(slice), corner.row, corner.column});
    }
}

class LaunchWriter {
public:
    LaunchWriter(SharedOutcome outcome, std::size_t share, const Control& control)
        : outcome_(std::move(outcome)), share_(static_cast<std::int64_t>(share)),
          control_(control) {}

    Json write(const ViewChoice& view, std::optional<Cell> cell) && {
        if (const auto output = outcome_->subject->output; cell && output)
            chosen_ = {*output, *cell};
        std::vector<ViewChoice> choices;
        for (const viz::View& one : viz::views().first(viz::principal_views))
            choices.push_back({std::string(one.name)});
        if (std::ranges::count(choices, view) == 0) choices.push_back(view);
        Json scenes = Json::array();
        for (const ViewChoice& choice : choices) {
            Picture picture = make_picture(outcome_, choice, std::nullopt);
            scenes.push_back(scene_data(picture, choice));
            // Only the way from cells to spots is still needed.
            for (Layer& layer : picture.scene.layers) layer.shades = {};
            scenes_.push_back(std::move(picture.scene));
        }
        Json data{{"title", launch_words(outcome_->execution(), outcome_->launch)},
                  {"scenes", std::move(scenes)},
                  {"first", std::ranges::find(choices, view) - choices.begin()},
                  {"tips", std::move(tips_)}};
        if (chosen_ && cells_.contains(*chosen_)) {
            Wanted& chosen = cells_.at(*chosen_);
            chosen.urgency = -1;
            data["selected"] = chosen.number;
        }
        data["histories"] = histories();
        return data;
    }

private:
    /// A cell of a result that some told spot shows.
    struct Wanted {
        std::size_t number = 0;
        std::int64_t urgency = 0; ///< the lowest is followed first
    };

    Json scene_data(const Picture& picture, const ViewChoice& choice) {
        const viz::Scene& scene = picture.scene;
        Json layers = Json::array();
        for (const Layer& layer : scene.layers)
            layers.push_back(layer_data(layer, picture.of_threads));
        return {{"title", scene.title},
                {"question", choice.variable.empty() ? viz::find_view(choice.view)->question : ""},
                {"axes", scene.axes},
                {"stretches", scene.stretches || scene.row_height > 0},
                {"legend", legend_data(scene.legend)},
                {"layers", std::move(layers)}};
    }

    Json layer_data(const Layer& layer, bool of_threads) {
        control_.throw_if_stopped();
        const Box& extent = layer.shades.extent();
        if (extent.empty()) return {};
        const std::int64_t heatmaps =
            std::max<std::int64_t>(std::ssize(outcome_->run.launch.buffers) / 3, 1) * share_;
        const Cell worst = worst_spot(layer.shades);
        const bool is_bad = layer.shades.at(worst) >= Shade::missing;
        const std::int64_t told = std::max<std::int64_t>(most_told_spots / heatmaps, 64);
        // One that cannot have them all needs only enough to show what is going on.
        const Box window =
            window_around(chosen_spot(layer).value_or(is_bad ? worst : Cell{}), extent,
                          spots_in(extent) <= told ? told : std::min<std::int64_t>(told, 2304));
        Json data{{"name", layer.name},
                  {"subtitle", layer.subtitle},
                  {"main", layer.role == viz::Role::main},
                  {"fold", layer.mosaic.fold},
                  {"rowNames", layer.row_names},
                  {"columnNames", layer.column_names},
                  {"whole",
                   patch_data(layer, extent, most_patch_spots / heatmaps / (layer.pixel ? 8 : 1))},
                  {"window", patch_data(layer, window, spots_in(window))}};
        if (is_bad) data["worst"] = {worst.row, worst.column};
        add_lines(data, layer, window);
        Json& spots = data["spots"] = Json::array();
        for (Cell spot = window.first; spot.row < window.end.row; ++spot.row)
            for (spot.column = window.first.column; spot.column < window.end.column;
                 ++spot.column) {
                const std::optional<viz::Site> site = layer.mosaic.site_at(spot);
                const std::int64_t distance =
                    std::abs(spot.row - worst.row) + std::abs(spot.column - worst.column);
                const std::int64_t urgency =
                    layer.shades.at(spot) >= Shade::missing ? distance : distance + INT32_MAX;
                spots.push_back(
                    site ? Json{tip_number(layer, *site), label_of(layer, *site),
                                of_threads ? Json() : history_number(layer, *site, urgency)}
                         : Json());
            }
        return data;
    }

    [[nodiscard]] std::optional<Cell> chosen_spot(const Layer& layer) const {
        if (!chosen_ || layer.buffer != chosen_->buffer) return std::nullopt;
        const viz::Site site = outcome_->subject->slicings[chosen_->buffer].site_of(chosen_->cell);
        const std::vector<Box> spots = layer.spots_of({viz::box_of(site.at), site.slice});
        return spots.empty() ? std::nullopt : std::optional(spots.front().first);
    }

    static std::string label_of(const Layer& layer, viz::Site site) {
        constexpr int characters = 5;
        const std::optional<viz::Label> label = layer.label ? layer.label(site) : std::nullopt;
        if (!label) return "";
        return label->word.empty() ? viz::number_within(label->value, characters) : label->word;
    }

    /// The views say much the same of a cell.
    Json tip_number(const Layer& layer, viz::Site site) {
        const viz::Tip tip = layer.tip ? layer.tip(site) : viz::Tip{};
        if (tip.title.empty()) return {};
        std::vector<std::string> words{tip.title};
        for (const auto& [name, value] : tip.facts) words.insert(words.end(), {name, value});
        const auto [entry, is_new] = tip_numbers_.try_emplace(words, tips_.size());
        if (is_new) tips_.push_back(words);
        return entry->second;
    }

    Json history_number(const Layer& layer, viz::Site site, std::int64_t urgency) {
        const Run& run = outcome_->run;
        const auto cell = layer.buffer && layer.cell_at ? layer.cell_at(site) : std::nullopt;
        if (!cell || !run.program || run.report.cells_of(layer.buffer) == nullptr ||
            !run.launch.buffers[*layer.buffer].layout.contains(*cell))
            return {};
        Wanted& wanted = cells_.try_emplace({*layer.buffer, *cell}, Wanted{cells_.size(), urgency})
                             .first->second;
        wanted.urgency = std::min(wanted.urgency, urgency);
        return wanted.number;
    }

    /// Null for those that there was no time for. Each takes a run of its block.
    Json histories() {
        std::vector<std::pair<BufferCell, Wanted>> order(cells_.begin(), cells_.end());
        std::ranges::stable_sort(order, {}, [](const auto& one) { return one.second.urgency; });
        const Launch& launch = outcome_->run.launch;
        double start_cost = 0;
        for (const Buffer& buffer : launch.buffers)
            start_cost += static_cast<double>(buffer.layout.elements());
        std::vector<Json> all(order.size());
        const double allowed = most_following / static_cast<double>(share_);
        for (double spent = 0; const auto& [cell, wanted] : order) {
            if (spent > allowed) break;
            control_.progress("following cells", spent / allowed);
            const CellHistory history =
                explain_cell(outcome_->execution(), outcome_->launch, cell, control_);
            all[wanted.number] = history_data(history);
            spent += start_cost + static_cast<double>(history.work);
        }
        return all;
    }

    [[nodiscard]] Json history_data(const CellHistory& history) const {
        Overlay overlay;
        overlay.add_history(*outcome_->subject, history);
        Json marks = Json::array();
        for (const viz::Scene& scene : scenes_) {
            Json& of_scene = marks.emplace_back(Json::array());
            for (const viz::Highlight& highlight : overlay.highlights)
                for (std::size_t index = 0; index < scene.layers.size(); ++index) {
                    const Layer& layer = scene.layers[index];
                    if (!highlight.shows_on(layer)) continue;
                    std::vector<Box> boxes;
                    for (viz::SliceBox cells : highlight.cells) {
                        if (layer.borders) cells.box = overlap(cells.box, layer.matrix);
                        std::ranges::copy(layer.spots_of(cells), std::back_inserter(boxes));
                    }
                    of_scene.push_back({index, highlight.emphasis, boxes_data(boxes)});
                }
        }
        Json meanings = Json::array();
        for (const viz::LegendEntry& entry : overlay.legend)
            meanings.push_back({entry.emphasis, entry.text});
        return {{"text", describe(outcome_->execution(), history)},
                {"marks", marks},
                {"meanings", meanings}};
    }

    SharedOutcome outcome_;
    std::int64_t share_;
    const Control& control_;
    std::optional<BufferCell> chosen_;
    std::vector<viz::Scene> scenes_;
    Json tips_ = Json::array();
    std::map<std::vector<std::string>, std::size_t> tip_numbers_;
    std::map<BufferCell, Wanted> cells_;
};

} // namespace

Json launch_data(const SharedOutcome& outcome, const ViewChoice& view, std::optional<Cell> cell,
                 std::size_t share, const Control& control) {
    return LaunchWriter(outcome, share, control).write(view, cell);
}

} // namespace gridlens::page
