// Which lane holds which element of a matrix, for every instruction that a whole warp executes as
// one. The engines, the dataflow and the pictures all read these tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ptx/program.hpp"
#include "core/trace/layout.hpp"

namespace gridlens::ptx {

/// A matrix that is spread over the registers of a warp. A lane's elements are numbered as in
/// `fragment.x[]`: from the low bytes of its first register on.
struct Fragment {
    static constexpr int lanes = 32;
    static constexpr std::size_t lane_bits = 5;

    struct Holder {
        int lane = 0;
        int element = 0;
    };

    std::string type; ///< of an element, as in PTX: "f16"
    /// How far each bit of the lane's number moves the cell, and then each bit of the element's. A
    /// step of zero makes copies, as in a `wmma` fragment of halves.
    std::vector<Cell> steps;

    [[nodiscard]] Cell at(int lane, int element) const;
    /// Of several copies, the first.
    [[nodiscard]] Holder holder_of(Cell cell) const;

    [[nodiscard]] std::int64_t rows() const;
    [[nodiscard]] std::int64_t columns() const;
    /// Of one lane.
    [[nodiscard]] int elements() const { return 1 << (steps.size() - lane_bits); }
    [[nodiscard]] int element_bytes() const { return bits_of(type) / 8; }
    [[nodiscard]] int register_bytes() const { return std::max(element_bytes(), 4); }
    [[nodiscard]] int elements_in_register() const { return register_bytes() / element_bytes(); }
    [[nodiscard]] int registers() const { return elements() / elements_in_register(); }
};

/// D = A B + C. The instruction's results are D's registers, and its sources A's, B's and C's.
struct Product {
    Fragment a, b, c, d;
    /// `mma.m8n8k4` on halves is four products. Each fragment has their matrices one below another.
    int count = 1;

    [[nodiscard]] std::int64_t depth() const { return a.columns(); }
    /// The row of B that column `k` of this row of A is multiplied with.
    [[nodiscard]] std::int64_t row_of_b(std::int64_t row, std::int64_t k) const {
        return row / (a.rows() / count) * depth() + k;
    }
};

/// Nothing unless it is a dense `mma` or `wmma.mma` of a shape and types that gridlens knows.
std::optional<Product> product_of(const Instruction& instruction);

/// The 8 by 8 matrix of `movmatrix`, whose cell (r, c) goes to (c, r).
const Fragment& square_fragment();

/// How `ldmatrix`, `stmatrix`, `wmma.load` or `wmma.store` moves a fragment. The matrix lies in
/// memory as lines, which are its rows or its columns.
struct Transfer {
    /// For `ldmatrix` and `stmatrix` it has eight columns, and lane r gives the address of row r.
    Fragment fragment;
    bool stores = false;
    bool lanes_give_lines = false; ///< otherwise all lanes give one pointer and one stride
    Order order = Order::row;

    /// What each lane touches, as the line and the place in it. It has no copies.
    Fragment touched;
    /// Each register of `touched` passes through `movmatrix`, as it does in a GPU.
    bool transposes = false;
    int access_elements = 1; ///< so many of a lane's lie side by side, and move together
    int pointer_alignment_bytes = 0;
    int stride_alignment_bytes = 0;

    [[nodiscard]] int accesses() const { return touched.elements() / access_elements; }
    [[nodiscard]] int access_bytes() const { return access_elements * touched.element_bytes(); }
    [[nodiscard]] Cell start_of(int lane, int access) const {
        return touched.at(lane, access * access_elements);
    }
};

/// Nothing unless it is a `locate` of a form that gridlens knows.
std::optional<Transfer> transfer_of(const Instruction& instruction);

/// What the user knows a warp-wide instruction as: "ldmatrix", "load_matrix_sync".
std::string_view common_name(const Instruction& instruction);

} // namespace gridlens::ptx
