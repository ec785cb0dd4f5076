#include "core/ptx/lower/translate.hpp"

#include <algorithm>
#include <utility>

#include "core/ptx/lower/async_copy.hpp"
#include "core/ptx/lower/matrices.hpp"

namespace gridlens::ptx::lower {
namespace {

using Shape = syntax::Argument::Shape;
using syntax::Term;

bool has_result(const Instruction& instruction) {
    return !instruction.does(effect::no_result) ||
           (instruction.is_barrier() && instruction.has("red"));
}

class Translation {
public:
    Translation(Instruction instruction, Operands& operands)
        : made_(std::move(instruction)), operands_(operands) {}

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
        operands_.program().code.push_back(std::move(made_));
        return true;
    }

private:
    bool result(const Term& term, const syntax::Argument& argument) {
        int bits = made_.type().empty() ? 32 : bits_of(made_.type());
        if (made_.is(Opcode::mov)) bits /= static_cast<int>(argument.terms.size());
        const bool second = argument.shape == Shape::plain && !made_.results.empty();
        const std::optional<Register> found =
            operands_.result(term, second || made_.is(Opcode::setp) ? 1 : std::max(bits, 16));
        if (found) made_.results.push_back(*found);
        return found.has_value();
    }

    bool take(const std::optional<Operand>& found) {
        if (found) made_.sources.push_back(*found);
        return found.has_value();
    }

    bool source(const Term& term) {
        return take(operands_.source(term, made_.type(), made_.is(Opcode::mov)));
    }

    bool address(const Term& term) {
        made_.byte_offset = static_cast<std::int64_t>(term.bits);
        return take(operands_.base(term, std::ranges::any_of(made_.modifiers, is_shared_space)));
    }

    bool finish_access() {
        std::erase_if(made_.modifiers, is_space_or_hint);
        const int bits = bits_of(made_.type());
        if (bits < 8 || bits > 64 || made_.has("async")) return false;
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
            made_.sources = {operands_.computed("cvt.f32.bf16", 32, made_.sources)};
            made_.modifiers.back() = "f32";
        }
        if (!made_.is(Opcode::mov, Opcode::cvta, Opcode::isspacep)) return true;
        if (made_.results.empty() || made_.sources.empty()) return false;
        if (made_.is(Opcode::mov)) return made_.results.size() == 1 || made_.sources.size() == 1;
        if (made_.has("u32")) return false;
        // A launch without clusters has one block in each.
        std::ranges::replace_if(made_.modifiers, is_shared_space, "shared");
        if (made_.is(Opcode::cvta) && !made_.has("shared")) {
            made_.opcode = Opcode::mov;
            made_.modifiers = {"b64"};
        }
        return made_.results.size() == 1 && made_.sources.size() == 1;
    }

    Instruction made_;
    Operands& operands_;
};

} // namespace

bool is_spelled_out(Opcode opcode) {
    using enum Opcode;
    return opcode == cp || opcode == mbarrier || opcode == wmma || opcode == ldmatrix ||
           opcode == stmatrix;
}

bool translate(const syntax::Operation& operation, const Lookup& lookup, std::optional<Guard> guard,
               Location location, Program& program) {
    Instruction instruction{.opcode = operation.opcode,
                            .modifiers = {operation.modifiers.begin(), operation.modifiers.end()},
                            .guard = guard,
                            .location = location};
    if (instruction.is(Opcode::unsupported)) return false;
    // Launches never overlap here, so there is no other to wait for.
    if (instruction.is(Opcode::prefetch, Opcode::prefetchu, Opcode::griddepcontrol)) return true;
    // Asynchronous copies are ordered here as if they needed no such fence.
    if (instruction.is_fence() && (instruction.has("async") || instruction.has("mbarrier_init")))
        return true;
    if (instruction.is(Opcode::ldu)) instruction.opcode = Opcode::ld;
    if (!operation.understood) return false;
    Operands operands(lookup, location, program);
    switch (instruction.opcode) {
    case Opcode::cp: return lower_copy(instruction, operation.arguments, operands);
    case Opcode::mbarrier: return lower_mbarrier(instruction, operation.arguments, operands);
    case Opcode::ldmatrix:
    case Opcode::mma:
    case Opcode::movmatrix:
    case Opcode::stmatrix:
    case Opcode::wmma: return lower_matrix(instruction, operation.arguments, operands);
    default: return Translation(std::move(instruction), operands).run(operation.arguments);
    }
}

} // namespace gridlens::ptx::lower
