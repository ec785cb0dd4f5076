#include "core/ptx/lower/local_arrays.hpp"

#include <algorithm>

namespace gridlens::ptx::lower {

void LocalArrays::add(const Source& source, const syntax::Declaration& frame, Draft& draft) {
    for (const auto& [start, variable] : source.debug.variables_in(frame.name)) {
        std::int64_t bytes = variable.element_bytes;
        for (const std::int64_t extent : variable.extents)
            bytes = std::min(bytes, std::int64_t{INT32_MAX}) * extent;
        if (bytes == 0 || bytes > frame.size_bytes - start) continue;
        variables_.push_back({start, start + bytes, variable.name});
        if (variable.extents.empty()) continue;
        draft.program.regions.push_back({.space = Space::local,
                                         .name = variable.name,
                                         .size_bytes = bytes,
                                         .element_bytes = variable.element_bytes,
                                         .extents = variable.extents,
                                         .junk = junk_word});
        variables_.back().symbol = "local array " + std::to_string(variables_.size());
        variables_.back().address = draft.address_register({draft.program.regions.size() - 1});
    }
}

/// A place in a variable that the line does not name was reached from the nearest array it does.
const LocalArrays::Variable* LocalArrays::owner(std::int64_t byte_offset,
                                                const std::set<std::string_view>* wild) const {
    const auto distance = [&](const Variable& variable) {
        return std::max({variable.start_byte - byte_offset, byte_offset - variable.end_byte + 1,
                         std::int64_t{0}});
    };
    const auto holder = std::ranges::find(variables_, 0, distance);
    if (holder == variables_.end()) return nullptr;
    if (wild == nullptr || wild->contains(holder->name)) return &*holder;
    const Variable* nearest = nullptr;
    for (const Variable& variable : variables_)
        if (variable.address && wild->contains(variable.name) &&
            (nearest == nullptr || distance(variable) < distance(*nearest)))
            nearest = &variable;
    return nearest != nullptr ? nearest : &*holder;
}

/// -G reaches a frame in two ways: `[%SP+8]`, and `add.u64 %rd1, %SP, 8` for a variable's start.
std::optional<syntax::Operation> LocalArrays::redirected(const syntax::Operation& operation,
                                                         const WildSubscripts& wild) const {
    const std::vector<syntax::Argument>& arguments = operation.arguments;
    for (std::size_t at = 0; at < arguments.size() && !variables_.empty(); ++at) {
        const std::vector<syntax::Term>& terms = arguments[at].terms;
        if (terms.empty() || (terms[0].name != "%SP" && terms[0].name != "%SPL")) continue;
        const std::size_t with_offset = operation.opcode == Opcode::add ? at + 1 : at;
        if (with_offset == at
                ? arguments[at].shape != syntax::Argument::Shape::address
                : with_offset == arguments.size() || arguments[with_offset].terms.empty())
            continue;
        const Variable* array =
            owner(static_cast<std::int32_t>(arguments[with_offset].terms[0].bits),
                  with_offset == at ? wild.words_at(operation.position) : nullptr);
        if (array == nullptr || !array->address) continue;
        syntax::Operation moved = operation;
        moved.arguments[at].terms[0].name = array->symbol;
        moved.arguments[with_offset].terms[0].bits -= static_cast<std::uint64_t>(array->start_byte);
        return moved;
    }
    return std::nullopt;
}

std::optional<Register> LocalArrays::find(std::string_view symbol) const {
    const auto found = std::ranges::find(variables_, symbol, &Variable::symbol);
    return found == variables_.end() ? std::nullopt : found->address;
}

} // namespace gridlens::ptx::lower
