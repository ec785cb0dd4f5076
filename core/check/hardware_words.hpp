// The messages of findings about tensor cores, asynchronous copies and mbarriers.
#pragma once

#include <optional>
#include <string>

#include "core/check/words.hpp"

namespace gridlens {

/// Nothing unless the fault is one of a warp-wide instruction or an mbarrier itself. `place` names
/// where its example landed, if that is in some memory.
std::optional<std::string> hardware_message(const Finding& finding, const Evidence& evidence,
                                            const std::string& place);

/// For a race with an asynchronous copy: which wait there was, and why it is not enough.
std::string copy_words(const Finding& finding, const Evidence& evidence, const CopyState& copy);

} // namespace gridlens
