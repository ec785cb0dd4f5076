#include "core/case/value.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

namespace gridlens {
namespace {

using TypeKind = ptx::Type::Kind;

struct NamedType {
    std::string_view name;
    TypeKind kind;
    int size_bytes;
};

constexpr auto named_types = [] {
    using enum TypeKind;
    return std::to_array<NamedType>({
        {"bool", boolean, 1},
        {"char", signed_int, 1},
        {"short", signed_int, 2},
        {"int", signed_int, 4},
        {"long", signed_int, 8},
        {"long long", signed_int, 8},
        {"int8_t", signed_int, 1},
        {"int16_t", signed_int, 2},
        {"int32_t", signed_int, 4},
        {"int64_t", signed_int, 8},
        {"uint8_t", unsigned_int, 1},
        {"uint16_t", unsigned_int, 2},
        {"uint32_t", unsigned_int, 4},
        {"uint64_t", unsigned_int, 8},
        {"unsigned", unsigned_int, 4},
        {"uint", unsigned_int, 4},
        {"size_t", unsigned_int, 8},
        {"ptrdiff_t", signed_int, 8},
        {"float", floating, 4},
        {"double", floating, 8},
        {"half", other, 2},
        {"__half", other, 2},
        {"nv_bfloat16", other, 2},
        {"__nv_bfloat16", other, 2},
        {"void", other, 0},
        {"float2", other, 8},
        {"float3", other, 12},
        {"float4", other, 16},
        {"double2", other, 16},
        {"double3", other, 24},
        {"double4", other, 32},
        {"int2", other, 8},
        {"int3", other, 12},
        {"int4", other, 16},
        {"uint2", other, 8},
        {"uint3", other, 12},
        {"uint4", other, 16},
    });
}();

WideInt span_of(const ValueType& type) { return WideInt{1} << (8 * type.size_bytes); }

WideInt lowest_of(const ValueType& type) {
    return type.kind == TypeKind::signed_int ? -span_of(type) / 2 : 0;
}

bool fits(WideInt value, const ValueType& type) {
    return value >= lowest_of(type) && value < lowest_of(type) + span_of(type);
}

WideInt wrapped(WideInt value, const ValueType& type) {
    value &= span_of(type) - 1;
    return fits(value, type) ? value : value - span_of(type);
}

ValueError overflow_of(const ValueType& type) {
    return ValueError("the value overflows the type " + type.spelling);
}

/// Unsigned arithmetic wraps around, as C defines it to.
Value integer_result(WideInt value, const ValueType& type) {
    if (type.kind == TypeKind::signed_int && !fits(value, type)) throw overflow_of(type);
    return {type, wrapped(value, type)};
}

Value real_result(double value, const ValueType& type) {
    const bool single = type.size_bytes == 4;
    if (!(std::abs(value) <=
          (single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max())))
        throw overflow_of(type);
    return {.type = type, .real = single ? static_cast<float>(value) : value};
}

ValueType promoted(const ValueType& type) {
    if (!type.is_number()) throw ValueError("this needs a number, not " + type.spelling);
    return type.size_bytes < 4 ? *type_named("int") : type;
}

std::optional<bool> compared(std::string_view operation, auto left, auto right) {
    if (operation == "<") return left < right;
    if (operation == ">") return left > right;
    if (operation == "<=") return left <= right;
    if (operation == ">=") return left >= right;
    if (operation == "==") return left == right;
    if (operation == "!=") return left != right;
    return std::nullopt;
}

double real_arithmetic(std::string_view operation, double left, double right) {
    if (operation == "+") return left + right;
    if (operation == "-") return left - right;
    if (operation == "*") return left * right;
    if (operation == "/") return left / right;
    throw ValueError("`" + std::string(operation) + "` needs integers");
}

WideInt integer_arithmetic(std::string_view operation, WideInt left, WideInt right) {
    if (operation == "+") return left + right;
    if (operation == "-") return left - right;
    if (operation == "/") return left / right;
    if (operation == "%") return left % right;
    if (operation == "&") return left & right;
    if (operation == "|") return left | right;
    if (operation == "^") return left ^ right;
    WideInt product = 0; // only unsigned factors can pass 127 bits, and those wrap anyway
    __builtin_mul_overflow(left, right, &product);
    return product;
}

Value shifted(std::string_view operation, const Value& left, const Value& right) {
    const ValueType type = promoted(left.type);
    if (!type.is_integer() || !right.type.is_integer()) throw ValueError("a shift needs integers");
    if (right.integer < 0 || right.integer >= 8 * type.size_bytes)
        throw ValueError("the shift is wider than the type " + type.spelling);
    return integer_result(
        operation == "<<" ? left.integer << right.integer : left.integer >> right.integer, type);
}

Value moved_pointer(std::string_view operation, const Value& pointer, const Value& count) {
    if ((operation != "+" && operation != "-") || !count.type.is_integer())
        throw ValueError("a pointer can only have an integer added or subtracted");
    if (!pointer.type.pointee || pointer.type.pointee->size_bytes == 0)
        throw ValueError("the size of what " + pointer.type.spelling + " points to is not known");
    const WideInt bytes = count.integer * pointer.type.pointee->size_bytes;
    const auto address = static_cast<std::uint64_t>(operation == "+" ? pointer.integer + bytes
                                                                     : pointer.integer - bytes);
    if (window_of(address) != window_of(static_cast<std::uint64_t>(pointer.integer)))
        throw ValueError("the pointer overflows: it lands far from its buffer");
    return {pointer.type, address};
}

} // namespace

std::optional<ValueType> type_named(std::string_view name) {
    std::string_view base = name;
    if (base.starts_with("std::")) base.remove_prefix(5);
    const bool is_unsigned = base.starts_with("unsigned ");
    if (is_unsigned || base.starts_with("signed ")) base.remove_prefix(base.find(' ') + 1);
    if (base.ends_with(" int")) base.remove_suffix(4);
    const auto* found = std::ranges::find(named_types, base, &NamedType::name);
    if (found == named_types.end() || (is_unsigned && found->kind != TypeKind::signed_int))
        return std::nullopt;
    return ValueType{
        {is_unsigned ? TypeKind::unsigned_int : found->kind, found->size_bytes, std::string(name)}};
}

ValueType pointer_to(const ValueType& pointee) {
    ValueType pointer{{TypeKind::pointer, 8, pointee.spelling + "*"}};
    if (pointee.spelling != "void") pointer.pointee = static_cast<const ptx::Type&>(pointee);
    return pointer;
}

Value integer_value(WideInt value, std::string_view type) { return {*type_named(type), value}; }

Value literal_value(std::string_view text) {
    std::string digits;
    for (const char letter : text)
        if (letter != '\'') digits += static_cast<char>(std::tolower(letter));
    const char* const end = digits.data() + digits.size();
    const auto malformed = [] { return ValueError("this is not a number"); };

    const bool hexadecimal = digits.starts_with("0x");
    if (!hexadecimal && digits.find_first_of(".e") != std::string::npos) {
        double real = 0;
        const auto [rest, failure] = std::from_chars(digits.data(), end, real);
        const std::string_view suffix(rest, end);
        if (!suffix.empty() && suffix != "f") throw malformed();
        const ValueType type = *type_named(suffix.empty() ? "double" : "float");
        if (failure != std::errc{}) throw overflow_of(type);
        return real_result(real, type);
    }

    const int base = hexadecimal ? 16 : digits.starts_with('0') ? 8 : 10;
    std::uint64_t integer = 0;
    const auto [rest, failure] =
        std::from_chars(digits.data() + (hexadecimal ? 2 : 0), end, integer, base);
    const std::string_view suffix(rest, end);
    if (failure == std::errc::invalid_argument || suffix.size() > 3 ||
        suffix.find_first_not_of("ul") != std::string_view::npos)
        throw malformed();
    const bool is_unsigned = suffix.find('u') != std::string_view::npos;
    const bool is_long = suffix.find('l') != std::string_view::npos;
    for (const std::string_view name : {"int", "unsigned", "long", "unsigned long"}) {
        const ValueType type = *type_named(name);
        const bool allowed =
            type.kind == TypeKind::signed_int ? !is_unsigned : is_unsigned || base != 10;
        if (failure == std::errc{} && allowed && (type.size_bytes == 8 || !is_long) &&
            fits(integer, type))
            return {type, integer};
    }
    throw overflow_of(*type_named("long"));
}

Value converted(const Value& value, const ValueType& to) {
    if (to.is_pointer() &&
        (value.type.is_pointer() || (value.type.is_integer() && value.integer == 0)))
        return {to, value.integer};
    if (!to.is_number() || !value.type.is_number() || to.size_bytes < 1 || to.size_bytes > 8)
        throw ValueError(value.type.spelling + " does not convert to " + to.spelling);
    if (to.kind == TypeKind::boolean) return {to, value.is_true() ? 1 : 0};
    if (to.is_floating()) return real_result(value.as_double(), to);
    if (value.type.is_floating()) {
        if (std::abs(value.real) >= 0x1p64 || !fits(static_cast<WideInt>(value.real), to))
            throw overflow_of(to);
        return {to, static_cast<WideInt>(value.real)};
    }
    // A change of sign keeps every bit, and people rely on it. Losing bits is a mistake.
    if (value.integer < -span_of(to) / 2 || value.integer >= span_of(to)) throw overflow_of(to);
    return {to, wrapped(value.integer, to)};
}

ValueType common_type(const ValueType& left, const ValueType& right) {
    const auto rank = [](const ValueType& type) {
        return std::tuple(type.is_floating(), type.size_bytes, type.kind == TypeKind::unsigned_int);
    };
    return std::ranges::max({promoted(left), promoted(right)}, {}, rank);
}

Value apply_unary(std::string_view operation, const Value& operand) {
    const ValueType type = promoted(operand.type);
    if (operation == "!") return integer_value(operand.is_true() ? 0 : 1, "bool");
    if (operation == "+") return converted(operand, type);
    if (operation == "-")
        return type.is_floating() ? real_result(-operand.real, type)
                                  : integer_result(-operand.integer, type);
    if (type.is_floating()) throw ValueError("`~` needs an integer");
    return integer_result(~operand.integer, type);
}

Value apply_binary(std::string_view operation, const Value& left, const Value& right) {
    if (left.type.is_pointer()) return moved_pointer(operation, left, right);
    if (right.type.is_pointer() && operation == "+") return moved_pointer(operation, right, left);
    if (operation == "<<" || operation == ">>") return shifted(operation, left, right);

    const ValueType type = common_type(left.type, right.type);
    const Value a = converted(left, type);
    const Value b = converted(right, type);
    if (const std::optional<bool> holds = type.is_floating()
                                              ? compared(operation, a.real, b.real)
                                              : compared(operation, a.integer, b.integer))
        return integer_value(*holds ? 1 : 0, "bool");
    if ((operation == "/" || operation == "%") && !b.is_true())
        throw ValueError("division by zero");
    if (type.is_floating()) return real_result(real_arithmetic(operation, a.real, b.real), type);
    return integer_result(integer_arithmetic(operation, a.integer, b.integer), type);
}

} // namespace gridlens
