// Settles the races that the recorder cannot. It knows only barriers for whole warps and blocks, so
// where a kernel has other means of order, the CPU engine has the last word.
#pragma once

#include "core/gpu/execute.hpp"

namespace gridlens::gpu {

/// Whether the CPU engine's trace of a kernel with mbarriers has a mistake that could make a GPU
/// hang or trap, by its timing. That trace then stands.
bool may_hang_a_gpu(const Trace& judged);

/// Whether the CPU engine's races could differ from those in `trace`.
bool needs_arbiter(const Trace& trace, const Job& job, const Execution& execution);

/// `trace` with the races of `judged` in place of its own. Throws Error.
Trace arbitrated(Trace trace, const Trace& judged);

} // namespace gridlens::gpu
