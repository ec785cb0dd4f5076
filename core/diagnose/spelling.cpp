#include "core/diagnose/spelling.hpp"

#include <array>
#include <bit>

#include <fmt/format.h>

namespace gridlens::diagnose {
namespace {

constexpr int max_spelled_depth = 12;
constexpr std::int64_t max_copied_integer = 1 << 28;

enum Binding : std::uint8_t { bitwise, comparison, shift, sum, product, atom };

struct Spelled {
    std::string text = "...";
    Binding binding = atom;
};

struct View {
    Names names = Names::own;
    int depth = 0;

    [[nodiscard]] View deeper() const { return {names, depth + 1}; }
};

struct Operator {
    Opcode opcode;
    std::string_view relation; ///< the first modifier of a `setp`
    std::string_view symbol;
    Binding binding;
};

constexpr auto operators = std::to_array<Operator>({
    {Opcode::add, "", "+", sum},
    {Opcode::sub, "", "-", sum},
    {Opcode::mul, "", "*", product},
    {Opcode::div, "", "/", product},
    {Opcode::rem, "", "%", product},
    {Opcode::shl, "", "<<", shift},
    {Opcode::shr, "", ">>", shift},
    {Opcode::bit_and, "", "&", bitwise},
    {Opcode::bit_or, "", "|", bitwise},
    {Opcode::bit_xor, "", "^", bitwise},
    {Opcode::setp, "lt", "<", comparison},
    {Opcode::setp, "le", "<=", comparison},
    {Opcode::setp, "gt", ">", comparison},
    {Opcode::setp, "ge", ">=", comparison},
    {Opcode::setp, "eq", "==", comparison},
    {Opcode::setp, "ne", "!=", comparison},
});

std::string enclosed(const Spelled& part, int least) {
    return part.binding < least ? "(" + part.text + ")" : part.text;
}

Spelled spelled_result(const CodeMap& code, CodeIndex at, View view);

Spelled spelled_literal(const CodeMap& code, Use use, std::uint64_t bits) {
    if (const auto region = region_at(code.program(), bits); region && is_integer(code[use.at]))
        return {code.program().regions[*region].name};
    // A copy has no type, but no index starts as large as the bits of a float are.
    const auto number = code.number_in(use);
    if (number && (!code[use.at].is(Opcode::mov) || std::abs(*number) < max_copied_integer))
        return {std::to_string(*number)};
    if (ptx::bits_of(code[use.at].type()) == 64)
        return {fmt::format("{}", std::bit_cast<double>(bits))};
    return {fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)))};
}

const ptx::Variable* name_of(const CodeMap& code, Use use, Names names) {
    const auto from = code.definition(use);
    // What a device function's own loop counts has no name outside it.
    return names == Names::kernel && from ? code.variable_set_by(*from, 0) : code.variable_in(use);
}

Spelled spelled(const CodeMap& code, Use use, View view) {
    const ptx::Operand& operand = code.operand(use);
    if (const auto* special = std::get_if<ptx::Special>(&operand))
        return {spell_special(special->name)};
    if (const auto* literal = std::get_if<ptx::Immediate>(&operand))
        return spelled_literal(code, use, literal->bits);
    if (const auto parameter = code.parameter_in(use)) return {code.parameters()[*parameter].name};
    if (const ptx::Variable* variable = name_of(code, use, view.names)) return {variable->name};
    const auto& from = code.definitions(use);
    if (!from.empty() && code.parameter_loaded_by(from.front()))
        return spelled_result(code, from.front(), view);
    if (from.size() != 1 || view.depth == max_spelled_depth) return {};
    return spelled_result(code, from.front(), view.deeper());
}

Spelled spelled_result(const CodeMap& code, CodeIndex at, View view) {
    const ptx::Instruction& instruction = code[at];
    if (const auto parameter = code.parameter_loaded_by(at))
        return {code.parameters()[*parameter].name};
    if (instruction.accesses_memory()) {
        const auto memory = code.memory_of(at);
        return memory && !memory->name.empty() ? Spelled{memory->name + "[...]"} : Spelled{};
    }
    const auto part = [&](std::size_t source) { return spelled(code, {at, source}, view); };
    if (instruction.sources.size() == 1 && instruction.is(Opcode::mov, Opcode::cvt)) return part(0);
    if (instruction.sources.size() != 2) return {};
    if (instruction.is(Opcode::min, Opcode::max))
        return {fmt::format("{}({}, {})", ptx::name_of(instruction.opcode), part(0).text,
                            part(1).text)};
    for (const Operator& known : operators)
        if (instruction.is(known.opcode) &&
            (known.relation.empty() || known.relation == instruction.modifiers.front()))
            return {fmt::format(
                        "{} {} {}", enclosed(part(0), known.binding), known.symbol,
                        enclosed(part(1), known.binding + (instruction.is(Opcode::add) ? 0 : 1))),
                    known.binding};
    return {};
}

} // namespace

std::string spell_special(std::string_view name) {
    static constexpr auto names =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"%tid", "threadIdx"},
                                                                      {"%ntid", "blockDim"},
                                                                      {"%ctaid", "blockIdx"},
                                                                      {"%nctaid", "gridDim"}});
    for (const auto& [special, cuda] : names)
        if (name.starts_with(special)) return std::string(cuda).append(name.substr(special.size()));
    return std::string(name);
}

std::string spell(const CodeMap& code, Use use, Names names) {
    return spelled(code, use, {names}).text;
}

std::string spell_factor(const CodeMap& code, Use use, Names names) {
    return enclosed(spelled(code, use, {names}), product);
}

std::string spell_result(const CodeMap& code, CodeIndex at) {
    return spelled_result(code, at, {}).text;
}

} // namespace gridlens::diagnose
