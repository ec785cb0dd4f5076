// Evaluates one term of a formula for every output cell, as a chain of matrix products.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/base/control.hpp"
#include "core/case/formula.hpp"

namespace gridlens {

/// What stands in for each input cell.
enum class Taking : std::uint8_t { values, magnitudes, squares };

/// Gets the term, without its coefficient, for a stretch of cells in logical order. It is called
/// from several threads, and once for each cell.
template <typename T>
using SumsSink = std::function<void(std::size_t first_cell, std::span<const T> sums)>;

void real_sums(std::span<const Buffer> buffers, const Formula& formula, const Formula::Term& term,
               Taking taking, const SumsSink<double>& sink, const Control& control);

/// Modulo 2^64. The inputs must be integers.
void wrapping_sums(std::span<const Buffer> buffers, const Formula& formula,
                   const Formula::Term& term, const SumsSink<std::uint64_t>& sink,
                   const Control& control);

} // namespace gridlens
