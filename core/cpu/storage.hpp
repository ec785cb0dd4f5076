// Values of a width that is known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gridlens::cpu {

/// Calls `action` with a zero of the unsigned type of 1, 2, 4 or 8 bytes.
[[gnu::always_inline]] inline auto with_unsigned(std::size_t bytes, auto&& action) {
    if (bytes == 4) return action(std::uint32_t{});
    if (bytes == 8) return action(std::uint64_t{});
    if (bytes == 2) return action(std::uint16_t{});
    return action(std::uint8_t{});
}

inline std::uint64_t read_unsigned(const std::byte* from, std::size_t bytes) {
    return with_unsigned(bytes, [&](auto value) -> std::uint64_t {
        std::memcpy(&value, from, sizeof value);
        return value;
    });
}

inline void write_unsigned(std::byte* to, std::size_t bytes, std::uint64_t value) {
    with_unsigned(bytes, [&](auto zero) {
        const auto narrowed = static_cast<decltype(zero)>(value);
        std::memcpy(to, &narrowed, sizeof narrowed);
    });
}

constexpr std::uint64_t low_bytes(std::uint64_t value, std::size_t bytes) {
    return value & ~std::uint64_t{0} >> (64 - 8 * bytes);
}

} // namespace gridlens::cpu
