#include "core/infer/edits/edit.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include <fmt/format.h>

#include "core/infer/edits/patch.hpp"

namespace gridlens::infer::edits {
namespace {

constexpr int max_steps_to_access = 6;

std::uint64_t parameter_address(const ptx::Program& program, const ptx::Parameter& parameter) {
    const auto region = std::ranges::find(program.regions, Space::parameter, &ptx::Region::space);
    return ptx::region_address(static_cast<std::size_t>(region - program.regions.begin())) +
           static_cast<std::uint64_t>(parameter.byte_offset);
}

/// Once a variable is no longer needed its register may serve another, as `lane` does for
/// `j = lane`. So one that is set only once is read from a copy.
ptx::Register value_of(Patch& patch, const CodeMap& code, const Assignment& variable) {
    const std::vector<CodeIndex> recordings = code.recordings_of(*variable.variable);
    if (recordings.size() != 2) return code[variable.at].results[0];
    const ptx::Instruction& recording = code[recordings.back()];
    const ptx::Register copy = patch.compute(0, "mov.b64", 64, {ptx::Immediate{0}});
    patch.insert(recordings.back(), recording.name(), {copy}, recording.sources);
    return copy;
}

ptx::Operand operand_for(Patch& patch, const CodeMap& code, CodeIndex at, const Leaf& leaf,
                         int bits) {
    switch (leaf.kind) {
    case Leaf::Kind::special:
        return patch.resized(at, patch.compute(at, "mov.u32", 32, {ptx::Special{leaf.name}}), bits);
    case Leaf::Kind::variable:
        return patch.resized(at, value_of(patch, code, variables_at(code, at).at(leaf.name)), bits);
    case Leaf::Kind::parameter: {
        const ptx::Parameter& parameter = code.parameters()[static_cast<std::size_t>(leaf.value)];
        const int own_bits = static_cast<int>(parameter.type.size_bytes) * 8;
        const ptx::Immediate address{parameter_address(code.program(), parameter)};
        return patch.resized(
            at, patch.compute(at, fmt::format("ld.b{}", own_bits), own_bits, {address}), bits);
    }
    default: return ptx::Immediate{static_cast<std::uint64_t>(leaf.value)};
    }
}

std::string integer_name(Opcode operation, int bits) {
    return fmt::format("{}{}.s{}", ptx::name_of(operation), operation == Opcode::mul ? ".lo" : "",
                       bits);
}

ptx::Operand extension(Patch& patch, const CodeMap& code, const Edit& edit, int bits) {
    const CodeIndex at = edit.use.at;
    ptx::Operand value = operand_for(patch, code, at, edit.leaf, bits);
    if (!edit.factor) return value;
    return patch.compute(at, integer_name(Opcode::mul, bits), bits,
                         {value, operand_for(patch, code, at, *edit.factor, bits)});
}

/// Moves what the instruction does into a new one before it, and returns that one's result.
ptx::Register set_aside(Patch& patch, CodeIndex at) {
    const int bits = patch.program().register_bits[patch[at].results[0].index];
    return patch.compute(at, patch[at].name(), bits, patch[at].sources);
}

void apply(Patch& patch, const CodeMap& code, const Edit& edit) {
    const CodeIndex at = edit.use.at;
    const auto* reg = std::get_if<ptx::Register>(&code.operand(edit.use));
    const int bits = reg ? code.program().register_bits[reg->index] : ptx::bits_of(code[at].type());
    const ptx::Operand old = patch[at].sources[edit.use.source];
    const auto becomes = [&](std::string_view name, std::vector<ptx::Operand> sources) {
        patch.rename(at, name);
        patch[at].sources = std::move(sources);
    };
    const auto set_source = [&](const ptx::Operand& value) {
        patch[at].sources[edit.use.source] = value;
    };
    switch (edit.kind) {
    case Edit::Kind::replace:
        if (edit.leaf.kind == Leaf::Kind::special && std::holds_alternative<ptx::Special>(old))
            return set_source(ptx::Special{edit.leaf.name});
        return set_source(operand_for(patch, code, at, edit.leaf, bits));
    case Edit::Kind::extend:
        return set_source(patch.compute(at, integer_name(edit.operation, bits), bits,
                                        {old, extension(patch, code, edit, bits)}));
    case Edit::Kind::extend_result:
        return becomes(integer_name(edit.operation, bits),
                       {set_aside(patch, at), extension(patch, code, edit, bits)});
    case Edit::Kind::keep: return becomes(fmt::format("mov.b{}", bits), {old});
    case Edit::Kind::rename: return patch.rename(at, edit.name);
    case Edit::Kind::round_up: {
        const auto sum =
            patch.compute(at, integer_name(Opcode::add, bits), bits, patch[at].sources);
        return set_source(
            patch.compute(at, integer_name(Opcode::sub, bits), bits, {sum, ptx::Immediate{1}}));
    }
    case Edit::Kind::settle:
        return becomes("mov.pred", {ptx::Immediate{std::uint64_t(edit.leaf.value)}});
    case Edit::Kind::accumulate:
        if (stores(code[at])) return patch.make_atomic_add(at);
        return becomes("add." + std::string(code[at].type()),
                       {code[at].results[0], set_aside(patch, at)});
    }
}

Patch patched(const CodeMap& code, const Correction& correction) {
    Patch patch(code.program());
    for (const Edit& edit : correction) apply(patch, code, edit);
    return patch;
}

} // namespace

std::string other_axis(std::string special) {
    special.back() = special.back() == 'x' ? 'y' : 'x';
    return special;
}

std::optional<Leaf> leaf_at(const CodeMap& code, Use use) {
    const ptx::Operand& operand = code.operand(use);
    if (const auto* special = std::get_if<ptx::Special>(&operand))
        return Leaf{Leaf::Kind::special, special->name};
    if (const auto* literal = std::get_if<ptx::Immediate>(&operand)) {
        const auto bits = static_cast<std::int64_t>(literal->bits);
        if (is_integer(code[use.at]) && region_at(code.program(), literal->bits))
            return Leaf{.kind = Leaf::Kind::memory, .value = bits};
        return Leaf{.value = code.number_in(use).value_or(bits)};
    }
    if (const auto parameter = code.parameter_in(use))
        return Leaf{.kind = Leaf::Kind::parameter, .value = static_cast<std::int64_t>(*parameter)};
    if (const ptx::Variable* variable = code.variable_in(use))
        return Leaf{Leaf::Kind::variable, variable->name};
    return std::nullopt;
}

std::map<std::string, Assignment> variables_at(const CodeMap& code, CodeIndex at) {
    std::map<std::string, Assignment> variables;
    for (CodeIndex before = 0; before < at; ++before) {
        const ptx::Variable* variable = code.variable_set_by(before, at);
        // Any variable of the kernel could have been passed to a device function.
        if (!variable && code[before].location.called_from_line == 0)
            variable = code.variable_set_by(before, before);
        if (variable && code[before].results.size() == 1 && !code.parameter_loaded_by(before))
            variables[variable->name] = {variable, before};
    }
    return variables;
}

bool forms_address(const CodeMap& code, CodeIndex at) {
    const ptx::Instruction& step = code[at];
    if (ptx::bits_of(step.type()) != 64 || !is_integer(step) || step.sources.empty()) return false;
    const bool scales = step.is(Opcode::shl, Opcode::mul) && code.number_in({at, 1});
    return scales ? !code.variable_set_by(at, at) : code.memory_of(at).has_value();
}

ptx::Program corrected(const CodeMap& code, const Correction& correction) {
    return patched(code, correction).finish();
}

} // namespace gridlens::infer::edits
