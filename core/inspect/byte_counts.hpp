// How often each byte of a value counts towards a result, as moves and arithmetic pass that on.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace gridlens::inspect {

class ByteCounts {
public:
    static constexpr std::size_t max_bytes = 8;

    /// Each of `bytes` bytes from `first` on counts so often, and no other does.
    static ByteCounts each(std::int32_t count, std::size_t first, std::size_t bytes) {
        ByteCounts made;
        std::fill_n(made.counts_.begin() + first, bytes, count);
        return made;
    }

    static ByteCounts once(std::size_t bytes) { return each(1, 0, bytes); }

    /// The highest count among `bytes` bytes from `first` on.
    [[nodiscard]] std::int32_t most(std::size_t first = 0, std::size_t bytes = max_bytes) const {
        return *std::max_element(counts_.begin() + first, counts_.begin() + first + bytes);
    }

    /// Only `bytes` bytes from `first` on, which then start at `to`.
    [[nodiscard]] ByteCounts part(std::size_t first, std::size_t bytes, std::size_t to = 0) const {
        ByteCounts made;
        std::copy_n(counts_.begin() + first, bytes, made.counts_.begin() + to);
        return made;
    }

    /// For the operands of arithmetic, where all the bytes of a number go into each of the result.
    [[nodiscard]] ByteCounts mixed(std::size_t number_bytes = max_bytes) const {
        ByteCounts made;
        for (std::size_t first = 0; first < max_bytes; first += number_bytes)
            std::fill_n(made.counts_.begin() + first, number_bytes, most(first, number_bytes));
        return made;
    }

    void clear(std::size_t first, std::size_t bytes) {
        std::fill_n(counts_.begin() + first, bytes, 0);
    }

    ByteCounts& operator+=(const ByteCounts& more) {
        for (std::size_t byte = 0; byte < max_bytes; ++byte)
            counts_[byte] = std::min(counts_[byte] + more.counts_[byte], max_count);
        return *this;
    }

private:
    static constexpr std::int32_t max_count = 1'000'000;

    std::array<std::int32_t, max_bytes> counts_{};
};

} // namespace gridlens::inspect
