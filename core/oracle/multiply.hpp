// The matrix product that a formula is evaluated with.
#pragma once

#include <cstdint>

namespace gridlens {

/// result (rows x columns) += left (rows x depth) * right (depth x columns), all in row order.
template <typename T>
struct Multiplication {
    const T* left = nullptr;
    const T* right = nullptr;
    T* result = nullptr;
    std::int64_t rows = 0, columns = 0, depth = 0;
};

/// These run on the calling thread.
void add_product(const Multiplication<double>& job);
void add_product(const Multiplication<std::uint64_t>& job);

} // namespace gridlens
