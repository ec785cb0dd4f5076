// Tells a product that goes wrong from a correct kernel that computes something else. Wrong values
// alone cannot: a ReLU, a mask or a distance has them too. The rule is that a kernel is wrong if
// one small change makes it a product, and that change takes nothing away that its author put
// there.
#pragma once

#include <optional>
#include <span>

#include "core/engine/engine.hpp"
#include "core/infer/readings.hpp"

namespace gridlens::infer {

struct Slip {
    Reading reading;
    SourceLine where;
};

/// `run` is on random inputs, and has wrong values by each of `products`. The search is bounded by
/// its work and not by the clock.
std::optional<Slip> find_slip(const Run& run, std::span<const Reading> products, Engine& engine,
                              const Control& control);

} // namespace gridlens::infer
