// The order that a real device would keep among launches and copies. Here each takes effect at
// once, which hides a missing wait, so this finds work on the same bytes that nothing orders.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/host/mistakes.hpp"

namespace gridlens::host {

struct ByteRange {
    std::int64_t start = 0;
    std::int64_t end = 0;
};

/// The part of one allocation that a piece of work reads, or the part that it writes.
struct Footprint {
    AllocationPointer allocation;
    Access access = Access::read;
    std::vector<ByteRange> ranges; ///< in ascending order

    /// `range` must not start before the last one ends.
    void extend(ByteRange range);
};

using Footprints = std::shared_ptr<const std::vector<Footprint>>;

/// Leaves out the cells of atomic operations, which any number of streams may share.
Footprints footprints_of(const Run& run, const Memory& memory);

class Streams {
public:
    Streams(Memory& memory, Mistakes& mistakes) : memory_(memory), mistakes_(mistakes) {}

    /// Puts work into the call's stream. Returns its number.
    std::uint64_t submit(const Call& call, const std::string& name, Footprints footprints);

    void record_event(std::uint64_t event, std::uint64_t stream);
    void stream_awaits_event(std::uint64_t stream, std::uint64_t event);

    void host_awaits_stream(std::uint64_t stream);
    void host_awaits_event(std::uint64_t event);
    void host_awaits_all();

private:
    /// For each stream, the number of its last work that is known to be done.
    using Clock = std::map<std::uint64_t, std::uint64_t>;

    struct Work {
        std::string name;
        Stack stack{};
        std::uint64_t stream = 0;
        std::uint64_t number = 0;
        Footprints footprints;

        [[nodiscard]] bool done_by(const Clock& clock) const {
            return clock.contains(stream) && clock.at(stream) >= number;
        }
    };

    Clock& clock_at_end_of(std::uint64_t stream);
    void host_learns(const Clock& clock);
    void compare(const Work& earlier, const Work& later);

    Memory& memory_;
    Mistakes& mistakes_;
    std::map<std::uint64_t, Clock> streams_;
    std::map<std::uint64_t, Clock> events_;
    std::deque<Work> pending_; ///< what the host has not waited for, the oldest first
    std::uint64_t submitted_ = 0;
};

} // namespace gridlens::host
