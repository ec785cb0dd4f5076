#include "core/host/caller.hpp"

#include <algorithm>

#include "core/host/binding.hpp"

namespace gridlens::host {
namespace {

AllocationPointer allocation_for(const Buffer& buffer) {
    const Layout& layout = buffer.layout;
    const ElementTraits& traits = traits_of(layout.type);
    auto allocation = std::make_shared<Allocation>();
    allocation->given = &buffer;
    allocation->size_bytes = layout.size_bytes();
    allocation->pitch_bytes = layout.padded() ? layout.pitch_bytes() : 0;
    allocation->line_bytes =
        layout.padded() ? layout.line_length() * traits.bytes : layout.size_bytes();
    allocation->usage = {.name = buffer.name,
                         .type = std::string(traits.spelling),
                         .type_bytes = traits.bytes,
                         .element = layout.type};
    Content& content = allocation->edit();
    std::ranges::copy(buffer.content, content.bytes.begin());
    if (buffer.uninitialized.empty()) content.mark(0, layout.size_bytes(), Filling::written);
    return allocation;
}

/// Stores of host code are not seen, so an element counts as written if it has changed, or if the
/// stand-in runtime knows that it is no longer junk.
BufferTrace compared(const Buffer& before, const Buffer& now) {
    const auto bytes = static_cast<std::size_t>(bytes_of(before.layout.type));
    std::vector<std::uint32_t> writes(static_cast<std::size_t>(before.layout.elements()));
    for (std::size_t element = 0; element < writes.size(); ++element) {
        const auto at = static_cast<std::int64_t>(element);
        writes[element] =
            !now.is_uninitialized(at) &&
            (before.is_uninitialized(at) ||
             !std::ranges::equal(before.content.span().subspan(element * bytes, bytes),
                                 now.content.span().subspan(element * bytes, bytes)));
    }
    return {.content = now.content, .writes = SharedArray(std::move(writes))};
}

} // namespace

Caller::Caller(Machine& machine, const FunctionCall& call) : machine_(machine), call_(call) {
    if (call.pointers == Pointers::host) return;
    for (const Buffer& buffer : call.buffers) {
        const AllocationPointer allocation = allocation_for(buffer);
        machine.memory.place(allocation);
        addresses_.push_back(allocation->address());
    }
}

void Caller::enter(std::uint64_t words_address) {
    constexpr std::int64_t page_bytes = 4096;
    for (const Buffer& buffer : std::span(call_.buffers).subspan(addresses_.size())) {
        const std::int64_t unit = call_.guards_starts ? page_bytes : 1;
        const std::uint64_t address =
            machine_.child.lend((std::ssize(buffer.content) + unit - 1) / unit * unit);
        if (address == 0) throw Error("the system refused the memory for " + buffer.name);
        machine_.child.poke(addresses_.emplace_back(address), buffer.content.span());
    }
    std::vector<std::uint64_t> words;
    for (const auto& [bits, pointer] : call_.words) {
        const std::size_t buffer = window_of(bits) - first_buffer_window;
        words.push_back(pointer && buffer < addresses_.size()
                            ? addresses_[buffer] + static_cast<std::uint64_t>(byte_offset_of(bits))
                            : bits);
    }
    machine_.child.poke(words_address, std::as_bytes(std::span(words)));
}

std::vector<BufferTrace> Caller::leave() {
    if (addresses_.size() < call_.buffers.size()) throw Error("it returned before it was called");
    std::vector<BufferTrace> after;
    for (std::size_t index = 0; index < call_.buffers.size(); ++index) {
        Buffer before = call_.buffers[index];
        if (call_.pointers == Pointers::device) {
            after.push_back(compared(before, buffer_of(*machine_.memory.find(addresses_[index]))));
            continue;
        }
        std::vector<std::byte> content(before.content.size());
        machine_.child.peek(addresses_[index], content);
        before.uninitialized = {};
        after.push_back(compared(before, {.content = SharedArray(std::move(content))}));
    }
    return after;
}

} // namespace gridlens::host
