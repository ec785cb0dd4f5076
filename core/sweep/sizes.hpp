// What a case's own text says about its sizes: which may change, in what steps, and around what.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.hpp"

namespace gridlens {

/// The names and numbers in an expression, in order.
std::vector<std::string> tokens_of(std::string_view expression);
bool mentions(std::string_view expression, std::string_view token);
std::string with_token(std::string_view expression, std::string_view token, std::string_view other);

/// Null if the case has no such size.
const Size* find_size(const Case& of, std::string_view name);

/// Such a case cannot be judged at another shape.
bool has_expected_arrays(const Case& of);

/// The sizes that buffer shapes use and that can change without a new compile.
std::vector<std::string> free_sizes(const Case& of);

/// The numbers in an expression that could be the edge of a tile: its literals, and the sizes that
/// no buffer's shape uses. Ascending.
std::vector<std::int64_t> edges_in(const Case& of, std::string_view expression);

/// The least step by which `require` lets a size move away from its value in the case.
std::int64_t required_step(const Case& of, std::string_view size);

/// The work of a run grows as each free size to this power: 3 for a product of N by N matrices.
double work_exponent(const Case& of);

constexpr std::int64_t cdiv(std::int64_t value, std::int64_t step) {
    return (value + step - 1) / step;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
    return cdiv(value, step) * step;
}

} // namespace gridlens
