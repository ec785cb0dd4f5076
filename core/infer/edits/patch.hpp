// A changed copy of a Program, with which a fix can be tried without touching the source.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "core/infer/edits/code.hpp"

namespace gridlens::infer::edits {

/// Indices are those of the original program until finish().
class Patch {
public:
    explicit Patch(ptx::Program program) : program_(std::move(program)) {}

    [[nodiscard]] const ptx::Program& program() const { return program_; }
    ptx::Instruction& operator[](CodeIndex at) { return program_.code[at]; }

    /// Gives an instruction another opcode and modifiers, such as "add.s32".
    void rename(CodeIndex at, std::string_view name);

    /// Turns a store of one value into an atomic addition of it.
    void make_atomic_add(CodeIndex store);

    /// The new instruction runs after earlier insertions there, also for a branch to `before`.
    ptx::Instruction& insert(CodeIndex before, std::string_view name,
                             std::vector<ptx::Register> results, std::vector<ptx::Operand> sources);

    /// The new instruction runs straight after `at`, and not for a branch to what follows. It takes
    /// over the place, so make any other change to `at` first.
    void append(CodeIndex at, std::string_view name, std::vector<ptx::Register> results,
                std::vector<ptx::Operand> sources);

    /// Inserts an instruction with one result, a new register that is `bits` wide.
    ptx::Register compute(CodeIndex before, std::string_view name, int bits,
                          std::vector<ptx::Operand> sources);

    /// An integer as `bits` wide, keeping its sign.
    ptx::Operand resized(CodeIndex before, const ptx::Operand& value, int bits);

    /// Where an instruction of the original ends up.
    [[nodiscard]] CodeIndex moved(CodeIndex at) const;

    [[nodiscard]] ptx::Program finish() &&;

private:
    ptx::Program program_;
    std::map<CodeIndex, std::vector<ptx::Instruction>> inserted_;
};

} // namespace gridlens::infer::edits
