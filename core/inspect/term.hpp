// An integer with the C expression that gave it, written once in names and once in numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/inspect/thread_story.hpp"
#include "core/ptx/notation.hpp"

namespace gridlens::inspect {

struct Term : Arithmetic {
    ptx::Binding binding = ptx::Binding::atom;

    [[nodiscard]] bool is_number() const {
        return binding >= ptx::Binding::atom && names == numbers;
    }
};

Term number_term(std::int64_t value);
Term named_term(std::string name, std::int64_t value);

// `value` is always the one that the kernel got: nothing is computed again here. A term that grows
// too long to read becomes its number.

Term binary_term(const Term& left, ptx::Operator with, const Term& right, std::int64_t value);

/// "-", "~", or a cast.
Term prefix_term(std::string_view prefix, const Term& operand, std::int64_t value);

} // namespace gridlens::inspect
