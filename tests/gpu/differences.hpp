// Compares the traces that the two engines make of one case.
#pragma once

#include <string>

#include "core/case/case.hpp"
#include "core/engine/engine.hpp"

namespace gridlens::gpu {

/// A line for each thing that differs and that neither a race nor a timeout decides, or the error
/// that ended a run. Empty if the engines agree. The CPU engine runs the program as it is.
std::string disagreement(const Case& of, Engine& gpu,
                         Streamlining streamlining = Streamlining::if_long);

} // namespace gridlens::gpu
