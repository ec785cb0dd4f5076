// Infers what a launch was meant to compute from what it did.
#pragma once

#include "core/infer/readings.hpp"

namespace gridlens::infer {

/// How many cells of the output a formula is tried on before all of them are.
inline constexpr std::size_t screened_cells = 24;

bool has_wrong_values(const Run& run);

/// The run in the reading's shapes, held to its formula, which may use `sizes`.
Run judged_by(const Run& run, const Reading& reading, const Control& control,
              std::span<const Size> sizes = {});

/// Whether every cell that it wrote is surely right.
bool fits_whole(const Run& judged);

/// What the sizes of a run's buffers allow for Launch::output.
struct Candidates {
    std::vector<Reading> products; ///< with vectors too
    std::vector<Reading> fitting; ///< all, products or not, that a sample of the written cells fits
};

Candidates candidates_for(const Run& run, const Layouts& given, Order likely_order);

/// The first of the readings that every written cell fits, and the run held to it.
std::optional<std::pair<Reading, Run>>
first_that_fits(const Run& run, std::span<const Reading> readings, const Control& control);

/// For people: what to add to the command, so that the run's output is judged or waived.
std::string remedy_for(const Run& run, Order likely_order);

/// Likewise, where no formula would do.
std::string waiver_for(const Run& run);

} // namespace gridlens::infer
