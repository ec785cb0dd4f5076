// Instruments what a GPU has units of its own for: tensor cores and mbarriers. They run for real.
#pragma once

#include "core/gpu/ptx_writer.hpp"
#include "core/gpu/survey.hpp"
#include "core/trace/architecture.hpp"

namespace gridlens::gpu {

// Both leave the instruction's guard to the caller, and use the scratch registers of instrument().

void write_warp_wide(PtxWriter& out, ptx::Instruction instruction, const recorder::Site& site);
void write_mbarrier(PtxWriter& out, const ptx::Instruction& instruction, Architecture target);

} // namespace gridlens::gpu
