// Lowers the instructions of tensor cores. One that moves a fragment becomes a `locate` and plain
// accesses, so that every check sees each of its elements.
#pragma once

#include <span>

#include "core/ptx/lower/operands.hpp"

namespace gridlens::ptx::lower {

/// For `mma`, `wmma`, `ldmatrix`, `stmatrix` and `movmatrix`. `written` has the statement's opcode
/// and modifiers. Returns false for a form that fragments.hpp has no table for.
bool lower_matrix(const Instruction& written, std::span<const syntax::Argument> arguments,
                  Operands& operands);

} // namespace gridlens::ptx::lower
