#include "core/cpu/headway.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gridlens::cpu {
namespace {

long double compared_value(std::uint64_t bits, std::string_view type) {
    if (type == "f32") return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == "f64") return std::bit_cast<double>(bits);
    const int spare = 64 - ptx::bits_of(type);
    if (type.starts_with('u')) return bits << spare >> spare;
    return static_cast<std::int64_t>(bits << spare) >> spare;
}

} // namespace

void Headway::begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) {
    gap_.reset();
    if (!lanes.has(lane_)) return;
    const ptx::Instruction& instruction = program_.code[op.instruction];
    if (op.kind == Op::Kind::branch && instruction.target <= op.instruction) ++turns_;
    if (!instruction.is(Opcode::setp)) return;
    const std::string_view type = instruction.type();
    gap_ = static_cast<double>(std::abs(compared_value(registers.get(op.sources[0], lane_), type) -
                                        compared_value(registers.get(op.sources[1], lane_), type)));
}

void Headway::end_step(const Op& op, const Registers& registers) {
    if (!gap_) return;
    const bool answer = registers.get(op.results[0], lane_) != 0;
    Test& test = tests_[op.instruction];
    if (test.answer != answer) test = {answer, *gap_, *gap_, turns_, turns_};
    test.rises += *gap_ > test.last_gap ? 1 : 0;
    test.falls += *gap_ < test.last_gap ? 1 : 0;
    test.last_gap = *gap_;
    test.repeats |= *gap_ == test.marked_gap;
    if (turns_ > 2 * test.turn_of_mark) {
        test.marked_gap = *gap_;
        test.turn_of_mark = turns_;
    }
    if (*gap_ < test.least_gap) {
        test.least_gap = *gap_;
        test.turn_of_least = turns_;
    }
}

std::optional<double> Headway::turns_left() const {
    std::optional<double> fewest;
    for (const Test& test : tests_) {
        if (!test.repeats && std::min(test.rises, test.falls) > turns_ / 8) {
            fewest = std::min(3 * turns_, fewest.value_or(HUGE_VAL));
            continue;
        }
        // The test of a short inner loop closes in too, but has not done so for long.
        const double so_far = test.turn_of_least - test.first_turn;
        if (so_far < turns_ / 4 || turns_ - test.turn_of_least > so_far) continue;
        const double left = test.least_gap / (test.first_gap - test.least_gap) * so_far;
        if (std::isfinite(left)) fewest = std::min(left, fewest.value_or(left));
    }
    return fewest;
}

} // namespace gridlens::cpu
