// What a launch might be meant to compute: the formulas that the sizes of its buffers fit.
#pragma once

#include <string>
#include <vector>

#include "core/infer/shapes.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::infer {

struct Reading {
    std::string formula;
    Layouts layouts;
    /// If not zero, the formula is `out[b] = x[r,b,k]` or a product of such: the inputs are dealt
    /// out to the blocks this many cells at a time, and each block sums what it gets.
    std::int64_t share = 0;
};

/// The other buffers that the launch read, of reals or of integers as the output is; none if they
/// are too many.
std::vector<std::size_t> inputs_of(const Run& run, const std::vector<LaunchArgument>& arguments,
                                   std::size_t output);

/// Matrix products into `output` of the buffers that the launch read, the plainest first and
/// batches last. The product is the formula's first term.
std::vector<Reading> product_readings(const Run& run, const std::vector<LaunchArgument>& arguments,
                                      std::size_t output, Order likely_order);

/// Matrix-vector products, likewise.
std::vector<Reading> vector_product_readings(const Run& run,
                                             const std::vector<LaunchArgument>& arguments,
                                             std::size_t output);

/// The rest of the catalogue: copies, transposes, sums and the like.
std::vector<Reading> other_readings(const Run& run, const std::vector<LaunchArgument>& arguments,
                                    std::size_t output);

/// Up to `count` of the elements of a buffer's cells that the launch stored to, spread over them.
std::vector<std::int64_t> sample_written(const Run& run, std::size_t buffer, std::size_t count);

/// The products that go into a cell of the output, each with its coefficient, term by term.
std::vector<double> addends_at(const Run& run, const Formula& formula, Cell cell);

/// Whether `value` is the sum of these, up to rounding.
bool is_sum(const Run& run, const Formula& formula, Number value, std::span<const double> addends);

/// Whether these elements of the output hold what the formula says, up to rounding.
bool holds_at(const Run& run, const Formula& formula, const std::vector<std::int64_t>& elements);

} // namespace gridlens::infer
