// draw_product() and draw_transfer() of drawings.hpp: matrices that are spread over a warp.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "app/window/model/drawings.hpp"

namespace gridlens::window {
namespace {

constexpr std::int64_t square_side = 8; ///< fragments are made of such matrices

viz::Borders square_borders(const viz::Box& matrix) {
    std::vector<viz::Box> edges;
    for (std::int64_t row = square_side; row < matrix.end.row; row += square_side)
        edges.push_back({{row, 0}, {row, matrix.end.column}});
    for (std::int64_t column = square_side; column < matrix.end.column; column += square_side)
        edges.push_back({{0, column}, {matrix.end.row, column}});
    return {{square_side, square_side}, [edges](const viz::SliceBox&) { return edges; }};
}

viz::Tip::Fact value_fact(std::string name, const inspect::HeldMatrix& matrix, Cell cell) {
    const double value = matrix.values[matrix.index_of(cell)];
    return {std::move(name), std::isnan(value) ? "not known" : fmt::format("{:.6g}", value)};
}

std::string register_words(const ptx::Fragment& fragment, int element) {
    const int parts = fragment.elements_in_register();
    if (parts == 1) return std::to_string(element);
    if (parts == 2) return fmt::format("{}, {} half", element / 2, element % 2 ? "high" : "low");
    return fmt::format("{}, byte {}", element / parts, element % parts);
}

/// `more` gives the last line of a cell's tip, and may be empty.
viz::Layer fragment_layer(const std::string& name, const inspect::HeldMatrix& from,
                          const WarpView& view, std::function<viz::Tip::Fact(Cell)> more = {}) {
    const auto held = std::make_shared<const inspect::HeldMatrix>(from);
    const ptx::Fragment& fragment = held->fragment;
    viz::Layer layer{.name = name, .matrix = {{}, {fragment.rows(), fragment.columns()}}};
    layer.subtitle = fragment.type;
    layer.borders = square_borders(layer.matrix);
    layer.shades = viz::Pyramid::of(
        layer.matrix, [&](Cell cell) { return viz::lane_shade(fragment.holder_of(cell).lane); });
    layer.label = [held, labels = view.labels](viz::Site site) -> std::optional<viz::Label> {
        const auto [lane, element] = held->fragment.holder_of(site.at);
        if (labels == FragmentLabels::lanes) return viz::Label{static_cast<double>(lane)};
        if (labels == FragmentLabels::registers) {
            // A register's elements are neighbours of one colour, so one name does for them.
            const int parts = held->fragment.elements_in_register();
            if (element % parts != 0) return std::nullopt;
            return viz::Label{.word = fmt::format("r{}", element / parts)};
        }
        const double value = held->values[held->index_of(site.at)];
        return std::isnan(value) ? std::nullopt : std::optional(viz::Label{value});
    };
    layer.thread_at = [held, first = view.first_thread](viz::Site site) {
        return first + static_cast<ThreadId>(held->fragment.holder_of(site.at).lane);
    };
    layer.tip = [held, name, more = std::move(more)](viz::Site site) {
        const auto [lane, element] = held->fragment.holder_of(site.at);
        viz::Tip tip{fmt::format("{}, row {}, column {}", name, site.at.row, site.at.column),
                     {{"lane", std::to_string(lane)},
                      {"register", register_words(held->fragment, element)},
                      {"element", std::to_string(element)},
                      value_fact("value", *held, site.at)}};
        if (more) tip.facts.push_back(more(site.at));
        return tip;
    };
    return layer;
}

/// Adds the legend too.
void outline_selected_lane(Drawing& drawing, const WarpView& view) {
    drawing.scene.legend.push_back(lane_legend("lane"));
    if (view.selected == no_thread) return;
    for (const viz::Layer& layer : drawing.scene.layers) {
        std::vector<viz::Site> sites;
        for (Cell spot; spot.row < layer.matrix.end.row; ++spot.row)
            for (spot.column = 0; spot.column < layer.matrix.end.column; ++spot.column)
                if (layer.thread_at({spot}) == view.selected) sites.push_back({spot});
        drawing.overlay.highlights.push_back(
            {layer.name, viz::Emphasis::selected, viz::boxes_of(std::move(sites))});
    }
    drawing.overlay.legend.push_back(
        {.text = fmt::format("lane {}", view.selected - view.first_thread),
         .sample = viz::LegendEntry::Sample::border});
}

/// A spot of the memory that a transfer touches: a row that a lane gave, or else an element.
struct TouchedSpot {
    std::uint64_t address = 0;
    Cell cell; ///< the first of the fragment that lies there
    std::set<int> lanes;
};

struct TouchedMemory {
    std::int64_t spot_bytes = 0;
    std::map<Cell, TouchedSpot> spots;
    viz::Box shown;
};

/// All of a small extent, and otherwise what is touched of it, up to a limit.
std::pair<std::int64_t, std::int64_t> span_to_show(std::int64_t first, std::int64_t end,
                                                   std::int64_t extent, std::int64_t small) {
    constexpr std::int64_t most = 1024;
    if (extent <= small) {
        first = std::min<std::int64_t>(first, 0);
        end = std::max(end, extent);
    }
    return {first, std::min(end, first + most)};
}

TouchedMemory touched_memory(const Run& run, const inspect::MovedMatrix& moved) {
    const ptx::Fragment& fragment = moved.held.fragment;
    const bool by_rows = moved.transfer.lanes_give_lines;
    const std::int64_t cells = by_rows ? fragment.columns() : 1;
    const std::uint64_t first = moved.addresses[0];
    const std::int64_t row_bytes = inspect::row_bytes_at(*run.program, run.launch, first);
    TouchedMemory memory{cells * fragment.element_bytes()};
    for (Cell cell; cell.row < fragment.rows(); ++cell.row)
        for (cell.column = 0; cell.column < fragment.columns(); cell.column += cells) {
            const std::uint64_t address = moved.addresses[moved.held.index_of(cell)];
            if (window_of(address) != window_of(first)) continue;
            const std::int64_t row = viz::floor_div(byte_offset_of(address), row_bytes);
            const Cell spot{row, (byte_offset_of(address) - row * row_bytes) / memory.spot_bytes};
            memory.shown =
                memory.spots.empty() ? viz::box_of(spot) : hull(memory.shown, viz::box_of(spot));
            memory.spots.try_emplace(spot, address, cell)
                .first->second.lanes.insert(by_rows ? static_cast<int>(cell.row)
                                                    : fragment.holder_of(cell).lane);
        }

    const inspect::Place place = inspect::place_of(*run.program, run.launch, first);
    std::int64_t elements = 0;
    if (place.buffer) elements = run.launch.buffers[*place.buffer].layout.elements();
    if (place.region)
        elements = inspect::shape_of(run.program->regions[*place.region], run.launch).elements;
    constexpr Cell small{32, 48};
    viz::Box& box = memory.shown;
    std::tie(box.first.row, box.end.row) =
        span_to_show(box.first.row, box.end.row,
                     (elements * place.element_bytes + row_bytes - 1) / row_bytes, small.row);
    std::tie(box.first.column, box.end.column) =
        span_to_show(box.first.column, box.end.column, row_bytes / memory.spot_bytes, small.column);
    return memory;
}

viz::Layer memory_layer(const SharedOutcome& outcome, const inspect::MovedMatrix& moved,
                        const WarpView& view) {
    const Run& run = outcome->run;
    const auto memory = std::make_shared<const TouchedMemory>(touched_memory(run, moved));
    const auto spot_at = [memory](Cell spot) {
        const auto found = memory->spots.find(spot + memory->shown.first);
        return found == memory->spots.end() ? nullptr : &found->second;
    };
    const auto place_at = [&](std::uint64_t address) {
        return inspect::place_of(*run.program, run.launch, address);
    };
    const inspect::Place place = place_at(moved.addresses[0]);
    viz::Layer layer{.name = memory_name(*run.program, run.launch, place),
                     .subtitle = "in memory",
                     .matrix = {{}, memory->shown.size()}};
    for (std::int64_t row = memory->shown.first.row; row < memory->shown.end.row; ++row)
        layer.row_names.push_back(std::to_string(row));
    for (auto column = memory->shown.first.column; column < memory->shown.end.column; ++column)
        layer.column_names.push_back(
            std::to_string(column * memory->spot_bytes / place.element_bytes));
    layer.shades = viz::Pyramid::of(layer.matrix, [&](Cell at) {
        const TouchedSpot* spot = spot_at(at);
        if (spot == nullptr) return viz::Shade::idle;
        if (place_at(spot->address).fit == inspect::Place::Fit::inside)
            return viz::lane_shade(*spot->lanes.begin());
        return moved.transfer.stores ? viz::Shade::stray_write : viz::Shade::stray_read;
    });
    layer.label = [spot_at](viz::Site site) -> std::optional<viz::Label> {
        if (spot_at(site.at) == nullptr) return std::nullopt;
        return viz::Label{static_cast<double>(*spot_at(site.at)->lanes.begin())};
    };
    layer.thread_at = [spot_at, first = view.first_thread](viz::Site site) {
        const TouchedSpot* spot = spot_at(site.at);
        return spot != nullptr ? first + static_cast<ThreadId>(*spot->lanes.begin()) : no_thread;
    };
    layer.tip = [spot_at, outcome, by_rows = moved.transfer.lanes_give_lines](viz::Site site) {
        const TouchedSpot* spot = spot_at(site.at);
        if (spot == nullptr) return viz::Tip{};
        const auto [row, column] = spot->cell;
        return viz::Tip{
            place_words(outcome->run, spot->address),
            {{by_rows ? "given by lane" : "lane", fmt::to_string(fmt::join(spot->lanes, ", "))},
             {"in the fragment", by_rows ? fmt::format("row {}", row)
                                         : fmt::format("row {}, column {}", row, column)}}};
    };
    return layer;
}

} // namespace

void draw_product(Drawing& drawing, const inspect::HeldProduct& product, const WarpView& view) {
    drawing.scene = {.title = "Fragments", .flexible = true};
    const auto add = [&](viz::Layer layer, viz::Role role) {
        layer.role = role;
        drawing.scene.layers.push_back(std::move(layer));
    };
    add(fragment_layer("A", product.a, view), viz::Role::left);
    add(fragment_layer("B", product.b, view), viz::Role::above);
    add(fragment_layer("C, D", product.d, view,
                       [c = product.c](Cell cell) { return value_fact("before", c, cell); }),
        viz::Role::main);
    outline_selected_lane(drawing, view);
    drawing.caption = "D = A B + C. Each element lies in a register of one lane. Click one to see "
                      "all that its lane holds.";
}

void draw_transfer(Drawing& drawing, const inspect::MovedMatrix& moved, const WarpView& view) {
    drawing.scene = {.title = "A fragment in memory", .flexible = true};
    const bool stores = moved.transfer.stores;
    drawing.scene.layers.push_back(memory_layer(drawing.outcome, moved, view));
    drawing.scene.layers.push_back(fragment_layer(
        "Fragment", moved.held, view, [moved, stores, outcome = drawing.outcome](Cell cell) {
            return viz::Tip::Fact{
                stores ? "goes to" : "comes from",
                place_words(outcome->run, moved.addresses[moved.held.index_of(cell)])};
        }));
    outline_selected_lane(drawing, view);
    viz::explain_shade(drawing.scene, viz::Shade::stray_read, "stray read");
    viz::explain_shade(drawing.scene, viz::Shade::stray_write, "stray write");
    drawing.caption =
        moved.transfer.lanes_give_lines
            ? "A square of memory is 16 bytes, and shows the lane that gives its address. What "
              "lane n gives is row n of the fragment."
            : fmt::format("Where the fragment {}, and which lane holds each element. It starts "
                          "at {}.",
                          stores ? "goes" : "comes from",
                          place_words(drawing.outcome->run, moved.pointers[0]));
}

} // namespace gridlens::window
