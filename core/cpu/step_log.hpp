// Writes down every step of one block, for log_block().
#pragma once

#include <cstdint>
#include <vector>

#include "core/cpu/onlooker.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::cpu {

class StepLog final : public Onlooker {
public:
    void begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) override;
    void takes_from(Lane source) override { log_.steps.back().addresses.push_back(source); }
    void at_phase(std::uint32_t completed) override {
        log_.steps.back().phases.push_back(completed);
    }
    void races_at(std::uint64_t address) override { log_.steps.back().raced.push_back(address); }
    void end_step(const Op& op, const Registers& registers) override;
    [[nodiscard]] bool has_seen_enough() const override;

    [[nodiscard]] BlockLog finish(std::int64_t block, bool truncated) &&;

private:
    BlockLog log_;
    std::size_t bytes_ = 0;
};

} // namespace gridlens::cpu
