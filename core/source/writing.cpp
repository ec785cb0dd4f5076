#include "core/source/writing.hpp"

#include "core/base/text.hpp"

namespace gridlens::source {
namespace {

std::string enclosed_below(int precedence, const Spelling& spelling) {
    return spelling.precedence < precedence ? "(" + spelling.text + ")" : spelling.text;
}

/// How tightly whatever stands in the node's place must bind.
int precedence_due(const Node& node) {
    const Node& parent = *node.parent;
    if (parent.is(Kind::binary)) return precedence_of(parent) + (parent.parts[1] == &node ? 1 : 0);
    if (parent.is(Kind::unary) || (parent.is(Kind::cast) && parent.text.starts_with('(')))
        return tightest - 1;
    if (node.is_part(0, Kind::choice)) return precedence_of("||");
    return node.is_part(0, Kind::index) || parent.is(Kind::member) ? tightest : 0;
}

bool has_lines_to_itself(std::string_view statement, std::string_view lines) {
    return tokenize({lines.begin(), statement.begin()}).empty() &&
           tokenize({statement.end(), lines.end()}).empty() && lines.ends_with('\n');
}

/// `text` as a line like the first of `lines`.
std::string line_like(std::string_view lines, std::string_view text) {
    return std::string(lines.substr(0, lines.find_first_not_of(" \t")))
        .append(text)
        .append(lines.ends_with("\r\n") ? "\r\n" : "\n");
}

} // namespace

Spelling operation(const Spelling& left, std::string_view word, const Spelling& right) {
    const int binds = precedence_of(word);
    const bool associates = is_one_of(word, "+", "&&", "||");
    return {enclosed_below(binds, left) + " " + std::string(word) + " " +
                enclosed_below(associates ? binds : binds + 1, right),
            binds};
}

Edit replacing(const Node& node, const Spelling& with) {
    // Parentheses round a lone name are a macro's, and stay.
    if (node.parent->is(Kind::group) && with.precedence == tightest && !node.parts.empty() &&
        !node.is(Kind::member) && node.parent->parent->is(Kind::binary))
        return {node.parent->text, with.text};
    const bool continues_sum = node.parent->is_operation("+", "&&", "||") &&
                               with.precedence == precedence_of(*node.parent);
    return {node.text, continues_sum ? with.text : enclosed_below(precedence_due(node), with)};
}

Edit inserting_before(const Code& code, const Node& statement, std::string_view text) {
    const std::string_view lines = code.lines_around(statement.text);
    if (!has_lines_to_itself(statement.text, lines))
        return {start_of(statement.text), std::string(text) + " "};
    // A pragma and a comment belong to the statement below them.
    std::string_view top = lines;
    while (top.begin() != code.file_of(top).text.begin()) {
        const std::string_view above = code.lines_around({top.begin() - 1, 0});
        if (!trimmed(above).starts_with("#pragma") && !trimmed(above).starts_with("//")) break;
        top = above;
    }
    return {start_of(top), line_like(lines, text)};
}

Edit inserting_after(const Code& code, const Node& statement, std::string_view text) {
    const std::string_view lines = code.lines_around(statement.text);
    if (!has_lines_to_itself(statement.text, lines))
        return {end_of(statement.text), " " + std::string(text)};
    return {end_of(lines), line_like(lines, text)};
}

Edit removing(const Code& code, const Node& statement) {
    const std::string_view lines = code.lines_around(statement.text);
    if (trimmed(lines) == statement.text) return {lines, ""};
    const std::string_view rest(statement.text.end(), lines.end());
    return {through(statement.text, rest.substr(0, rest.starts_with(' ') ? 1 : 0)), ""};
}

} // namespace gridlens::source
