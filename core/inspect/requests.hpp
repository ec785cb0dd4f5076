// A block's accesses as a GPU issues them. The log has them as -G and lowering leave them: a vector
// as scalars, `ldmatrix` as one load for each register, and a bulk copy as a loop.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/ptx/program.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

inline constexpr int warp_lanes = 32;

struct LaneAccess {
    int lane = 0;
    std::uint64_t address = 0;
};

/// One warp executing one access, as far as its lanes point into one buffer or array.
struct Request {
    enum class Kind : std::uint8_t {
        plain,
        matrices, ///< each lane gives a row of an 8 by 8 matrix in shared memory
        copy,     ///< either side of a `cp.async`
        bulk,     ///< the source of one lane's bulk copy, whose target meets no banks of a warp
    };

    std::vector<LaneAccess> lanes;
    std::int64_t access_bytes = 0; ///< of each lane
    Kind kind = Kind::plain;
    bool writes = false;
    ptx::Location where;
};

/// In the order of the log. Local memory and the words of mbarriers are left out.
void for_each_request(const ptx::Program& program, const BlockLog& log,
                      const std::function<void(const Request&)>& visit, const Control& control);

} // namespace gridlens::inspect
