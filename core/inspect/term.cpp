#include "core/inspect/term.hpp"

namespace gridlens::inspect {
namespace {

constexpr std::size_t longest_term = 200;

ptx::Spelled in_names(const Term& term) { return {term.names, term.binding}; }
ptx::Spelled in_numbers(const Term& term) { return {term.numbers, term.binding}; }

Term readable(ptx::Spelled names, ptx::Spelled numbers, std::int64_t value) {
    if (names.text.size() > longest_term) return number_term(value);
    return {{std::move(names.text), std::move(numbers.text), value}, names.binding};
}

} // namespace

Term number_term(std::int64_t value) {
    return {{std::to_string(value), std::to_string(value), value}, ptx::Binding::literal};
}

Term named_term(std::string name, std::int64_t value) {
    return {{std::move(name), std::to_string(value), value}};
}

Term binary_term(const Term& left, ptx::Operator with, const Term& right, std::int64_t value) {
    return readable(infix(in_names(left), with, in_names(right)),
                    infix(in_numbers(left), with, in_numbers(right)), value);
}

Term prefix_term(std::string_view prefix, const Term& operand, std::int64_t value) {
    return readable(prefixed(prefix, in_names(operand)), prefixed(prefix, in_numbers(operand)),
                    value);
}

} // namespace gridlens::inspect
