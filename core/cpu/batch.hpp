// The addresses of one access in all its lanes, once they are known to be aligned and in bounds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/cpu/code.hpp"
#include "core/cpu/lanes.hpp"
#include "core/cpu/pattern.hpp"

namespace gridlens::cpu {

class Batch {
public:
    /// All lanes go to the same place.
    void assign(std::uint32_t byte_offset, const MemoryUse& use);

    /// `addresses` begin with lane active.first, and lie `origin` above their offsets. Returns
    /// false unless every active one is in order: one test for the whole block.
    [[nodiscard]] bool assign(const std::uint64_t* addresses, std::uint64_t origin,
                              std::int64_t size_bytes, const MemoryUse& use, const Active& active);

    /// The same for offsets that follow a pattern from `first`, that of lane 0. It may also return
    /// false for the sake of an idle lane.
    [[nodiscard]] bool assign(std::int64_t first, const Pattern& pattern, std::int64_t size_bytes,
                              const MemoryUse& use, const Active& active);

    [[nodiscard]] std::span<const std::uint32_t> offsets() const {
        return {offsets_.data(), lanes_};
    }
    [[nodiscard]] std::uint32_t byte_offset(Lane lane) const {
        return offsets_[lanes_ == 1 ? 0 : lane - first_];
    }

    /// All that is touched is extent_bytes() from each of these offsets on.
    [[nodiscard]] std::span<const std::uint32_t> extents() const {
        if (spacing_ == Spacing::scattered) return offsets();
        return {run_offsets_.data(), lanes_ / run_lanes};
    }
    [[nodiscard]] std::uint32_t extent_bytes() const {
        return spacing_ == Spacing::adjoining ? run_lanes * bytes_ : bytes_;
    }

    /// Nothing is touched from here on.
    [[nodiscard]] std::int64_t end_byte() const { return end_byte_; }

    /// Fills a register's array from lane active.first on with values of `part_bytes`.
    void gather(std::byte* array, const std::byte* memory, std::uint32_t part_bytes) const;
    /// Stores the low `part_bytes` of each active lane of a register's whole array. Returns whether
    /// that changed anything.
    bool scatter(std::byte* memory, const std::byte* array, std::size_t lane_bytes,
                 std::uint32_t part_bytes, const Active& active) const;

    enum class Spacing : std::uint8_t { scattered, equal, adjoining };

private:
    alignas(
        64) std::array<std::uint32_t, max_lanes> offsets_{}; ///< idle lanes repeat an active one
    std::array<std::uint32_t, max_lanes / run_lanes> run_offsets_{};
    Lane first_ = 0;
    std::size_t lanes_ = 0;
    std::uint32_t bytes_ = 0;
    std::int64_t end_byte_ = 0;
    Spacing spacing_ = Spacing::scattered;
};

} // namespace gridlens::cpu
