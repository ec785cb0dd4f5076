// Spells asynchronous copies out as loads and pending stores, and gives what they are awaited with
// the few forms that program.hpp lists.
#pragma once

#include <span>

#include "core/ptx/lower/operands.hpp"

namespace gridlens::ptx::lower {

// `written` has the statement's opcode and modifiers. Each returns false for a form that a Program
// cannot hold.

bool lower_copy(const Instruction& written, std::span<const syntax::Argument> arguments,
                Operands& operands);

bool lower_mbarrier(const Instruction& written, std::span<const syntax::Argument> arguments,
                    Operands& operands);

} // namespace gridlens::ptx::lower
