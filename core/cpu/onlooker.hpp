// Someone who is shown each step of one block.
#pragma once

#include "core/cpu/code.hpp"
#include "core/cpu/registers.hpp"

namespace gridlens::cpu {

class Onlooker {
public:
    Onlooker() = default;
    Onlooker(const Onlooker&) = delete;
    Onlooker& operator=(const Onlooker&) = delete;
    virtual ~Onlooker() = default;

    /// Before the op runs, since it may overwrite its own operands.
    virtual void begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) = 0;
    /// During a shuffle, for each of its lanes in turn.
    virtual void takes_from(Lane /*source*/) {}
    /// Likewise at an mbarrier: how many phases it has completed.
    virtual void at_phase(std::uint32_t /*completed*/) {}
    /// During a shared access, for each component that races with an earlier one.
    virtual void races_at(std::uint64_t /*address*/) {}
    virtual void end_step(const Op& op, const Registers& registers) = 0;
    /// The block then stops at its next loop turn.
    [[nodiscard]] virtual bool has_seen_enough() const { return false; }
};

} // namespace gridlens::cpu
