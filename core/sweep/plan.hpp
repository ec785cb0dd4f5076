// Which shapes a sweep runs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/sweep/sweep.hpp"

namespace gridlens {

struct SweepPlan {
    std::vector<std::string> sizes;
    std::vector<Shape> shapes;
    /// Runs of shapes, as indices, along which one size grows far while the others stay small.
    std::vector<std::vector<std::size_t>> rays;
    /// Every multiple of an edge that the launch line names is worth a rule.
    std::vector<std::int64_t> edges;
};

/// Every combination of the axes' values or, with no axes, the default shapes. Throws Error.
SweepPlan plan_sweep(const Case& of, std::span<const SweepAxis> axes);

} // namespace gridlens
