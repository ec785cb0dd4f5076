// Infers what a launch was meant to compute from what it did.
#pragma once

#include "core/infer/readings.hpp"

namespace gridlens::infer {

/// How many cells of the output a formula is tried on before all of them are.
inline constexpr std::size_t screened_cells = 24;

struct Inference {
    Run run; ///< judged by the reading
    Reading reading;
    std::string grounds; ///< to follow "because"
};

bool has_wrong_values(const Run& run);

/// The run in the reading's shapes, held to its formula, which may use `sizes`.
Run judged_by(const Run& run, const Reading& reading, const Control& control,
              std::span<const Size> sizes = {});

/// A formula that every written cell of Launch::output fits, or a product that the kernel plainly
/// gets wrong.
std::optional<Inference> infer_formula(const Run& run, const Layouts& given, Order likely_order,
                                       const Control& control);

/// For people: what to add to the command, so that the run's output is judged or waived.
std::string remedy_for(const Run& run, Order likely_order);

/// Likewise, where no formula would do.
std::string waiver_for(const Run& run);

} // namespace gridlens::infer
