// A block's asynchronous copies: how long each is in flight, and the stages that they fill in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/ptx/program.hpp"
#include "core/trace/block_log.hpp"
#include "core/trace/launch.hpp"

namespace gridlens::inspect {

/// One thread's `cp.async`, or a piece of its bulk copy.
struct CopiedPiece {
    static constexpr std::size_t never = SIZE_MAX;

    std::uint64_t address = 0; ///< of its target
    std::uint32_t bytes = 0;
    std::size_t issued_step = 0;
    std::size_t landed_step = never; ///< the first wait that covered it
    /// Pieces share a number if their threads committed them as the same group, or gave them to the
    /// same phase of one mbarrier.
    std::size_t batch = 0;
};

/// Those of the first `steps`, in the order of issue, which is that of the batches' numbers too.
std::vector<CopiedPiece> copied_pieces(const ptx::Program& program, const BlockLog& log,
                                       std::size_t steps, const Control& control = {});

/// Where two hold at once, the later is told.
enum class StageState : std::uint8_t { empty, ready, in_flight, being_read, raced };

/// A stage is the shared memory that one batch fills, and later ones fill again.
struct Pipeline {
    struct Stage {
        StageState state = StageState::empty;
        std::size_t batch = 0; ///< unless it is empty

        bool operator==(const Stage&) const = default;
    };
    /// The time from one change of a stage to the next.
    struct Period {
        SourceLine where; ///< what began it
        std::vector<Stage> stages;
    };

    std::vector<std::string> stages; ///< where each starts: "tile_a[1][0][0], tile_b[1][0][0]"
    std::vector<Period> periods;
};

/// Of the steps that the log keeps. It has no stages if the block makes no asynchronous copy.
Pipeline pipeline_of(const ptx::Program& program, const Launch& launch, const BlockLog& log);

} // namespace gridlens::inspect
