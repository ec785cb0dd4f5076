// The C expressions of a case: the parts of a launch line, shapes, and `require`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/case/tokens.hpp"
#include "core/case/value.hpp"
#include "core/trace/launch.hpp"

namespace gridlens {

struct Expression {
    enum class Kind : std::uint8_t { literal, name, unary, binary, choice, cast, call, list };
    Kind kind = Kind::literal;
    std::string word; ///< the name, operator or function
    Value value;      ///< a literal's value; for a cast, only the type
    std::vector<Expression> operands;
    std::string text; ///< as it was written
    int height = 1;
};

/// Takes one expression from the cursor. Throws Error for bad syntax. Names are not looked up.
Expression parse_expression(Tokens& tokens);
Expression parse_expression(const Phrase& phrase);

/// A buffer's shape: an expression for each extent.
std::vector<Expression> parse_shape(const Phrase& shape);

bool mentions(const Expression& expression, std::string_view name);

/// Whether expressions give the name a meaning of their own, so that no size or buffer may have it.
bool is_reserved(std::string_view name);

/// What names stand for. Only the buffers' names and layouts are used.
struct Scope {
    std::span<const Size> sizes;
    std::span<const Buffer> buffers;
};

/// Throws Error at `where` for an unknown name, an overflow or a division by zero.
Value evaluate(const Expression& expression, const Scope& scope, const SourceLine& where);

/// The value of a number, with any fraction dropped as C drops it, and at most 2^62 in magnitude.
std::int64_t evaluate_integer(const Expression& expression, const Scope& scope,
                              const SourceLine& where);

} // namespace gridlens
