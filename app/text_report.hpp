// A result as people read it: the verdict, then what was seen, then why.
#pragma once

#include <string>

#include "app/result.hpp"
#include "app/text.hpp"

namespace gridlens::app {

/// The two halves of a report. The first is known before the search for a cause begins.
void add_findings(Text& text, const Result& result);
void add_explanation(Text& text, const Result& result);

/// "PASS ", "FAIL ", "ERROR" or "UNCHECKED", in its colour. If `wide`, all take the room of the
/// last.
void add_verdict(Text& text, Verdict verdict, bool wide = false);

/// A few words for a table: the kinds of finding, or the start of the error.
std::string headline(const Result& result);

} // namespace gridlens::app
