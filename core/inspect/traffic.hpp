// How well each source line uses memory: sectors for global accesses, bank conflicts for shared.
// Both are counted from the source as written. An optimized build may merge or drop accesses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/inspect/requests.hpp"
#include "core/trace/launch.hpp"

namespace gridlens::inspect {

inline constexpr std::int64_t sector_bytes = 32;
inline constexpr std::size_t banks = 32;
inline constexpr std::int64_t word_bytes = 4;

/// The aligned pieces of memory that the lanes touch, as address / `piece_bytes`, in order.
std::vector<std::uint64_t> pieces_touched(const Request& request, std::int64_t piece_bytes);

/// What the banks serve at one time.
struct BankPass {
    std::vector<std::uint64_t> words; ///< as address / word_bytes; no two are in one bank
    bool extra = false;               ///< only a conflict made it necessary
};

std::vector<BankPass> bank_passes(const Request& request);

/// In sectors for global memory, and in passes through the banks for shared memory.
struct Cost {
    std::int64_t actual = 0;
    std::int64_t ideal = 0; ///< were the same bytes laid out as well as they can be
};

Cost sector_cost(const Request& request);
Cost bank_cost(const Request& request);

/// The reads, or the writes, that one line made of one buffer or shared array.
struct LineTraffic {
    SourceLine where;
    std::string memory;
    bool shared = false;
    bool writes = false;
    std::int64_t requests = 0;
    Cost total;
    /// The first of the requests that wasted most, to draw it.
    Cost worst;
    Request worst_request;

    [[nodiscard]] double per_request() const {
        return static_cast<double>(total.actual) / static_cast<double>(requests);
    }
    /// 1 at best. For shared memory, the n of an n-way conflict.
    [[nodiscard]] double times_ideal() const {
        return static_cast<double>(total.actual) / static_cast<double>(total.ideal);
    }
};

/// For the logged block, in the order of the lines.
std::vector<LineTraffic> line_traffic(const ptx::Program& program, const Launch& launch,
                                      const BlockLog& log, const Control& control = {});

/// "read A", "ldmatrix tile", "copy from A", "bulk copy from A"
std::string access_words(const LineTraffic& traffic);

/// "32 sectors per request, where 4 would do", "no bank conflict", "32-way bank conflict"
std::string describe(const LineTraffic& traffic);

} // namespace gridlens::inspect
