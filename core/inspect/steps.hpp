// Reading the steps of a block's log.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/ptx/code_map.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

/// `slot` is a thread's place in Step::threads.
inline std::uint64_t value_bits(const Step& step, std::size_t number, std::size_t slot) {
    return step.values[number * step.threads.size() + slot];
}

inline std::size_t value_count(const Step& step) {
    return step.threads.empty() ? 0 : step.values.size() / step.threads.size();
}

inline std::int64_t sign_extended(std::uint64_t bits, int width) {
    const int spare = 64 - width;
    return static_cast<std::int64_t>(bits << spare) >> spare;
}

struct RealType {
    std::string_view ptx;
    ElementType element;
};

inline constexpr std::array<RealType, 4> real_types{{{"f32", ElementType::float32},
                                                     {"f64", ElementType::float64},
                                                     {"f16", ElementType::float16},
                                                     {"bf16", ElementType::bfloat16}}};

/// PTX loads and stores an int as "u32", so all whole numbers are taken to be signed.
inline double number_in(std::string_view type, std::uint64_t bits) {
    for (const RealType& real : real_types)
        if (real.ptx == type)
            return load_element(real.element, std::as_bytes(std::span(&bits, 1)), 0);
    return static_cast<double>(sign_extended(bits, std::min(ptx::bits_of(type), 64)));
}

/// Whether an access goes to the threads' local memory.
inline bool is_private(const ptx::Program& program, const Step& step) {
    const auto region =
        step.addresses.empty() ? std::nullopt : ptx::region_at(program, step.addresses[0]);
    return region && program.regions[*region].space == Space::local;
}

inline bool is_block_barrier(const ptx::Instruction& instruction) {
    return instruction.is_barrier() && !instruction.is_warp_barrier();
}

} // namespace gridlens::inspect
