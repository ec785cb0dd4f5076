#include "core/oracle/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace gridlens {
namespace {

using ptx::Opcode;

bool cuts_real_to_integer(const ptx::Instruction& instruction) {
    return instruction.is(Opcode::cvt) &&
           std::ranges::any_of(std::array{"rzi", "rni", "rmi", "rpi"},
                               [&](const char* mode) { return instruction.has(mode); });
}

bool scales_real(const ptx::Instruction& instruction) {
    using enum Opcode;
    return instruction.is(mul, fma, mad, div, rcp, sqrt, rsqrt) &&
           (instruction.type().starts_with('f') || instruction.type().starts_with("bf"));
}

/// Whether such an integer can become a stored value. As an index or in a test it cannot.
bool stores_cut_reals(const ptx::Program& program) {
    std::vector<bool> cut(program.register_bits.size());
    const auto is_cut = [&](const ptx::Operand& operand) {
        const auto* reg = std::get_if<ptx::Register>(&operand);
        return reg != nullptr && cut[reg->index];
    };
    for (bool spreading = true; std::exchange(spreading, false);)
        for (const ptx::Instruction& instruction : program.code) {
            const auto values =
                std::span(instruction.sources).subspan(instruction.accesses_memory());
            const bool takes = std::ranges::any_of(values, is_cut) && !instruction.is(Opcode::setp);
            if (takes && instruction.does(ptx::effect::writes)) return true;
            if (!takes && !cuts_real_to_integer(instruction)) continue;
            for (const ptx::Register result : instruction.results)
                if (!cut[result.index]) cut[result.index] = spreading = true;
        }
    return false;
}

} // namespace

void Arithmetic::add(const ptx::Program& program) {
    for (const ptx::Instruction& instruction : program.code)
        for (const std::string& modifier : instruction.modifiers) {
            if (!modifier.starts_with("f16") && !modifier.starts_with("bf16")) continue;
            const auto type = modifier[0] == 'f' ? ElementType::float16 : ElementType::bfloat16;
            if (instruction.is(Opcode::add, Opcode::sub, Opcode::fma, Opcode::atom, Opcode::red))
                sums_in.insert(type);
            // The last type of a conversion is that of its source.
            else if (!instruction.is(Opcode::cvt) || instruction.type() != modifier)
                rounds_to.insert(type);
        }
    scales_reals = scales_reals || std::ranges::any_of(program.code, scales_real);
    stores_truncated_reals = stores_truncated_reals || stores_cut_reals(program);
}

Arithmetic arithmetic_of(const ptx::Program& program) {
    Arithmetic arithmetic;
    arithmetic.add(program);
    return arithmetic;
}

} // namespace gridlens
