#include "core/trace/zeroed_array.hpp"

#include <new>

#include <sys/mman.h>

namespace gridlens {

void* allocate_zeroed(std::size_t bytes) {
    void* const memory = std::calloc(bytes, 1);
    if (memory == nullptr) throw std::bad_alloc();
    // Filling small pages takes longer than most of what is then done with them.
    constexpr std::size_t huge_page_bytes = 2 << 20;
    constexpr int populate_for_writing = 23; // Linux 5.14; an older one only takes longer
    constexpr std::size_t page_bytes = 4096;
    // A page that is read before it is written is mapped twice, which interrupts every core.
    if (void* start = memory; bytes < 2 * huge_page_bytes) {
        if (bytes > 16 * page_bytes && std::align(page_bytes, page_bytes, start, bytes) != nullptr)
            madvise(start, bytes / page_bytes * page_bytes, populate_for_writing);
    } else if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr)
        madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
    return memory;
}

} // namespace gridlens
