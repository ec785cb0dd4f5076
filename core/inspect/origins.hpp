// Which element of which buffer each byte of shared memory was first filled from.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/ptx/program.hpp"
#include "core/trace/block_log.hpp"
#include "core/trace/launch.hpp"

namespace gridlens::inspect {

/// The address of a buffer's element, or no_origin.
using Origin = std::uint64_t;
inline constexpr Origin no_origin = 0;

/// By region, and by byte of it. A value is followed through registers, local and shared memory,
/// and conversions. What is computed has no origin.
std::map<std::size_t, std::vector<Origin>> first_origins(const ptx::Program& program,
                                                         const Launch& launch, const BlockLog& log);

} // namespace gridlens::inspect
