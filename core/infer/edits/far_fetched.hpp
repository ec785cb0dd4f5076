// Among thousands of changes some pass by doing less, though nobody would have written them.
#pragma once

#include "core/infer/edits/corrections.hpp"
#include "core/infer/edits/lexicon.hpp"

namespace gridlens::infer::edits {

void drop_far_fetched(const Lexicon& words, Tier& tier);

} // namespace gridlens::infer::edits
