// Splits C++ into tokens, as it is written: nothing is expanded, and directives stay.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gridlens::source {

struct Token {
    enum class Kind : std::uint8_t { end, name, number, quoted, symbol };

    Kind kind = Kind::end;
    std::string_view text;    ///< a part of the text that was split
    bool starts_line = false; ///< a line goes on past a backslash
};

/// Any text will do. Comments, blanks and a byte order mark are left out.
std::vector<Token> tokenize(std::string_view text);

/// The tokens alone, so that two texts that differ only in layout and comments are equal.
std::string without_layout(std::string_view text);

/// From the start of `first` to the end of `last`, which are parts of one text.
inline std::string_view through(std::string_view first, std::string_view last) {
    return {first.begin(), last.end()};
}

/// Whether `part` lies in `whole`, both being parts of one text.
inline bool lies_in(std::string_view part, std::string_view whole) {
    return part.begin() >= whole.begin() && part.end() <= whole.end();
}

inline std::string_view start_of(std::string_view text) { return text.substr(0, 0); }
inline std::string_view end_of(std::string_view text) { return text.substr(text.size()); }

template <typename... Words>
bool is_one_of(std::string_view word, Words... any) {
    return ((word == any) || ...);
}

} // namespace gridlens::source
