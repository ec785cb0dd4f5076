// Turns the terms of one PTX statement into operands, and appends the instructions that this takes.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/ptx/lower/draft.hpp"
#include "core/ptx/syntax.hpp"

namespace gridlens::ptx::lower {

/// The register that a name stands for, or the address of a variable or function.
using Lookup = std::function<std::optional<Operand>(std::string_view name)>;

/// "shared", and its forms for a block and a cluster.
inline bool is_shared_space(std::string_view modifier) { return modifier.starts_with("shared"); }

/// What says nothing about the meaning of an access once its address is generic.
bool is_space_or_hint(std::string_view modifier);

/// Each function that reads a term returns nothing if a Program cannot hold it.
class Operands {
public:
    Operands(const Lookup& lookup, Location location, Program& program)
        : lookup_(lookup), location_(location), program_(program) {}

    [[nodiscard]] Program& program() const { return program_; }
    [[nodiscard]] int bits_in(Register reg) const { return program_.register_bits[reg.index]; }

    Instruction& emit(std::string_view name, std::vector<Register> results,
                      std::vector<Operand> sources);
    /// Emits an instruction whose result is a new register.
    Register computed(std::string_view name, int bits, std::vector<Operand> sources);

    /// `_` is a new register of `sink_bits`.
    std::optional<Register> result(const syntax::Term& term, int sink_bits);
    /// A special register is first moved into an ordinary one, unless `takes_special`.
    std::optional<Operand> source(const syntax::Term& term, std::string_view type,
                                  bool takes_special = false);
    /// The generic form of an address, without the term's offset.
    std::optional<Operand> base(const syntax::Term& term, bool is_shared);
    /// The same with its offset.
    std::optional<Operand> address(const syntax::Argument& argument, bool is_shared);

private:
    std::optional<Operand> named(const syntax::Term& term, bool takes_special);

    const Lookup& lookup_;
    Location location_;
    Program& program_;
};

} // namespace gridlens::ptx::lower
