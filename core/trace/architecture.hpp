// The kind of GPU that code is compiled for, and whose limits it is held to.
#pragma once

#include <cstdint>

namespace gridlens {

/// A compute capability times ten: 90 for sm_90.
using Architecture = std::int32_t;

inline constexpr Architecture oldest_architecture = 75;
/// That of the CPU engine: an H100's.
inline constexpr Architecture default_architecture = 90;

} // namespace gridlens
