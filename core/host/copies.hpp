// Copies and memsets: carries them out as the real runtime would, and finds their mistakes.
#pragma once

#include <cstdint>

#include "core/host/machine.hpp"

namespace gridlens::host {

/// One side of a copy.
struct Side {
    AllocationPointer allocation;  ///< null for the host's own memory
    std::int64_t offset_bytes = 0; ///< in the allocation; without one, the address
    std::int64_t pitch_bytes = 0;
};

struct Extent {
    std::int64_t line_bytes = 0;
    std::int64_t lines = 1;
    bool two_dimensional = false; ///< the program gave pitches
};

/// A size that the program passed. One that was negative as an int stays large, but safe to use.
std::int64_t size_of(std::uint64_t word);

Side side_at(const Memory& memory, std::uint64_t address, std::uint64_t pitch_bytes);

Status copy(Machine& machine, const Call& call, Side to, Side from, Extent extent,
            Direction direction);
Status fill(Machine& machine, const Call& call, Side to, std::byte value, Extent extent);

/// Holds the copies so far to the allocation's type, if a kernel has shown it.
void judge_transfers(Mistakes& mistakes, Allocation& allocation);

/// The last word on an allocation, when it is freed or the program ends.
void judge_remains(Machine& machine, Allocation& allocation);

} // namespace gridlens::host
