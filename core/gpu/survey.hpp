// What can be told of a kernel before it runs: whether it can be traced, and what it will touch.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/ptx/program.hpp"
#include "core/trace/launch.hpp"
#include "kernels/recorder/plan.hpp"

namespace gridlens::gpu {

using ptx::Opcode;

/// What the recorder has to do about an instruction.
enum class Role : std::uint8_t {
    plain, ///< it touches only registers
    load,
    store,
    atomic,
    branch,
    exit,
    block_barrier,
    warp_barrier,
    warp_exchange, ///< waits for other lanes, but orders no memory
    warp_wide,
    mbarrier,
    fence,
    copies, ///< commits or awaits asynchronous copies, which are made at once here
    print,
    assertion,
    give_up,
};

struct Surveyed {
    Role role = Role::plain;
    recorder::Site site{}; ///< of a memory access, or of a warp-wide instruction
    /// The index in Plan::memories that its address derives from. A wrong guess only costs time.
    std::optional<std::uint32_t> memory;
    bool quiet = false; ///< nothing stores to shared memory between the barriers around it
};

struct Survey {
    std::vector<Surveyed> code; ///< parallel to Program::code
    bool has_atomics = false;   ///< or volatile accesses
    /// It may order accesses by more than barriers, or scope its atomics.
    bool may_hand_over = false;
    bool copies_asynchronously = false;
    bool has_mbarriers = false;
    bool waits_for_lanes = false;
    bool prints = false;
};

/// Throws Error if the kernel can reach an instruction that the recorder does not know.
Survey survey_of(const ptx::Program& program, const Launch& launch);

/// The index in Plan::memories of the memory that `address` belongs to, if there is one.
std::optional<std::uint32_t> memory_at(std::uint64_t address, const ptx::Program& program,
                                       const Launch& launch);

/// Where in Launch::arguments a load reads, if it is a plain read of a parameter.
std::optional<std::size_t> argument_offset(const ptx::Instruction& load,
                                           const ptx::Program& program);

} // namespace gridlens::gpu
