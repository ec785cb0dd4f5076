// Memory that all blocks see: a buffer of the launch, a module's variable, or the arguments.
#pragma once

#include <atomic>
#include <vector>

#include "core/cpu/memory.hpp"
#include "core/cpu/repeats.hpp"
#include "core/cpu/shadow.hpp"

namespace gridlens::cpu {

/// Fills in a BufferTrace, and checks padding, uninitialized cells, stores to inputs and races.
/// As long as no thread touches an element that another stores to, it is enough to know each one's
/// owner. Once one does, a Shadow looks for races, and workers that run `side_by_side` first claim
/// what they touch for their blocks.
class GlobalMemory final : public Memory {
public:
    struct Options {
        Watch watch;
        bool side_by_side = false;
        std::size_t read_counters = 0; ///< one for each worker, or none not to count reads
    };

    /// `buffer` must outlive this. A variable is described as a buffer of bytes.
    GlobalMemory(std::uint32_t window, Space space, const Buffer& buffer, const Options& options,
                 const Code& code);

    [[nodiscard]] std::uint32_t element_bytes() const override {
        return is_buffer_ ? 1U << element_shift_ : Memory::element_bytes();
    }

    void prepare(const Visit& visit, const Piece& piece) override;
    void observe(const Visit& visit, const Piece& piece) override;
    void observe_stray(const Visit& visit, const Piece& piece) override;
    bool observe_batch(const Visit& visit, const Batch& batch) override;

    /// `records` are those of the block that made the store.
    void count_repeats(const Repeats::Access& store, std::span<ThreadRecord> records);

    [[nodiscard]] BufferTrace finish() &&;

private:
    /// The elements that a piece touches, from `first` up to `end`.
    struct Elements {
        std::int64_t first, end;
    };
    [[nodiscard]] Elements elements_of(const Piece& piece) const {
        return {piece.byte_offset >> element_shift_,
                ((piece.byte_offset + piece.bytes - 1) >> element_shift_) + 1};
    }

    [[nodiscard]] bool is_padding(std::int64_t element) const;
    [[nodiscard]] bool is_junk(std::int64_t element) const;
    [[nodiscard]] std::uint8_t marks_of(std::int64_t element) const;
    void add_marks(std::int64_t element, std::uint8_t marks);
    /// Marks first reads. False if one of them is a fault, which must be looked at by itself.
    [[nodiscard]] bool settle(const Batch& batch);
    [[nodiscard]] bool surely_settled(const Batch& batch) const;
    void extend_settled_start();
    void count_reads(const Visit& visit, const Batch& batch);
    [[nodiscard]] bool observe_loads(const Visit& visit, const Batch& batch);
    [[nodiscard]] bool observe_stores(Visit visit, const Batch& batch);
    void require_watch(const MemoryUse& use) const;
    /// Throws Unprepared if the thread has to share an element that is stored to.
    void own(const Visit& visit, ThreadId thread, const Piece& piece);
    [[nodiscard]] bool cannot_race(const Visit& visit, const Batch& batch);
    /// False if other blocks have read it too. Throws Entangled if one of the two stores.
    bool claim(const Visit& visit, const Piece& piece);
    [[nodiscard]] bool races(const Visit& visit, const Piece& piece);
    [[nodiscard]] std::uint8_t observe_read(const Visit& visit, std::int64_t element, bool padding);
    void observe_write(const Visit& visit, std::int64_t element, bool padding);
    void count_write(const Visit& visit, std::int64_t element);
    void report(const Visit& visit, FindingKind kind, std::int64_t element) const;
    void note_store(const Visit& visit, std::int64_t element) const;
    void note_first_store(const Visit& visit, std::int64_t element) const;

    const Buffer& buffer_;
    Watch watch_;
    bool is_buffer_;
    int element_shift_;
    std::int64_t margin_elements_;
    ZeroedArray<std::uint8_t> marks_;
    /// So many elements from the start have been read without a fault. Blocks mostly go in order.
    alignas(64) std::atomic<std::int64_t> settled_start_ = 0;
    ZeroedArray<std::uint32_t> writes_;
    std::vector<ZeroedArray<std::uint32_t>> reads_; ///< by worker
    ZeroedArray<std::uint32_t>
        owners_; ///< threads' claims. With Watch::shared_cells, the rest instead.
    ZeroedArray<ThreadId> lowest_writer_;
    ZeroedArray<ThreadId> highest_writer_;
    ZeroedArray<std::uint32_t> claims_;
    Shadow shadow_;
};

} // namespace gridlens::cpu
