#include "core/infer/edits/address.hpp"

#include <algorithm>
#include <cstring>

namespace gridlens::infer::edits {
namespace {

constexpr int max_address_depth = 16;
constexpr std::int64_t max_scale = std::int64_t{1} << 24;

using Summands = std::vector<Summand>;

/// The parameter that an operand is, looking through a widening.
std::optional<std::size_t> widened_parameter(const CodeMap& code, Use use) {
    const auto from = code.definition(use);
    if (from && code[*from].is(Opcode::cvt)) return code.parameter_in({*from, 0});
    return code.parameter_in(use);
}

bool has_stride(const Summands& summands) {
    return std::ranges::any_of(summands, [](const Summand& one) { return one.stride.has_value(); });
}

Summands expand(const CodeMap& code, Use use, std::int64_t scale, int depth);

/// Nothing if the instruction is not one that a sum can be followed through.
std::optional<Summands> expand_result(const CodeMap& code, Use use, CodeIndex at,
                                      std::int64_t scale, int depth) {
    const ptx::Instruction& instruction = code[at];
    if (const auto parameter = code.parameter_loaded_by(at))
        if (code.parameters()[*parameter].type.kind == ptx::Type::Kind::pointer) return Summands{};
    if (!is_integer(instruction) || instruction.sources.empty()) return std::nullopt;
    if (std::holds_alternative<ptx::Special>(instruction.sources[0])) return std::nullopt;
    if (instruction.is(Opcode::mov, Opcode::cvt)) return expand(code, {at, 0}, scale, depth);
    if (instruction.is(Opcode::add, Opcode::sub)) {
        Summands both = expand(code, {at, 0}, scale, depth);
        const Summands right =
            expand(code, {at, 1}, instruction.is(Opcode::add) ? scale : -scale, depth);
        both.insert(both.end(), right.begin(), right.end());
        return both;
    }
    if (instruction.is(Opcode::shl))
        if (const auto shift = code.number_in({at, 1}); shift && *shift >= 0 && *shift < 24)
            return expand(code, {at, 0}, scale * (std::int64_t{1} << *shift), depth);
    if (!instruction.is(Opcode::mul)) return std::nullopt;
    for (const std::size_t side : {std::size_t{1}, std::size_t{0}}) {
        const Use other{at, 1 - side};
        if (const auto number = code.number_in({at, side}); number && std::abs(*number) < max_scale)
            return expand(code, other, scale * *number, depth);
        if (const auto parameter = widened_parameter(code, {at, side}))
            return Summands{{use, scale, Summand::Stride{*parameter, other}}};
    }
    return std::nullopt;
}

Summands expand(const CodeMap& code, Use use, std::int64_t scale, int depth) {
    const std::vector<CodeIndex>& definitions = code.definitions(use);
    const bool named = code.variable_in(use) != nullptr;
    const auto* reg = std::get_if<ptx::Register>(&code.operand(use));
    const bool pointer = reg && !named && code.program().register_bits[reg->index] == 64;
    if (depth < max_address_depth && std::abs(scale) < max_scale)
        for (const CodeIndex from : definitions) {
            if (from >= use.at) break;
            const auto parts = expand_result(code, use, from, scale, depth + 1);
            if (!parts) continue;
            if (pointer || (!named && definitions.size() == 1)) return *parts;
            if (has_stride(*parts) && definitions.back() < use.at) return *parts;
        }
    return {{use, scale, std::nullopt}};
}

} // namespace

std::vector<Summand> summands_of(const CodeMap& code, CodeIndex access) {
    return expand(code, {access, 0}, 1, 0);
}

} // namespace gridlens::infer::edits
