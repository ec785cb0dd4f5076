#include "core/oracle/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/ptx/fragments.hpp"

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

void add_product(Arithmetic& arithmetic, const ptx::Product& product) {
    using enum ElementType;
    const std::string& factor = product.a.type;
    if (factor != "f16" && factor != "bf16" && factor != "tf32") return;
    TensorCores& cores = arithmetic.cores;
    cores.factors.insert(factor == "f16" ? float16 : factor == "bf16" ? bfloat16 : float32);
    if (product.d.type != "f16") return;
    const auto terms = static_cast<double>(product.depth());
    cores.terms_in_a_half = std::min(terms, cores.terms_in_a_half.value_or(terms));
}

} // namespace

ElementType Arithmetic::coarsest_sum() const {
    using enum ElementType;
    if (sums_in.contains(bfloat16)) return bfloat16;
    return sums_in.contains(float16) || cores.terms_in_a_half ? float16 : float32;
}

void Arithmetic::add(const ptx::Program& program) {
    for (const ptx::Instruction& instruction : program.code) {
        if (const auto product = ptx::product_of(instruction)) add_product(*this, *product);
        if (instruction.is_warp_wide()) continue;
        for (const std::string& modifier : instruction.modifiers) {
            if (!modifier.starts_with("f16") && !modifier.starts_with("bf16")) continue;
            const auto type = modifier[0] == 'f' ? ElementType::float16 : ElementType::bfloat16;
            if (instruction.is(Opcode::add, Opcode::sub, Opcode::fma, Opcode::atom, Opcode::red))
                sums_in.insert(type);
            // The last type of a conversion is that of its source.
            else if (!instruction.is(Opcode::cvt) || instruction.type() != modifier)
                rounds_to.insert(type);
        }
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
