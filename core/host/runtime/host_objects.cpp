// room_at() and guarded_block() of link.hpp: where the program's own arrays end, so that a copy
// past one is seen. It stands between the program and glibc's allocator to learn the size of each
// block.
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>

#include <pthread.h>
#include <sys/mman.h>
#include <unwind.h>

#include "link.hpp"

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void __libc_free(void*);
extern char __executable_start, _end; // from the linker: all static variables lie between them
}

namespace gridlens::host {
namespace {

pthread_mutex_t heap_mutex = PTHREAD_MUTEX_INITIALIZER;
thread_local bool in_heap_books = false;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

/// Their sizes, by address.
std::map<std::uint64_t, std::uint64_t>& heap_blocks() {
    static auto& blocks = *new std::map<std::uint64_t, std::uint64_t>; // outlives every free()
    return blocks;
}

/// Hands `use` the heap's blocks. The map's own nodes stay out of it.
template <typename Use>
void with_blocks(Use use) {
    if (in_heap_books) return;
    in_heap_books = true;
    pthread_mutex_lock(&heap_mutex);
    use(heap_blocks());
    pthread_mutex_unlock(&heap_mutex);
    in_heap_books = false;
}

void* booked(void* block, std::size_t bytes) {
    if (block != nullptr) with_blocks([&](auto& blocks) { blocks[address_of(block)] = bytes; });
    return block;
}

void* unbooked(void* block) {
    if (block != nullptr) with_blocks([&](auto& blocks) { blocks.erase(address_of(block)); });
    return block;
}

struct FrameSearch {
    std::uint64_t address;
    std::uint64_t room;
};

_Unwind_Reason_Code find_frame_end(_Unwind_Context* context, void* state) {
    auto& search = *static_cast<FrameSearch*>(state);
    const std::uint64_t end = _Unwind_GetCFA(context);
    if (end <= search.address) return _URC_NO_REASON;
    search.room = end - search.address;
    return _URC_END_OF_STACK;
}

} // namespace

std::uint64_t guarded_block(std::uint64_t bytes) {
    constexpr std::uint64_t page = 4096, guard = 1 << 24;
    const std::uint64_t pages = (bytes + page - 1) / page * page;
    void* const all =
        mmap(nullptr, pages + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED) return 0;
    char* const first = static_cast<char*>(all) + guard;
    if (mprotect(first, pages, PROT_READ | PROT_WRITE) != 0) return 0;
    std::memset(first, 0xFF, pages - bytes); // as a real, what lies before the block is a NaN
    return address_of(booked(first + (pages - bytes), bytes));
}

std::uint64_t room_at(std::uint64_t address) {
    if (address >= address_of(&__executable_start) && address < address_of(&_end))
        return address_of(&_end) - address;
    FrameSearch search{address, unknown_room};
    with_blocks([&](const auto& blocks) {
        const auto next = blocks.upper_bound(address);
        if (next == blocks.begin()) return;
        const auto [start, bytes] = *std::prev(next);
        if (address < start + bytes) search.room = start + bytes - address;
    });
    if (search.room == unknown_room && address > address_of(&search))
        _Unwind_Backtrace(find_frame_end, &search);
    return search.room;
}

} // namespace gridlens::host

using gridlens::host::booked;
using gridlens::host::unbooked;

extern "C" {

void* malloc(std::size_t size) noexcept { return booked(__libc_malloc(size), size); }

void* calloc(std::size_t count, std::size_t size) noexcept {
    return booked(__libc_calloc(count, size), count * size);
}

void* realloc(void* block, std::size_t size) noexcept {
    return booked(__libc_realloc(unbooked(block), size), size);
}

void free(void* block) noexcept { __libc_free(unbooked(block)); }
}
