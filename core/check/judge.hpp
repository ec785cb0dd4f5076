// From what a launch did to its report.
#pragma once

#include "core/check/run.hpp"
#include "core/oracle/arithmetic.hpp"

namespace gridlens {

/// Groups the trace's faults, and holds each buffer that is marked as an output to the run's
/// oracle. If none is, the most written one is shown. Leaves `causes` empty.
Report judge(const Run& run);

/// The same for results to which other kernels have contributed.
Report judge(const Run& run, const Arithmetic& arithmetic);

/// The run with its report, and with Launch::output set to the result that the report shows.
Run judged(Run run);

/// The buffers that the launch stored to.
std::vector<std::size_t> written_buffers(const Trace& trace);

/// Whether it left anything behind, in a buffer or in a __device__ variable.
bool has_stored(const Run& run);

} // namespace gridlens
