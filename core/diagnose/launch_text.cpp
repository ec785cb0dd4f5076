#include "core/diagnose/launch_text.hpp"

#include "core/case/expression.hpp"

namespace gridlens::diagnose {
namespace {

bool is_operation(const Expression& expression, std::string_view word) {
    return expression.kind == Expression::Kind::binary && expression.word == word;
}

std::string as_factor(const std::string& text) {
    const Expression parsed = parse_expression(Phrase{text});
    const bool loose = parsed.kind == Expression::Kind::choice ||
                       (parsed.kind == Expression::Kind::binary && parsed.word != "*");
    return loose ? "(" + text + ")" : text;
}

std::string rounded_up(const Expression& expression) {
    const std::vector<Expression>& parts = expression.operands;
    if (is_operation(expression, "/") && !is_operation(parts[0], "+") &&
        !is_operation(parts[0], "-"))
        return cdiv_text(parts[0].text, parts[1].text);
    // ceil(N / 8) has nothing left to round.
    if (expression.kind == Expression::Kind::cast || expression.word == "ceil") {
        const std::string inner = rounded_up(parts[0]);
        return inner == parts[0].text ? expression.text : inner;
    }
    if (!is_operation(expression, "*")) return expression.text;
    return product_text(rounded_up(parts[0]), rounded_up(parts[1]));
}

} // namespace

std::string product_text(const std::string& left, const std::string& right) {
    if (left == "1") return right;
    if (right == "1") return left;
    return as_factor(left) + " * " + as_factor(right);
}

std::string product_text(const std::vector<std::string>& factors) {
    std::string text = "1";
    for (const std::string& factor : factors) text = product_text(text, factor);
    return text;
}

std::string cdiv_text(const std::string& length, const std::string& divisor) {
    return divisor == "1" ? length : "cdiv(" + length + ", " + divisor + ")";
}

std::string rounded_up_text(const std::string& expression) {
    return rounded_up(parse_expression(Phrase{expression}));
}

} // namespace gridlens::diagnose
