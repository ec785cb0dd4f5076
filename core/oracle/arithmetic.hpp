// What a kernel's instructions show of how it rounds.
#pragma once

#include <optional>
#include <set>

#include "core/ptx/program.hpp"
#include "core/trace/element.hpp"

namespace gridlens {

/// What the kernel's tensor cores do with floats and short reals.
struct TensorCores {
    std::set<ElementType> factors; ///< float32 stands for tf32
    /// If they sum in halves: the fewest terms that they add with one rounding.
    std::optional<double> terms_in_a_half;
};

struct Arithmetic {
    std::set<ElementType> sums_in;   ///< of half and bfloat16
    std::set<ElementType> rounds_to; ///< likewise
    TensorCores cores;
    bool stores_truncated_reals = false;
    bool scales_reals = false; ///< a kernel that only adds whole numbers, as in a count, is exact

    /// The coarsest of floats and those that it sums in.
    [[nodiscard]] ElementType coarsest_sum() const;
    /// Adds what one more kernel does.
    void add(const ptx::Program& program);
};

Arithmetic arithmetic_of(const ptx::Program& program);

} // namespace gridlens
