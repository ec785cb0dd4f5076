// How the source spells the size of a copy. The number alone is the same for half of an array of
// doubles as for all of it counted in floats.
#pragma once

#include <optional>
#include <string>

#include "core/check/run.hpp"

namespace gridlens::host {

/// The operand of the sizeof in the third argument of `call` on that line, or in the last
/// definition of a name in that argument. Nothing if there is none, or the source cannot be read.
std::optional<std::string> sizeof_in_copy(const SourceLine& where, const std::string& call);

} // namespace gridlens::host
