// Tells a long loop from an endless one, by whether any of its tests is closing in on its bound.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/cpu/onlooker.hpp"

namespace gridlens::cpu {

class Headway final : public Onlooker {
public:
    /// `program` must outlive it.
    Headway(const ptx::Program& program, Lane lane)
        : program_(program), lane_(lane), tests_(program.code.size()) {}

    void begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) override;
    void end_step(const Op& op, const Registers& registers) override;

    /// After how many more loop turns the first of those tests would change its answer, at its pace
    /// so far. One that wanders and never repeats itself is given a guess. Else nothing.
    [[nodiscard]] std::optional<double> turns_left() const;

private:
    /// One comparison, since it last changed its answer. A gap lies between its two sides.
    struct Test {
        std::optional<bool> answer;
        double first_gap = 0, least_gap = 0;
        double first_turn = 0, turn_of_least = 0;
        double last_gap = 0;
        double rises = 0, falls = 0;
        double marked_gap = -1, turn_of_mark = 0; ///< marked anew whenever the turns have doubled
        bool repeats = false;
    };

    const ptx::Program& program_;
    Lane lane_;
    std::vector<Test> tests_;   ///< by instruction
    std::optional<double> gap_; ///< of the step at hand
    double turns_ = 0;
};

} // namespace gridlens::cpu
