// What the two engines have in common, and all that the rest of gridlens knows of them.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/control.hpp"
#include "core/ptx/program.hpp"
#include "core/trace/architecture.hpp"
#include "core/trace/launch.hpp"
#include "core/trace/trace.hpp"

namespace gridlens {

/// When an engine runs ptx::streamlined() of a program. Only Trace::profile shows that it did.
enum class Streamlining : std::uint8_t { if_long, never, always };

/// What a run records beyond the checks, which are always on.
struct Recording {
    bool variables = true;    ///< fill Trace::variables, if records_variables() allows
    bool count_reads = false; ///< fill BufferTrace::reads
    /// How many times one thread may go round its loops (take a backward branch) before it counts
    /// as endless. Unset: default_step_budget().
    std::optional<std::uint64_t> step_budget;
    Streamlining streamlining = Streamlining::if_long;
};

/// Safe to call from several threads at once.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    /// What code is compiled for unless the user says otherwise.
    [[nodiscard]] virtual Architecture architecture() const { return default_architecture; }

    /// The pitch that cudaMallocPitch gives to lines of this length.
    [[nodiscard]] virtual std::int64_t pitch_bytes(std::int64_t line_bytes) = 0;

    /// Whatever the kernel does wrong ends up in the trace. Throws Error if the kernel cannot be
    /// run or traced, and Cancelled soon after a stop is requested.
    [[nodiscard]] virtual Trace run(const ptx::Program& program, const Launch& launch,
                                    const Recording& recording, const Control& control) = 0;
};

} // namespace gridlens
