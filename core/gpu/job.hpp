// One launch as the GPU engine takes it, with the numbering of its memories that all its parts use.
#pragma once

#include <cstdint>
#include <span>

#include "core/engine/engine.hpp"
#include "core/gpu/survey.hpp"

namespace gridlens::gpu {

/// Memory number m is buffer m or, past the buffers, one of the program's regions.
struct Job {
    /// Keeps references. Throws Error if the kernel cannot be traced.
    Job(const ptx::Program& of, const Launch& as, const Recording& recording);

    [[nodiscard]] std::size_t memories() const {
        return launch.buffers.size() + program.regions.size();
    }
    /// Null for a buffer.
    [[nodiscard]] const ptx::Region* region(std::size_t memory) const;
    /// The pointer to its start that the kernel sees.
    [[nodiscard]] std::uint64_t origin(std::size_t memory) const;
    [[nodiscard]] Space space(std::size_t memory) const;
    [[nodiscard]] std::size_t size_bytes(std::size_t memory) const;
    /// The bytes for which there is one mark.
    [[nodiscard]] std::size_t element_bytes(std::size_t memory) const;
    /// Before the launch. Empty for shared and local memory.
    [[nodiscard]] std::span<const std::byte> content(std::size_t memory) const;

    /// The regions of one space lie one after the other, each aligned for any access. These are the
    /// bytes that they take up before `memory`, and in all.
    [[nodiscard]] std::size_t packed_bytes(Space of, std::size_t memory) const;
    [[nodiscard]] std::size_t packed_bytes(Space of) const { return packed_bytes(of, memories()); }

    const ptx::Program& program;
    const Launch& launch;
    Survey survey;
    std::optional<ptx::Program> streamlined; ///< what runs in place of `program`
    std::size_t variables;                   ///< how many are recorded
    bool counts_reads;
};

constexpr std::size_t rounded_up(std::size_t bytes, std::size_t multiple) {
    return (bytes + multiple - 1) / multiple * multiple;
}

} // namespace gridlens::gpu
