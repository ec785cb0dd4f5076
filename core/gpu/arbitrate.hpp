// Settles the races that the recorder cannot. It knows only barriers for whole warps and blocks, so
// where a kernel has other means of order, the CPU engine has the last word.
#pragma once

#include "core/gpu/execute.hpp"

namespace gridlens::gpu {

/// `trace` with the CPU engine's races in place of its own, if those could differ. Throws Error.
Trace arbitrated(Trace trace, const Job& job, const Execution& execution, const Control& control);

} // namespace gridlens::gpu
