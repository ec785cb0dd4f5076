// A Program's arithmetic as C++ again, in the user's own names. Constants have become numbers.
#pragma once

#include <string>

#include "core/ptx/code_map.hpp"

namespace gridlens::ptx {

/// Inside a device function, a value may have one name there and another in the kernel.
enum class Names : std::uint8_t { own, kernel };

/// "row", or "row * k + p" for a value that has no name. What cannot be told is "...".
std::string spell(const CodeMap& code, Use use, Names names = Names::own);

/// The same, in parentheses unless it can stand as a factor.
std::string spell_factor(const CodeMap& code, Use use, Names names = Names::own);

/// What the instruction computes, even if that has a name.
std::string spell_result(const CodeMap& code, CodeIndex at);

} // namespace gridlens::ptx
