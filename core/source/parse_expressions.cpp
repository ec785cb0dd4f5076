#include <algorithm>
#include <ranges>

#include "core/source/parser.hpp"

namespace gridlens::source {
namespace {

bool is_qualifier(std::string_view word) {
    return is_one_of(word, "const", "constexpr", "static", "extern", "volatile", "register",
                     "inline", "struct", "typename", "__shared__", "__device__", "__constant__",
                     "__managed__", "__restrict__", "__restrict");
}

Sort sort_of_keyword(std::string_view word) {
    if (is_one_of(word, "float", "double", "half", "__half", "__nv_bfloat16", "nv_bfloat16"))
        return Sort::real;
    if (is_one_of(word, "int", "unsigned", "signed", "long", "short", "char", "uint", "size_t",
                  "ptrdiff_t") ||
        ((word.starts_with("int") || word.starts_with("uint")) && word.ends_with("_t")))
        return Sort::integer;
    return word == "bool" ? Sort::truth : Sort::other;
}

Sort sort_of_literal(const Token& literal) {
    if (literal.kind != Token::Kind::number) return Sort::other;
    const bool real = !literal.text.starts_with("0x") &&
                      literal.text.find_first_of(".eE") != std::string_view::npos;
    return real ? Sort::real : Sort::integer;
}

Sort common_sort(Sort left, Sort right) {
    for (const Sort sort : {Sort::pointer, Sort::real, Sort::other})
        if (left == sort || right == sort) return sort;
    return Sort::integer;
}

} // namespace

Node& Parser::make(Kind kind, std::size_t first, std::string_view word,
                   const std::vector<Node*>& parts, Sort sort) {
    Node& node = syntax_.nodes.emplace_back(
        Node{kind, text_since(first), word, {parts.begin(), parts.end()}, sort});
    for (Node* part : parts) part->parent = &node;
    return node;
}

std::size_t Parser::past_brackets(std::size_t at) const {
    if (!is_one_of(token(at).text, "(", "[", "{")) return at;
    for (int open = 0; token(at).kind != Token::Kind::end;) {
        const std::string_view word = token(at++).text;
        if (is_one_of(word, "(", "[", "{")) ++open;
        if (is_one_of(word, ")", "]", "}") && --open == 0) break;
    }
    return at;
}

std::size_t Parser::past_angles(std::size_t at) const {
    std::size_t open = 0;
    for (std::size_t next = at; token(at).text == "<";
         next = std::max(next + 1, past_brackets(next))) {
        const std::string_view word = token(next).text;
        if (is_one_of(word, "", ";", "{", "}", ")", "]", "&&", "||", "?")) break;
        if (word == "<") ++open;
        if (!is_one_of(word, ">", ">>", ">>>")) continue;
        if (word.size() >= open) return next + 1;
        open -= word.size();
    }
    return at;
}

std::size_t Parser::past_type(std::size_t at) const {
    bool has_base = false;
    std::size_t next = at;
    while (is_name(next)) {
        const std::string_view word = token(next).text;
        if (is_qualifier(word) || is_one_of(word, "__align__", "alignas", "__attribute__")) {
            next = is_qualifier(word) ? next + 1 : past_brackets(next + 1);
        } else if (is_one_of(word, "int", "unsigned", "signed", "long", "short", "char")) {
            has_base = true;
            ++next;
        } else if (!has_base && (variable_named(word) == nullptr || token(next + 1).text == "::")) {
            has_base = true;
            next = past_angles(next + 1);
            while (token(next).text == "::") next = past_angles(next + 2);
        } else
            break;
    }
    return has_base ? next : at;
}

Sort Parser::sort_of_type(std::string_view type) const {
    Sort sort = Sort::other;
    for (const Token& part : tokenize(type)) {
        if (part.text == "<") return Sort::other;
        if (part.text == "*") return Sort::pointer;
        if (sort != Sort::other) continue;
        const auto alias = aliases_.find(part.text);
        sort = alias == aliases_.end() ? sort_of_keyword(part.text) : alias->second;
    }
    return sort;
}

Variable* Parser::variable_named(std::string_view name) const {
    for (Variable* variable : visible_ | std::views::reverse)
        if (variable->name == name) return variable;
    return nullptr;
}

bool Parser::is_at_cast() const {
    std::size_t next = past_type(at_ + 1);
    if (peek() != "(" || next == at_ + 1) return false;
    const std::size_t bare = next;
    while (is_one_of(token(next).text, "*", "&") || is_qualifier(token(next).text)) ++next;
    if (token(next).text != ")") return false;
    const Token& after = token(next + 1);
    return next != bare || after.kind != Token::Kind::symbol || after.text == "(" ||
           sort_of_type(token(next - 1).text) != Sort::other;
}

Node* Parser::expression(int least) {
    const Level level(depth_);
    const std::size_t first = at_;
    Node* left = operand();
    for (int binds = 0; (binds = precedence_of(peek())) >= least;) {
        const std::string_view word = take();
        Node* right = expression(binds + 1);
        const bool tests = binds <= precedence_of("&&") || binds == precedence_of("==") ||
                           binds == precedence_of("<");
        left = &make(Kind::binary, first, word, {left, right},
                     tests ? Sort::truth : common_sort(left->sort, right->sort));
    }
    if (least > 1) return left;
    if (accept("?")) {
        Node* then = expression();
        expect(":");
        Node* otherwise = expression();
        return &make(Kind::choice, first, {}, {left, then, otherwise},
                     common_sort(then->sort, otherwise->sort));
    }
    if (!peek().ends_with('=')) return left;
    const std::string_view word = take();
    return &make(Kind::assignment, first, word, {left, expression()}, left->sort);
}

Node* Parser::operand() {
    const Level level(depth_);
    const std::size_t first = at_;
    if (is_at_cast()) {
        at_ = past_brackets(at_);
        const std::string_view type = through(token(first + 1).text, token(at_ - 2).text);
        return &make(Kind::cast, first, type, {operand()}, sort_of_type(type));
    }
    if (!is_one_of(peek(), "-", "+", "!", "~", "*", "&", "++", "--"))
        return with_suffixes(primary(), first);
    const std::string_view word = take();
    Node* inner = operand();
    Sort sort = word == "&" ? Sort::pointer : word == "!" ? Sort::truth : inner->sort;
    if (word == "*") sort = base_of(*inner) != nullptr ? base_of(*inner)->element : Sort::other;
    return &make(Kind::unary, first, word, {inner}, sort);
}

Node* Parser::primary() {
    const std::size_t first = at_;
    if (accept("(")) {
        Node* inner = expression();
        expect(")");
        return &make(Kind::group, first, {}, {inner}, inner->sort);
    }
    if (peek() == "{") return list("}");
    if (peek() == "[") {
        at_ = past_brackets(at_);
        return function(first, {});
    }
    if (accept("sizeof")) {
        const bool enclosed = peek() == "(";
        at_ = enclosed ? past_brackets(at_) : at_ + 1;
        const std::string_view inner =
            through(token(first + (enclosed ? 2 : 1)).text, token(at_ - (enclosed ? 2 : 1)).text);
        return &make(Kind::size_of, first, inner, {}, Sort::integer);
    }
    if (accept("new")) {
        at_ = past_type(at_);
        return &make(Kind::name, first, token(first).text, {}, Sort::pointer);
    }
    if (accept("::") || is_name(at_)) return named();
    if (at_end() || token(at_).kind == Token::Kind::symbol) throw Lost{};
    do ++at_;
    while (token(at_).kind == Token::Kind::quoted);
    return &make(Kind::number, first, {}, {}, sort_of_literal(token(first)));
}

Node* Parser::named() {
    const std::size_t first = at_;
    std::string_view word;
    std::string_view angled;
    do {
        word = take();
        const std::size_t after = variable_named(word) != nullptr ? at_ : past_angles(at_);
        if (after == at_ || !is_one_of(token(after).text, "(", "{", "::", "<<<")) continue;
        angled = through(token(at_ + 1).text, token(after - 2).text);
        at_ = after;
    } while (accept("::"));
    const std::string_view type = word.ends_with("_cast") ? angled : word;
    if (sort_of_type(type) != Sort::other && accept("(")) {
        Node* inner = expression();
        expect(")");
        return &make(Kind::cast, first, type, {inner}, sort_of_type(type));
    }
    Node& node =
        make(Kind::name, first, word, {}, word == "warpSize" ? Sort::integer : Sort::other);
    if (Variable* variable = variable_named(word)) {
        node.variable = variable;
        node.sort = variable->sort;
        variable->mentions.push_back(&node);
    }
    return &node;
}

Node* Parser::with_suffixes(Node* node, std::size_t first) {
    for (int subscripts = 0;;) {
        if (accept("[")) {
            Node* subscript = expression();
            expect("]");
            const Variable* base = base_of(*node);
            if (node->is(Kind::member) && members_.contains(node->word))
                base = &members_[node->word];
            const Sort sort = base == nullptr             ? Sort::other
                              : ++subscripts < base->rank ? Sort::pointer
                                                          : base->element;
            node = &make(Kind::index, first, {}, {node, subscript}, sort);
        } else if (peek() == "<<<") {
            Node* grid = list(">>>");
            node = &make(Kind::call, first, node->word, {node, list(")"), grid});
        } else if (peek() == "(" || (peek() == "{" && node->is(Kind::name))) {
            Node* arguments = list(peek() == "(" ? ")" : "}");
            Sort sort = node->word == "size" ? Sort::integer : Sort::other;
            if (is_one_of(node->word, "min", "max") && !arguments->parts.empty())
                sort = (*arguments)[0].sort;
            node = &make(Kind::call, first, node->word, {node, arguments}, sort);
        } else if (accept(".") || accept("->")) {
            const std::string_view word = take();
            Sort sort = members_.contains(word) ? members_[word].sort : Sort::other;
            if (is_one_of(node->text, "threadIdx", "blockIdx", "blockDim", "gridDim") ||
                (node->variable != nullptr &&
                 node->variable->declarator->within(Kind::declaration) != nullptr &&
                 node->variable->declarator->parent->word.ends_with("dim3")))
                sort = Sort::integer;
            node = &make(Kind::member, first, word, {node}, sort);
            subscripts = 0;
        } else if (is_one_of(peek(), "++", "--")) {
            const std::string_view word = take();
            node = &make(Kind::unary, first, word, {node}, node->sort);
        } else
            return node;
    }
}

/// The operands of an `asm` are a list too, with colons among its commas.
Node* Parser::list(std::string_view closer) {
    const std::size_t first = at_++;
    std::vector<Node*> items;
    while (!accept(closer))
        if (!accept(",") && !accept(":") && !accept("::")) items.push_back(expression());
    return &make(Kind::list, first, {}, items);
}

} // namespace gridlens::source
