// The rows of shared arrays that are declared flat, and indexed as `row * width + column`.
#pragma once

#include <map>

#include "core/inspect/place.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

/// By region: the width that most of its accesses have. Those with no such index are left out.
std::map<std::size_t, std::int64_t> indexed_row_bytes(const ptx::Program& program,
                                                      const BlockLog& log);

/// `shape` as it is, if the array has rows of its own or these would make no sense.
ArrayShape with_rows_of(std::int64_t row_bytes, ArrayShape shape, const ptx::Region& region);

} // namespace gridlens::inspect
