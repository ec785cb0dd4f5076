// Small changes to a kernel that are no change of one word: where a sum starts, which way round a
// tile is indexed, what type a sum has.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/infer/edits/code.hpp"

namespace gridlens::infer::edits {

/// A register to which a loop within another adds data, turn after turn.
struct Sum {
    Use use;
    std::vector<Loop> loops; ///< the innermost first
};

std::vector<Sum> sums_in(const CodeMap& code);

/// Where an outer loop sets the sum to zero before the innermost one starts.
std::optional<CodeIndex> reset_of(const CodeMap& code, const Sum& sum);

ptx::Program with_reset_outside(const CodeMap& code, const Sum& sum, CodeIndex reset);
ptx::Program with_reset_before(const CodeMap& code, const Sum& sum, Loop loop);

std::optional<std::size_t> region_of(const CodeMap& code, CodeIndex access);
std::vector<CodeIndex> accesses_in(const CodeMap& code, std::size_t region);

/// The access to a tile goes to [j][i] where it went to [i][j].
ptx::Program with_indices_exchanged(const CodeMap& code, CodeIndex access, std::size_t region);

struct Rewrite {
    CodeIndex at = 0;
    std::function<ptx::Program()> program;
};

/// All that apply. `code` must outlive them.
std::vector<Rewrite> rewrites_of(const CodeMap& code);

} // namespace gridlens::infer::edits
