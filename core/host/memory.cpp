#include "core/host/memory.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "core/engine/limits.hpp"

namespace gridlens::host {
namespace {

// Linux puts libraries, stacks and large heap blocks in these windows, and the rest of a program
// that is not position-independent in window 0. Above them, it has no addresses to give.
constexpr std::size_t first_host_slot = 112 - first_buffer_window;
constexpr std::size_t end_host_slot = 128 - first_buffer_window;

/// A use after free is recognized until this many later allocations have been freed too.
constexpr std::size_t quarantined_slots = 32;

} // namespace

void Content::mark(std::int64_t offset, std::int64_t count, Filling as) {
    if (filling.empty() && as == common) return;
    if (count == std::ssize(bytes)) {
        filling = std::vector<Filling>();
        common = as;
        unwritten_bytes = as == Filling::written ? 0 : count;
        return;
    }
    filling.resize(bytes.size(), std::exchange(common, Filling::written));
    const auto first = filling.begin() + offset;
    unwritten_bytes +=
        std::count(first, first + count, Filling::written) - (as == Filling::written ? count : 0);
    std::fill_n(first, count, as);
    if (unwritten_bytes == 0) filling = std::vector<Filling>();
}

std::shared_ptr<const Content> Allocation::snapshot() {
    if (content_) return content_;
    content_ = std::make_shared<Content>();
    content_->bytes.resize(static_cast<std::size_t>(size_bytes));
    // The host's stores to memory that it can see are unseen, so all of that counts as written.
    if (host_visible() || variable) return content_;
    if (pitch_bytes == 0) content_->mark(0, size_bytes, Filling::junk);
    for (std::int64_t line = 0; pitch_bytes > 0 && line < size_bytes; line += pitch_bytes)
        content_->mark(line, line_bytes, Filling::junk);
    return content_;
}

Content& Allocation::edit() {
    if (!content_) restore(snapshot());
    if (content_.use_count() > 1) content_ = std::make_shared<Content>(*content_);
    return *content_;
}

void Allocation::restore(const std::shared_ptr<const Content>& snapshot) {
    content_ = std::const_pointer_cast<Content>(snapshot);
}

AllocationPointer make_variable(std::string name, std::int64_t size_bytes) {
    auto variable = std::make_shared<Allocation>();
    variable->variable = true;
    variable->size_bytes = size_bytes;
    variable->usage.name = std::move(name);
    return variable;
}

std::int64_t Memory::free_bytes() const {
    auto bytes = static_cast<std::int64_t>(device_memory_bytes);
    for (const AllocationPointer& allocation : slots_)
        if (allocation && !allocation->freed) bytes -= allocation->size_bytes;
    return bytes;
}

std::size_t Memory::take_slot(bool host_visible) {
    const auto fits = [&](std::size_t slot) { return !host_visible || slot < first_host_slot; };
    if (slots_.size() == first_host_slot && freed_slots_.empty()) slots_.resize(end_host_slot);
    const bool fresh =
        std::ssize(slots_) < max_buffers && fits(slots_.size()) && slots_.size() != first_host_slot;
    const auto oldest = std::ranges::find_if(freed_slots_, fits);
    if (oldest != freed_slots_.end() && (!fresh || freed_slots_.size() > quarantined_slots)) {
        const std::size_t slot = *oldest;
        freed_slots_.erase(oldest);
        return slot;
    }
    if (!fresh)
        throw Error(fmt::format("gridlens follows at most {} allocations at once, and managed or "
                                "pinned ones only among the first {}",
                                max_buffers - (end_host_slot - first_host_slot), first_host_slot));
    slots_.emplace_back();
    return slots_.size() - 1;
}

void Memory::place(const AllocationPointer& allocation) {
    const bool needs_pages = allocation->host_visible() && allocation->registered_at == 0;
    allocation->slot = take_slot(needs_pages);
    slots_[*allocation->slot] = allocation;
    if (!needs_pages) return;
    if (!child_.map(allocation->address(), allocation->size_bytes))
        throw Error(fmt::format("the system refused {} bytes of managed or pinned memory",
                                allocation->size_bytes));
    if (allocation->touched()) child_.poke(allocation->address(), allocation->snapshot()->bytes);
}

void Memory::release(Allocation& allocation, const Stack& at) {
    if (allocation.host_visible() && allocation.registered_at == 0)
        child_.order(Errand::Kind::unmap, allocation.address(), allocation.size_bytes);
    allocation.freed = at;
    allocation.size_bytes = allocation.pitch_bytes = 0;
    allocation.restore(nullptr);
    freed_slots_.push_back(*allocation.slot);
}

AllocationPointer Memory::find(std::uint64_t address) const {
    const std::size_t slot = window_of(address) - first_buffer_window;
    return slot < slots_.size() ? slots_[slot] : nullptr;
}

std::uint64_t Memory::for_kernels(std::uint64_t address) const {
    for (const AllocationPointer& allocation : slots_)
        if (allocation && allocation->registered_at != 0 &&
            std::cmp_less(address - allocation->registered_at, allocation->size_bytes))
            return allocation->address() + (address - allocation->registered_at);
    return address;
}

void Memory::fetch(Allocation& allocation) {
    if (!allocation.host_visible() || allocation.freed) return;
    std::vector<std::byte> now(static_cast<std::size_t>(allocation.size_bytes));
    child_.peek(allocation.host_address(), now);
    if (now == allocation.snapshot()->bytes) return;
    Content& content = allocation.edit();
    // A store of what a byte already held is unseen, so any change has to vouch for them all.
    content.mark(0, allocation.size_bytes, Filling::written);
    content.bytes = std::move(now);
}

void Memory::publish(Allocation& allocation) {
    if (allocation.host_visible())
        child_.poke(allocation.host_address(), allocation.snapshot()->bytes);
}

} // namespace gridlens::host
