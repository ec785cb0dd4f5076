// The words for what is legal but odd in a run, and for what could not be checked.
#pragma once

#include <string>
#include <vector>

#include "core/check/words.hpp"
#include "core/oracle/tolerance.hpp"

namespace gridlens {

inline constexpr std::string_view optimized_note =
    "The kernel is too large to follow as written, so it ran as nvcc optimizes it. Accesses that "
    "nvcc drops, such as unused loads and those of local arrays, were not checked.";

inline constexpr std::string_view unfinished_note =
    "The kernel did not finish, so its result was not judged.";
inline constexpr std::string_view no_stores_words =
    "The kernel stored nothing, so there is no result to judge.";

std::vector<std::string> notes_for(const Trace& trace);

/// For a buffer that nothing says must be written whole.
std::string partly_written_note(const Buffer& buffer, const CellResults& cells);

/// For results of which nothing says what they should hold.
std::string unjudged_words(std::vector<std::string> names, std::string_view remedy);

/// Why some cells are unchecked although there are expected values.
std::vector<std::string> undecided_words(const Buffer& buffer, const CellResults& cells,
                                         const Expected& expected, const Tolerance& tolerance);

/// Nothing unless all wrong cells of `content` are nearly right.
std::optional<std::string> near_miss_note(const Buffer& buffer, std::span<const std::byte> content,
                                          const CellResults& cells, const Tolerance& tolerance);

/// Nothing unless an input that was read lies by columns and the result by rows, which the indices
/// of a kernel with wrong values may well overlook.
std::optional<std::string> other_order_note(const Launch& launch, const Trace& trace,
                                            std::size_t result);

std::string unmet_requirement_note(std::string_view requirement);

} // namespace gridlens
