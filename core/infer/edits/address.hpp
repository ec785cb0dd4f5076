// An access's address taken apart into the values that are added to its pointer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/infer/edits/code.hpp"

namespace gridlens::infer::edits {

/// `value` * `scale_bytes`. In A[row * k + p], the summand row * k has the stride `k`.
struct Summand {
    struct Stride {
        std::size_t parameter = 0;
        Use steps; ///< what the parameter multiplies
    };

    Use value;
    std::int64_t scale_bytes = 1;
    std::optional<Stride> stride;
};

/// Variables stay whole unless a stride hides in them. A pointer that moves in a loop is followed
/// only to where it starts.
std::vector<Summand> summands_of(const CodeMap& code, CodeIndex access);

} // namespace gridlens::infer::edits
