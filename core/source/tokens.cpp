#include "core/source/tokens.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace gridlens::source {
namespace {

constexpr auto long_symbols = std::to_array<std::string_view>(
    {"<<<", ">>>", "<<=", ">>=", "...", "::", "->", "++", "--", "<<", ">>", "<=", ">=",
     "==",  "!=",  "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
    return letter == '_' || (letter & 0x80) != 0 || std::isalnum(letter) != 0;
}

std::size_t length_through(std::string_view text, std::string_view closer, std::size_t from) {
    const std::size_t at = text.find(closer, from);
    return at == std::string_view::npos ? text.size() : at + closer.size();
}

/// Of what separates tokens, but for a line break. Zero at a token.
std::size_t gap_length(std::string_view text) {
    if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
    if (text.starts_with("/*")) return length_through(text, "*/", 2);
    for (const std::string_view gap : {"\\\n", "\\\r\n", "\xEF\xBB\xBF"})
        if (text.starts_with(gap)) return gap.size();
    return static_cast<unsigned char>(text[0]) <= ' ' ? 1 : 0;
}

std::size_t quoted_length(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != text[0] && text[at] != '\n')
        at += text[at] == '\\' ? 2 : 1;
    return at < text.size() && text[at] == text[0] ? at + 1 : 1;
}

std::size_t number_length(std::string_view text) {
    const std::string_view exponents = text.starts_with("0x") ? "pP" : "eE";
    std::size_t at = 1;
    while (at < text.size() && (is_in_name(text[at]) || text[at] == '.' || text[at] == '\'' ||
                                ((text[at] == '+' || text[at] == '-') &&
                                 exponents.find(text[at - 1]) != std::string_view::npos)))
        ++at;
    return at;
}

Token token_at(std::string_view text) {
    using enum Token::Kind;
    if (text.starts_with("R\"")) {
        const std::string closer = ")" + std::string(text.substr(2, text.find('(') - 2)) + '"';
        return {quoted, text.substr(0, length_through(text, closer, 2))};
    }
    if (text[0] == '"' || text[0] == '\'') return {quoted, text.substr(0, quoted_length(text))};
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
        return {number, text.substr(0, number_length(text))};
    if (is_in_name(text[0]))
        return {name, {text.begin(), std::ranges::find_if_not(text, is_in_name)}};
    for (const std::string_view known : long_symbols)
        if (text.starts_with(known)) return {symbol, text.substr(0, known.size())};
    return {symbol, text.substr(0, 1)};
}

} // namespace

std::vector<Token> tokenize(std::string_view text) {
    std::vector<Token> tokens;
    for (bool fresh_line = true; !text.empty();) {
        std::size_t length = gap_length(text);
        if (length == 0) {
            tokens.push_back(token_at(text));
            tokens.back().starts_line = fresh_line;
            length = tokens.back().text.size();
            fresh_line = false;
        }
        fresh_line |= text[0] == '\n';
        text.remove_prefix(length);
    }
    return tokens;
}

std::string without_layout(std::string_view text) {
    std::string bare;
    for (const Token& token : tokenize(text)) bare.append(token.text) += ' ';
    return bare;
}

} // namespace gridlens::source
