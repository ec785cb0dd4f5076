// Index arithmetic of every kind that the CPU engine does for one lane only. Both indices.cu and its
// test run it. Its four `numbers` make it overflow only where that is defined.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
__device__
#endif
inline unsigned digest_of_indices(unsigned x, unsigned y, unsigned block,
                                                  const int* numbers) {
    const auto start = static_cast<unsigned>(numbers[0]);
    const auto scale = static_cast<unsigned>(numbers[1]);
    const auto stride = static_cast<unsigned>(numbers[2]);
    const int limit = numbers[3];
    std::uint64_t digest = 0;
    const auto take = [&digest](std::uint64_t value) {
        digest = (digest ^ value ^ digest >> 29) * 0x9E3779B97F4A7C15;
    };
    unsigned carried = start + y * scale - x;
    for (unsigned turn = 0; turn < 12; ++turn, carried += stride) {
        const unsigned index = start + (block * 8 + y) * scale + x + turn * stride;
        take(index);
        take(static_cast<std::uint64_t>(std::int64_t{static_cast<int>(index)} * 4 + 64));
        take(std::uint64_t{carried} * scale);
        take(static_cast<int>(index) < limit ? 1 : 2);
        take(static_cast<unsigned>(limit) >= carried ? 1 : 2);
        take(index * (turn / 6 + 1));
        take(index * carried);
        take(index << (block / 4));
        take((start + block / 4) << (x % 8));
        take(index / 7 + x / 4 + (x ^ y) + (carried >> 3) + (index & 48));
        if (y + block % 3 > 4) carried += x;
        if (turn == 8 && block % 4 == 3 && x > y) break;
    }
    return static_cast<unsigned>(digest >> 32);
}
