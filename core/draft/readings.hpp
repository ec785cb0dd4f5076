// The ways in which a kernel's parameters might be meant, judging by their types and names.
#pragma once

#include <string>
#include <vector>

#include "core/draft/draft.hpp"

namespace gridlens {

/// A case but for its launch's grid and block, its source, and the values of its shape's sizes.
struct Reading {
    std::string operation; ///< "a matrix product"
    bool hinted = false;   ///< the kernel's name or parameters speak for it
    std::string formula;   ///< empty if there is none to guess
    bool is_product = false;
    std::vector<BufferSpec> buffers;
    std::string output; ///< one of those
    std::vector<std::string> arguments;
    std::vector<std::string> shape_sizes; ///< rows, columns and depth, as far as they are used
    std::vector<Size> other_sizes;
    /// What a grid has to cover. `rows` is empty for a single row.
    std::string rows, columns;
    std::string batches; ///< empty if there is only one
    std::vector<std::string> guesses;
};

/// The likeliest first. The last ones have no formula.
std::vector<Reading> readings_of(const ListedKernel& kernel);

} // namespace gridlens
