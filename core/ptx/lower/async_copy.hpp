// Spells `cp.async` out as loads and one pending store.
#pragma once

#include <cstdint>
#include <optional>

#include "core/ptx/lower/draft.hpp"

namespace gridlens::ptx::lower {

struct AsyncCopy {
    Operand to, from;                    ///< generic addresses
    std::uint32_t bytes = 0;             ///< 4, 8 or 16
    std::optional<Operand> source_bytes; ///< zeros take the place of the rest
    Location location;
};

void append_copy(Program& program, const AsyncCopy& copy);

} // namespace gridlens::ptx::lower
