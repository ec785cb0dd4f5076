// A verdict in words, for the status line, the title, captions and the clipboard alike.
#pragma once

#include <string>

#include "core/check.hpp"

namespace gridlens {

enum class Tone : std::uint8_t { neutral, good, bad, broken, unchecked };

/// How things stand, in a few words and in a line.
struct Status {
    Tone tone = Tone::neutral;
    std::string headline;
    std::string detail;

    /// "2 findings: 208 right, 169 unwritten"
    [[nodiscard]] std::string line() const {
        return detail.empty() ? headline : headline + ": " + detail;
    }
};

/// Of the whole, whichever launch is shown.
Status status_of(const Checked& checked);

/// Of one launch in a list. It is neutral if it only does a part of the work.
Status status_of(const Report& report);

/// "launch 2, flip", or what stands for the host's results.
std::string launch_words(const Execution& execution, std::size_t launch);

/// What a pass vouches for.
std::string pass_words(const Execution& execution);

/// The verdict, the causes, the findings and the notes, as plain text.
std::string report_words(const Checked& checked);

} // namespace gridlens
