// The operations that gridlens can guess at, for a draft and for a captured launch alike.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/layout.hpp"

namespace gridlens::infer {

/// Shapes are spelled with one letter for each dimension: a role, which is L for a batch, M, N or
/// K.
struct Operation {
    std::string_view name;
    std::string_view hints; ///< pieces of a kernel's name
    std::vector<std::string_view> inputs;
    std::string_view output;
    /// The formula, with $0 and $1 for the inputs and $o for the output.
    std::string_view left, right;
    Order order = Order::row;

    [[nodiscard]] std::string input_dimensions() const;
    [[nodiscard]] std::string roles() const;

    [[nodiscard]] bool is_batched() const { return output.starts_with('L'); }
    [[nodiscard]] bool is_matrix_product() const { return roles().ends_with("MNK"); }
    [[nodiscard]] bool is_vector_product() const { return roles() == "MK"; }
    [[nodiscard]] bool is_cellwise() const {
        return std::ranges::count(inputs, output) == std::ssize(inputs);
    }
    [[nodiscard]] bool subtracts() const { return right.find('-') != std::string_view::npos; }
    [[nodiscard]] bool updates() const { return right.find("$o") != std::string_view::npos; }
};

/// The commonest first.
std::span<const Operation> operations();

} // namespace gridlens::infer
