// The `expect` formula, bound to a launch's buffers: what each output cell should hold and read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/case/case.hpp"
#include "core/trace/launch.hpp"

namespace gridlens {

struct Formula {
    struct Index {
        std::string name;
        std::int64_t extent = 0;
    };

    /// A[i,k]: a buffer of the launch, with one entry of `indices` for each of its dimensions.
    struct Factor {
        std::size_t buffer = 0;
        std::vector<std::size_t> indices;
    };

    /// A product, summed over those of its indices that the output does not have.
    struct Term {
        double coefficient = 1;
        std::vector<Factor> factors;
    };

    std::string text;
    std::vector<Index> indices;
    Factor output;
    std::vector<Term> terms;

    [[nodiscard]] bool reads(std::size_t buffer) const;
    /// The indices that a term is summed over: those of its factors that the output lacks.
    [[nodiscard]] std::vector<std::size_t> summed_indices(const Term& term) const;
};

/// Only the buffers' names and layouts are used. Throws Error for bad syntax,
/// an unknown buffer, or an index with two different extents.
Formula bind_formula(const Phrase& expect, std::span<const Buffer> buffers,
                     std::span<const Size> sizes);

struct BufferCell {
    std::size_t buffer = 0;
    Cell cell;

    auto operator<=>(const BufferCell&) const = default;
};

/// Calls `visit` with the term and the cell of each of its factors, for every product that goes
/// into one cell of the output.
void for_each_product(
    const Formula& formula, std::span<const Buffer> buffers, Cell output,
    const std::function<void(const Formula::Term&, std::span<const BufferCell>)>& visit);

/// The input cells that an output cell ought to read, sorted and without repeats.
std::vector<BufferCell> cells_due(const Formula& formula, std::span<const Buffer> buffers,
                                  Cell output);

} // namespace gridlens
