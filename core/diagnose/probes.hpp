// The small shapes at which a fix is tried: varied enough to rule out luck, but only shapes that
// the kernel's author can have meant it for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/sweep/sweep.hpp"

namespace gridlens::diagnose {

class Probes {
public:
    /// `of` must outlive it. `launch` is the case's own.
    Probes(const Case& of, const Launch& launch, const ptx::Program& program);

    /// The sizes that the shapes give values to; there may be none.
    [[nodiscard]] const std::vector<std::string>& sizes() const { return sizes_; }
    [[nodiscard]] const Shape& own() const { return own_; }

    /// A size that is a multiple of a tile in the case stays one, since many kernels claim no more.
    /// The cheapest come first. With `reach`, some keep the large sizes of the case.
    [[nodiscard]] std::vector<Shape> varied(bool reach) const;

    /// Shapes that no tile divides, as far as `require` allows.
    [[nodiscard]] std::vector<Shape> ragged() const;

    /// One size far larger than any block covers.
    [[nodiscard]] Shape stretched(std::size_t axis) const;

    /// Each size alone beyond the square of any tile, as far as `require` and the work allow.
    [[nodiscard]] std::vector<Shape> distant() const;

    /// About how many multiply-adds a run takes.
    [[nodiscard]] double work(const Shape& shape) const;

private:
    struct Scale {
        std::int64_t required = 1; ///< the step that `require` allows
        std::int64_t granule = 1;  ///< the step that the kernel may be assuming
        std::int64_t tile = 1;
        std::size_t follows = 0; ///< the size that it must equal; its own index if none
    };

    [[nodiscard]] Shape small(std::size_t turn) const;
    [[nodiscard]] Shape fitted(Shape shape, std::int64_t Scale::* step) const;
    [[nodiscard]] std::vector<Shape> allowed(const std::vector<Shape>& shapes,
                                             std::int64_t Scale::* step) const;

    const Case& case_;
    double exponent_;
    std::vector<std::string> sizes_;
    Shape own_;
    std::vector<Scale> scales_;
    double fixed_work_ = 1; ///< the share of the sizes that cannot change
};

/// The numbers above 1 by which the kernel steps, scales or divides its indices. Ascending.
std::vector<std::int64_t> tile_constants(const ptx::Program& program);

/// The most work that a re-run may take.
inline constexpr double max_probe_work = 1 << 21;

} // namespace gridlens::diagnose
