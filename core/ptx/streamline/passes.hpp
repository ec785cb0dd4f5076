// The steps of streamlined().
#pragma once

#include <vector>

#include "core/ptx/lower/draft.hpp"

namespace gridlens::ptx::lower {

/// Follows constants through the code, and writes out each loop that they take to its end.
void unroll_loops(Program& program);

/// Within each straight run, computes nothing twice, and moves constant parts of an address into
/// the access. A value that only its run needs gets a register of its own.
void number_values(Program& program);

/// By instruction: whether a straight run starts there. A run ends with a branch, or before a
/// branch's target.
std::vector<bool> run_starts(const Code& code);

/// By register: whether a value may pass in it from one straight run to another.
std::vector<bool> lasting_registers(const Program& program);

/// Whether its one result follows from its operands alone.
bool is_pure(const Instruction& instruction);

/// Whether it gives one register a whole new value, which could as well go to any other.
inline bool sets_outright(const Instruction& instruction) {
    return !instruction.guard && instruction.results.size() == 1 &&
           (is_pure(instruction) || instruction.is(Opcode::ld));
}

} // namespace gridlens::ptx::lower
