#include "core/case/launch_line.hpp"

#include "core/base/text.hpp"
#include "core/case/expression.hpp"

namespace gridlens {
namespace {

/// `<<<` or `>>>`. Some editors put spaces inside them.
bool accept_triple(Tokens& tokens, std::string_view bracket) {
    for (const std::size_t ahead : {0, 1, 2})
        if (tokens.peek(ahead).text != bracket) return false;
    tokens.rewind(tokens.position() + 3);
    return true;
}

/// These may be types, so only their brackets are understood here; nvcc judges the rest.
std::vector<std::string> template_arguments(Tokens& tokens) {
    std::vector<std::string> arguments;
    if (tokens.accept(">")) return arguments;
    do {
        const std::size_t first = tokens.position();
        for (int parentheses = 0, angles = 0;; tokens.take()) {
            const std::string_view next = tokens.peek().text;
            if (parentheses == 0 && angles == 0 && (next == "," || next == ">")) break;
            if (tokens.at_end() || next == ";" || next == "{" || (next == ")" && parentheses == 0))
                throw tokens.expected("the `>` that ends the template arguments");
            if (next == "(" || next == ")") parentheses += next == "(" ? 1 : -1;
            if (parentheses > 0) continue;
            if (next == "<" && tokens.peek(1).text == "<")
                tokens.take();
            else if (next == "<" || next == ">")
                angles += next == "<" ? 1 : -1;
        }
        if (tokens.position() == first) throw tokens.expected("a template argument");
        arguments.push_back(tokens.text_since(first));
    } while (tokens.accept(","));
    tokens.expect(">");
    return arguments;
}

std::string expression_text(Tokens& tokens) {
    const std::size_t first = tokens.position();
    parse_expression(tokens);
    return tokens.text_since(first);
}

std::vector<std::string> extent_texts(Tokens& tokens) {
    const bool named = tokens.accept("dim3");
    const std::string_view closer = tokens.peek().text == "{" ? "}" : ")";
    if (!named && closer == ")") return {expression_text(tokens)};
    tokens.expect(closer == "}" ? "{" : "(");
    std::vector<std::string> extents;
    do {
        extents.push_back(expression_text(tokens));
    } while (extents.size() < 3 && tokens.accept(","));
    tokens.expect(closer);
    return extents;
}

void take_configuration(Tokens& tokens, LaunchLine& parts) {
    if (!accept_triple(tokens, "<")) throw tokens.expected("`<<<grid, block>>>` or `(`");
    parts.grid = extent_texts(tokens);
    if (!tokens.accept(",")) throw tokens.expected("`,` and the block's size");
    parts.block = extent_texts(tokens);
    if (tokens.accept(",")) parts.shared_bytes = expression_text(tokens);
    if (tokens.accept(",")) parse_expression(tokens); // a stream changes nothing for one launch
    if (!accept_triple(tokens, ">")) throw tokens.expected("`>>>`");
}

std::string dim3_text(const std::vector<std::string>& extents) {
    return extents.size() == 1 ? extents[0] : "dim3(" + joined(extents) + ")";
}

} // namespace

LaunchLine parse_launch_line(const Phrase& line) {
    Tokens tokens(line);
    LaunchLine parts;
    parts.kernel = tokens.name("the name of a kernel or a function");
    if (tokens.peek(1).text != "<" && tokens.accept("<"))
        parts.template_arguments = template_arguments(tokens);
    if (tokens.peek().text != "(") take_configuration(tokens, parts);
    tokens.expect("(");
    while (!tokens.accept(")")) {
        if (!parts.arguments.empty() && !tokens.accept(",")) throw tokens.expected("`,` or `)`");
        parts.arguments.push_back(expression_text(tokens));
    }
    tokens.accept(";");
    tokens.expect_end();
    return parts;
}

std::string to_string(const LaunchLine& line) {
    std::string text = line.kernel;
    if (!line.template_arguments.empty()) text += "<" + joined(line.template_arguments) + ">";
    if (line.calls_host_function()) return text + "(" + joined(line.arguments) + ")";
    text += "<<<" + dim3_text(line.grid) + ", " + dim3_text(line.block);
    if (!line.shared_bytes.empty()) text += ", " + line.shared_bytes;
    return text + ">>>(" + joined(line.arguments) + ")";
}

} // namespace gridlens
