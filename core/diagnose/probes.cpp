#include "core/diagnose/probes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "core/case/launch_line.hpp"
#include "core/diagnose/suspect.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t usual_tile = 16;
constexpr std::int64_t max_inner_tile = 32;
constexpr std::int64_t max_vector = 4;
constexpr std::int64_t distant_size = 1100;

bool any_mentions(const std::vector<std::string>& expressions, std::string_view size) {
    return std::ranges::any_of(expressions,
                               [&](const std::string& text) { return mentions(text, size); });
}

/// The tiles by which the grid divides this size alone.
std::vector<std::int64_t> grid_edges(const Case& of, const LaunchLine& line,
                                     std::string_view size) {
    const std::vector<std::string> sizes = shape_sizes(of);
    std::vector<std::int64_t> edges;
    for (const std::string& extent : line.grid) {
        const auto uses = std::ranges::count_if(
            tokens_of(extent), [&](const auto& token) { return std::ranges::count(sizes, token); });
        if (uses != 1 || !mentions(extent, size)) continue;
        const std::vector<std::int64_t> more = edges_in(of, extent);
        edges.insert(edges.end(), more.begin(), more.end());
    }
    std::ranges::sort(edges);
    return edges;
}

std::int64_t granule_of(std::int64_t value, const std::vector<std::int64_t>& edges,
                        const std::vector<std::int64_t>& inner_tiles) {
    // A size that the grid's own tile does not divide shows that the kernel is meant for any.
    const bool whole = edges.empty() || value % edges.back() == 0;
    std::int64_t granule = whole && !edges.empty() ? edges.back() : 1;
    for (const std::int64_t tile : inner_tiles)
        if (tile <= (whole ? max_inner_tile : max_vector) && value % tile == 0)
            granule = std::max(granule, tile);
    return granule;
}

} // namespace

std::vector<std::int64_t> tile_constants(const ptx::Program& program) {
    using enum ptx::Opcode;
    std::set<std::int64_t> numbers;
    for (const ptx::Instruction& instruction : program.code) {
        if (!instruction.is(add, mul, div, rem, setp) ||
            (instruction.type() != "s32" && instruction.type() != "u32"))
            continue;
        for (const ptx::Operand& source : instruction.sources)
            if (const auto* number = std::get_if<ptx::Immediate>(&source);
                number != nullptr && static_cast<std::int32_t>(number->bits) > 1)
                numbers.insert(static_cast<std::int32_t>(number->bits));
    }
    return {numbers.begin(), numbers.end()};
}

Probes::Probes(const Case& of, const Launch& launch, const ptx::Program& program)
    : case_(of), exponent_(work_exponent(of)), sizes_(free_sizes(of)) {
    if (of.sizes.empty()) return;
    const LaunchLine line = parse_launch_line(of.launch);
    std::vector<std::int64_t> inner_tiles = tile_constants(program);
    std::erase_if(sizes_, [&](const std::string& size) { // the kernel has it as a constant
        const std::int64_t value = find_size(of, size)->value;
        return line.arguments.size() == launch.buffers.size() &&
               std::ranges::count(inner_tiles, value) > 0;
    });
    if (launch.block.y > 1) inner_tiles.insert(inner_tiles.end(), {launch.block.x, launch.block.y});
    for (const std::string& size : shape_sizes(of))
        if (std::ranges::count(sizes_, size) == 0)
            fixed_work_ *= std::pow(static_cast<double>(find_size(of, size)->value), exponent_);
    for (const std::string& size : sizes_) own_.push_back(find_size(of, size)->value);

    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
        const std::string& size = sizes_[axis];
        const std::vector<std::int64_t> edges = grid_edges(of, line, size);
        const bool strided = launch.block.y == 1 && !any_mentions(line.grid, size) &&
                             !any_mentions(line.block, size) && reads_special(program, "%ntid");
        Scale scale{.required = required_step(of, size), .follows = axis};
        scale.granule = std::lcm(scale.required, granule_of(own_[axis], edges, inner_tiles));
        scale.tile = std::max({usual_tile, scale.granule, edges.empty() ? 1 : edges.back(),
                               strided ? std::min<std::int64_t>(launch.block.x, 256) : 1});
        // The kernel is for squares if it is told only one of two equal sizes, or requires it.
        const bool tied = !mentions(of.launch.text, size) ||
                          !meets_requirement(with_size(of, size, own_[axis] + scale.required));
        for (std::size_t other = 0; tied && other < sizes_.size(); ++other)
            if (own_[other] == own_[axis] && mentions(of.launch.text, sizes_[other])) {
                scale.follows = other;
                break;
            }
        scales_.push_back(scale);
    }
}

