// Does a block's index arithmetic for one lane only. Each op remembers the pattern of its result
// and what that followed from, so while those stay the same only lane 0 has to be worked out.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/cpu/code.hpp"
#include "core/cpu/registers.hpp"

namespace gridlens::cpu {

class IndexMemo {
public:
    explicit IndexMemo(const Code& code) : ops_(code.ops.data()), entries_(code.ops.size()) {}

    enum class Recall : std::uint8_t {
        done,
        unknown,
        worth_learning, ///< call learn() once the op has run in all lanes
    };

    /// For an op with a Growth, whose sources are not all uniform.
    Recall recall(const Op& op, const Active& active, Registers& registers);
    void learn(const Op& op, Registers& registers);

private:
    /// All that the pattern of a result depends on.
    struct Key {
        std::array<const Pattern*, 3> patterns{};
        std::array<std::uint64_t, 3> firsts{}; ///< zero where the value of lane 0 does not matter

        bool operator==(const Key& other) const { // without the calls of memcmp
            bool same = true;
            for (std::size_t at = 0; at < firsts.size(); ++at)
                same &= patterns[at] == other.patterns[at] && firsts[at] == other.firsts[at];
            return same;
        }
    };

    struct Entry {
        Key key;
        const Pattern* result = nullptr;
        std::uint32_t sightings = 0; ///< of this key in a row
        std::uint32_t lessons = 0;   ///< calls of learn()
    };

    Entry& entry_of(const Op& op) { return entries_[static_cast<std::size_t>(&op - ops_)]; }

    const Op* ops_;
    std::vector<Entry> entries_; ///< by op
};

} // namespace gridlens::cpu
