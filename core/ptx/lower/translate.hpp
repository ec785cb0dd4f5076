// One PTX statement that is no jump or call, as Instructions.
#pragma once

#include <optional>

#include "core/ptx/lower/operands.hpp"

namespace gridlens::ptx::lower {

/// Whether it may become several instructions with effects, and so cannot be given a guard.
bool is_spelled_out(Opcode opcode);

/// Appends the instruction, after any that prepare its operands. Returns false, having appended
/// only such preparations, if the statement has a form that a Program cannot hold.
bool translate(const syntax::Operation& operation, const Lookup& lookup, std::optional<Guard> guard,
               Location location, Program& program);

} // namespace gridlens::ptx::lower
