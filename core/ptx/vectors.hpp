// Finds the vector accesses that -G split into scalars, so that their alignment is still checked.
//
// `*(float4*)p = make_float4(...)` is four stores under -G and never faults, but one store in an
// optimized build, which does. Only the optimized PTX can tell it from four stores through a
// float*.
#pragma once

#include <set>

#include "core/ptx/module.hpp"

namespace gridlens::ptx {

/// Whether the program has scalar accesses side by side from one pointer. Few kernels do.
bool may_hide_vectors(const Program& program);

/// Raises Instruction::alignment_bytes where such scalars are a vector in `optimized`, which is the
/// same source compiled with -lineinfo in place of -G.
void restore_vector_alignment(Program& program, const Compiled& optimized);

/// The scalars that complete those vectors, by their indices in the code.
std::set<std::size_t> later_vector_parts(const Program& program);

} // namespace gridlens::ptx
