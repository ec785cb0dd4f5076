// How C++ writes what PTX computes: its operators, and where they need parentheses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/ptx/program.hpp"

namespace gridlens::ptx {

/// How tightly an expression holds together, loosest first. Shifts count as bitwise.
enum class Binding : std::uint8_t { bitwise, comparison, sum, product, atom, literal };

struct Spelled {
    std::string text;
    Binding binding = Binding::atom;
};

/// One that binds as an atom is a function, such as "min".
struct Operator {
    std::string_view sign;
    Binding binding = Binding::atom;

    bool operator==(const Operator&) const = default;
};

namespace sign {
inline constexpr Operator plus{"+", Binding::sum};
inline constexpr Operator minus{"-", Binding::sum};
inline constexpr Operator times{"*", Binding::product};
inline constexpr Operator over{"/", Binding::product};
} // namespace sign

/// Nothing unless the instruction has two sources, and C++ an operator for it.
std::optional<Operator> operator_of(const Instruction& instruction);

Spelled infix(const Spelled& left, Operator with, const Spelled& right);

/// `prefix` is "-", "~" or a cast.
Spelled prefixed(std::string_view prefix, const Spelled& operand);

/// In parentheses if it binds less tightly than `least`.
std::string enclosed(const Spelled& part, Binding least);

/// "threadIdx.x" for "%tid.x", and "laneid" for "%laneid".
std::string spell_special(std::string_view name);

} // namespace gridlens::ptx
