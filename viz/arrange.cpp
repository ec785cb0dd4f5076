#include "viz/arrange.hpp"

#include <cmath>
#include <numeric>

namespace gridlens::viz {
namespace {

// In pixels at scale 1.
constexpr double tick_digit_width = 7;
constexpr double largest_fitted_spot = 64;
constexpr double largest_zoomed_spot = 96;
constexpr double smallest_distinct_slice = 10;

struct Slot {
    std::size_t row = 0, column = 0;
};

/// A row or a column of the table.
struct Track {
    bool used = false;
    double first = 0, end = 0; ///< in spots
    double weight = 0;         ///< its share of the room, in square spots
    double gutter = 0;         ///< the pixels before it, for ticks and titles
    double spot_pixels = 0;
    double start = 0, length = 0;

    void include(std::int64_t from, std::int64_t to) {
        first = std::min(first, static_cast<double>(from));
        end = std::max(end, static_cast<double>(to));
        weight = end - first;
        used = weight > 0;
    }
};

struct Table {
    std::vector<Slot> slots; ///< by layer
    std::vector<Track> rows, columns;
    double unit = 0;     ///< pixels for each unit of weight, with everything in view
    double row_unit = 0; ///< the same, were the rows to take all the height
};

double total(const std::vector<Track>& tracks, double Track::* field) {
    return std::accumulate(tracks.begin(), tracks.end(), 0.0, [&](double sum, const Track& track) {
        return track.used ? sum + track.*field : sum;
    });
}

std::vector<Slot> slots_by_role(const Scene& scene) {
    std::vector<Slot> slots;
    std::size_t others = 0;
    for (const Layer& layer : scene.layers) {
        if (layer.role == Role::main) slots.push_back({1, 1});
        if (layer.role == Role::left) slots.push_back({1, 0});
        if (layer.role == Role::above) slots.push_back({0, 1});
        if (layer.role != Role::other) continue;
        slots.push_back(others == 0 ? Slot{0, 0} : Slot{(others - 1) % 2, (others + 3) / 2});
        ++others;
    }
    return slots;
}

/// Vectors read best with the inputs first.
std::vector<Slot> slots_in_rows(std::span<const Layer> layers, std::size_t per_row) {
    const bool main_last = layers[0].role == Role::main && layers[0].matrix.rows() == 1;
    std::vector<Slot> slots;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        const std::size_t place = (layer + layers.size() - (main_last ? 1 : 0)) % layers.size();
        slots.push_back({place / per_row, place % per_row});
    }
    return slots;
}

/// Spots are square, except that a long input may not dwarf the output, nor a thin one vanish.
void balance(Table& table, const Scene& scene) {
    const bool output_rules =
        !scene.flexible && std::ranges::count(scene.layers, Role::main, &Layer::role) > 0;
    double longest = 1;
    for (std::size_t layer = 0; layer < scene.layers.size(); ++layer)
        if (!output_rules || scene.layers[layer].role == Role::main)
            longest = std::max({longest, table.rows[table.slots[layer].row].weight,
                                table.columns[table.slots[layer].column].weight});
    const double thinnest = std::max(longest / 32, (longest - 64) / 7);
    for (auto* tracks : {&table.rows, &table.columns})
        for (Track& track : *tracks)
            track.weight = std::clamp(track.weight, thinnest, std::max(longest * 1.5, 32.0));
}

Table table_of(const Stage& stage, std::vector<Slot> slots) {
    Table table{std::move(slots)};
    for (const Scene* scene : {stage.scene, stage.twin}) {
        if (scene == nullptr || scene->layers.size() != table.slots.size()) continue;
        for (std::size_t layer = 0; layer < table.slots.size(); ++layer) {
            const auto [row, column] = table.slots[layer];
            const Layer& shown = scene->layers[layer];
            const Box& extent = shown.shades.extent();
            table.rows.resize(std::max(table.rows.size(), row + 1));
            table.columns.resize(std::max(table.columns.size(), column + 1));
            table.rows[row].include(extent.first.row, extent.end.row);
            const double above = title_gutter + (shown.mosaic.count > 1 ? slice_name_gutter : 0);
            table.rows[row].gutter = std::max(table.rows[row].gutter, above * stage.scale);
            Track& across = table.columns[column];
            across.include(extent.first.column, extent.end.column);
            std::size_t longest =
                std::to_string(extent.end.row * std::max(shown.mosaic.fold, {1})).size();
            for (const std::string& name : shown.row_names)
                longest = std::max(longest, name.size());
            const auto digits = static_cast<double>(longest);
            across.gutter = std::max(across.gutter, (16 + digits * tick_digit_width) * stage.scale);
        }
    }
    const bool square = stage.scene->row_height == 0;
    if (square) balance(table, *stage.scene);
    const auto unit = [](const std::vector<Track>& tracks, float pixels) {
        return (pixels - total(tracks, &Track::gutter)) / total(tracks, &Track::weight);
    };
    table.unit = std::min(unit(table.columns, stage.area.width()),
                          (square ? largest_fitted_spot : largest_zoomed_spot) * stage.scale);
    table.row_unit = unit(table.rows, stage.area.height());
    if (square) table.unit = std::min(table.unit, table.row_unit);
    return table;
}

Table best_table(const Stage& stage) {
    Table best = table_of(stage, slots_by_role(*stage.scene));
    if (!stage.scene->flexible) return best;
    // The familiar places are worth somewhat smaller spots.
    const bool has_roles = std::ranges::count(stage.scene->layers, Role::main, &Layer::role) > 0;
    double least = has_roles ? best.unit * 1.3 : -HUGE_VAL;
    for (std::size_t per_row = 1; per_row <= stage.scene->layers.size(); ++per_row) {
        Table table = table_of(stage, slots_in_rows(stage.scene->layers, per_row));
        if (table.unit <= least) continue;
        least = table.unit;
        best = std::move(table);
    }
    return best;
}

/// Shares `room` by weight. A track that needs less than its share leaves the rest to the others.
void share_out(std::vector<Track>& tracks, double room) {
    const auto wanted = [](const Track* track) {
        return track->spot_pixels * (track->end - track->first);
    };
    std::vector<Track*> modest_first;
    for (Track& track : tracks)
        if (track.used) modest_first.push_back(&track);
    std::ranges::sort(modest_first, {},
                      [&](const Track* track) { return wanted(track) / track->weight; });
    double weight = total(tracks, &Track::weight);
    for (Track* track : modest_first) {
        track->length = std::min(wanted(track), room * track->weight / weight);
        room -= track->length;
        weight -= track->weight;
    }
}

/// Gives the tracks their pixels. Zoomed in, they take up the slack and then share the room.
void lay_out(std::vector<Track>& tracks, double from, double pixels, std::vector<double>& firsts) {
    firsts.resize(tracks.size());
    const double room = pixels - total(tracks, &Track::gutter);
    share_out(tracks, room);
    double next = from + (room - total(tracks, &Track::length)) / 2;
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        Track& track = tracks[index];
        if (!track.used) continue;
        track.start = std::round(next + track.gutter);
        next += track.gutter + track.length;
        const double last = std::max(track.first, track.end - track.length / track.spot_pixels);
        firsts[index] = std::clamp(firsts[index], track.first, last);
    }
}

