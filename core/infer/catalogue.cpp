#include "core/infer/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridlens::infer {

std::string Operation::input_dimensions() const { return fmt::to_string(fmt::join(inputs, "")); }

std::string Operation::roles() const {
    std::string used = "LMNK";
    std::erase_if(used,
                  [&](char role) { return input_dimensions().find(role) == std::string::npos; });
    return used;
}

std::span<const Operation> operations() {
    static const std::vector<Operation> all{
        {"a matrix product", "mul gemm mm prod", {"MK", "KN"}, "MN", "[i,j]", "$0[i,k] * $1[k,j]"},
        {"a matrix product in column order",
         "mul gemm mm prod",
         {"MK", "KN"},
         "MN",
         "[i,j]",
         "$0[i,k] * $1[k,j]",
         Order::column},
        {"a batch of matrix products",
         "batch bmm",
         {"LMK", "LKN"},
         "LMN",
         "[b,i,j]",
         "$0[b,i,k] * $1[b,k,j]"},
        {"a matrix-vector product", "gemv matvec mv", {"MK", "K"}, "M", "[i]", "$0[i,k] * $1[k]"},
        {"a sum of vectors", "add axpy", {"N", "N"}, "N", "[i]", "$0[i] + $1[i]"},
        {"a sum of matrices", "add", {"MN", "MN"}, "MN", "[i,j]", "$0[i,j] + $1[i,j]"},
        {"a number added to each row", "bias", {"MN", "M"}, "MN", "[i,j]", "$0[i,j] + $1[i]"},
        {"a number added to each column", "bias", {"MN", "N"}, "MN", "[i,j]", "$0[i,j] + $1[j]"},
        {"a difference of vectors", "sub", {"N", "N"}, "N", "[i]", "$0[i] - $1[i]"},
        {"a product cell by cell", "", {"N", "N"}, "N", "[i]", "$0[i] * $1[i]"},
        {"a dot product", "dot", {"N", "N"}, "1", "[0]", "$0[k] * $1[k]"},
        {"a copy of a vector", "copy", {"N"}, "N", "[i]", "$0[i]"},
        {"a copy of a matrix", "copy", {"MN"}, "MN", "[i,j]", "$0[i,j]"},
        {"a transpose", "transp", {"MN"}, "NM", "[j,i]", "$0[i,j]"},
        {"a batch of transposes", "", {"LMN"}, "LNM", "[b,j,i]", "$0[b,i,j]"},
        {"an update of a vector", "axpy", {"N"}, "N", "[i]", "$0[i] + $o[i]"},
        {"the sum of each row", "rowsum row_sum", {"MN"}, "M", "[i]", "$0[i,k]"},
        {"the sum of each column", "colsum col_sum", {"MN"}, "N", "[j]", "$0[k,j]"},
        {"the sum of a vector", "reduc total", {"N"}, "1", "[0]", "$0[k]"},
    };
    return all;
}

} // namespace gridlens::infer
