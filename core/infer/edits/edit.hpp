// A slip of the pen and its correction: the smallest changes to a kernel's arithmetic.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/infer/edits/code.hpp"

namespace gridlens::infer::edits {

/// Something that the source names in one word.
struct Leaf {
    enum class Kind : std::uint8_t { number, parameter, special, variable, memory };
    Kind kind = Kind::number;
    std::string name;       ///< of a special register or a variable
    std::int64_t value = 0; ///< a literal's bits, a parameter's index or an array's address

    auto operator<=>(const Leaf&) const = default;
};

struct Edit {
    enum class Kind : std::uint8_t {
        replace,       ///< the operand becomes `leaf`
        extend,        ///< the operand becomes: operand `operation` (`leaf` * `factor`)
        extend_result, ///< the same for the instruction's result
        keep,          ///< the instruction yields the operand alone
        rename,        ///< the instruction becomes `name`, such as "setp.lt.s32"
        round_up,      ///< a division rounds up
        settle,        ///< a test always gives `leaf.value`
        accumulate,    ///< the result is added to its register, or the stored value to its cell
    };
    Kind kind{};
    Use use;
    Leaf leaf;
    Opcode operation{};
    std::optional<Leaf> factor;
    std::string name;

    auto operator<=>(const Edit&) const = default;
};

/// Edits that together undo one mistake.
using Correction = std::vector<Edit>;

/// "%tid.y" for "%tid.x", and the reverse.
std::string other_axis(std::string special);

/// Nothing if the operand is the result of more arithmetic.
std::optional<Leaf> leaf_at(const CodeMap& code, Use use);

struct Assignment {
    const ptx::Variable* variable = nullptr;
    CodeIndex at = 0;
};

/// The integer variables that have been set by then, with the last assignment of each.
std::map<std::string, Assignment> variables_at(const CodeMap& code, CodeIndex at);

/// True for the steps that turn an index into an address, which the user never wrote.
bool forms_address(const CodeMap& code, CodeIndex at);

ptx::Program corrected(const CodeMap& code, const Correction& correction);

} // namespace gridlens::infer::edits
