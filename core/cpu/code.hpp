// A program decoded for the interpreter: no strings are left, and every operand is a slot.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/cpu/operation.hpp"
#include "core/cpu/specials.hpp"
#include "core/ptx/memory_order.hpp"

namespace gridlens::cpu {

/// A place in the register file: a register, a constant or a special register.
using Slot = std::uint32_t;

struct SlotInfo {
    enum class Role : std::uint8_t {
        lasting,
        /// Dead wherever threads can part or wait, so a write need not spare the other lanes.
        temporary,
        constant,
        special,
    };
    Role role{};
    std::uint8_t bits = 0;
    std::uint64_t constant = 0;
    const SpecialRegister* special = nullptr;

    [[nodiscard]] std::size_t lane_bytes() const { return (bits + 7U) / 8; }
};

using Slots = std::vector<Slot>;

/// How a load, store or atomic touches memory.
struct MemoryUse : ptx::AccessRules {
    std::int64_t byte_offset = 0;
    std::uint32_t part_bytes = 0; ///< of one component of a vector
    std::uint32_t parts = 1;
    std::uint32_t alignment_bytes = 1;
    bool is_signed = false;

    [[nodiscard]] std::uint32_t bytes() const { return part_bytes * parts; }
};

/// How the differences between lanes carry over from an integer op's sources to its result.
enum class Growth : std::uint8_t {
    none,    ///< it is no index arithmetic
    sum,     ///< they do not depend on the values themselves
    product, ///< those of each of the first two sources are scaled by the other
    shift,
    bound, ///< a comparison by order
    any,
};

struct WarpTable;

struct Op {
    enum class Kind : std::uint8_t {
        compute,
        load,
        store,
        atomic,
        fence,
        commit,
        await,
        copy_size,
        mbarrier,
        sleep,
        clock,
        active_mask,
        print,
        // From here on an op may part the threads, or make them wait.
        branch,
        exit,
        assertion,
        give_up,
        barrier,
        collective, ///< bar.warp.sync if the operation has no function
        warp_wide,
    };
    Kind kind{};
    Growth growth{};
    bool guard_negated = false;
    bool result_is_read = false;
    std::optional<Slot> guard;
    Slots sources;
    Slots results;
    std::uint32_t target = 0;      ///< index into Code::ops
    std::uint32_t instruction = 0; ///< index into ptx::Program::code
    std::uint32_t turns = 1;       ///< as in ptx::Instruction
    Operation operation;
    MemoryUse memory;
    ptx::BarrierRules barrier;
    ptx::MbarrierRules mbarrier;
    std::shared_ptr<const WarpTable> table;

    [[nodiscard]] bool ends_straight_run() const { return kind >= Kind::branch; }
};

struct Code {
    std::vector<Op> ops;
    std::vector<SlotInfo> slots;
    std::vector<Slot> holders;  ///< of the program's variables, if they are kept
    std::vector<bool> polls;    ///< by instruction; see ptx::polling_loads()
    bool has_fences = false;    ///< or accesses that release
    bool fences_device = false; ///< some of those are for other blocks
    bool observes = false;      ///< some op does
    bool has_atomics = false;   ///< some access may count as atomic
};

/// What has to be seen of a run, each with those before it. The rest may be left out or fused.
enum class Detail : std::uint8_t { accesses, variables, steps };

/// Throws Error for an instruction that the engine cannot run.
Code decode(const ptx::Program& program, Detail detail);
/// The ops are those of ptx::streamlined(), and name the instructions of `program`.
Code decode_streamlined(const ptx::Program& program, Detail detail);

/// Finds the temporaries and lets them share a few slots, which then stay in the cache. Slots that
/// nothing uses are dropped.
void allocate_slots(Code& code);

} // namespace gridlens::cpu
