// How pictures cut a tensor into matrices. A matrix or a vector is its own single slice.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/trace/launch.hpp"
#include "viz/box.hpp"

namespace gridlens::viz {

/// A row and a column of one slice. Unlike a Cell, it can lie below a slice without lying in the
/// next, as an idle thread does.
struct Site {
    Cell at;
    std::int64_t slice = 0;

    bool operator==(const Site&) const = default;
};

/// A rectangle of sites.
struct SliceBox {
    Box box;
    std::int64_t slice = 0;
};

/// The sites as the fewest runs along rows, and those stacked where they match.
std::vector<SliceBox> boxes_of(std::vector<Site> sites);

class Slicing {
public:
    Slicing() = default;
    /// A slice is the matrix of the last two extents, or `by_channel` of the two before the last.
    explicit Slicing(const Layout& layout, bool by_channel = false);

    [[nodiscard]] bool is_tensor() const { return leading_.size() > 0; }
    [[nodiscard]] bool by_channel() const { return channels_ > 0; }
    /// The extents that tell the slices apart.
    [[nodiscard]] const Indices& leading() const { return leading_; }
    [[nodiscard]] std::int64_t count() const { return count_; }
    /// The sites of a slice that are cells.
    [[nodiscard]] const Box& matrix() const { return matrix_; }

    /// For a site within matrix().
    [[nodiscard]] Cell cell_at(Site site) const {
        if (!by_channel()) return {site.slice * matrix_.rows() + site.at.row, site.at.column};
        const std::int64_t row = site.slice / channels_ * matrix_.rows() + site.at.row;
        return {row * matrix_.columns() + site.at.column, site.slice % channels_};
    }
    /// What lies before or past a tensor is on a slice that it does not have.
    [[nodiscard]] Site site_of(Cell cell) const;
    [[nodiscard]] std::vector<SliceBox> boxes_of(std::span<const Cell> cells) const;

    /// "[1][2]" or "[:][:][0]", and if `brief`, "1,2" or "0".
    [[nodiscard]] std::string name_of(std::int64_t slice, bool brief = false) const;

private:
    Indices leading_;
    Box matrix_;
    std::int64_t count_ = 1;
    std::int64_t channels_ = 0;
};

/// One for each buffer. An image of H × W × 3 is cut into its channels.
std::vector<Slicing> slicings_of(std::span<const Buffer> buffers);

} // namespace gridlens::viz
