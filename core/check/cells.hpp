// Sorts the cells of the output into right, wrong and unwritten, and marks those that raced.
#pragma once

#include <cstddef>
#include <optional>

#include "core/check/report.hpp"
#include "core/oracle/tolerance.hpp"

namespace gridlens {

/// For a launch with no declared result: the buffer of which the kernel wrote most, if it wrote
/// any.
std::optional<std::size_t> most_written_buffer(const Trace& trace);

/// `expected` and `tolerance` are null if nothing says what the buffer should hold.
CellResults judge_cells(const Launch& launch, const Trace& trace, std::size_t output,
                        const Expected* expected, const Tolerance* tolerance);

} // namespace gridlens
