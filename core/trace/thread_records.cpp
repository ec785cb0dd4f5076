#include "core/trace/thread_records.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace gridlens {
namespace {

static_assert(std::has_unique_object_representations_v<ThreadRecord>);

int compare_bytes(std::span<const ThreadRecord> left, std::span<const ThreadRecord> right) {
    return std::memcmp(left.data(), right.data(), left.size_bytes());
}

} // namespace

bool BlockPatterns::ByBytes::operator()(const Pattern& left, const Pattern& right) const {
    return compare_bytes(left, right) < 0;
}

BlockPatterns::BlockPatterns(Dim3 grid, Dim3 block)
    : grid_(grid), blocks_(static_cast<std::size_t>(grid.count())) {
    idle_.reserve(static_cast<std::size_t>(block.count()));
    for (std::int64_t z = 0; z < block.z; ++z)
        for (std::int64_t y = 0; y < block.y; ++y)
            for (std::int64_t x = 0; x < block.x; ++x)
                idle_.push_back({.thread_x = static_cast<std::uint16_t>(x),
                                 .thread_y = static_cast<std::uint16_t>(y),
                                 .thread_z = static_cast<std::uint8_t>(z)});
}

void BlockPatterns::set(std::int64_t block, std::span<const ThreadRecord> records) {
    const auto first = std::ranges::find_if(records, &ThreadRecord::stores);
    const std::int64_t first_element = first == records.end() ? 0 : first->element;
    Pattern pattern(records.begin(), records.end());
    for (ThreadRecord& record : pattern) {
        record.block_x = record.block_y = record.block_z = 0;
        if (record.stores != 0) record.element -= first_element;
    }
    const Pattern* kept = latest_;
    if (compare_bytes(pattern, *kept) != 0) {
        const std::scoped_lock lock(mutex_);
        latest_ = kept = &*patterns_.insert(std::move(pattern)).first;
    }
    blocks_[static_cast<std::size_t>(block)] = {kept->data(), first_element};
}

ThreadRecord BlockPatterns::record_of(ThreadId thread) const {
    const auto block_threads = static_cast<ThreadId>(idle_.size());
    const auto [pattern, first_element] = blocks_[thread / block_threads];
    ThreadRecord record = (pattern != nullptr ? pattern : idle_.data())[thread % block_threads];
    const Dim3 index = grid_.index_at(thread / block_threads);
    record.block_x = static_cast<std::uint32_t>(index.x);
    record.block_y = static_cast<std::uint16_t>(index.y);
    record.block_z = static_cast<std::uint16_t>(index.z);
    if (record.stores != 0) record.element += first_element;
    return record;
}

} // namespace gridlens
