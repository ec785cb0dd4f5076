// Puts what a block does into Steps, for log_block().
#pragma once

#include <cstdint>
#include <vector>

#include "core/cpu/onlooker.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::cpu {

class StepLog final : public Onlooker {
public:
    /// Once the query wants no more, steps are still counted up to `least`.
    StepLog(const StepQuery& query, std::size_t lanes, std::size_t least = 0)
        : query_(query), lanes_(lanes), least_(least) {}

    void begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) override;
    void takes_from(Lane source) override {
        if (is_wanted()) step_.addresses.push_back(source);
    }
    void at_phase(std::uint32_t completed) override {
        if (is_wanted()) step_.phases.push_back(completed);
    }
    void races_at(std::uint64_t address) override {
        if (is_wanted()) step_.raced.push_back(address);
    }
    void end_step(const Op& op, const Registers& registers) override;
    [[nodiscard]] bool has_seen_enough() const override { return satisfied_ && now_ >= least_; }

    [[nodiscard]] std::size_t count() const { return now_; }

private:
    [[nodiscard]] bool is_wanted() const { return now_ >= query_.first && !satisfied_; }
    void note_registers(const Registers& registers) const;

    const StepQuery& query_;
    std::size_t lanes_, least_;
    std::size_t now_ = 0;
    bool satisfied_ = false;
    Step step_;
    std::vector<const Op*> passed_; ///< by instruction; null for one that has not run
};

} // namespace gridlens::cpu
