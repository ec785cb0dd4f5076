// The registers of one block: each an array over its lanes, or one scalar while all lanes agree or
// follow a known pattern.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/cpu/code.hpp"
#include "core/cpu/lanes.hpp"
#include "core/cpu/pattern.hpp"
#include "core/cpu/storage.hpp"

namespace gridlens::cpu {

class Registers {
public:
    Registers(const Code& code, const Launch& launch);

    void start_block(std::int64_t block);

    [[nodiscard]] bool is_uniform(Slot slot) const { return cells_[slot].uniform; }
    [[nodiscard]] std::size_t lane_bytes(Slot slot) const { return cells_[slot].lane_bytes; }

    /// Null unless the lanes differ, and in a known way.
    [[nodiscard]] const Pattern* pattern(Slot slot) const { return cells_[slot].pattern; }
    /// The value of lane 0, if the register is uniform or has a pattern.
    [[nodiscard]] std::uint64_t first(Slot slot) const { return cells_[slot].scalar; }
    [[nodiscard]] bool covers_block(const Active& active) const {
        return active.solid && active.end - active.first == lanes_;
    }

    [[nodiscard, gnu::always_inline]] std::uint64_t get(Slot slot, Lane lane) const {
        const Cell& cell = cells_[slot];
        if (cell.uniform) return cell.scalar;
        if (cell.stale)
            return low_bytes(cell.scalar + static_cast<std::uint64_t>(cell.pattern->steps[lane]),
                             cell.lane_bytes);
        return read_unsigned(cell.lanes + lane * cell.lane_bytes, cell.lane_bytes);
    }

    void set(Slot slot, Lane lane, std::uint64_t value) {
        Cell& cell = cells_[slot];
        spread(cell);
        cell.hold_array();
        write_unsigned(cell.lanes + lane * cell.lane_bytes, cell.lane_bytes, value);
    }

    /// The same for the warp that starts at lane `first`, and a register of 32 or 64 bits.
    void get_warp(Slot slot, Lane first, Meeting::Values& values);
    void set_warp(Slot slot, Lane first, const Meeting::Values& values);

    /// The array from lane `first` on.
    [[nodiscard]] const std::byte* lanes(Slot slot, Lane first) {
        Cell& cell = cells_[slot];
        spread(cell);
        return cell.lanes + first * cell.lane_bytes;
    }

    /// Copies the active lanes into an array that is laid out as the register's own.
    void copy_out(Slot slot, const Active& active, std::byte* array) {
        blend_(array, lanes(slot, 0), lane_bytes(slot), active);
    }

    /// Those of `active` in which a predicate is true.
    [[nodiscard]] LaneMask where(Slot predicate, const Active& active) const;

    void assign_uniform(Slot slot, const Active& active, std::uint64_t value) {
        Cell& cell = cells_[slot];
        value = low_bytes(value, cell.lane_bytes);
        if (cell.uniform && cell.scalar == value) return;
        if (!cell.temporary && !active.everyone) return assign_some(slot, active, value);
        cell.hold(value, nullptr);
    }

    /// False, and nothing is done, if the idle lanes must keep their values.
    bool assign_pattern(Slot slot, const Active& active, std::uint64_t first,
                        const Pattern& pattern) {
        Cell& cell = cells_[slot];
        if (!cell.temporary && !active.everyone) return false;
        cell.hold(first, pattern.lowest == pattern.highest ? nullptr : &pattern);
        return true;
    }

    /// For a register of 32 or 64 bits whose array has just been filled. Null if it has none.
    const Pattern* find_pattern(Slot slot);

    /// `fill(array)` gives values for the lanes from active.first to active.end, of which those of
    /// the active ones are kept.
    void assign(Slot slot, const Active& active, auto&& fill) {
        Cell& cell = cells_[slot];
        if (cell.temporary || active.everyone) {
            fill(cell.lanes + active.first * cell.lane_bytes);
        } else {
            fill(scratch_ + active.first * cell.lane_bytes);
            blend(cell, active);
        }
        cell.hold_array();
    }

private:
    struct Cell {
        std::uint64_t scalar = 0; ///< of lane 0, if it is uniform or has a pattern
        const Pattern* pattern = nullptr;
        std::byte* lanes = nullptr;
        std::uint8_t lane_bytes = 0;
        bool uniform = true;
        bool stale = true; ///< the array does not hold what the scalar and the pattern say yet
        bool temporary = false;

        void hold(std::uint64_t first, const Pattern* steps) {
            scalar = low_bytes(first, lane_bytes);
            pattern = steps;
            uniform = steps == nullptr;
            stale = true;
        }
        void hold_array() {
            pattern = nullptr;
            uniform = stale = false;
        }
    };

    void spread(Cell& cell) const {
        if (!cell.stale) return;
        if (cell.uniform)
            fill_(cell.lanes, cell.lane_bytes, cell.scalar, lanes_);
        else
            follow_(cell.lanes, cell.lane_bytes, cell.scalar, *cell.pattern);
        cell.stale = false;
    }

    void assign_some(Slot slot, const Active& active, std::uint64_t value);
    void blend(Cell& cell, const Active& active);

    const Code& code_;
    const Launch& launch_;
    std::size_t lanes_; ///< in whole warps
    std::vector<Cell> cells_;
    ZeroedArray<std::byte> arrays_;
    std::byte* scratch_ = nullptr;
    PatternPool patterns_;
    void (*follow_)(std::byte* array, std::size_t lane_bytes, std::uint64_t first,
                    const Pattern& pattern);
    void (*fill_)(std::byte* array, std::size_t lane_bytes, std::uint64_t value, std::size_t lanes);
    void (*blend_)(std::byte* to, const std::byte* from, std::size_t lane_bytes,
                   const Active& active);
};

} // namespace gridlens::cpu
