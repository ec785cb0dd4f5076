// Finds the loads with which a thread waits for another.
#pragma once

#include "core/ptx/program.hpp"

namespace gridlens::ptx {

/// By instruction: whether it is a volatile load, or a test of an mbarrier, whose value decides if
/// its loop goes on.
std::vector<bool> polling_loads(const Program& program);

} // namespace gridlens::ptx
