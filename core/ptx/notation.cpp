#include "core/ptx/notation.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>

namespace gridlens::ptx {
namespace {

std::optional<Operator> comparison_of(const Instruction& test) {
    static constexpr auto relations = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"lt", "<"}, {"le", "<="}, {"gt", ">"}, {"ge", ">="}, {"eq", "=="}, {"ne", "!="}});
    for (const auto& [relation, sign] : relations)
        if (test.has(relation)) return Operator{sign, Binding::comparison};
    return std::nullopt;
}

/// Beside another sign, a leading minus is hard to read.
std::string beside_sign(const Spelled& part, Binding least) {
    return part.text.starts_with('-') ? "(" + part.text + ")" : enclosed(part, least);
}

} // namespace

std::optional<Operator> operator_of(const Instruction& instruction) {
    if (instruction.sources.size() != 2) return std::nullopt;
    switch (instruction.opcode) {
    case Opcode::add: return sign::plus;
    case Opcode::sub: return sign::minus;
    case Opcode::mul: return sign::times;
    case Opcode::div: return sign::over;
    case Opcode::rem: return Operator{"%", Binding::product};
    case Opcode::shl: return Operator{"<<", Binding::bitwise};
    case Opcode::shr: return Operator{">>", Binding::bitwise};
    case Opcode::bit_and: return Operator{"&", Binding::bitwise};
    case Opcode::bit_or: return Operator{"|", Binding::bitwise};
    case Opcode::bit_xor: return Operator{"^", Binding::bitwise};
    case Opcode::min: return Operator{"min"};
    case Opcode::max: return Operator{"max"};
    case Opcode::setp: return comparison_of(instruction);
    default: return std::nullopt;
    }
}

Spelled infix(const Spelled& left, Operator with, const Spelled& right) {
    using enum Binding;
    // The compiler turns `i - 1` into `i + -1`.
    if (with == sign::plus && right.binding == literal && right.text.starts_with('-'))
        return infix(left, sign::minus, {right.text.substr(1), literal});
    const auto joined = [&](const std::string& first, const std::string& second) {
        return Spelled{fmt::format("{} {} {}", first, with.sign, second), with.binding};
    };
    switch (with.binding) {
    // Few readers know how the bitwise operators bind, so their operands always get parentheses.
    case bitwise: return joined(beside_sign(left, atom), beside_sign(right, atom));
    case comparison: return joined(enclosed(left, sum), enclosed(right, sum));
    case sum: return joined(beside_sign(left, sum), beside_sign(right, product));
    case product: return joined(beside_sign(left, product), beside_sign(right, atom));
    default: return {fmt::format("{}({}, {})", with.sign, left.text, right.text)};
    }
}

Spelled prefixed(std::string_view prefix, const Spelled& operand) {
    return {std::string(prefix) + beside_sign(operand, Binding::atom)};
}

std::string enclosed(const Spelled& part, Binding least) {
    return part.binding < least ? "(" + part.text + ")" : part.text;
}

std::string spell_special(std::string_view name) {
    static constexpr auto names =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"%tid.", "threadIdx."},
                                                                      {"%ntid.", "blockDim."},
                                                                      {"%ctaid.", "blockIdx."},
                                                                      {"%nctaid.", "gridDim."}});
    for (const auto& [special, cuda] : names)
        if (name.starts_with(special)) return std::string(cuda).append(name.substr(special.size()));
    return std::string(name.substr(1));
}

} // namespace gridlens::ptx
