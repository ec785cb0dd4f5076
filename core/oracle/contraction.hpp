// Evaluates one term of a formula for every output cell, as a chain of matrix products.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/formula.hpp"

namespace gridlens {

/// What stands in for each input cell.
enum class Taking : std::uint8_t { values, magnitudes, squares };

// Each returns the output in logical order, without the term's coefficient.

std::vector<double> real_sums(std::span<const Buffer> buffers, const Formula& formula,
                              const Formula::Term& term, Taking taking, const Control& control);

/// Modulo 2^64. The inputs must be integers.
std::vector<std::uint64_t> wrapping_sums(std::span<const Buffer> buffers, const Formula& formula,
                                         const Formula::Term& term, const Control& control);

} // namespace gridlens
