#include "core/case/expression.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gridlens {
namespace {

/// Zero if `operation` is not a binary operator.
int precedence_of(std::string_view operation) {
    static constexpr auto table = std::to_array<std::pair<std::string_view, int>>({
        {"||", 1},
        {"&&", 2},
        {"|", 3},
        {"^", 4},
        {"&", 5},
        {"==", 6},
        {"!=", 6},
        {"<", 7},
        {">", 7},
        {"<=", 7},
        {">=", 7},
        {"<<", 8},
        {">>", 8},
        {"+", 9},
        {"-", 9},
        {"*", 10},
        {"/", 10},
        {"%", 10},
    });
    for (const auto& [symbol, precedence] : table)
        if (symbol == operation) return precedence;
    return 0;
}

class ExpressionParser {
public:
    explicit ExpressionParser(Tokens& tokens) : tokens_(tokens) {}

    Expression choice() {
        const std::size_t first = tokens_.position();
        Expression condition = binary(1);
        if (!tokens_.accept("?")) return condition;
        const Tokens::Level level(tokens_);
        Expression yes = choice();
        tokens_.expect(":");
        Expression no = choice();
        return node(first, {Kind::choice}, std::move(condition), std::move(yes), std::move(no));
    }

private:
    using Kind = Expression::Kind;

    /// Completes an expression that began at token `first` and ends at the cursor.
    Expression node(std::size_t first, Expression made, auto... operands) const {
        (made.operands.push_back(std::move(operands)), ...);
        for (const Expression& operand : made.operands)
            made.height = std::max(made.height, operand.height + 1);
        if (made.height > max_expression_depth) throw tokens_.too_deep();
        made.text = tokens_.text_since(first);
        return made;
    }

    /// Nothing at the `>>>` that closes a launch's brackets.
    [[nodiscard]] std::string next_operator() const {
        std::string symbol(tokens_.peek().text);
        if ((symbol != "<" && symbol != ">") || tokens_.peek(1).text != symbol) return symbol;
        return tokens_.peek(2).text == symbol ? "" : symbol + symbol;
    }

    Expression binary(int weakest) {
        const std::size_t first = tokens_.position();
        Expression left = unary();
        for (std::string symbol; precedence_of(symbol = next_operator()) >= weakest;) {
            if (symbol == "<<" || symbol == ">>") tokens_.take();
            tokens_.take();
            Expression right = binary(precedence_of(symbol) + 1);
            left = node(first, {Kind::binary, symbol}, std::move(left), std::move(right));
        }
        return left;
    }

    Expression unary() {
        const Tokens::Level level(tokens_);
        const std::size_t first = tokens_.position();
        for (const char* symbol : {"-", "+", "!", "~"})
            if (tokens_.accept(symbol)) return node(first, {Kind::unary, symbol}, unary());
        if (tokens_.accept("&")) {
            Expression buffer = named();
            tokens_.expect("[");
            Expression index = closed_by("]");
            return node(first, {Kind::binary, "+"}, std::move(buffer), std::move(index));
        }
        if (tokens_.accept("(")) {
            if (const auto to = type_before(")")) return cast(first, *to, unary());
            return closed_by(")");
        }
        if (tokens_.accept("{")) return node(first, {.kind = Kind::list, .operands = list("}")});
        if (tokens_.peek().kind != Token::Kind::number) return named();
        try {
            return node(first, {.value = literal_value(tokens_.take().text)});
        } catch (const ValueError& error) {
            throw tokens_.error("in `" + tokens_.text_since(first) + "`: " + error.what());
        }
    }

