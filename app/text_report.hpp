// A result as people read it: the verdict, then why, then what was seen.
#pragma once

#include <string>

#include "app/result.hpp"
#include "app/text.hpp"

namespace gridlens::app {

void add_report(Text& text, const Result& result);

/// "PASS ", "FAIL ", "ERROR" or "UNCHECKED", in its colour. If `wide`, all take the room of the
/// last.
void add_verdict(Text& text, Verdict verdict, bool wide = false);

/// A few words for a table: the kinds of finding, or the start of the error.
std::string headline(const Result& result);

} // namespace gridlens::app
