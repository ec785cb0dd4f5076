// A vector clock that is cheap to copy and to join, however many threads it knows of.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

namespace gridlens::cpu {

/// A block's time starts at 1 and ticks after everything that can order accesses.
using Time = std::uint32_t;

/// An immutable map from numbers to times, which is zero where nothing was put. It is a radix tree
/// whose branches are shared with the clocks that it was joined from, so a chain of hand-overs
/// costs a path for each and not a copy.
class Clock {
public:
    Clock() = default;
    Clock(std::uint64_t key, Time time);

    /// Whether they are copies of each other. Clocks that were made apart may be equal otherwise.
    bool operator==(const Clock&) const = default;

    [[nodiscard]] bool empty() const { return root_ == nullptr; }
    Time operator[](std::uint64_t key) const;

    /// The later time for each key.
    Clock operator|(const Clock& other) const;
    Clock& operator|=(const Clock& other) { return *this = *this | other; }

private:
    struct Node;
    explicit Clock(Node node);
    [[nodiscard]] Clock with_branches(Clock low, Clock high) const;

    std::shared_ptr<const Node> root_;
};

} // namespace gridlens::cpu
