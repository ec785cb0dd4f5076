// The record of every thread of a launch. Most blocks do what another has done, only further along
// the output, so each keeps just which pattern it follows and how far along.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/trace/launch.hpp"
#include "core/trace/zeroed_array.hpp"

namespace gridlens {

/// Takes the blocks of a launch in any order, from several threads at once.
class BlockPatterns {
public:
    BlockPatterns(Dim3 grid, Dim3 block);

    /// One block's threads when they have done nothing, which is how a block stays if it is not
    /// set.
    [[nodiscard]] const std::vector<ThreadRecord>& idle() const { return idle_; }
    /// The block's index in the records is ignored.
    void set(std::int64_t block, std::span<const ThreadRecord> records);

    [[nodiscard]] std::size_t threads() const { return blocks_.size() * idle_.size(); }
    [[nodiscard]] ThreadRecord record_of(ThreadId thread) const;

private:
    using Pattern = std::vector<ThreadRecord>;
    struct ByBytes {
        bool operator()(const Pattern& left, const Pattern& right) const;
    };
    struct Block {
        const ThreadRecord* pattern; ///< null if it is idle
        std::int64_t first_element; ///< of its first thread that stored; the pattern counts from it
    };

    Dim3 grid_;
    Pattern idle_;
    ZeroedArray<Block> blocks_;
    std::atomic<const Pattern*> latest_ = &idle_;
    std::mutex mutex_;
    std::set<Pattern, ByBytes> patterns_;
};

/// By ThreadId. Immutable, and cheap to copy.
class ThreadRecords {
public:
    class Iterator {
    public:
        using value_type = ThreadRecord;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const ThreadRecords* of, std::size_t thread) : of_(of), thread_(thread) {}
        bool operator==(const Iterator&) const = default;
        ThreadRecord operator*() const { return (*of_)[thread_]; }
        Iterator& operator++() { return *this = {of_, thread_ + 1}; }
        Iterator operator++(int) { return std::exchange(*this, {of_, thread_ + 1}); }

    private:
        const ThreadRecords* of_ = nullptr;
        std::size_t thread_ = 0;
    };

    ThreadRecords() = default;
    explicit ThreadRecords(std::shared_ptr<const BlockPatterns> blocks)
        : blocks_(std::move(blocks)) {}
    /// As a saved run has them.
    explicit ThreadRecords(SharedArray<ThreadRecord> listed) : listed_(std::move(listed)) {}

    [[nodiscard]] std::size_t size() const { return blocks_ ? blocks_->threads() : listed_.size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] Iterator begin() const { return {this, 0}; }
    [[nodiscard]] Iterator end() const { return {this, size()}; }
    ThreadRecord operator[](std::size_t thread) const {
        return blocks_ ? blocks_->record_of(static_cast<ThreadId>(thread)) : listed_[thread];
    }

private:
    std::shared_ptr<const BlockPatterns> blocks_;
    SharedArray<ThreadRecord> listed_;
};

} // namespace gridlens
