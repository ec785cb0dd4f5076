#include "tests/conformance/forms/agreement.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace gridlens::conformance {
namespace {

/// Part number `part` of a value of a floating-point type.
double number_in(std::uint64_t bits, std::string_view type, int part = 0) {
    if (type == "f64") return std::bit_cast<double>(bits);
    if (type == "f32") return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return cpu::widen(bits >> 16 * part & 0xffff,
                      type[0] == 'f' ? cpu::f16_format : cpu::bf16_format);
}

struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// The error that PTX allows, rounded up to leave room for the CPU engine's own rounding.
Tolerance tolerance_of(const Form& form, std::string_view type, double operand) {
    if (type.starts_with("f16")) return {0x1p-9, form.opcode == Opcode::tanh ? 0x1p-10 : 0x1p-24};
    if (type.starts_with("bf16")) return {0x1p-6, form.opcode == Opcode::tanh ? 0x1p-8 : 0};
    if (type == "f64") return {form.has("ftz") ? 0x1p-19 : 0x1p-50};
    if (form.opcode == Opcode::sin || form.opcode == Opcode::cos) {
        const double half_turns = std::fabs(operand) / std::numbers::pi;
        return {0, half_turns <= 2 ? 0x1p-20 : half_turns <= 100 ? 0x1p-14 : 2};
    }
    if (form.opcode == Opcode::tanh) return {0x1p-11};
    return {0x1p-21, form.opcode == Opcode::lg2 ? 0x1p-22 : 0x1p-148};
}

bool within_tolerance(const Form& form, std::uint64_t operand, std::uint64_t ours,
                      std::uint64_t theirs) {
    const std::string type = form.types().back();
    for (int part = 0; part < (type.ends_with("x2") ? 2 : 1); ++part) {
        const double our = number_in(ours, type, part);
        const double their = number_in(theirs, type, part);
        if (our == their || (std::isnan(our) && std::isnan(their))) continue;
        const auto [relative, absolute] = tolerance_of(form, type, number_in(operand, type, part));
        if (!std::isfinite(our - their) ||
            std::fabs(our - their) > relative * std::fabs(our) + absolute)
            return false;
    }
    return true;
}

} // namespace

bool agree(const Form& form, std::span<const std::uint64_t> operands, std::uint64_t ours,
           std::uint64_t theirs) {
    if (ours == theirs) return true;
    if (form.has("approx") || form.has("full"))
        return within_tolerance(form, operands[0], ours, theirs);
    // The sign and payload of a double's NaN are not modelled.
    const bool yields_double =
        form.opcode == Opcode::cvt ? form.types().front() == "f64" : form.has("f64");
    return yields_double && std::isnan(number_in(ours, "f64")) &&
           std::isnan(number_in(theirs, "f64"));
}

} // namespace gridlens::conformance
