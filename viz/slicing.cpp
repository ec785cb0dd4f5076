#include "viz/slicing.hpp"

#include <fmt/ranges.h>

namespace gridlens::viz {
namespace {

bool looks_like_image(const Layout& layout) {
    constexpr std::int64_t most_channels = 4;
    return layout.rank() > 2 && layout.order == Order::row && !layout.padded() &&
           layout.columns() <= most_channels && layout.slice_rows() > most_channels &&
           layout.extents[layout.rank() - 3] > most_channels;
}

} // namespace

std::vector<SliceBox> boxes_of(std::vector<Site> sites) {
    std::ranges::sort(sites, {}, [](const Site& site) { return std::pair(site.slice, site.at); });
    std::vector<SliceBox> runs;
    for (const auto& [at, slice] : sites) {
        Box* last = !runs.empty() && runs.back().slice == slice ? &runs.back().box : nullptr;
        if (last != nullptr && last->first.row == at.row && last->end.column >= at.column)
            last->end.column = at.column + 1;
        else
            runs.push_back({box_of(at), slice});
    }
    std::vector<SliceBox> boxes;
    for (const auto& [run, slice] : runs) {
        Box* last = !boxes.empty() && boxes.back().slice == slice ? &boxes.back().box : nullptr;
        if (last != nullptr && last->end == Cell{run.first.row, run.end.column} &&
            last->first.column == run.first.column)
            last->end = run.end;
        else
            boxes.push_back({run, slice});
    }
    return boxes;
}

Slicing::Slicing(const Layout& layout, bool by_channel)
    : matrix_{{}, {layout.slice_rows(), layout.columns()}} {
    const std::size_t rank = layout.rank();
    for (std::size_t axis = 0; axis + (by_channel ? 3 : 2) < rank; ++axis)
        leading_.push_back(layout.extents[axis]);
    if (by_channel) {
        matrix_.end = {layout.extents[rank - 3], layout.extents[rank - 2]};
        channels_ = layout.columns();
        leading_.push_back(channels_);
    }
    for (const std::int64_t extent : leading_) count_ *= extent;
}

Site Slicing::site_of(Cell cell) const {
    if (!is_tensor() || matrix_.empty()) return {cell};
    const std::int64_t row = by_channel() ? floor_div(cell.row, matrix_.columns()) : cell.row;
    const std::int64_t stack = floor_div(row, matrix_.rows());
    const std::int64_t within = row - stack * matrix_.rows();
    if (!by_channel()) return {{within, cell.column}, stack};
    return {{within, cell.row - row * matrix_.columns()}, stack * channels_ + cell.column};
}

std::vector<SliceBox> Slicing::boxes_of(std::span<const Cell> cells) const {
    std::vector<Site> sites;
    sites.reserve(cells.size());
    for (const Cell cell : cells) sites.push_back(site_of(cell));
    return viz::boxes_of(std::move(sites));
}

std::string Slicing::name_of(std::int64_t slice, bool brief) const {
    if (slice < 0) return brief ? "before" : "before the start";
    if (slice >= count_) return brief ? "past" : "past the end";
    std::vector<std::string> indices(leading_.size());
    for (std::size_t axis = indices.size(); axis-- > 0; slice /= leading_[axis])
        indices[axis] = std::to_string(slice % leading_[axis]);
    if (brief) return fmt::to_string(fmt::join(indices, ","));
    if (by_channel()) indices.insert(indices.end() - 1, 2, ":");
    return fmt::format("[{}]", fmt::join(indices, "]["));
}

std::vector<Slicing> slicings_of(std::span<const Buffer> buffers) {
    std::vector<Slicing> slicings;
    for (const Buffer& buffer : buffers) {
        // A batch of narrow matrices is no image, and the batch's other tensors give it away.
        const auto agrees = [leading = Slicing(buffer.layout).leading()](const Buffer& other) {
            return Slicing(other.layout).leading() != leading || looks_like_image(other.layout);
        };
        slicings.emplace_back(buffer.layout, std::ranges::all_of(buffers, agrees));
    }
    return slicings;
}

} // namespace gridlens::viz
