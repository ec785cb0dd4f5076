#include <algorithm>
#include <utility>

#include "core/source/parser.hpp"

namespace gridlens::source {
namespace {

bool has_word(std::string_view text, std::string_view word) {
    return std::ranges::count(tokenize(text), word, &Token::text) > 0;
}

bool is_declarator_mark(std::string_view word) {
    return is_one_of(word, "*", "&", "&&", "const", "__restrict__", "__restrict");
}

} // namespace

void Parser::declare(Node& declarator, Variable variable) {
    variable.declarator = &declarator;
    variable.scope = through(end_of(declarator.text), all_);
    declarator.variable = visible_.emplace_back(&syntax_.variables.emplace_back(variable));
}

void Parser::close_scope(std::size_t kept) {
    for (; visible_.size() > kept; visible_.pop_back())
        visible_.back()->scope = through(start_of(visible_.back()->scope), token(at_ - 1).text);
}

bool Parser::is_at_declaration() const {
    std::size_t next = past_type(at_);
    if (next == at_) return false;
    if (token(next).text == "(") // float (*rows)[4]
        return is_one_of(token(next + 1).text, "*", "&") && token(next + 4).text == "[";
    while (is_declarator_mark(token(next).text)) ++next;
    return is_name(next) && is_one_of(token(next + 1).text, "=", ";", ",", "[", "(", "{", ")", ":");
}

Node* Parser::declaration(Variable::Role role) {
    const std::size_t first = at_;
    at_ = past_type(at_);
    const std::string_view type = text_since(first);
    std::vector<Node*> declarators;
    do declarators.push_back(declarator(type, role));
    while (role != Variable::Role::parameter && accept(","));
    accept(";");
    return &make(Kind::declaration, first, type, declarators);
}

Node* Parser::declarator(std::string_view type, Variable::Role role) {
    const std::size_t first = at_;
    Variable variable{.role = role, .sort = sort_of_type(type)};
    const bool enclosed = accept("(");
    while (is_declarator_mark(peek())) variable.rank += take() == "*" ? 1 : 0;
    variable.name = take();
    if (enclosed) expect(")");
    std::vector<Node*> parts;
    for (; accept("["); expect("]"), ++variable.rank)
        parts.push_back(peek() == "]" ? nothing() : expression());
    if (accept("="))
        parts.push_back(expression());
    else
        parts.push_back(peek() == "(" ? list(")") : peek() == "{" ? list("}") : nothing());

    if (has_word(type, "auto") && variable.rank == 0) variable.sort = parts.back()->sort;
    if (variable.rank > 0) variable.element = std::exchange(variable.sort, Sort::pointer);
    variable.elements_writable = !has_word(type, "const") && !has_word(type, "constexpr");
    variable.writable =
        variable.rank == 0
            ? variable.elements_writable
            : parts.size() == 1 && !has_word(through(token(first).text, variable.name), "const");
    const auto is_constant = [](const Node* node) {
        return !node->is(Kind::name, Kind::nothing) ||
               (node->variable != nullptr && node->variable->role == Variable::Role::constant);
    };
    if (!variable.writable && variable.rank == 0 &&
        (has_word(type, "constexpr") || std::ranges::all_of(nodes_in(*parts.back()), is_constant)))
        variable.role = Variable::Role::constant;
    Node& node = make(Kind::declarator, first, variable.name, parts, variable.sort);
    declare(node, variable);
    return &node;
}

/// From the parameters on.
Node* Parser::function(std::size_t first, std::string_view name) {
    const std::size_t outer = visible_.size();
    const std::size_t after = past_brackets(at_);
    std::vector<Node*> parts;
    while (peek() != "{" && ++at_ < after) {
        if (is_at_declaration()) parts.push_back(declaration(Variable::Role::parameter));
        while (at_ + 1 < after && peek() != ",") at_ = std::max(at_ + 1, past_brackets(at_));
    }
    while (peek() != "{")
        if (is_one_of(take(), ";", "")) throw Lost{};
    parts.push_back(block());
    close_scope(outer);
    return &make(Kind::function, first, name, parts);
}

Node* Parser::block() {
    const std::size_t first = at_++;
    const std::size_t outer = visible_.size();
    std::vector<Node*> statements;
    while (!at_end() && !accept("}")) statements.push_back(statement());
    close_scope(outer);
    return &make(Kind::block, first, {}, statements);
}

void Parser::skip_statement() {
    while (!at_end() && peek() != "}" && !accept(";")) {
        const bool braces = peek() == "{";
        at_ = std::max(at_ + 1, past_brackets(at_));
        if (braces && peek() != ";") return;
    }
}

Node* Parser::statement() {
    const std::size_t first = at_;
    const std::size_t outer = visible_.size();
    try {
        const Level level(depth_);
        return known_statement();
    } catch (const Lost&) {
        close_scope(outer);
        at_ = first;
        skip_statement();
        return &make(Kind::action, first);
    }
}

Node* Parser::known_statement() {
    if (is_one_of(peek(), "case", "default"))
        while (!at_end() && take() != ":") {
        }
    const std::size_t first = at_;
    if (peek() == "{") return block();
    if (is_one_of(peek(), "for", "while", "do")) return loop();
    if (is_one_of(peek(), "using", "typedef")) throw Lost{};
    if (is_one_of(peek(), "if", "switch")) {
        const std::string_view word = take();
        accept("constexpr");
        expect("(");
        Node* test = expression();
        expect(")");
        Node* then = statement();
        return &make(Kind::branch, first, word,
                     {test, then, accept("else") ? statement() : nothing()});
    }
    if (is_one_of(peek(), "return", "break", "continue")) {
        const std::string_view word = take();
        Node* value = peek() == ";" ? nothing() : expression();
        expect(";");
        return &make(Kind::jump, first, word, {value});
    }
    if (is_one_of(peek(), "asm", "__asm__")) {
        while (is_name(at_)) ++at_;
        Node* operands = list(")");
        expect(";");
        return &make(Kind::action, first, {}, {operands});
    }
    return is_at_declaration() ? declaration(Variable::Role::local) : simple_statement(";");
}

Node* Parser::simple_statement(std::string_view closer) {
    const std::size_t first = at_;
    std::vector<Node*> parts;
    if (peek() != closer) do
            parts.push_back(expression());
        while (accept(","));
    if (closer == ";" && !at_end()) expect(";");
    return &make(Kind::action, first, {}, parts);
}

Node* Parser::loop() {
    const std::size_t first = at_;
    const std::size_t outer = visible_.size();
    const std::string_view word = take();
    Node* body = word == "do" ? statement() : nullptr;
    if (body != nullptr) expect("while");
    expect("(");
    Node* start = word == "for" ? known_statement() : nothing();
    accept(":");
    Node* test = peek() == ";" ? nothing() : expression();
    accept(";");
    Node* step = simple_statement(")");
    expect(")");
    if (body == nullptr)
        body = statement();
    else
        accept(";");
    close_scope(outer);
    return &make(Kind::loop, first, word, {start, test, step, body});
}

} // namespace gridlens::source
