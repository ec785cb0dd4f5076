// The corrections that are worth trying on a kernel, by how often people make the slip they undo.
#pragma once

#include <vector>

#include "core/infer/edits/edit.hpp"

namespace gridlens::infer::edits {

/// Corrections of about the same likelihood.
using Tier = std::vector<Correction>;

bool tests_loop(const CodeMap& code, CodeIndex test);

/// One size for another, x for y, `<` for `<=`, a division rounded down.
Tier likely_corrections(const CodeMap& code);

/// Two sizes that each stand for another.
Tier size_pairs(const CodeMap& code);

/// All the rest, the more likely tiers first.
std::vector<Tier> other_corrections(const CodeMap& code);

} // namespace gridlens::infer::edits
