#include "core/ptx/lower/evaluate.hpp"

#include <algorithm>

namespace gridlens::ptx::lower {
namespace {

bool is_integer_type(std::string_view type) {
    const int bits = bits_of(type);
    return type == "pred" || (bits >= 8 && bits <= 64 && type.size() <= 3 && type[0] != 'f');
}

Bits read_as(Bits value, std::string_view type) {
    return extended(value, bits_of(type), type[0] == 's');
}

std::optional<Bits> compared(std::string_view how, Bits a, Bits b, bool sign) {
    const bool less = sign ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
    if (how == "eq" || how == "ne") return (a == b) == (how == "eq");
    if (how == "lt" || how == "ge") return less == (how == "lt");
    if (how == "le" || how == "gt") return (less || a == b) == (how == "le");
    return std::nullopt;
}

} // namespace

Bits extended(Bits value, int bits, bool sign) {
    const int spare = 64 - bits;
    return sign ? static_cast<Bits>(static_cast<std::int64_t>(value << spare) >> spare)
                : value << spare >> spare;
}

std::optional<Bits> evaluated(const Instruction& instruction, std::span<const Bits> values) {
    const std::string_view type = instruction.type();
    if (instruction.is(Opcode::mov) && values.size() == 1) return values[0];
    if (!is_integer_type(type) || values.empty() || values.size() > 2) return std::nullopt;
    const std::string_view mode = instruction.modifiers[0];
    const bool plain = instruction.modifiers.size() == 1;
    const bool one_mode = instruction.modifiers.size() == 2;
    const Bits a = read_as(values[0], type);
    if (values.size() == 1) {
        if (instruction.is(Opcode::bit_not) && plain) return ~a;
        if (instruction.is(Opcode::cvt) && one_mode && is_integer_type(mode))
            return read_as(a, mode);
        return std::nullopt;
    }
    const Bits b = read_as(values[1], type);
    if (instruction.is(Opcode::add) && plain) return a + b;
    if (instruction.is(Opcode::sub) && plain) return a - b;
    if (instruction.is(Opcode::bit_and) && plain) return a & b;
    if (instruction.is(Opcode::bit_or) && plain) return a | b;
    if (instruction.is(Opcode::bit_xor) && plain) return a ^ b;
    if (instruction.is(Opcode::shl) && plain && b < 64) return a << b;
    if (instruction.is(Opcode::mul) && one_mode && (mode == "lo" || mode == "wide")) return a * b;
    if (instruction.is(Opcode::setp) && one_mode) return compared(mode, a, b, type[0] == 's');
    return std::nullopt;
}

std::optional<Bits> evaluated_further(const Instruction& instruction,
                                      std::span<const Bits> values) {
    if (const std::optional<Bits> value = evaluated(instruction, values)) return value;
    if (instruction.is(Opcode::selp) && values.size() == 3) return values[~values[2] & 1];
    const std::string_view type = instruction.type();
    if (!is_integer_type(type) || instruction.modifiers.size() != 1 || values.size() != 2)
        return std::nullopt;
    // Signed and unsigned arithmetic agree on what is not negative.
    const Bits a = read_as(values[0], type), b = read_as(values[1], type);
    if ((a | b) > INT32_MAX) return std::nullopt;
    if (instruction.is(Opcode::div) && b != 0) return a / b;
    if (instruction.is(Opcode::rem) && b != 0) return a % b;
    if (instruction.is(Opcode::shr) && b < 32) return a >> b;
    if (instruction.is(Opcode::min)) return std::min(a, b);
    if (instruction.is(Opcode::max)) return std::max(a, b);
    return std::nullopt;
}

bool takes_literals(const Instruction& instruction) {
    const std::string_view type = instruction.type();
    return type.find("f16") == std::string_view::npos &&
           !instruction.is(Opcode::slct, Opcode::mma, Opcode::wmma, Opcode::movmatrix);
}

} // namespace gridlens::ptx::lower
