// Kernels that Numba has compiled, which take each array as several parameters.
#pragma once

#include <span>
#include <vector>

#include "core/case/arguments.hpp"

namespace gridlens {

/// `arguments`, with the fields of Numba's array in place of each whole buffer. They follow the
/// buffer's layout, so such a kernel runs at any shape.
std::vector<Argument> with_arrays_spread(std::span<const Argument> arguments,
                                         std::span<const Buffer> buffers);

} // namespace gridlens
