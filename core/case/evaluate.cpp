#include "core/case/expression.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace gridlens {
namespace {

class Evaluator {
public:
    Evaluator(const Scope& scope, const SourceLine& where) : scope_(scope), where_(where) {}

    [[nodiscard]] Value operator()(const Expression& expression) const {
        try {
            return value_of(expression);
        } catch (const ValueError& error) {
            throw Error(where_, "in `" + expression.text + "`: " + error.what());
        }
    }

private:
    [[nodiscard]] Value operand(const Expression& of, std::size_t index) const {
        return (*this)(of.operands[index]);
    }

    [[nodiscard]] Value value_of(const Expression& expression) const {
        using enum Expression::Kind;
        switch (expression.kind) {
        case literal: return expression.value;
        case name: return named(expression.word);
        case unary: return apply_unary(expression.word, operand(expression, 0));
        case binary: return combined(expression);
        case choice: return chosen(expression);
        case cast: return converted(operand(expression, 0), expression.value.type);
        case call: return called(expression);
        case list: break;
        }
        Value whole{{{.spelling = expression.word.empty() ? "a list" : expression.word}}};
        for (const Expression& member : expression.operands)
            whole.members.push_back((*this)(member));
        return whole;
    }

    [[nodiscard]] Value named(const std::string& name) const {
        std::vector<std::string> known;
        for (const Size& size : scope_.sizes) {
            if (size.name == name) return integer_value(size.value);
            known.push_back(size.name);
        }
        for (std::size_t index = 0; const Buffer& buffer : scope_.buffers) {
            if (buffer.name == name)
                return {pointer_to(*type_named(traits_of(buffer.layout.type).spelling)),
                        buffer_address(index)};
            known.push_back(buffer.name);
            ++index;
        }
        const bool buffers = !scope_.buffers.empty();
        throw Error(where_, "`" + name + "` is not in [sizes]" +
                                (buffers ? " or [buffers]." : ".") +
                                suggestion(name, known, buffers ? "names there" : "sizes"));
    }

    [[nodiscard]] Value combined(const Expression& expression) const {
        const std::string& symbol = expression.word;
        const Value left = operand(expression, 0);
        if (symbol != "&&" && symbol != "||")
            return apply_binary(symbol, left, operand(expression, 1));
        const bool decided = left.is_true() == (symbol == "||");
        return converted(decided ? left : operand(expression, 1), *type_named("bool"));
    }

    [[nodiscard]] Value chosen(const Expression& expression) const {
        const bool first = operand(expression, 0).is_true();
        Value value = operand(expression, first ? 1 : 2);
        // The other arm has a say in the type, but it may be the one that divides by zero.
        try {
            return converted(value,
                             common_type(value.type, operand(expression, first ? 2 : 1).type));
        } catch (const std::runtime_error&) {
            return value;
        }
    }

    [[nodiscard]] Value called(const Expression& call) const {
        const std::string& name = call.word;
        static const std::vector<std::string> functions{"cdiv",  "min",    "max",   "ceil", "ceilf",
                                                        "floor", "floorf", "pitch", "ld"};
        const auto found = std::ranges::find(functions, name);
        if (found == functions.end())
            throw Error(where_, "there is no function `" + name + "`." +
                                    suggestion(name, functions, "functions"));
        const bool takes_two = name == "cdiv" || name == "min" || name == "max";
        if (call.operands.size() != (takes_two ? 2 : 1))
            throw ValueError(name + (takes_two ? " takes two arguments" : " takes one argument"));

        const Value a = operand(call, 0);
        if (name == "pitch") return integer_value(layout_of(call).pitch_bytes(), "size_t");
        if (name == "ld") return integer_value(layout_of(call).pitch_elements);
        if (!takes_two) {
            const bool single = name.ends_with('f') || a.type.spelling == "float";
            Value whole = converted(a, *type_named(single ? "float" : "double"));
            whole.real = name.starts_with("ceil") ? std::ceil(whole.real) : std::floor(whole.real);
            return whole;
        }
        const Value b = operand(call, 1);
        if (name == "cdiv") return rounded_up_quotient(a, b);
        const bool take_a = apply_binary(name == "min" ? "<" : ">", a, b).is_true();
        return converted(take_a ? a : b, common_type(a.type, b.type));
    }

    static Value rounded_up_quotient(const Value& a, const Value& b) {
        if (!a.type.is_integer() || !b.type.is_integer()) throw ValueError("cdiv needs integers");
        const Value quotient = apply_binary("/", a, b);
        const bool cut = apply_binary("%", a, b).is_true() && (a.integer < 0) == (b.integer < 0);
        return apply_binary("+", quotient, integer_value(cut ? 1 : 0));
    }

    [[nodiscard]] const Layout& layout_of(const Expression& call) const {
        const auto found = std::ranges::find(scope_.buffers, call.operands[0].text, &Buffer::name);
        if (found == scope_.buffers.end()) throw ValueError(call.word + " takes a buffer's name");
        return found->layout;
    }

    const Scope& scope_;
    const SourceLine& where_;
};

} // namespace

Value evaluate(const Expression& expression, const Scope& scope, const SourceLine& where) {
    return Evaluator(scope, where)(expression);
}

std::int64_t evaluate_integer(const Expression& expression, const Scope& scope,
                              const SourceLine& where) {
    const Value value = evaluate(expression, scope, where);
    if (!value.type.is_number())
        throw Error(where, "`" + expression.text + "` is " + value.type.spelling +
                               ", where a number is needed");
    if (value.type.is_floating())
        return static_cast<std::int64_t>(std::clamp(value.real, -0x1p62, 0x1p62));
    constexpr WideInt largest = WideInt{1} << 62;
    return static_cast<std::int64_t>(std::clamp(value.integer, -largest, largest));
}

} // namespace gridlens
