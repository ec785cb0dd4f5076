// Every instruction form that the CPU engine supports, as a kernel of plain PTX with its operands.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/cpu/operation.hpp"

namespace gridlens::conformance {

using ptx::Opcode;

/// Thread t of a form's kernel, which runs as one block, reads its operands from words
/// t * words_per_sample on of `in`, and writes its results to the same words of `out`.
inline constexpr std::size_t words_per_sample = 4;
using Words = std::vector<std::uint64_t>;

struct Form {
    ptx::Opcode opcode{};
    std::string name; ///< "add.rn.f32", or "pack2.b32" for a `mov` that packs
    cpu::Operation operation;

    /// addc, subc or madc.
    [[nodiscard]] bool takes_carry() const;
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// The types among the modifiers, of which the last is that of the sources.
    [[nodiscard]] std::vector<std::string> types() const;
    [[nodiscard]] std::size_t sources() const;
    /// An atomic has two: what it leaves in memory, and what it returns.
    [[nodiscard]] std::vector<int> result_bits() const;
};

std::vector<Form> all_forms();

/// A module with one kernel `form(in, out)`.
std::string kernel_ptx(const Form& form);

/// Edge values first, then seeded mixtures. A record is stale once this changes.
Words operands_of(const Form& form);

} // namespace gridlens::conformance
