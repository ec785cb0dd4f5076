#include "core/ptx/lower/translate.hpp"
#include "core/ptx/lower/async_copy.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace gridlens::ptx::lower {
namespace {

using Shape = syntax::Argument::Shape;
using syntax::Term;

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool is_shared_space(std::string_view modifier) {
    return among(modifier, {"shared", "shared::cta"});
}

/// What says nothing about the meaning of an access once its address is generic.
bool is_space_or_hint(std::string_view modifier) {
    return among(modifier, {"param", "param::entry", "param::func", "local", "global", "const",
                            "nc", "weak", "ca", "cg", "cs", "lu", "cv", "wb", "wt"}) ||
           is_shared_space(modifier) || modifier.starts_with("L1::") ||
           modifier.starts_with("L2::");
}

bool has_result(const Instruction& instruction) {
    return !instruction.does(effect::no_result) ||
           (instruction.is_barrier() && instruction.has("red"));
}

class Translation {
public:
    Translation(const Lookup& lookup, Instruction instruction, Program& program)
        : lookup_(lookup), made_(std::move(instruction)), program_(program) {}

    bool run(const std::vector<syntax::Argument>& arguments) {
        const bool memory = made_.accesses_memory();
        const std::size_t first_source = has_result(made_) ? 1 : 0;
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            const syntax::Argument& argument = arguments[index];
            const bool is_address = memory && index == first_source;
            if ((argument.shape == Shape::address) != is_address) return false;
            if (argument.shape == Shape::list) return false;
            if (argument.shape == Shape::vector && !memory && !made_.is(Opcode::mov)) return false;
            if (is_address && argument.terms.size() != 1) return false;
            for (const Term& term : argument.terms) {
                const bool done = is_address             ? address(term)
                                  : index < first_source ? result(term, argument)
                                                         : source(term);
                if (!done) return false;
            }
        }
        if (memory ? !finish_access() : !finish_conversion()) return false;
        program_.code.push_back(std::move(made_));
        return true;
    }

    /// The forms of `cp.async` that need no barrier object.
    bool run_copy(const std::vector<syntax::Argument>& arguments) {
        if (made_.modifiers.size() < 2 || made_.modifiers[0] != "async") return false;
        const std::string form = made_.modifiers[1];
        for (const syntax::Argument& argument : arguments)
            if (argument.terms.size() != 1) return false;
        if (form == "ca" || form == "cg") return copy(arguments);
        const bool counts = form == "wait_group" && arguments.size() == 1;
        if (!counts && form != "commit_group" && form != "wait_all") return false;
        if (!counts) program_.code.push_back(make("copies.commit", {}, {}, made_.location));
        if (form != "commit_group")
            program_.code.push_back(make("copies.wait", {},
                                         {Immediate{counts ? arguments[0].terms[0].bits : 0}},
                                         made_.location));
        return true;
    }

private:
    bool copy(const std::vector<syntax::Argument>& arguments) {
        const std::size_t count = arguments.size() - (made_.has("L2::cache_hint") ? 1 : 0);
        if (count != 3 && count != 4) return false;
        const auto whole_address = [&] {
            const Immediate offset{static_cast<std::uint64_t>(made_.byte_offset)};
            return prepared("add.s64", 64, {made_.sources.back(), offset});
        };
        const std::uint64_t bytes = arguments[2].terms[0].bits;
        AsyncCopy made{.bytes = static_cast<std::uint32_t>(bytes), .location = made_.location};
        if ((bytes != 4 && bytes != 8 && bytes != 16) || !address(arguments[0].terms[0]))
            return false;
        made.to = whole_address();
        made_.modifiers = {"u32"}; // the source is not in shared memory
        if (!address(arguments[1].terms[0])) return false;
        made.from = whole_address();
        if (count == 4) {
            if (!source(arguments[3].terms[0])) return false;
            const Operand given = made_.sources.back();
            const auto* reg = std::get_if<Register>(&given);
            const bool says_ignore = reg != nullptr && program_.register_bits[reg->index] == 1;
            made.source_bytes =
                says_ignore ? prepared("selp.u32", 32, {Immediate{}, Immediate{bytes}, given})
                            : given;
        }
        append_copy(program_, made);
        return true;
    }

    Register prepared(std::string_view name, int bits, std::vector<Operand> sources) {
        const Register reg = new_register(program_, bits);
        program_.code.push_back(make(name, {reg}, std::move(sources), made_.location));
        return reg;
    }

