#include "core/cpu/batch.hpp"

#include <algorithm>
#include <cstring>

#include "core/cpu/simd.hpp"
#include "core/cpu/storage.hpp"

namespace gridlens::cpu {
namespace {

using Spacing = Batch::Spacing;

/// Writes the low halves of `addresses - origin`, and returns all the differences ORed together.
std::uint64_t find_offsets(std::uint32_t* offsets, const std::uint64_t* addresses,
                           std::uint64_t origin, const Active& active) {
    const std::uint64_t filler = addresses[active.lanes.lowest() - active.first];
    std::uint64_t any = 0;
    const auto take = [&](Lane lane, std::uint64_t address) {
        offsets[lane] = static_cast<std::uint32_t>(address - origin);
        any |= address - origin;
    };
    for (Lane warp = 0; warp < active.end - active.first; warp += warp_size) {
        const WarpMask mask = active.lanes.warps[(active.first + warp) / warp_size];
        if (mask == whole_warp) {
            GRIDLENS_EACH_LANE
            for (Lane lane = 0; lane < warp_size; ++lane) take(warp + lane, addresses[warp + lane]);
        } else {
            GRIDLENS_EACH_LANE
            for (Lane lane = 0; lane < warp_size; ++lane)
                take(warp + lane, selected(mask, lane, addresses[warp + lane], filler));
        }
    }
    return any;
}

void add_steps(std::uint32_t* offsets, std::uint32_t* run_offsets, std::uint32_t first,
               const std::int32_t* steps, std::size_t lanes) {
    for (Lane warp = 0; warp < lanes; warp += warp_size) {
        GRIDLENS_EACH_LANE
        for (Lane lane = 0; lane < warp_size; ++lane)
            offsets[warp + lane] = first + static_cast<std::uint32_t>(steps[warp + lane]);
#pragma GCC unroll 4
        for (Lane lane = 0; lane < warp_size; lane += run_lanes)
            *run_offsets++ = first + static_cast<std::uint32_t>(steps[warp + lane]);
    }
}

struct Survey {
    std::uint32_t highest = 0;
    Spacing spacing = Spacing::scattered;
};

Survey survey_runs(std::uint32_t* run_offsets, const std::uint32_t* offsets, std::size_t lanes,
                   std::uint32_t bytes) {
    using Run = std::uint32_t __attribute__((vector_size(4 * run_lanes)));
    const Run steps = Run{0, 1, 2, 3, 4, 5, 6, 7} * bytes;
    Run highest{};
    Run unequal{};
    Run apart{};
#pragma GCC unroll 4
    for (std::size_t run = 0; run < lanes / run_lanes; ++run) {
        Run own;
        std::memcpy(&own, offsets + run * run_lanes, sizeof own);
        const Run distances = own - offsets[run * run_lanes];
        highest = own > highest ? own : highest;
        unequal |= distances;
        apart |= distances ^ steps;
        run_offsets[run] = own[0];
    }
    Survey survey;
    std::uint32_t any_unequal = 0;
    std::uint32_t any_apart = 0;
    for (std::uint32_t lane = 0; lane < run_lanes; ++lane) {
        survey.highest = highest[lane] > survey.highest ? highest[lane] : survey.highest;
        any_unequal |= unequal[lane];
        any_apart |= apart[lane];
    }
    if (any_unequal == 0) survey.spacing = Spacing::equal;
    if (any_apart == 0) survey.spacing = Spacing::adjoining;
    return survey;
}

void gather_values(std::byte* array, const std::byte* memory,
                   std::span<const std::uint32_t> offsets, std::uint32_t bytes, Spacing spacing) {
    with_unsigned(bytes, [&]<class T>(T value) {
        T* next = reinterpret_cast<T*>(array);
        if (spacing == Spacing::scattered) {
#pragma GCC unroll 8
            for (const std::uint32_t offset : offsets)
                std::memcpy(next++, memory + offset, sizeof value);
            return;
        }
#pragma GCC unroll 4
        for (const std::uint32_t offset : offsets) {
            if (spacing == Spacing::equal) {
                std::memcpy(&value, memory + offset, sizeof value);
                for (std::uint32_t lane = 0; lane < run_lanes; ++lane) next[lane] = value;
            } else {
                std::memcpy(next, memory + offset, run_lanes * sizeof value);
            }
            next += run_lanes;
        }
    });
}

bool scatter_runs(std::byte* memory, const std::byte* array, std::span<const std::uint32_t> offsets,
                  std::uint32_t bytes) {
    return with_unsigned(bytes, [&]<class T>(T) {
        constexpr std::size_t run_bytes = run_lanes * sizeof(T);
        bool changed = false;
        for (const std::uint32_t offset : offsets) {
            changed = changed || std::memcmp(memory + offset, array, run_bytes) != 0;
            std::memcpy(memory + offset, array, run_bytes);
            array += run_bytes;
        }
        return changed;
    });
}

} // namespace

void Batch::assign(std::uint32_t byte_offset, const MemoryUse& use) {
    offsets_[0] = byte_offset;
    lanes_ = 1;
    bytes_ = use.bytes();
    end_byte_ = std::int64_t{byte_offset} + bytes_;
    spacing_ = Spacing::scattered;
}

bool Batch::assign(const std::uint64_t* addresses, std::uint64_t origin, std::int64_t size_bytes,
                   const MemoryUse& use, const Active& active) {
    first_ = active.first;
    lanes_ = active.end - active.first;
    bytes_ = use.bytes();
    const std::uint64_t any =
        vectorized<find_offsets>()(offsets_.data(), addresses, origin, active);
    if (any > UINT32_MAX || (any & (use.alignment_bytes - 1)) != 0) return false;
    const Survey survey =
        vectorized<survey_runs>()(run_offsets_.data(), offsets_.data(), lanes_, bytes_);
    // The parts of vectors go to different registers, so they cannot be copied as they lie.
    spacing_ =
        survey.spacing == Spacing::adjoining && use.parts > 1 ? Spacing::scattered : survey.spacing;
    end_byte_ = std::int64_t{survey.highest} + bytes_;
    return end_byte_ <= size_bytes;
}

bool Batch::assign(std::int64_t first, const Pattern& pattern, std::int64_t size_bytes,
                   const MemoryUse& use, const Active& active) {
    bytes_ = use.bytes();
    end_byte_ = first + pattern.highest + bytes_;
    if (!active.solid || first + pattern.lowest < 0 ||
        end_byte_ > std::min<std::int64_t>(size_bytes, UINT32_MAX) ||
        ((first | pattern.any_bits) & (use.alignment_bytes - 1)) != 0)
        return false;
    first_ = active.first;
    lanes_ = active.end - active.first;
    vectorized<add_steps>()(offsets_.data(), run_offsets_.data(), static_cast<std::uint32_t>(first),
                            pattern.steps.data() + first_, lanes_);
    spacing_ = pattern.stride == 0                          ? Spacing::equal
               : pattern.stride == bytes_ && use.parts == 1 ? Spacing::adjoining
                                                            : Spacing::scattered;
    return true;
}

void Batch::gather(std::byte* array, const std::byte* memory, std::uint32_t part_bytes) const {
    vectorized<gather_values>()(array, memory, extents(), part_bytes, spacing_);
}

bool Batch::scatter(std::byte* memory, const std::byte* array, std::size_t lane_bytes,
                    std::uint32_t part_bytes, const Active& active) const {
    if (spacing_ == Spacing::adjoining && active.solid && lane_bytes == part_bytes)
        return vectorized<scatter_runs>()(memory, array + first_ * lane_bytes, extents(),
                                          part_bytes);
    return with_unsigned(part_bytes, [&]<class T>(T) {
        bool changed = false;
        active.lanes.for_each([&](Lane lane) {
            std::byte* place = memory + byte_offset(lane);
            changed |= std::memcmp(place, array + lane * lane_bytes, sizeof(T)) != 0;
            std::memcpy(place, array + lane * lane_bytes, sizeof(T));
        });
        return changed;
    });
}

} // namespace gridlens::cpu
