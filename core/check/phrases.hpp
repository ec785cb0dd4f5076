// The turns of phrase that several causes share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/case/formula.hpp"
#include "core/check/report.hpp"

namespace gridlens {

/// "a", "a and b", "a, b and c". Repeats are left out.
std::string listed(std::vector<std::string> items);

/// "line 7", "lines 6 and 7"
std::string lines_words(std::span<const SourceLine> lines);

/// "line 7", with the file if it is not that of `from`.
std::string line_words(const SourceLine& where, const SourceLine& from);

/// "A[2][0..15] and B[3][1]". `cells` must be sorted. A long list ends in a count.
std::string cells_words(std::span<const Buffer> buffers, std::span<const BufferCell> cells);

/// "row" or "column": what lies contiguously.
std::string line_noun(const Layout& layout);

std::string capitalized(std::string text);

/// Adds to a cause's lines those that are new and known, as long as there is room.
void add_lines(Cause& cause, const std::vector<SourceLine>& lines);

} // namespace gridlens
