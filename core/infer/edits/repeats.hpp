// One slip is often made in several places, since code is copied: from x to y, or by a call.
#pragma once

#include "core/infer/edits/corrections.hpp"

namespace gridlens::infer::edits {

/// The tier, and beside each correction the same one made in all such places.
Tier with_repeats(const CodeMap& code, const Tier& tier);

} // namespace gridlens::infer::edits
