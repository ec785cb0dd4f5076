// Whether a launch was meant to do a whole job, or only a share of one.
#pragma once

#include <cstdint>

#include "core/check/run.hpp"

namespace gridlens::infer {

/// The extent of the index that the product sums over.
std::int64_t terms_of(const Formula& product);

/// Whether the formula sums the products of two buffers, the launch read no third, and its
/// arguments leave no way to ask it for a part of the product.
bool is_whole_product(const Run& run, const Formula& formula);

/// Whether `other` stores to the output of `run`'s product from cells of both factors that `run`
/// left alone, as a kernel for the terms after the last whole tile does.
bool shares_sums(const Run& run, const Run& other);

/// Whether the launch was told the output's size, and its grid is what keeps it from the cells that
/// it did not write. A mask, or a launch that is one of several, leaves cells out in other ways.
bool grid_falls_short(const Run& run);

/// The same for a launch with no formula: it was told the output's size, its grid is that size
/// divided by the block and rounded down, and it touches none of the cells beyond.
bool grid_is_rounded_down(const Run& run);

} // namespace gridlens::infer
