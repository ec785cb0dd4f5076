// Writes a Program as PTX again, with calls to the recorder.
#pragma once

#include <string>

#include "core/gpu/arrange.hpp"

namespace gridlens::gpu {

/// A whole module: the recorder, then the kernel. The kernel takes no parameters, since all that
/// changes with a launch's sizes is in the recorder's plan; so one module serves every shape,
/// and a second one every long launch.
std::string instrument(const Job& job, const Tracking& tracking,
                       Architecture device = default_architecture);

} // namespace gridlens::gpu
