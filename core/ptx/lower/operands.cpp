#include "core/ptx/lower/operands.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gridlens::ptx::lower {

using syntax::Term;

bool is_space_or_hint(std::string_view modifier) {
    static constexpr auto known = std::to_array<std::string_view>(
        {"param", "param::entry", "param::func", "local", "global", "const", "nc", "weak", "ca",
         "cg", "cs", "lu", "cv", "wb", "wt"});
    return std::ranges::count(known, modifier) > 0 || is_shared_space(modifier) ||
           modifier.starts_with("L1::") || modifier.starts_with("L2::");
}

Instruction& Operands::emit(std::string_view name, std::vector<Register> results,
                            std::vector<Operand> sources) {
    return program_.code.emplace_back(
        make(name, std::move(results), std::move(sources), location_));
}

Register Operands::computed(std::string_view name, int bits, std::vector<Operand> sources) {
    const Register result = new_register(program_, bits);
    emit(name, {result}, std::move(sources));
    return result;
}

std::optional<Register> Operands::result(const Term& term, int sink_bits) {
    if (term.name == "_")
        return sink_bits <= 64 ? std::optional(new_register(program_, sink_bits)) : std::nullopt;
    const std::optional<Operand> found = lookup_(term.name);
    if (!found || !std::holds_alternative<Register>(*found)) return std::nullopt;
    return std::get<Register>(*found);
}

std::optional<Operand> Operands::named(const Term& term, bool takes_special) {
    if (term.name == "WARP_SZ") return Immediate{32};
    if (std::optional<Operand> found = lookup_(term.name)) return found;
    if (!term.name.starts_with('%')) return std::nullopt;
    Special special{std::string(term.name)};
    if (takes_special && term.bits == 0) return special;
    return term.name == "%clock64" || term.name == "%globaltimer"
               ? computed("mov.u64", 64, {special})
               : computed("mov.u32", 32, {special});
}

std::optional<Operand> Operands::source(const Term& term, std::string_view type,
                                        bool takes_special) {
    if (term.kind != Term::Kind::name) return Immediate{term.bits_as(type)};
    std::optional<Operand> value = named(term, takes_special);
    if (value && term.negated) value = computed("not.pred", 1, {*value});
    if (value && term.bits != 0) value = computed("add.s64", 64, {*value, Immediate{term.bits}});
    return value;
}

std::optional<Operand> Operands::base(const Term& term, bool is_shared) {
    std::optional<Operand> base = term.kind == Term::Kind::name ? named(term, false) : Immediate{};
    if (!base) return std::nullopt;
    if (const auto* reg = std::get_if<Register>(&*base); reg != nullptr && bits_in(*reg) == 32)
        base = computed("cvt.u64.u32", 64, {*base});
    return is_shared ? computed("cvta.shared.u64", 64, {*base}) : base;
}

std::optional<Operand> Operands::address(const syntax::Argument& argument, bool is_shared) {
    if (argument.shape != syntax::Argument::Shape::address || argument.terms.size() != 1)
        return std::nullopt;
    const std::optional<Operand> start = base(argument.terms[0], is_shared);
    if (!start) return std::nullopt;
    return computed("add.s64", 64, {*start, Immediate{argument.terms[0].bits}});
}

} // namespace gridlens::ptx::lower
