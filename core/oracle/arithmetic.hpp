// What a kernel's instructions show of how it rounds.
#pragma once

#include <set>

#include "core/ptx/program.hpp"
#include "core/trace/element.hpp"

namespace gridlens {

struct Arithmetic {
    std::set<ElementType> sums_in;   ///< of half and bfloat16
    std::set<ElementType> rounds_to; ///< likewise
    bool stores_truncated_reals = false;
    bool scales_reals = false; ///< a kernel that only adds whole numbers, as in a count, is exact

    /// Adds what one more kernel does.
    void add(const ptx::Program& program);
};

Arithmetic arithmetic_of(const ptx::Program& program);

} // namespace gridlens
