#include "core/ptx/spelling.hpp"

#include <bit>

#include <fmt/format.h>

#include "core/ptx/notation.hpp"

namespace gridlens::ptx {
namespace {

constexpr int max_spelled_depth = 12;
constexpr std::int64_t max_copied_integer = 1 << 28;

Spelled unknown() { return {"..."}; }

struct View {
    Names names = Names::own;
    int depth = 0;

    [[nodiscard]] View deeper() const { return {names, depth + 1}; }
};

Spelled spelled_result(const CodeMap& code, CodeIndex at, View view);

Spelled spelled_literal(const CodeMap& code, Use use, std::uint64_t bits) {
    if (const auto region = region_at(code.program(), bits); region && is_integer(code[use.at]))
        return {code.program().regions[*region].name};
    // A copy has no type, but no index starts as large as the bits of a float are.
    const auto number = code.number_in(use);
    if (number && (!code[use.at].is(Opcode::mov) || std::abs(*number) < max_copied_integer))
        return {std::to_string(*number), Binding::literal};
    if (bits_of(code[use.at].type()) == 64)
        return {fmt::format("{}", std::bit_cast<double>(bits)), Binding::literal};
    return {fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits))),
            Binding::literal};
}

const Variable* name_of(const CodeMap& code, Use use, Names names) {
    const auto from = code.definition(use);
    // What a device function's own loop counts has no name outside it.
    return names == Names::kernel && from ? code.variable_set_by(*from, 0) : code.variable_in(use);
}

Spelled spelled(const CodeMap& code, Use use, View view) {
    const Operand& operand = code.operand(use);
    if (const auto* special = std::get_if<Special>(&operand)) return {spell_special(special->name)};
    if (const auto* literal = std::get_if<Immediate>(&operand))
        return spelled_literal(code, use, literal->bits);
    if (const auto parameter = code.parameter_in(use)) return {code.parameters()[*parameter].name};
    if (const Variable* variable = name_of(code, use, view.names)) return {variable->name};
    const auto& from = code.definitions(use);
    if (!from.empty() && code.parameter_loaded_by(from.front()))
        return spelled_result(code, from.front(), view);
    if (from.size() != 1 || view.depth == max_spelled_depth) return unknown();
    return spelled_result(code, from.front(), view.deeper());
}

Spelled spelled_result(const CodeMap& code, CodeIndex at, View view) {
    const Instruction& instruction = code[at];
    if (const auto parameter = code.parameter_loaded_by(at))
        return {code.parameters()[*parameter].name};
    if (instruction.accesses_memory()) {
        const auto memory = code.memory_of(at);
        return memory && !memory->name.empty() ? Spelled{memory->name + "[...]"} : unknown();
    }
    const auto part = [&](std::size_t source) { return spelled(code, {at, source}, view); };
    if (instruction.sources.size() == 1 && instruction.is(Opcode::mov, Opcode::cvt)) return part(0);
    const std::optional<Operator> with = operator_of(instruction);
    return with ? infix(part(0), *with, part(1)) : unknown();
}

} // namespace

std::string spell(const CodeMap& code, Use use, Names names) {
    return spelled(code, use, {names}).text;
}

std::string spell_factor(const CodeMap& code, Use use, Names names) {
    return enclosed(spelled(code, use, {names}), Binding::product);
}

std::string spell_result(const CodeMap& code, CodeIndex at) {
    return spelled_result(code, at, {}).text;
}

} // namespace gridlens::ptx