double Probes::work(const Shape& shape) const {
    double product = fixed_work_;
    for (const std::int64_t value : shape)
        product *= std::pow(static_cast<double>(value), exponent_);
    return product;
}

Shape Probes::small(std::size_t turn) const {
    static constexpr auto values = std::to_array<std::int64_t>({3, 5, 7, 4, 11});
    Shape shape;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis)
        shape.push_back(values[(axis + turn) % values.size()]);
    return shape;
}

Shape Probes::fitted(Shape shape, std::int64_t Scale::* step) const {
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = round_up(shape[axis], scales_[axis].*step);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = shape[scales_[axis].follows];
    return shape;
}

std::vector<Shape> Probes::allowed(const std::vector<Shape>& shapes,
                                   std::int64_t Scale::* step) const {
    std::vector<Shape> kept;
    for (const Shape& wanted : shapes) {
        const Shape shape = fitted(wanted, step);
        if (shape != own_ && work(shape) <= max_probe_work &&
            std::ranges::count(kept, shape) == 0 &&
            meets_requirement(case_at(case_, sizes_, shape)))
            kept.push_back(shape);
    }
    std::ranges::stable_sort(kept, {}, [&](const Shape& shape) { return work(shape); });
    return kept;
}

std::vector<Shape> Probes::varied(bool reach) const {
    std::vector<Shape> shapes{small(0), small(2), own_, own_};
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
        const auto rank = static_cast<std::int64_t>(axis);
        const std::int64_t tile =
            exponent_ > 1 ? std::min(scales_[axis].tile, max_inner_tile) : scales_[axis].tile;
        shapes[2][axis] = rank * scales_[axis].granule + 2 * rank + 5;
        shapes[3][axis] = std::min(tile, max_inner_tile) + 2 * rank + 1;
        shapes.emplace_back(small(axis))[axis] = tile + 2;
        shapes.emplace_back(small(axis + 1))[axis] = 2 * tile + 3;
        if (reach) shapes.emplace_back(small(0))[axis] = own_[axis];
    }
    if (reach)
        for (std::int64_t& value : shapes.emplace_back(own_))
            value = std::min<std::int64_t>(value, 71);
    return allowed(shapes, &Scale::granule);
}

std::vector<Shape> Probes::ragged() const {
    std::vector<Shape> shapes{small(0), small(0)};
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis)
        shapes[1][axis] += std::min(scales_[axis].tile, max_inner_tile);
    return allowed(shapes, &Scale::required);
}

std::vector<Shape> Probes::distant() const {
    std::vector<Shape> shapes;
    shapes.reserve(sizes_.size());
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis)
        shapes.emplace_back(small(0))[axis] =
            std::max(distant_size, std::min(own_[axis] / 2, distant_size * 8));
    return allowed(shapes, &Scale::granule);
}

Shape Probes::stretched(std::size_t axis) const {
    Shape shape = small(0);
    shape[axis] = exponent_ > 1 || scales_[axis].granule > max_inner_tile
                      ? 2 * scales_[axis].tile + 72
                      : distant_size;
    return fitted(shape, &Scale::granule);
}

} // namespace gridlens::diagnose
