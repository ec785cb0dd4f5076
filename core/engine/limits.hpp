// The limits that hold on both engines: a GPU's own, and those of gridlens.
#pragma once

#include <cstdint>
#include <optional>

#include "core/engine/engine.hpp"
#include "core/ptx/program.hpp"
#include "core/trace/launch.hpp"
#include "core/trace/trace.hpp"

namespace gridlens {

inline constexpr std::int64_t max_threads = std::int64_t{1} << 28;
inline constexpr std::int64_t max_buffer_elements = std::int64_t{1} << 28;
inline constexpr std::int64_t max_buffers = first_region_window - first_buffer_window;
inline constexpr std::int64_t max_printed_bytes = 1 << 20;

inline constexpr std::int64_t max_constant_bytes = 64 << 10;
inline constexpr std::int64_t max_block_threads = 1024;
inline constexpr int max_registers = 255;

/// The largest block that has room for this many registers in each thread.
std::int64_t threads_within_registers(int registers);

/// The trace of a launch that a real GPU would refuse, or nothing if it would run. Throws Error for
/// a launch beyond the limits above. An engine asks this first, before it allocates.
std::optional<Trace> refused_trace(const ptx::Program& program, const Launch& launch);

/// Far more loop turns than a thread needs for its share of any product of the launch's buffers.
std::uint64_t default_step_budget(const Launch& launch);

/// `least_work` is the number of multiply-adds from which it pays on the engine that asks.
bool streamlines(const Launch& launch, const Recording& recording, double least_work);

/// Whether a value of every variable for every thread is little enough to keep.
bool records_variables(const ptx::Program& program, const Launch& launch);

} // namespace gridlens
