// The matrix product that a formula is evaluated with.
#pragma once

#include <cstdint>

namespace gridlens {

/// result (rows x columns) = left (rows x depth) * right (depth x columns). All three are in row
/// order, and may be parts of larger matrices.
template <typename T>
struct Multiplication {
    const T* left = nullptr;
    const T* right = nullptr;
    T* result = nullptr;
    std::int64_t rows = 0, columns = 0, depth = 0;
    std::int64_t pitch_elements = 0; ///< of `right` and `result`; `left` is dense
};

/// These run on the calling thread.
void multiply(const Multiplication<double>& job);
void multiply(const Multiplication<std::uint64_t>& job);

} // namespace gridlens
