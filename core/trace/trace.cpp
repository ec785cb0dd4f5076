#include "core/trace/trace.hpp"

namespace gridlens {

bool was_read(const Trace& trace, std::size_t buffer) {
    // Pieces of a fixed length go through vector instructions.
    constexpr std::size_t piece = 256;
    std::span marks = trace.buffers[buffer].marks.span();
    std::uint8_t seen = 0;
    for (; marks.size() >= piece && (seen & mark::read) == 0; marks = marks.subspan(piece))
        for (const std::uint8_t one : marks.first<piece>()) seen |= one;
    return (seen & mark::read) != 0 ||
           std::ranges::any_of(marks, [](std::uint8_t one) { return (one & mark::read) != 0; });
}

} // namespace gridlens
