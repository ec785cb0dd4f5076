#include "core/ptx/architectures.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace gridlens::ptx {

std::optional<Architecture> architecture_of(std::string_view target) {
    if (!target.starts_with("sm_")) return std::nullopt;
    target.remove_prefix(3);
    return number_from<Architecture>(target.substr(0, target.find_first_not_of("0123456789")));
}

Architecture least_architecture(const syntax::Operation& operation) {
    const auto has = [&](auto... any) {
        return ((std::ranges::count(operation.modifiers, std::string_view(any)) > 0) || ...);
    };
    switch (operation.opcode) {
    case Opcode::elect:
    case Opcode::stmatrix: return 90;
    case Opcode::cp:
    case Opcode::mbarrier: return has("bulk", "try_wait", "expect_tx", "complete_tx") ? 90 : 80;
    case Opcode::mma:
        if (has("f64") && !has("m8n8k4")) return 90;
        if (has("m16n8k16", "m16n8k32")) return 80;
        [[fallthrough]];
    case Opcode::wmma: return has("bf16", "tf32", "f64") ? 80 : 0;
    default: return 0;
    }
}

} // namespace gridlens::ptx
