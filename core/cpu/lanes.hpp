// Sets of a block's threads. A lane is a thread's linear index in its block.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace gridlens::cpu {

using Lane = std::size_t;
using WarpMask = std::uint32_t; ///< one bit for each lane of a warp

inline constexpr std::size_t warp_size = 32;
inline constexpr std::size_t max_warps = 32;
inline constexpr std::size_t max_lanes = warp_size * max_warps;
inline constexpr WarpMask whole_warp = ~WarpMask{0};

constexpr std::size_t warps_for(std::size_t lanes) { return (lanes + warp_size - 1) / warp_size; }
constexpr WarpMask bit_of(Lane lane) { return WarpMask{1} << (lane % warp_size); }
constexpr std::size_t lowest_bit(WarpMask mask) {
    return static_cast<std::size_t>(std::countr_zero(mask));
}

/// `chosen` if `lane` of a warp is in `mask`, and else `other`, in a form that vectorizes.
template <typename T>
T selected(WarpMask mask, Lane lane, T chosen, T other) {
    static constexpr auto bits = [] {
        std::array<WarpMask, warp_size> each{};
        for (Lane own = 0; own < warp_size; ++own) each[own] = bit_of(own);
        return each;
    }();
    return (mask & bits[lane]) != 0 ? chosen : other;
}

void for_each_bit(WarpMask mask, auto&& action) {
    for (; mask != 0; mask &= mask - 1) action(lowest_bit(mask));
}

struct LaneMask {
    std::array<WarpMask, max_warps> warps{};

    bool operator==(const LaneMask&) const = default;

    static LaneMask first(std::size_t lanes) {
        LaneMask mask;
        for (std::size_t warp = 0; warp < lanes / warp_size; ++warp) mask.warps[warp] = whole_warp;
        if (lanes % warp_size != 0) mask.warps[lanes / warp_size] = bit_of(lanes) - 1;
        return mask;
    }

    static LaneMask in_warp(std::size_t warp, WarpMask lanes) {
        LaneMask mask;
        mask.warps[warp] = lanes;
        return mask;
    }

    [[nodiscard]] bool has(Lane lane) const {
        return (warps[lane / warp_size] & bit_of(lane)) != 0;
    }
    void add(Lane lane) { warps[lane / warp_size] |= bit_of(lane); }

    [[nodiscard]] bool none() const {
        WarpMask any = 0;
        for (const WarpMask lanes : warps) any |= lanes;
        return any == 0;
    }

    [[nodiscard]] std::size_t count() const {
        int total = 0;
        for (const WarpMask lanes : warps)
            if (lanes != 0) total += std::popcount(lanes);
        return static_cast<std::size_t>(total);
    }

    /// The mask must not be empty.
    [[nodiscard]] Lane lowest() const {
        std::size_t warp = 0;
        while (warps[warp] == 0) ++warp;
        return warp * warp_size + lowest_bit(warps[warp]);
    }

    void for_each(auto&& action) const {
        for (std::size_t warp = 0; warp < max_warps; ++warp)
            for_each_bit(warps[warp], [&](std::size_t bit) { action(warp * warp_size + bit); });
    }

    LaneMask& operator|=(const LaneMask& other) {
        for (std::size_t warp = 0; warp < max_warps; ++warp) warps[warp] |= other.warps[warp];
        return *this;
    }

    friend LaneMask operator&(LaneMask left, const LaneMask& right) {
        for (std::size_t warp = 0; warp < max_warps; ++warp) left.warps[warp] &= right.warps[warp];
        return left;
    }

    friend LaneMask operator-(LaneMask left, const LaneMask& right) {
        for (std::size_t warp = 0; warp < max_warps; ++warp) left.warps[warp] &= ~right.warps[warp];
        return left;
    }
};

/// The lanes that execute an instruction, of which there is at least one.
struct Active {
    Active(const LaneMask& executing, const LaneMask& alive)
        : lanes(executing), first(executing.lowest() / warp_size * warp_size),
          everyone(executing == alive) {
        while (lanes.warps[end / warp_size - 1] == 0) end -= warp_size;
        for (Lane warp = first; solid && warp < end; warp += warp_size)
            solid = lanes.warps[warp / warp_size] == whole_warp;
    }

    LaneMask lanes;
    Lane first; ///< `first` to `end` is the shortest run of whole warps that holds them all
    Lane end = max_lanes;
    bool everyone;     ///< no other thread of the block is alive, so no other value need be kept
    bool solid = true; ///< no lane from `first` to `end` is idle
};

} // namespace gridlens::cpu
