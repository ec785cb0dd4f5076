// The steps from a kernel's PTX to its Program, in the order in which Module::program() takes them.
// A pass that returns a bool says whether it changed anything.
#pragma once

#include "core/ptx/lower/draft.hpp"
#include "core/ptx/source.hpp"

namespace gridlens::ptx::lower {

/// One body for the kernel and all that it calls. Call parameters are local regions as yet.
Draft inline_calls(const Source& source, const KernelInfo& kernel);

/// Evaluates integer and address arithmetic on constants, and decides constant guards.
bool fold_constants(Draft& draft);

/// Sends branches straight to where they end up, and drops what cannot be reached.
bool fold_jumps(Program& program);

/// Drops arithmetic whose result nothing reads. Accesses that could be findings stay.
bool drop_dead_code(Draft& draft);

/// Keeps a local region in registers if all accesses to it are at constant places inside it.
bool promote_frames(Draft& draft);

/// Throws Error if an Opcode::unsupported is left. It stands for what cannot be lowered, which its
/// one modifier names, and is an error only if the kernel can still reach it.
void refuse_unsupported(const Program& program);

/// Starts the block with the zeros that a driver leaves in its reserved shared memory, if it is
/// used.
void clear_reserved_shared(Draft& draft);

/// Gives each remaining region its window, and turns addresses and their conversions into numbers.
void resolve_addresses(Draft& draft);

/// Starts variables as `unassigned`, and whatever can be read before it is assigned as junk.
void initialize_registers(Program& program);

/// Gives both sides of a copy one register wherever they are never needed apart.
void coalesce_copies(Program& program);

/// Forgets the registers that the code no longer names.
void renumber_registers(Program& program);

} // namespace gridlens::ptx::lower
