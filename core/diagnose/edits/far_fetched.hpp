// Among thousands of changes some pass by doing less, though nobody would have written them.
#pragma once

#include "core/diagnose/edits/corrections.hpp"
#include "core/diagnose/edits/lexicon.hpp"

namespace gridlens::diagnose {

void drop_far_fetched(const Lexicon& words, Tier& tier);

} // namespace gridlens::diagnose
