// Pass and fail over two sizes, as a heatmap that fills in while the sweep runs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/sweep/sweep.hpp"
#include "viz/scene.hpp"

namespace gridlens::window {

/// The sizes along the map. One that the case lacks, or an empty one, gives way to a shape size.
struct ShapeQuery {
    std::string down, across;

    bool operator==(const ShapeQuery&) const = default;
};

struct ShapeMap {
    std::vector<SweepAxis> axes; ///< down, then across; only across if the case has one size
    viz::Scene scene;
    std::string summary; ///< the rule and the smallest failure; empty until the sweep ends

    [[nodiscard]] std::vector<Size> sizes_at(Cell spot) const;
    /// Nothing if the case's sizes lie between those of the map.
    [[nodiscard]] std::optional<Cell> spot_of(const Case& of) const;
};

/// Equal for two cases that have the same map, so that opening a shape does not sweep again.
std::string shape_map_key(const Case& of, const ShapeQuery& query);

/// Calls `show` now and then with the map so far. Throws Error.
ShapeMap map_shapes(const Case& of, const ShapeQuery& query, const Setup& setup,
                    const std::function<void(ShapeMap)>& show);

} // namespace gridlens::window
