// The order that a real device would keep among launches and copies. Here each takes effect at
// once, which hides a missing wait, so this finds work on the same bytes that nothing orders.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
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
    [[nodiscard]] bool overlaps(std::span<const ByteRange> others) const;
};

using Footprints = std::shared_ptr<const std::vector<Footprint>>;

std::vector<Footprint> footprints_of(const Run& run, const Memory& memory);

class Streams {
public:
    /// For each stream, the number of its last work that is known to be done.
    using Clock = std::map<std::uint64_t, std::uint64_t>;

    struct Work {
        std::string name;
        Stack stack{};
        std::uint64_t stream = 0;
        std::uint64_t number = 0;
        Footprints footprints;
        bool queried = false;

        [[nodiscard]] bool done_by(const Clock& clock) const {
            return clock.contains(stream) && clock.at(stream) >= number;
        }
    };

    explicit Streams(Mistakes& mistakes) : mistakes_(mistakes) {}

    /// Puts work into the call's stream.
    void submit(const Call& call, const std::string& name, Footprints footprints);

    /// What is done once the stream's work so far is, or once the event has come.
    [[nodiscard]] Clock& end_of(std::uint64_t stream);
    [[nodiscard]] const Clock& event(std::uint64_t handle) { return events_[handle]; }

    void record_event(std::uint64_t event, std::uint64_t stream);
    void stream_awaits_event(std::uint64_t stream, std::uint64_t event);
    void host_awaits(const Clock& clock);
    void host_awaits_all();

    [[nodiscard]] bool is_over(const Clock& clock) const;
    /// Work takes as long as the host takes to ask twice. To hear that it is over is to wait.
    bool query(const Clock& clock);

    /// What the host has not waited for, the oldest first.
    [[nodiscard]] const std::deque<Work>& pending() const { return pending_; }
    /// Whether some work was too old to be compared with that of another stream.
    [[nodiscard]] bool lost_track() const { return lost_track_; }

private:
    void compare(const Work& earlier, const Work& later);

    Mistakes& mistakes_;
    std::map<std::uint64_t, Clock> streams_;
    std::map<std::uint64_t, Clock> events_;
    std::deque<Work> pending_;
    Clock forgotten_;
    bool lost_track_ = false;
    std::uint64_t submitted_ = 0;
};

} // namespace gridlens::host
