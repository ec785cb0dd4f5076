// Joins a launch to the program's memory: gives it the buffers that it can reach, and afterwards
// stores what it wrote.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/host/memory.hpp"

namespace gridlens::host {

/// The __device__, __constant__ and __managed__ variables of one source file, by symbol.
using Variables = std::map<std::string, AllocationPointer>;

/// The allocation as it is now. Throws Error if it is too large to trace.
Buffer buffer_of(Allocation& allocation);

/// Fills in `buffers` and `globals` of a launch that has its arguments. Returns the allocations
/// that they were made from. Throws Error for one that is too large to trace.
std::vector<AllocationPointer> bind_memory(Launch& launch, const ptx::Program& program,
                                           Memory& memory, Variables& variables);

/// The output's cells that are unwritten in `due`, if there is one, become Filling::skipped.
void store_results(const Run& run, const CellResults* due, Memory& memory, Variables& variables);

} // namespace gridlens::host
