// A Program while it is being lowered, and the tools that the passes edit it with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/ptx/program.hpp"

namespace gridlens::ptx::lower {

/// A place in a region. It stays symbolic until it is known which regions are left.
struct Address {
    std::size_t region = 0;
    std::int64_t byte_offset = 0;
    bool generic = true; ///< false for the 32-bit form that the name of a shared array has in PTX
};

/// An address in a variable's initial content.
struct Patch {
    Address at;
    std::int64_t size_bytes = 0;
    int shift_bits = 0;
    Address target;
};

struct Draft {
    Program program;
    /// A constant address is a register that nothing assigns.
    std::unordered_map<std::uint32_t, Address> addresses;
    std::vector<Patch> patches;

    Register address_register(Address address);
    /// Nothing unless `operand` is a constant address.
    [[nodiscard]] std::optional<Address> address_in(const Operand& operand) const;
    /// Where a memory access lands, if that is constant, aligned and inside its region.
    [[nodiscard]] std::optional<Address> safe_target(const Instruction& instruction) const;
};

using Code = std::vector<Instruction>;

Register new_register(Program& program, int bits);

/// `name` is the opcode with its modifiers: "add.s64".
Instruction make(std::string_view name, std::vector<Register> results, std::vector<Operand> sources,
                 Location location);

/// A `mov` of the register's whole width.
Instruction make_copy(const Program& program, Register to, Operand from, Location location);

/// Replaces each instruction by what `expand` appends for it, which may be nothing. Branches
/// follow their targets.
void rewrite(Program& program,
             const std::function<void(std::size_t index, Instruction&&, Code& out)>& expand);

/// Puts instructions that are not branches before the first, where no branch leads to them.
void prepend(Program& program, Code start);

/// Removes the marked instructions, and says whether there were any.
bool remove_marked(Program& program, const std::vector<bool>& marked);

/// Calls `visit` with every register that the instruction reads, its guard included.
void for_each_read(auto& instruction, auto visit) {
    for (auto& source : instruction.sources)
        if (auto* reg = std::get_if<Register>(&source)) visit(*reg);
    if (instruction.guard) visit(instruction.guard->predicate);
}

/// Whether the next instruction can run after this one.
bool falls_through(const Instruction& instruction);

/// What an `isspacep` answers for memory of this space.
bool in_space(const Instruction& test, Space space);

constexpr std::int64_t aligned(std::int64_t bytes, std::int64_t alignment_bytes) {
    return (bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
}

} // namespace gridlens::ptx::lower
