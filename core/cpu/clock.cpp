#include "core/cpu/clock.hpp"

#include <bit>

namespace gridlens::cpu {

/// A leaf, or a fork between the keys that differ first in `bit`.
struct Clock::Node {
    std::uint64_t key = 0; ///< of a fork: any that lies below it
    std::uint64_t bit = 0; ///< zero for a leaf
    Time time = 0;
    Clock low, high;
};

Clock::Clock(Node node) : root_(std::make_shared<const Node>(std::move(node))) {}

Clock::Clock(std::uint64_t key, Time time) : Clock(Node{.key = key, .time = time}) {}

Time Clock::operator[](std::uint64_t key) const {
    const Node* node = root_.get();
    while (node != nullptr && node->bit != 0)
        node = ((key & node->bit) != 0 ? node->high : node->low).root_.get();
    return node != nullptr && node->key == key ? node->time : 0;
}

Clock Clock::with_branches(Clock low, Clock high) const {
    if (low == root_->low && high == root_->high) return *this;
    return Clock(Node{root_->key, root_->bit, 0, std::move(low), std::move(high)});
}

Clock Clock::operator|(const Clock& other) const {
    if (other.empty() || other == *this) return *this;
    if (empty()) return other;
    const Node& ours = *root_;
    const Node& theirs = *other.root_;
    if (theirs.bit > ours.bit) return other | *this;

    if (const std::uint64_t bit = std::bit_floor(ours.key ^ theirs.key); bit > ours.bit)
        return (ours.key & bit) != 0 ? Clock(Node{ours.key, bit, 0, other, *this})
                                     : Clock(Node{ours.key, bit, 0, *this, other});
    if (ours.bit == 0) return ours.time >= theirs.time ? *this : other;
    if (ours.bit > theirs.bit)
        return (theirs.key & ours.bit) != 0 ? with_branches(ours.low, ours.high | other)
                                            : with_branches(ours.low | other, ours.high);
    Clock low = ours.low | theirs.low;
    Clock high = ours.high | theirs.high;
    if (low == theirs.low && high == theirs.high) return other;
    return with_branches(std::move(low), std::move(high));
}

} // namespace gridlens::cpu
