// A case's reference as an oracle: a C++ function or a simpler kernel, run on the same inputs.
#pragma once

#include "core/workload/workload.hpp"

namespace gridlens {

/// For every output that has no `expected` array. Throws Error, naming the reference, if that
/// cannot be built, has a finding, crashes or does not end.
Oracle reference_oracle(const Case& of, const std::vector<Buffer>& buffers, const Setup& setup);

} // namespace gridlens
