// Over many mappings: what is drawn of blocks and threads agrees with what they wrote.
#include <random>
#include <set>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/cases.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

std::string random_case(std::mt19937& random) {
    const auto among = [&](int low, int high) {
        return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
    };
    const int slices = among(1, 3), rows = among(5, 40), columns = among(5, 40);
    const int halo = among(0, 3) / 2 * among(1, 2), patch = among(0, 1) * among(0, 3) + 1;
    const int some = among(0, 31), way = some & among(0, 31);
    const int width = among(1, 8), height = among(1, 8);
    const auto blocks = [&](int cells, int threads) {
        return std::max(1,
                        (cells - 1) / (threads * patch) + 1 - among(0, 5) / 5); // sometimes too few
    };
    const std::array shapes{fmt::format("{}, {}, {}", slices, rows, columns),
                            fmt::format("{}, {}", slices * rows, columns),
                            fmt::format("{}", slices * rows * columns)};
    const int across = blocks(way % 2 == 1 ? rows : columns, width),
              down = blocks(way % 2 == 1 ? columns : rows, height);
    return fmt::format(
        "source = 'mappings.cu'\nexpect = 'none'\n"
        "launch = 'take<<<dim3({}, {}, {}), dim3({}, {})>>>(out, {}, {}, {}, {}, {}, {})'\n"
        "buffers.out = {{ shape = '{}', type = 'int', output = true }}",
        across, down, slices, width + 2 * halo, height + 2 * halo, slices, rows, columns, halo,
        patch, way, shapes[random() % shapes.size()]);
}

/// Each is one spot long.
std::set<std::pair<Cell, Cell>> drawn_edges(const Layer& layer) {
    std::vector<Box> edges;
    if (layer.borders.block_at)
        edges = edges_between(layer.mosaic, layer.shades.extent(), layer.borders.block_at);
    for (const SliceBox& part : layer.borders.edges ? layer.mosaic.sites_in(layer.shades.extent())
                                                    : std::vector<SliceBox>{})
        for (const Box& edge : layer.borders.edges(part))
            edges.push_back(shifted(edge, layer.mosaic.offset_of(part)));
    std::set<std::pair<Cell, Cell>> pieces;
    for (const Box& edge : edges) {
        const Cell step = edge.rows() > 0 ? Cell{1, 0} : Cell{0, 1};
        for (Cell at = edge.first; at != edge.end; at = at + step) pieces.emplace(at, at + step);
    }
    return pieces;
}

/// How many of the promises about pairs of neighbouring cells are broken.
int faults_in(const Subject& subject, const Layer& layer) {
    const std::int64_t threads = subject.launch.block.count();
    const auto writer_at = [&](Cell spot) -> std::int64_t {
        const std::optional<Site> site = layer.mosaic.site_at(spot);
        if (!site || !layer.matrix.contains(site->at) ||
            holds_junk(subject, 0, subject.element_at(0, *site)))
            return -1;
        return std::lround(load_element(ElementType::int32, subject.trace.buffers[0].content.span(),
                                        subject.element_at(0, *site)));
    };
    const auto edges = drawn_edges(layer);
    const Box& extent = layer.shades.extent();
    int faults = 0;
    for (Cell spot = extent.first; spot.row < extent.end.row; ++spot.row)
        for (spot.column = extent.first.column; spot.column < extent.end.column; ++spot.column)
            for (const Cell step : {Cell{0, 1}, Cell{1, 0}}) {
                const std::int64_t here = writer_at(spot), there = writer_at(spot + step);
                if (here < 0 || there < 0) continue;
                const bool apart = here / threads != there / threads;
                faults += apart != edges.contains({spot + step, spot + Cell{1, 1}}) ? 1 : 0;
                faults += apart != (layer.shades.at(spot) != layer.shades.at(spot + step)) ? 1 : 0;
            }
    return faults;
}

TEST_CASE(
    "a thread that wrote a cell is drawn on it, in a block that no neighbour is coloured like") {
    std::mt19937 random(15);
    int placed = 0;
    constexpr int trials = 300;
    for (int trial = 0; trial < trials; ++trial) {
        const std::string text = random_case(random);
        INFO(text);
        const Run run = test::run_of(parse_case(text, "tests/viz/case.toml"));
        const SharedSubject subject = make_subject(run.launch, run.trace, run.report);
        placed += subject->map.slices > 0 ? 1 : 0;
        CHECK(faults_in(*subject, block_owner_scene(subject).layers[0]) == 0);
        for (int look = 0; look < 10; ++look) {
            const Layout& layout = run.launch.buffers[0].layout;
            const Site site = subject->slicing().site_of(
                layout.cell_numbered(random() % static_cast<std::size_t>(layout.cells())));
            const ThreadId writer = writer_of(*subject, 0, site);
            const auto holds_it = [&](const SliceBox& place) {
                return place.slice == site.slice && place.box.contains(site.at);
            };
            if (writer != no_thread)
                CHECK(std::ranges::any_of(places_of(*subject, {&writer, 1}), holds_it));
        }
    }
    CHECK(placed > trials / 10);
    CHECK(placed < trials);
}

} // namespace
} // namespace gridlens::viz
