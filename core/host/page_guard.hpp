// Finds host code that uses memory without waiting for the work that still has it. Such pages are
// protected while the host code runs, so that the use becomes a signal.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "core/host/streams.hpp"

namespace gridlens::host {

class PageGuard {
public:
    PageGuard(Child& child, const Streams& streams, Mistakes& mistakes)
        : child_(child), streams_(streams), mistakes_(mistakes) {}

    /// Before a call is served, so that its errands can reach all memory.
    void lift();
    /// Before the host code goes on.
    void impose();

    /// For as long as a callback runs: the work that it comes after.
    Streams::Clock excused;

    /// The host code touched this byte of a protected page, and can then go on.
    void on_signal(const Call& call, const AllocationPointer& allocation, std::int64_t offset);

private:
    struct Cover {
        ByteRange used, written;         ///< from the first such byte to the last
        std::set<std::int64_t> readable; ///< pages among the written that have been opened so far
    };

    void each_pending(const auto& visit) const;
    void protect(Errand::Kind how, const Allocation& allocation, ByteRange bytes);

    Child& child_;
    const Streams& streams_;
    Mistakes& mistakes_;
    std::map<AllocationPointer, Cover> covers_;
};

} // namespace gridlens::host
