#include "core/ptx/lower/local_arrays.hpp"

#include <algorithm>

namespace gridlens::ptx::lower {

void LocalArrays::add(const Source& source, const syntax::Declaration& frame, Draft& draft) {
    for (const auto& [start, array] : source.debug.arrays_in(frame.name)) {
        std::int64_t bytes = array.element_bytes;
        for (const std::int64_t extent : array.extents)
            bytes = std::min(bytes, std::int64_t{INT32_MAX}) * extent;
        if (bytes == 0 || bytes > frame.size_bytes - start) continue;
        draft.program.regions.push_back({.space = Space::local,
                                         .name = array.name,
                                         .size_bytes = bytes,
                                         .element_bytes = array.element_bytes,
                                         .extents = array.extents,
                                         .junk = junk_word});
        arrays_.push_back({static_cast<std::uint64_t>(start),
                           static_cast<std::uint64_t>(start + bytes),
                           "local array " + std::to_string(arrays_.size()),
                           draft.address_register({draft.program.regions.size() - 1})});
    }
}

/// -G reaches a frame in two ways: `[%SP+8]`, and `add.u64 %rd1, %SP, 8` for a variable's start.
std::optional<syntax::Operation> LocalArrays::redirected(const syntax::Operation& operation) const {
    const std::vector<syntax::Argument>& arguments = operation.arguments;
    for (std::size_t at = 0; at < arguments.size() && !arrays_.empty(); ++at) {
        const std::vector<syntax::Term>& terms = arguments[at].terms;
        if (terms.empty() || (terms[0].name != "%SP" && terms[0].name != "%SPL")) continue;
        const std::size_t with_offset = operation.opcode == Opcode::add ? at + 1 : at;
        if (with_offset == at
                ? arguments[at].shape != syntax::Argument::Shape::address
                : with_offset == arguments.size() || arguments[with_offset].terms.empty())
            continue;
        const std::uint64_t offset = arguments[with_offset].terms[0].bits;
        for (const Array& array : arrays_) {
            if (offset < array.start_byte || offset >= array.end_byte) continue;
            syntax::Operation moved = operation;
            moved.arguments[at].terms[0].name = array.name;
            moved.arguments[with_offset].terms[0].bits -= array.start_byte;
            return moved;
        }
    }
    return std::nullopt;
}

std::optional<Register> LocalArrays::find(std::string_view name) const {
    const auto found = std::ranges::find(arrays_, name, &Array::name);
    return found == arrays_.end() ? std::nullopt : std::optional(found->address);
}

} // namespace gridlens::ptx::lower
