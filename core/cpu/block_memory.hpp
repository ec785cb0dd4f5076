// The memory that a block has to itself: shared arrays, and its threads' local frames.
#pragma once

#include "core/cpu/memory.hpp"
#include "core/cpu/shadow.hpp"
#include <vector>

namespace gridlens::cpu {

/// Checks for races, and for reads of what nobody wrote.
class SharedMemory final : public Memory {
public:
    SharedMemory(std::uint32_t window, std::int64_t size_bytes, std::uint32_t junk, Watch watch,
                 const Code& code);

    void start_block();
    /// In a race it is luck whether a read comes before the write, so reads of unwritten cells are
    /// held back until the block is known to have had none here.
    void end_block(FaultLog& faults);

    void observe(const Visit& visit, const Piece& piece) override;
    bool observe_batch(const Visit& visit, const Batch& batch) override;

    /// A pending store that observe() has seen is over.
    void land(ThreadId thread, const Piece& piece, Time now);

private:
    void note_time(const Visit& visit);
    void report_race(const Visit& visit, const Piece& piece, const Actor& other);
    void report_unwritten(const Visit& visit, const Piece& piece);

    std::uint32_t junk_;
    Watch watch_;
    Shadow shadow_;
    Time last_read_ = 0;
    Time last_write_ = 0;
    Time last_survey_ = 0; ///< the `last_write_` at which `full_` was last worked out
    bool full_ = false;    ///< every byte has been written
    bool raced_ = false;
    std::int64_t pending_bytes_ = 0;
    FaultLog unwritten_reads_;
};

/// Holds word w of every lane side by side, so that `sum[i]` is one array just as a register is.
class LocalMemory final : public Memory {
public:
    static constexpr std::uint32_t word_bytes = 4;

    LocalMemory(std::uint32_t window, std::int64_t size_bytes, std::uint32_t junk,
                std::size_t lanes);

    void start_block();

    /// The array of the word at `byte_offset`.
    [[nodiscard]] std::byte* word(std::int64_t byte_offset, Lane lane) {
        return writable().data() + place(lane, byte_offset);
    }

    [[nodiscard]] std::uint64_t read(Lane lane, const Piece& piece) const override;
    void write(Lane lane, const Piece& piece, std::uint64_t value) override;
    /// Reports a read of what looks unset.
    void observe(const Visit& visit, const Piece& piece) override;

    /// Whether the word at `byte_offset` is sure not to look so in any of the active lanes.
    [[nodiscard]] bool is_set(std::int64_t byte_offset, const Active& active) {
        return all_set_[static_cast<std::size_t>(byte_offset) / word_bytes] != 0 ||
               survey(byte_offset, active);
    }

private:
    [[nodiscard]] bool survey(std::int64_t byte_offset, const Active& active);
    [[nodiscard]] std::size_t place(Lane lane, std::int64_t byte_offset) const {
        const auto offset = static_cast<std::size_t>(byte_offset);
        return (offset / word_bytes * lanes_ + lane) * word_bytes + offset % word_bytes;
    }

    std::uint32_t junk_;
    std::size_t lanes_;                 ///< in whole warps
    std::vector<std::uint8_t> all_set_; ///< by word: in every thread that is still alive
};

} // namespace gridlens::cpu
