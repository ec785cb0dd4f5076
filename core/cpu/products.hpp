// What a tensor core computes, to the last bit of an H100's results.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cpu/operation.hpp"
#include "core/ptx/fragments.hpp"

namespace gridlens::cpu {

/// One register of each lane of a warp.
using WarpValues = Meeting::Values;

class Multiplier {
public:
    Multiplier(const ptx::Instruction& instruction, const ptx::Product& product);

    /// `sources` are the registers of A, B and C, and `results` those of D.
    void run(std::span<const WarpValues> sources, std::span<WarpValues> results) const;

private:
    /// A matrix in row order, with the bits of each element.
    using Matrix = std::array<std::uint64_t, 512>;

    /// Where in a warp's registers each cell of a matrix lies.
    struct Spread {
        explicit Spread(const ptx::Fragment& fragment);
        void gather(std::span<const WarpValues> from, Matrix& matrix) const;
        void scatter(const Matrix& matrix, std::span<WarpValues> to) const;

        struct Seat {
            std::uint8_t reg, lane, shift;
        };
        std::vector<Seat> seats;
        std::size_t registers;
        std::uint64_t mask;
    };

    // Each turns `sums` from C into D.
    void add_fused(const Matrix& a, const Matrix& b, Matrix& sums) const;
    void add_whole(const Matrix& a, const Matrix& b, Matrix& sums) const;
    void add_doubles(const Matrix& a, const Matrix& b, Matrix& sums) const;
    void add_floats(const Matrix& a, const Matrix& b, Matrix& sums) const;

    ptx::Product product_;
    Spread a_, b_, c_, d_;
    std::size_t rows_, columns_, depth_;
    std::size_t fused_depth_; ///< how many products are added at once
    Mode mode_;
    decltype(&Multiplier::add_fused) add_;
};

} // namespace gridlens::cpu
