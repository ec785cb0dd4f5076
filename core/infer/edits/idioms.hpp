// The turns of phrase that nearly every kernel has. A correction may restore one, but not spoil
// one.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "core/infer/edits/lexicon.hpp"

namespace gridlens::infer::edits {

/// `a * b + c` over three built-in variables, right or wrong.
struct ThreadIndex {
    CodeIndex sum = 0;
    CodeIndex product = 0;
    std::array<Mention, 3> words; ///< the two factors, and then the term

    /// Whether it is `blockIdx.x * blockDim.x + threadIdx.x`, along any axis.
    [[nodiscard]] bool standard() const;
    /// The edits that make it the standard one along the axis of most of its words.
    [[nodiscard]] Correction standardized() const;
};

std::vector<ThreadIndex> thread_indices(const Lexicon& words);

/// Where blockDim.x is read in each `for (i = threadIdx.x; ...; i += blockDim.x)`.
std::set<CodeIndex> block_strides(const Lexicon& words);

} // namespace gridlens::infer::edits
