#include "core/cpu/registers.hpp"

#include <memory>

#include "core/cpu/simd.hpp"

namespace gridlens::cpu {
namespace {

constexpr std::size_t cache_line_bytes = 64;

void fill_lanes(std::byte* array, std::size_t lane_bytes, std::uint64_t value, std::size_t lanes) {
    with_unsigned(lane_bytes, [&]<class T>(T) {
        for (T *warp = reinterpret_cast<T*>(array), *end = warp + lanes; warp < end;
             warp += warp_size) {
            GRIDLENS_EACH_LANE
            for (Lane lane = 0; lane < warp_size; ++lane) warp[lane] = static_cast<T>(value);
        }
    });
}

void follow_pattern(std::byte* array, std::size_t lane_bytes, std::uint64_t first,
                    const Pattern& pattern) {
    with_unsigned(lane_bytes, [&]<class T>(T) {
        T* values = reinterpret_cast<T*>(array);
        const std::int32_t* steps = pattern.steps.data();
        for (Lane warp = 0, end = pattern.steps.size(); warp < end; warp += warp_size) {
            GRIDLENS_EACH_LANE
            for (Lane lane = 0; lane < warp_size; ++lane)
                values[warp + lane] = static_cast<T>(first + static_cast<T>(steps[warp + lane]));
        }
    });
}

void blend_lanes(std::byte* to, const std::byte* from, std::size_t lane_bytes,
                 const Active& active) {
    with_unsigned(lane_bytes, [&]<class T>(T) {
        for (Lane warp = active.first; warp < active.end; warp += warp_size) {
            const WarpMask mask = active.lanes.warps[warp / warp_size];
            if (mask == 0) continue;
            T* kept = reinterpret_cast<T*>(to) + warp;
            const T* fresh = reinterpret_cast<const T*>(from) + warp;
            GRIDLENS_EACH_LANE
            for (Lane lane = 0; lane < warp_size; ++lane)
                kept[lane] = selected(mask, lane, fresh[lane], kept[lane]);
        }
    });
}

} // namespace

Registers::Registers(const Code& code, const Launch& launch)
    : code_(code), launch_(launch),
      lanes_(warps_for(static_cast<std::size_t>(launch.block.count())) * warp_size),
      follow_(vectorized<follow_pattern>()), fill_(vectorized<fill_lanes>()),
      blend_(vectorized<blend_lanes>()) {
    // The spare line keeps arrays from lying a multiple of the cache's size apart.
    const auto array_bytes = [&](std::size_t lane_bytes) {
        return (lanes_ * lane_bytes / cache_line_bytes + 1) * cache_line_bytes;
    };
    std::size_t total_bytes = cache_line_bytes + array_bytes(sizeof(std::uint64_t));
    for (const SlotInfo& info : code.slots) total_bytes += array_bytes(info.lane_bytes());
    arrays_ = ZeroedArray<std::byte>(total_bytes);
    void* start = arrays_.data();
    auto* next = static_cast<std::byte*>(std::align(cache_line_bytes, 1, start, total_bytes));

    cells_.reserve(code.slots.size());
    for (const SlotInfo& info : code.slots) {
        const auto slot = static_cast<Slot>(cells_.size());
        cells_.push_back({.scalar = info.constant,
                          .lanes = next,
                          .lane_bytes = static_cast<std::uint8_t>(info.lane_bytes()),
                          .temporary = info.role == SlotInfo::Role::temporary});
        next += array_bytes(info.lane_bytes());
        if (info.special == nullptr || !info.special->per_lane) continue;
        for (std::int64_t lane = 0; lane < launch.block.count(); ++lane)
            if (const std::int64_t value = info.special->value({launch, 0, lane}); value != 0)
                set(slot, static_cast<Lane>(lane), static_cast<std::uint64_t>(value));
        if (!is_uniform(slot) && lane_bytes(slot) >= sizeof(std::uint32_t)) find_pattern(slot);
    }
    scratch_ = next;
}

void Registers::start_block(std::int64_t block) {
    for (std::size_t slot = 0; slot < cells_.size(); ++slot) {
        const SlotInfo& info = code_.slots[slot];
        const bool per_block = info.special != nullptr && !info.special->per_lane;
        if (!per_block && info.role != SlotInfo::Role::lasting) continue;
        Cell& cell = cells_[slot];
        const std::int64_t value = per_block ? info.special->value({launch_, block, 0}) : 0;
        cell.hold(static_cast<std::uint64_t>(value), nullptr);
    }
}

const Pattern* Registers::find_pattern(Slot slot) {
    Cell& cell = cells_[slot];
    cell.scalar = read_unsigned(cell.lanes, cell.lane_bytes);
    return cell.pattern = patterns_.pattern_of(cell.lanes, cell.lane_bytes, lanes_);
}

void Registers::get_warp(Slot slot, Lane first, Meeting::Values& values) {
    const std::byte* array = lanes(slot, first);
    if (lane_bytes(slot) == sizeof(std::uint32_t))
        std::copy_n(reinterpret_cast<const std::uint32_t*>(array), warp_size, values.begin());
    else
        for (Lane lane = 0; lane < warp_size; ++lane) values[lane] = get(slot, first + lane);
}

void Registers::set_warp(Slot slot, Lane first, const Meeting::Values& values) {
    Cell& cell = cells_[slot];
    spread(cell);
    cell.hold_array();
    const auto fill = [&]<class Word>(Word* array) {
        for (Lane lane = 0; lane < warp_size; ++lane)
            array[first + lane] = static_cast<Word>(values[lane]);
    };
    if (cell.lane_bytes == sizeof(std::uint32_t))
        fill(reinterpret_cast<std::uint32_t*>(cell.lanes));
    else
        fill(reinterpret_cast<std::uint64_t*>(cell.lanes));
}

LaneMask Registers::where(Slot predicate, const Active& active) const {
    const Cell& cell = cells_[predicate];
    if (cell.uniform) return cell.scalar != 0 ? active.lanes : LaneMask{};
    LaneMask holding;
    for (Lane warp = active.first; warp < active.end; warp += warp_size) {
        WarpMask mask = 0;
        for (Lane lane = 0; lane < warp_size; lane += 8) {
            // The product gathers the low bits of eight bytes in its top byte.
            const std::uint64_t flags =
                read_unsigned(cell.lanes + warp + lane, 8) & 0x0101010101010101;
            mask |= static_cast<WarpMask>(flags * 0x0102040810204080 >> 56) << lane;
        }
        holding.warps[warp / warp_size] = mask & active.lanes.warps[warp / warp_size];
    }
    return holding;
}

void Registers::assign_some(Slot slot, const Active& active, std::uint64_t value) {
    assign(slot, active, [&](std::byte* array) {
        fill_(array, lane_bytes(slot), value, active.end - active.first);
    });
}

void Registers::blend(Cell& cell, const Active& active) {
    spread(cell);
    blend_(cell.lanes, scratch_, cell.lane_bytes, active);
}

} // namespace gridlens::cpu
