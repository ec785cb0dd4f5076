// What can be read off a Program without running it: where each value comes from, what decides
// whether an instruction runs, and how the user would have written it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ptx/program.hpp"
#include <functional>
#include <set>

namespace gridlens::ptx {

/// An index into Program::code.
using CodeIndex = std::uint32_t;

/// One source operand of one instruction.
struct Use {
    CodeIndex at = 0;
    std::size_t source = 0;

    auto operator<=>(const Use&) const = default;
};

/// What a pointer points into: the buffer behind a parameter, or one of the program's regions.
struct Memory {
    std::string name;
    std::optional<std::size_t> parameter;
    std::optional<std::size_t> region;
};

struct Loop {
    CodeIndex first = 0;
    CodeIndex last = 0; ///< the branch back to `first`

    [[nodiscard]] bool contains(CodeIndex at) const { return first <= at && at <= last; }
};

bool is_integer(const Instruction& instruction);
bool is_floating(const Instruction& instruction);
/// An operation on two operands, with one of these opcodes.
bool is_binary(const Instruction& instruction, std::same_as<Opcode> auto... any) {
    return instruction.sources.size() == 2 && instruction.is(any...);
}
inline bool stores(const Instruction& instruction) { return instruction.does(effect::writes); }

/// The region of `program` that an address lies in.
std::optional<std::size_t> region_at(const Program& program, std::uint64_t address);

/// Relies on nvcc -G, which keeps the blocks of a function in the order of its source.
class CodeMap {
public:
    /// `program` must outlive the map.
    explicit CodeMap(const Program& program);

    [[nodiscard]] const Program& program() const { return program_; }
    /// The kernel's parameters, and after them the members of those that are structs.
    [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
    [[nodiscard]] CodeIndex size() const { return static_cast<CodeIndex>(program_.code.size()); }
    const Instruction& operator[](CodeIndex at) const { return program_.code[at]; }
    [[nodiscard]] const Operand& operand(Use use) const;
    [[nodiscard]] int line(CodeIndex at) const { return program_.code[at].location.line; }

    /// The instructions whose result the operand may be, in the order of the code.
    [[nodiscard]] const std::vector<CodeIndex>& definitions(Use use) const;
    /// Set if there is exactly one.
    [[nodiscard]] std::optional<CodeIndex> definition(Use use) const;
    /// The operands that may read the instruction's results, the recording of variables aside.
    [[nodiscard]] const std::vector<Use>& readers(CodeIndex at) const { return readers_[at]; }

    /// The first instruction that does more than copy what `at` set, if there is one.
    [[nodiscard]] std::optional<CodeIndex> first_use(CodeIndex at) const;
    /// `at`, and all that compute from its result by way of instructions that `passes` holds for.
    [[nodiscard]] std::set<CodeIndex> fed_by(CodeIndex at,
                                             const std::function<bool(CodeIndex)>& passes) const;
    /// True for the instructions that only keep a variable's holder up to date.
    [[nodiscard]] bool records_variable(CodeIndex at) const;
    /// Those for one variable. The first only marks it as unassigned.
    [[nodiscard]] std::vector<CodeIndex> recordings_of(const Variable& variable) const;
    /// The variable that the instruction assigns, as the code at `seen_from` would call it.
    [[nodiscard]] const Variable* variable_set_by(CodeIndex at, CodeIndex seen_from) const;
    [[nodiscard]] const Variable* variable_in(Use use) const;
    /// Neighbouring members of a struct are loaded together, each into one of the results.
    [[nodiscard]] std::optional<std::size_t> parameter_loaded_by(CodeIndex at,
                                                                 std::size_t result = 0) const;
    [[nodiscard]] std::optional<std::size_t> parameter_in(Use use) const;
    /// An integer literal, with its sign.
    [[nodiscard]] std::optional<std::int64_t> number_in(Use use) const;
    [[nodiscard]] std::optional<Memory> memory_of(CodeIndex access) const;
    [[nodiscard]] bool reads_special(std::string_view prefix) const;

    /// The conditional branches and exits that can take a thread past the instruction.
    [[nodiscard]] std::vector<CodeIndex> branches_around(CodeIndex at) const;
    /// The instructions that may have set the predicate of a guarded one.
    [[nodiscard]] const std::vector<CodeIndex>& conditions_of(CodeIndex branch) const;
    [[nodiscard]] bool ends_loop(CodeIndex branch) const;
    /// The innermost comes first.
    [[nodiscard]] std::vector<Loop> loops_around(CodeIndex at) const;
    [[nodiscard]] bool in_loop(CodeIndex at) const { return !loops_around(at).empty(); }
    /// Marks all that decides where an access goes and whether it happens.
    [[nodiscard]] std::vector<bool> slice(CodeIndex access) const;

    /// The instruction's line and, inside a device function, the line of the call.
    [[nodiscard]] std::vector<SourceLine> lines(CodeIndex at) const;

private:
    struct Naming {
        std::size_t variable = 0;
        CodeIndex recorded_at = 0;
    };

    void find_definitions();
    void find_names();

    const Program& program_;
    std::vector<Parameter> parameters_;
    /// By instruction and source; the guard comes after the sources.
    std::vector<std::vector<std::vector<CodeIndex>>> definitions_;
    std::vector<std::vector<Use>> readers_;
    std::vector<std::vector<Naming>> namings_;
    std::vector<std::optional<std::size_t>> variable_by_holder_;
    std::vector<CodeIndex> branches_;
};

} // namespace gridlens::ptx
