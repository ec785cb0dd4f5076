// Which threads of a block ran each line, and so which warps were split.
#pragma once

#include <vector>

#include "core/inspect/place.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

struct Divergence {
    /// Lines that the same threads ran one after the other.
    struct Passage {
        SourceLine where; ///< the lowest of them
        int last_line = 0;
        std::vector<std::uint16_t> threads; ///< ascending

        /// How many lanes of that warp ran it.
        [[nodiscard]] std::int64_t lanes_of(std::int64_t warp) const;
    };

    std::int64_t block_threads = 0;
    std::vector<Passage> passages;

    /// Whether some of the warp's lanes ran the passage, and others did not.
    [[nodiscard]] bool splits(const Passage& passage, std::int64_t warp) const;
    /// Over all passages and warps.
    [[nodiscard]] std::int64_t split_count() const;
};

/// Of the steps that the log keeps.
Divergence divergence_of(const ptx::Program& program, const Launch& launch, const BlockLog& log);

} // namespace gridlens::inspect