    Expression named() {
        const std::size_t first = tokens_.position();
        std::string name = tokens_.name("a value");
        if (name.starts_with("std::")) name.erase(0, 5);
        if (name == "true" || name == "false")
            return node(first, {.value = integer_value(name == "true" ? 1 : 0, "bool")});
        if (name == "nullptr" || name == "NULL")
            return node(first, {.value = {{{ptx::Type::Kind::pointer, 8, "nullptr_t"}}}});
        if (name == "sizeof") {
            tokens_.expect("(");
            const std::optional<ValueType> type = type_before(")");
            if (!type || type->size_bytes == 0) throw tokens_.expected("a type such as float");
            return node(first, {.value = integer_value(type->size_bytes, "size_t")});
        }
        if (name == "static_cast" || name == "reinterpret_cast" || name == "const_cast") {
            tokens_.expect("<");
            const std::optional<ValueType> to = type_before(">");
            if (!to) throw tokens_.expected("a type");
            tokens_.expect("(");
            return cast(first, *to, closed_by(")"));
        }
        if (tokens_.accept("{")) return node(first, {Kind::list, name, {}, list("}")});
        if (!tokens_.accept("(")) return node(first, {Kind::name, name});
        if (const auto to = type_named(name)) return cast(first, *to, closed_by(")"));
        const bool makes_struct = name == "dim3" || name.starts_with("make_");
        if (name.starts_with("make_")) name.erase(0, 5);
        return node(first, {makes_struct ? Kind::list : Kind::call, name, {}, list(")")});
    }

    [[nodiscard]] Expression cast(std::size_t first, const ValueType& to,
                                  Expression operand) const {
        return node(first, {.kind = Kind::cast, .value = {to}}, std::move(operand));
    }

    Expression closed_by(std::string_view closer) {
        Expression inside = choice();
        tokens_.expect(closer);
        return inside;
    }

    std::vector<Expression> list(std::string_view closer) {
        std::vector<Expression> items;
        while (!tokens_.accept(closer)) {
            if (!items.empty() && !tokens_.accept(","))
                throw tokens_.expected("`,` or `" + std::string(closer) + "`");
            items.push_back(choice());
        }
        return items;
    }

    /// Takes a type and `closer`, or nothing at all. Any name counts as a type before a `*`.
    std::optional<ValueType> type_before(std::string_view closer) {
        const std::size_t first = tokens_.position();
        std::string name;
        while (tokens_.peek().kind == Token::Kind::name)
            if (const std::string word = tokens_.name("a type"); word != "const")
                name += (name.empty() ? "" : " ") + word;
        std::optional<ValueType> type = type_named(name);
        if (!name.empty() && tokens_.accept("*"))
            type = pointer_to(type.value_or(ValueType{{.spelling = name}}));
        if (type && tokens_.accept(closer)) return type;
        tokens_.rewind(first);
        return std::nullopt;
    }

    Tokens& tokens_;
};

} // namespace

Expression parse_expression(Tokens& tokens) { return ExpressionParser(tokens).choice(); }

Expression parse_expression(const Phrase& phrase) {
    Tokens tokens(phrase);
    Expression expression = parse_expression(tokens);
    tokens.expect_end();
    return expression;
}

std::vector<Expression> parse_shape(const Phrase& shape) {
    Tokens tokens(shape);
    std::vector<Expression> extents{parse_expression(tokens)};
    while (extents.size() < max_rank && tokens.accept(","))
        extents.push_back(parse_expression(tokens));
    if (!tokens.at_end())
        throw tokens.error("a shape is one to five extents, such as \"N\" or \"L, M, K\", not `" +
                           shape.text + "`");
    return extents;
}

bool mentions(const Expression& expression, std::string_view name) {
    if (expression.kind == Expression::Kind::name) return expression.word == name;
    return std::ranges::any_of(expression.operands,
                               [&](const Expression& operand) { return mentions(operand, name); });
}

bool is_reserved(std::string_view name) {
    static constexpr std::array words{"true",   "false", "nullptr", "NULL",
                                      "sizeof", "const", "dim3"};
    return type_named(name) || name.ends_with("_cast") ||
           std::ranges::find(words, name) != words.end();
}

} // namespace gridlens