void size_spots(Table& table, const Stage& stage, Camera& camera) {
    double row_unit = table.unit;
    if (stage.scene->row_height > 0)
        row_unit = std::min(table.row_unit, stage.scene->row_height * stage.scale);
    else if (stage.scene->stretches &&
             total(table.columns, &Track::weight) > 1.5 * total(table.rows, &Track::weight))
        row_unit = std::max(row_unit, std::min({table.row_unit, 3 * row_unit, 12.0 * stage.scale}));
    const double largest = largest_zoomed_spot * stage.scale;
    double smallest = largest;
    for (auto [tracks, unit] : {std::pair{&table.rows, row_unit}, {&table.columns, table.unit}})
        for (Track& track : *tracks) {
            if (!track.used) continue;
            track.spot_pixels = unit * track.weight / (track.end - track.first);
            // Whole pixels keep the lines between spots even.
            if (track.spot_pixels > 8) track.spot_pixels = std::floor(track.spot_pixels);
            smallest = std::min(smallest, track.spot_pixels);
        }
    camera.zoom = std::clamp(camera.zoom, 1.0, largest / smallest);
    for (auto* tracks : {&table.rows, &table.columns})
        for (Track& track : *tracks)
            track.spot_pixels = std::min(track.spot_pixels * camera.zoom, largest);
}

float snapped(double pixel, float low, float high) {
    constexpr double slack = 1 << 12;
    return static_cast<float>(std::round(std::clamp(pixel, low - slack, high + slack)));
}

} // namespace

Cell Placement::spot_at(Point point) const {
    return {static_cast<std::int64_t>(std::floor(y.spot_at(point.y))),
            static_cast<std::int64_t>(std::floor(x.spot_at(point.x)))};
}

