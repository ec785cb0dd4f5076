// Among thousands of changes some pass by doing less, though nobody would have written them.
#pragma once

#include "core/diagnose/corrections.hpp"
#include "core/diagnose/lexicon.hpp"

namespace gridlens::diagnose {

void drop_far_fetched(const Lexicon& words, Tier& tier);

} // namespace gridlens::diagnose
