// What a report may say of a case that is a draft, whose guesses no run has confirmed.
#pragma once

#include <string_view>

#include "core/check/execution.hpp"

namespace gridlens {

inline constexpr std::string_view unconfirmed_words =
    "This case is a draft, and no run has confirmed its guesses, so the mistake may be in the case "
    "and not in the kernel. Correct its shapes, launch and formula, and remove `guessed = true`.";

/// Turns the findings that a wrong guess would cause just as well into notes.
Execution with_guesses_doubted(Execution execution);

inline bool is_doubted(const Execution& execution) {
    return !execution.host.unjudged.empty() && execution.host.unjudged.front() == unconfirmed_words;
}

} // namespace gridlens
