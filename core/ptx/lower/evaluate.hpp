// Integer arithmetic on constants. The engines do the rest, so that floating point has one
// implementation in each and none here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/ptx/program.hpp"

namespace gridlens::ptx::lower {

using Bits = std::uint64_t;

/// The low `bits` of a value, with their sign or with zeros above them.
Bits extended(Bits value, int bits, bool sign);

/// What addresses and compile-time switches are made of. Saved runs number the instructions that
/// lowering leaves, so this must go on folding just what it does.
std::optional<Bits> evaluated(const Instruction& instruction, std::span<const Bits> values);

/// That, and what else a loop does with its counter.
std::optional<Bits> evaluated_further(const Instruction& instruction, std::span<const Bits> values);

/// PTX has no literals for half precision or fragments, and takes none for most predicates.
bool takes_literals(const Instruction& instruction);

} // namespace gridlens::ptx::lower
