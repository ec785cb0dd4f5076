// Makes edits as the file's author would: with no needless parentheses, and in its own layout.
#pragma once

#include "core/source/code.hpp"

namespace gridlens::source {

/// The text of an expression, and how tightly it holds together.
struct Spelling {
    std::string text;
    int precedence = tightest;
};

inline Spelling spelling_of(const Node& node) {
    return {std::string(node.text), precedence_of(node)};
}

Spelling operation(const Spelling& left, std::string_view word, const Spelling& right);

/// Adds or drops parentheses as the node's place calls for.
Edit replacing(const Node& node, const Spelling& with);

// These take a statement of a block. One that has its lines to itself gets or loses whole lines.

Edit inserting_before(const Code& code, const Node& statement, std::string_view text);
Edit inserting_after(const Code& code, const Node& statement, std::string_view text);
Edit removing(const Code& code, const Node& statement);

} // namespace gridlens::source