    bool result(const Term& term, const syntax::Argument& argument) {
        if (term.name == "_") {
            int bits = bits_of(made_.type());
            if (made_.is(Opcode::mov)) bits /= static_cast<int>(argument.terms.size());
            const bool second = argument.shape == Shape::plain && !made_.results.empty();
            if (bits > 64) return false;
            made_.results.push_back(
                new_register(program_, second || made_.is(Opcode::setp) ? 1 : std::max(bits, 16)));
            return true;
        }
        const std::optional<Operand> found = lookup_(term.name);
        if (!found || !std::holds_alternative<Register>(*found)) return false;
        made_.results.push_back(std::get<Register>(*found));
        return true;
    }

    /// Without the term's offset.
    std::optional<Operand> named(const Term& term) {
        if (term.name == "WARP_SZ") return Immediate{32};
        if (std::optional<Operand> found = lookup_(term.name)) return found;
        if (!term.name.starts_with('%')) return std::nullopt;
        Special special{std::string(term.name)};
        if (made_.is(Opcode::mov) && term.bits == 0) return special;
        return among(term.name, {"%clock64", "%globaltimer"}) ? prepared("mov.u64", 64, {special})
                                                              : prepared("mov.u32", 32, {special});
    }

    bool source(const Term& term) {
        if (term.kind != Term::Kind::name) {
            made_.sources.emplace_back(Immediate{term.bits_as(made_.type())});
            return true;
        }
        std::optional<Operand> value = named(term);
        if (!value) return false;
        if (term.negated) value = prepared("not.pred", 1, {*value});
        if (term.bits != 0) value = prepared("add.s64", 64, {*value, Immediate{term.bits}});
        made_.sources.push_back(*value);
        return true;
    }

    bool address(const Term& term) {
        std::optional<Operand> base = term.kind == Term::Kind::name ? named(term) : Immediate{};
        if (!base) return false;
        if (const auto* reg = std::get_if<Register>(&*base);
            reg != nullptr && program_.register_bits[reg->index] == 32)
            base = prepared("cvt.u64.u32", 64, {*base});
        if (std::ranges::any_of(made_.modifiers, is_shared_space))
            base = prepared("cvta.shared.u64", 64, {*base});
        made_.sources.push_back(*base);
        made_.byte_offset = static_cast<std::int64_t>(term.bits);
        return true;
    }

    bool finish_access() {
        std::erase_if(made_.modifiers, is_space_or_hint);
        const int bits = bits_of(made_.type());
        if (bits < 8 || bits > 64 || made_.has("shared::cluster")) return false;
        made_.alignment_bytes = made_.access_bytes();
        const std::size_t components = made_.access_bytes() * 8 / static_cast<unsigned>(bits);
        const std::size_t values = made_.is(Opcode::ld) ? 0 : made_.has("cas") ? 2 : components;
        return made_.sources.size() == 1 + values &&
               made_.results.size() == (has_result(made_) ? components : 0);
    }

    /// Only shared addresses have a form of their own; all others are generic from the start.
    bool finish_conversion() {
        // ptxas takes this form only with a register of 8 bits, which a Program does not have.
        if (made_.is(Opcode::cvt) && made_.has("bf16") && (made_.has("u8") || made_.has("s8")) &&
            made_.modifiers.back() == "bf16") {
            made_.sources = {prepared("cvt.f32.bf16", 32, made_.sources)};
            made_.modifiers.back() = "f32";
        }
        if (!made_.is(Opcode::mov, Opcode::cvta, Opcode::isspacep)) return true;
        if (made_.results.empty() || made_.sources.empty()) return false;
        if (made_.is(Opcode::mov)) return made_.results.size() == 1 || made_.sources.size() == 1;
        if (made_.has("shared::cluster") || made_.has("u32")) return false;
        std::ranges::replace(made_.modifiers, std::string("shared::cta"), std::string("shared"));
        if (made_.is(Opcode::cvta) && !made_.has("shared")) {
            made_.opcode = Opcode::mov;
            made_.modifiers = {"b64"};
        }
        return made_.results.size() == 1 && made_.sources.size() == 1;
    }

    const Lookup& lookup_;
    Instruction made_;
    Program& program_;
};

} // namespace

bool translate(const syntax::Operation& operation, const Lookup& lookup, std::optional<Guard> guard,
               Location location, Program& program) {
    Instruction instruction{.opcode = operation.opcode,
                            .modifiers = {operation.modifiers.begin(), operation.modifiers.end()},
                            .guard = guard,
                            .location = location};
    if (instruction.is(Opcode::unsupported)) return false;
    // Launches never overlap here, so there is no other to wait for.
    if (instruction.is(Opcode::prefetch, Opcode::prefetchu, Opcode::griddepcontrol)) return true;
    if (instruction.is(Opcode::ldu)) instruction.opcode = Opcode::ld;
    if (!operation.understood) return false;
    Translation translation(lookup, std::move(instruction), program);
    return operation.opcode == Opcode::cp ? translation.run_copy(operation.arguments)
                                          : translation.run(operation.arguments);
}

} // namespace gridlens::ptx::lower
