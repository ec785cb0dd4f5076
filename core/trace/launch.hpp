// One launch of a kernel with nothing left to evaluate: its shape, its arguments and its memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/layout.hpp"
#include "core/trace/shared_array.hpp"
#include "kernels/recorder/records.hpp"

namespace gridlens {

/// Wider than CUDA's dim3, so that a launch that a GPU would refuse can still be described.
struct Dim3 {
    std::int64_t x = 1, y = 1, z = 1;

    bool operator==(const Dim3&) const = default;

    [[nodiscard]] std::int64_t count() const { return x * y * z; }
    [[nodiscard]] Dim3 index_at(std::int64_t linear) const {
        return {linear % x, linear / x % y, linear / (x * y)};
    }
};

/// What each word of an undefined value holds.
using Junk = std::uint32_t;

constexpr std::byte byte_of_junk(Junk junk, std::size_t byte_offset) {
    return static_cast<std::byte>(junk >> byte_offset % 4 * 8);
}

struct Buffer {
    std::string name;
    Layout layout;
    SharedArray<std::byte> content; ///< before the launch: layout.size_bytes(), padding included
    /// For each element, 1 if it holds junk that nobody put there. Empty if none does.
    SharedArray<std::uint8_t> uninitialized;
    bool read_only = false; ///< the formula or the reference only reads it, so a store is a finding
    /// The user chose the content, so rounding gets the worst-case bound.
    bool given_values = false;
    bool output = false; ///< a result, of which every cell is due

    [[nodiscard]] bool is_uninitialized(std::int64_t element) const {
        return !uninitialized.empty() && uninitialized[static_cast<std::size_t>(element)] != 0;
    }
};

/// The pointer that the kernel gets for the start of buffer number `buffer`.
constexpr std::uint64_t buffer_address(std::size_t buffer) {
    return window_origin(first_buffer_window + static_cast<std::uint32_t>(buffer));
}

struct Launch {
    std::string kernel; ///< as the user writes it, with template arguments
    Dim3 grid;
    Dim3 block;
    std::int64_t dynamic_shared_bytes = 0;
    std::int64_t max_shared_bytes = 48 << 10; ///< static and dynamic; the host can ask for more
    int registers = 0;                        ///< for each thread; zero if they cannot be too many
    std::int64_t constant_bytes = 0;          ///< of the kernel's whole file
    std::vector<std::byte> arguments;         ///< laid out as ptx::Program::parameters says
    std::vector<Buffer> buffers;
    std::optional<std::size_t> output; ///< the result that pictures show, if there is one
    /// Content for __device__ and __constant__ variables, by symbol, in place of their
    /// initializers.
    std::map<std::string, std::vector<std::byte>> globals;

    [[nodiscard]] std::int64_t threads() const { return grid.count() * block.count(); }
    [[nodiscard]] Dim3 block_index(ThreadId id) const { return grid.index_at(id / block.count()); }
    [[nodiscard]] Dim3 thread_index(ThreadId id) const {
        return block.index_at(id % block.count());
    }
};

} // namespace gridlens
