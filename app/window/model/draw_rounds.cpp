// draw_rounds() of drawings.hpp: elements across, barriers down, and lines from read to written.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "app/window/model/drawings.hpp"
#include "core/base/text.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

using inspect::Rounds;
using viz::Shade;

constexpr std::int64_t rows_to_a_round = 2; ///< the second is for the lines

/// An element as it stands after one round.
struct Element {
    std::uint64_t address = 0;            ///< 0 in the gap between two arrays
    const Rounds::Write* write = nullptr; ///< the last
    bool is_new = false, is_used = false; ///< this round wrote it; the next reads it

    [[nodiscard]] Shade shade() const {
        if (address == 0) return Shade::nothing;
        if (is_new) return write->raced ? Shade::raced : Shade::good;
        return is_used ? Shade::read : Shade::idle;
    }
};

struct Table {
    Rounds rounds;
    std::vector<std::vector<Element>> rows; ///< the first is from before any round that it has
    std::vector<viz::Link> links;
    std::size_t first = 0; ///< how many rounds had run by the first row

    [[nodiscard]] const Element* at(Cell spot) const {
        if (spot.row % rows_to_a_round != 0) return nullptr;
        return &rows[static_cast<std::size_t>(spot.row / rows_to_a_round)]
                    [static_cast<std::size_t>(spot.column)];
    }
};

std::vector<Element> elements_of(const Rounds& rounds) {
    std::vector<Element> elements;
    for (const auto& [address, bytes, count] : rounds.spans) {
        if (!elements.empty()) elements.emplace_back();
        for (std::int64_t index = 0; index < count; ++index)
            elements.push_back({address + static_cast<std::uint64_t>(index * bytes)});
    }
    return elements;
}

std::shared_ptr<const Table> table_of(const Rounds& rounds, std::size_t first, std::size_t end) {
    const auto table = std::make_shared<Table>(rounds);
    std::vector<Element> row = elements_of(rounds);
    std::map<std::uint64_t, std::int64_t> columns;
    for (std::int64_t column = 0; const Element& element : row) columns[element.address] = column++;
    const auto column_of = [&](std::uint64_t address) {
        return std::prev(columns.upper_bound(address))->second;
    };
    // A first round that only fills the elements needs no row above it.
    const bool fills = std::ranges::all_of(rounds.rounds[0].writes,
                                           [](auto& write) { return write.sources.empty(); });
    table->first = std::max<std::size_t>(first, fills ? 1 : 0);
    for (std::size_t number = 0; number < end; ++number) {
        if (number >= table->first) table->rows.push_back(row);
        for (Element& element : row) element.is_new = false;
        const std::int64_t below = std::ssize(table->rows) * rows_to_a_round;
        for (const Rounds::Write& write : table->rounds.rounds[number].writes) {
            row[static_cast<std::size_t>(column_of(write.address))] = {write.address, &write, true};
            for (const std::uint64_t source :
                 number >= table->first ? write.sources : std::vector<std::uint64_t>{}) {
                table->rows.back()[static_cast<std::size_t>(column_of(source))].is_used = true;
                table->links.push_back({{below - rows_to_a_round, column_of(source)},
                                        {below, column_of(write.address)}});
            }
        }
    }
    table->rows.push_back(std::move(row));
    return table;
}

viz::Tip tip_for(const Element& element, const Run& run, ThreadId first_thread) {
    viz::Tip tip{place_words(run, element.address)};
    if (element.write == nullptr) return tip;
    tip.facts = {{"value", fmt::format("{:.6g}", element.write->value)},
                 {"written by", thread_words(run.launch, first_thread + element.write->thread)}};
    for (const std::uint64_t source : element.write->sources)
        tip.facts.push_back({"from", place_words(run, source)});
    return tip;
}

} // namespace

void draw_rounds(Drawing& drawing, const Rounds& rounds, const Page& page) {
    const Run& run = drawing.outcome->run;
    const auto table = table_of(rounds, page.first, page.end);
    viz::Layer layer{.matrix = {{},
                                {(std::ssize(table->rows) - 1) * rows_to_a_round + 1,
                                 std::ssize(table->rows[0])}},
                     .links = table->links};
    std::vector<std::string> names;
    for (const Element& element : table->rows[0]) {
        const inspect::Place place = inspect::place_of(*run.program, run.launch, element.address);
        layer.column_names.push_back(element.address == 0 ? "" : std::to_string(place.element));
        if (const std::string name = memory_name(*run.program, run.launch, place);
            element.address != 0 && std::ranges::count(names, name) == 0)
            names.push_back(name);
    }
    layer.name = joined(names);
    layer.subtitle = rounds.truncated ? "in the first rounds" : "after each round";
    for (std::size_t done = table->first; done <= page.end; ++done) {
        const Rounds::Round& round = rounds.rounds[std::max<std::size_t>(done, 1) - 1];
        layer.row_names.insert(layer.row_names.end(),
                               {done == 0 ? "" : std::to_string(round.barriers), ""});
        drawing.row_lines.insert(drawing.row_lines.end(), rows_to_a_round, round.where);
    }
    layer.shades = viz::Pyramid::of(layer.matrix, [&](Cell spot) {
        return table->at(spot) != nullptr ? table->at(spot)->shade() : Shade::nothing;
    });
    layer.label = [table](viz::Site site) -> std::optional<viz::Label> {
        const Element* element = table->at(site.at);
        if (element == nullptr || element->write == nullptr) return std::nullopt;
        return viz::Label{element->write->value};
    };
    layer.tip = [table, outcome = drawing.outcome, first = page.first_thread](viz::Site site) {
        return table->at(site.at) != nullptr ? tip_for(*table->at(site.at), outcome->run, first)
                                             : viz::Tip{};
    };
    drawing.scene = {.title = "Rounds", .axes = "", .layers = {std::move(layer)}, .row_height = 40};
    drawing.scene.legend = {{.text = "written in this round", .shade = Shade::good}};
    viz::explain_shade(drawing.scene, Shade::read, "older, and read in the next");
    viz::explain_shade(drawing.scene, Shade::idle, "left as it was");
    viz::explain_shade(drawing.scene, Shade::raced, "raced");
    drawing.caption = "Lines lead from what was read to what was written. The left edge counts the "
                      "barriers passed: two rows with one number have none between them.";
}

} // namespace gridlens::window
