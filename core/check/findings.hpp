// Turns an engine's faults and the output's cells into findings, without their words.
#pragma once

#include <vector>

#include "core/check/report.hpp"

namespace gridlens {

/// One finding for each kind, piece of memory and source line, in the order of the source. A
/// refusal and a launch that was cut short always give one.
std::vector<Finding> trace_findings(const Launch& launch, const Trace& trace);

/// Unwritten and wrong cells. Those that a race may have spoiled are left to the race's finding.
std::vector<Finding> cell_findings(const Launch& launch, const Trace& trace,
                                   const CellResults& cells);

/// Without its buffer and examples, which mean something only beside its own launch.
Finding detached(const Finding& finding);

/// Whether threads left before a barrier and the others then read shared cells that nobody wrote.
bool early_exit_did_harm(const Trace& trace);

/// Lower for a race that says more. One missing wait makes a copy race with the reads after it, but
/// also with those before it and with the next copy.
int obscurity_of(const Fault& fault);

} // namespace gridlens
