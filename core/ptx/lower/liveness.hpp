// Which registers still hold a value that something may read.
#pragma once

#include "core/ptx/lower/draft.hpp"

#include <algorithm>
#include <utility>

namespace gridlens::ptx::lower {

using Indices = std::vector<std::uint32_t>;

inline bool assigns(const Instruction& instruction, Register reg) {
    return std::ranges::count(instruction.results, reg) > 0;
}

/// Where each register is live, worked out for one register at a time: nearly all of them live for
/// a few instructions, so that costs far less than a table of all.
class Liveness {
public:
    explicit Liveness(const Program& program)
        : reads(program.register_bits.size()), writes(program.register_bits.size()),
          code_(program.code), predecessors_(code_.size()), live_after_(code_.size()) {
        for (std::uint32_t index = 0; index < code_.size(); ++index) {
            const Instruction& instruction = code_[index];
            if (instruction.is(Opcode::bra)) predecessors_[instruction.target].push_back(index);
            if (falls_through(instruction)) predecessors_[index + 1].push_back(index);
            for_each_read(instruction, [&](Register reg) { reads[reg.index].push_back(index); });
            for (const Register result : instruction.results) writes[result.index].push_back(index);
        }
    }

    /// Makes `reg` the subject of live_after(), and says whether it is live at the kernel's start.
    bool follow(Register reg) {
        ++subject_;
        bool at_start = false;
        for (Indices pending = reads[reg.index]; !pending.empty();) {
            const std::uint32_t index = pending.back();
            pending.pop_back();
            at_start |= index == 0;
            for (const std::uint32_t before : predecessors_[index]) {
                if (std::exchange(live_after_[before], subject_) == subject_) continue;
                if (code_[before].guard || !assigns(code_[before], reg)) pending.push_back(before);
            }
        }
        return at_start;
    }

    [[nodiscard]] bool live_after(std::uint32_t index) const {
        return live_after_[index] == subject_;
    }

    std::vector<Indices> reads, writes; ///< by register

private:
    const Code& code_;
    std::vector<Indices> predecessors_;
    std::vector<std::uint32_t> live_after_;
    std::uint32_t subject_ = 0;
};

} // namespace gridlens::ptx::lower
