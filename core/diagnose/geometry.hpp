// What a launch's blocks really cover, measured from their stores, and the grids that fit that.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/case/launch_line.hpp"
#include "core/diagnose/fix.hpp"
#include "core/diagnose/suspect.hpp"

namespace gridlens::diagnose {

using Texts = std::vector<std::string>;

/// From one block to the next along an axis of the grid, the stores move on by `step` of these.
struct Cover {
    enum class Unit : std::uint8_t { row, column, cell };
    Unit unit{};
    std::int64_t step = 0;

    bool operator==(const Cover&) const = default;

    [[nodiscard]] std::string noun() const {
        return std::array{"row", "column", "cell"}[static_cast<std::size_t>(unit)];
    }
    [[nodiscard]] std::int64_t length_in(const Layout& layout) const {
        return std::array{layout.slice_rows(), layout.columns(),
                          layout.cells()}[static_cast<std::size_t>(unit)];
    }
};

/// For x and for y: the covers that the stores allow. None if the axis makes no difference.
using Covers = std::array<std::vector<Cover>, 2>;

struct Grid {
    Texts extents;
    std::vector<std::optional<Cover>> covers;
};

/// Adds what the run's first blocks show.
void add_covers(const Run& run, Covers& covers);

/// The grids with which the blocks of `line` would cover the output.
std::vector<Grid> grids_that_cover(const Suspect& suspect, const LaunchLine& line);

/// {"32", "8"}, or {"256"} for one dimension.
Texts block_texts(Dim3 block);

/// "32 x 8"
std::string block_words(Dim3 block);

/// What the grid spans, the output's name and what that has: {"16 columns", "C", "29 columns"}.
Texts span_terms(const Run& run, const std::vector<std::optional<Cover>>& covers);

/// A buffer's extents after a "1", in terms of the sizes if the case has it.
Texts extent_texts(const Suspect& suspect, std::size_t buffer);

/// Why the block cannot be right, whatever the kernel does with it.
std::optional<Fix> block_flaw(const Suspect& suspect);

} // namespace gridlens::diagnose
