// The rounds of a reduction or a scan: what a block writes between barriers, and from what.
#pragma once

#include <optional>
#include <vector>

#include "core/inspect/place.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

struct Rounds {
    struct Write {
        std::uint64_t address = 0;
        double value = 0;
        std::uint16_t thread = 0;
        bool raced = false;
        std::vector<std::uint64_t> sources; ///< the elements that the value was made from
    };
    struct Round {
        SourceLine where;         ///< its first write
        std::size_t barriers = 0; ///< before it, of the block or of a warp
        std::vector<Write> writes;
    };
    /// Successive elements of one array or buffer.
    struct Span {
        std::uint64_t address = 0;
        std::int64_t element_bytes = 0, elements = 0;
    };

    std::vector<Span> spans; ///< all that the rounds read and write
    /// A round ends at a barrier, or where a value of it is used without one.
    std::vector<Round> rounds;
    bool truncated = false;
};

/// It has no rounds unless the block makes elements from others that it has written.
Rounds rounds_of(const ptx::Program& program, const Launch& launch, const BlockLog& log);

} // namespace gridlens::inspect
