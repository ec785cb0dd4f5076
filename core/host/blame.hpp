// Finds the faults of a kernel that host code brought about.
#pragma once

#include <optional>

#include "core/host/machine.hpp"

namespace gridlens::host {

/// Whether the access came from no live allocation, so that a real GPU would fault.
bool is_wild(const Fault& fault);

/// Adds a finding at the host's line for each such fault. Returns the launch's cause if that lies
/// in the host code. Call it before the launch counts as the writer of its buffers.
std::optional<Cause> blame_host(Machine& machine, const Call& call, const Run& run);

} // namespace gridlens::host