Rect Placement::rect_of(const Box& box) const {
    return {snapped(x.pixel_of(box.first.column), frame.left, frame.right),
            snapped(y.pixel_of(box.first.row), frame.top, frame.bottom),
            snapped(x.pixel_of(box.end.column), frame.left, frame.right),
            snapped(y.pixel_of(box.end.row), frame.top, frame.bottom)};
}

Box Placement::visible() const {
    return overlap(layer->shades.extent(),
                   {spot_at({frame.left - 1, frame.top - 1}),
                    spot_at({frame.right + 1, frame.bottom + 1}) + Cell{1, 1}});
}

std::vector<SliceBox> Placement::visible_slices() const {
    const Mosaic& mosaic = layer->mosaic;
    if (mosaic.fold > 0) return {{visible(), mosaic.first}};
    const double across = static_cast<double>(mosaic.stride.column) * x.spot_pixels;
    const double down = static_cast<double>(mosaic.stride.row) * y.spot_pixels;
    if (mosaic.count > mosaic.per_row && down < smallest_distinct_slice) return {};
    if (mosaic.per_row > 1 && across < smallest_distinct_slice) return {};
    return mosaic.sites_in(visible());
}

Rect Placement::rect_on(std::int64_t slice, const Box& sites) const {
    return rect_of(shifted(sites, layer->mosaic.offset_of(slice)));
}

std::vector<Placement> arrange(const Stage& stage, Camera& camera) {
    if (stage.scene->layers.empty()) return {};
    Table table = best_table(stage);
    if (!(table.unit > 0 && table.row_unit > 0)) return {};
    size_spots(table, stage, camera);
    lay_out(table.columns, stage.area.left, stage.area.width(), camera.first_columns);
    lay_out(table.rows, stage.area.top, stage.area.height(), camera.first_rows);

    std::vector<Placement> placements;
    for (std::size_t layer = 0; layer < table.slots.size(); ++layer) {
        const auto [row, column] = table.slots[layer];
        const Track& across = table.columns[column];
        const Track& down = table.rows[row];
        const auto pixel = [](double value) { return static_cast<float>(std::round(value)); };
        Placement placement{
            .layer = &stage.scene->layers[layer],
            .frame = {pixel(across.start), pixel(down.start), pixel(across.start + across.length),
                      pixel(down.start + down.length)},
            .x = {column, across.start - camera.first_columns[column] * across.spot_pixels,
                  across.spot_pixels},
            .y = {row, down.start - camera.first_rows[row] * down.spot_pixels, down.spot_pixels}};
        const bool last = column + 1 == table.columns.size();
        const float title_end = last ? stage.area.right : placement.frame.right + 16 * stage.scale;
        placement.frame =
            placement.frame.within(placement.rect_of(placement.layer->shades.extent()));
        placement.title_width = title_end - placement.frame.left;
        if (placement.frame.width() > 0 && placement.frame.height() > 0)
            placements.push_back(placement);
    }
    return placements;
}

const Placement* placement_at(std::span<const Placement> placements, Point point) {
    const auto found = std::ranges::find_if(
        placements, [&](const Placement& placement) { return placement.frame.contains(point); });
    return found == placements.end() ? nullptr : &*found;
}

void pan(Camera& camera, const Placement& placement, Point by) {
    camera.first_columns[placement.x.track] -= by.x / placement.x.spot_pixels;
    camera.first_rows[placement.y.track] -= by.y / placement.y.spot_pixels;
}

void zoom_at(const Stage& stage, Camera& camera, Point point, double factor) {
    const std::vector<Placement> before = arrange(stage, camera);
    camera.zoom *= factor;
    const Placement* held = placement_at(before, point);
    if (held == nullptr) return;
    for (const Placement& now : arrange(stage, camera)) {
        if (now.layer != held->layer) continue;
        camera.first_columns[now.x.track] += held->x.spot_at(point.x) - now.x.spot_at(point.x);
        camera.first_rows[now.y.track] += held->y.spot_at(point.y) - now.y.spot_at(point.y);
    }
}

void reveal(Camera& camera, const Placement& placement, Cell spot) {
    const auto shortfall = [](const Axis& axis, std::int64_t index, float low, float high) {
        return static_cast<float>(std::max(0.0, low - axis.pixel_of(index)) +
                                  std::min(0.0, high - axis.pixel_of(index + 1)));
    };
    const Rect& frame = placement.frame;
    pan(camera, placement,
        {shortfall(placement.x, spot.column, frame.left, frame.right),
         shortfall(placement.y, spot.row, frame.top, frame.bottom)});
}

} // namespace gridlens::viz
