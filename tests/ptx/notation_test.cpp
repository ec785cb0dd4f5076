#include "core/ptx/notation.hpp"

#include <doctest/doctest.h>

namespace gridlens::ptx {
namespace {

Spelled computed(const Spelled& left, std::string_view name, const Spelled& right) {
    Instruction instruction{.sources = {Immediate{}, Immediate{}}};
    instruction.rename(name);
    return infix(left, operator_of(instruction).value(), right);
}

} // namespace

TEST_CASE("an expression has the parentheses that it needs, and those that help") {
    const Spelled a{"a"};
    const Spelled sum = infix(a, sign::plus, {"b"});
    const Spelled minus_one{"-1", Binding::literal};
    CHECK(infix(sum, sign::minus, sum).text == "a + b - (a + b)");
    CHECK(infix(sum, sign::times, a).text == "(a + b) * a");
    CHECK(infix(a, sign::over, infix(a, sign::times, a)).text == "a / (a * a)");
    CHECK(infix(a, sign::plus, minus_one).text == "a - 1");
    CHECK(infix(a, sign::times, minus_one).text == "a * (-1)");
    CHECK(computed(sum, "setp.gt.s32", minus_one).text == "a + b > -1");
    CHECK(computed(computed(a, "or.b32", a), "and.b32", sum).text == "(a | a) & (a + b)");
    CHECK(computed(sum, "min.s32", a).text == "min(a + b, a)");
    CHECK(prefixed("~", sum).text == "~(a + b)");
}

} // namespace gridlens::ptx
