// What one warp held and moved when it executed a product or a transfer of fragments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/ptx/fragments.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

/// A step that all lanes of the warp took part in.
struct WarpStep {
    std::size_t step = 0;
    int warp = 0;
};

bool has_whole_warp(const Step& step, int warp);

struct HeldMatrix {
    ptx::Fragment fragment;
    std::vector<double> values; ///< row by row; NaN if their type is not known

    [[nodiscard]] std::size_t index_of(Cell cell) const {
        return static_cast<std::size_t>(cell.row * fragment.columns() + cell.column);
    }
};

struct HeldProduct {
    HeldMatrix a, b, c, d;
};

/// The step must be a product.
HeldProduct held_product(const ptx::Program& program, const BlockLog& log, WarpStep at);

struct MovedMatrix {
    ptx::Transfer transfer;
    HeldMatrix held;
    std::vector<std::uint64_t> addresses; ///< of the elements, row by row
    std::vector<std::uint64_t> pointers;  ///< what each lane gave
};

/// The step must be a `locate`.
MovedMatrix moved_matrix(const ptx::Program& program, const BlockLog& log, WarpStep at);

} // namespace gridlens::inspect
