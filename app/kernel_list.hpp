// --kernels: what a script has to know of a source before it can write a case for it.
#pragma once

#include "app/options.hpp"

namespace gridlens::app {

/// A JSON array of the first target's kernels. A second target names the one to list, as C++ would.
std::string kernels_as_json(const Options& options, const Control& control);

} // namespace gridlens::app
