// The names and numbers that could stand at a place in the code, and how easily one is written for
// another.
#pragma once

#include "core/diagnose/suspect.hpp"
#include "core/source/writing.hpp"

namespace gridlens::diagnose {

using source::Kind;
using source::Node;
using source::operation;
using source::Sort;
using source::Variable;

struct Term {
    enum class Origin : std::uint8_t { built_in, parameter, constant, local, counter, number };
    /// A position differs from thread to thread or from turn to turn, and an extent does not.
    enum class Measure : std::uint8_t { extent, position, unknown };

    std::string text;
    Sort sort = Sort::integer;
    Origin origin = Origin::number;
    Measure measure = Measure::extent;
    const Variable* variable = nullptr;
    std::size_t uses = 0;

    [[nodiscard]] bool is_size() const {
        return sort == Sort::integer && measure != Measure::position && origin != Origin::number;
    }
};

/// `nodes` are all of the suspect's. The arguments must outlive it.
class Terms {
public:
    Terms(const source::Code& code, const Suspect& suspect, std::span<const Node* const> nodes);

    /// Nothing unless the node is a name, a member of one, or a number.
    [[nodiscard]] std::optional<Term> of(const Node& node) const;
    /// All that can be written there, but for numbers. Where a constant is due, only constants.
    [[nodiscard]] std::vector<Term> at(const Node& place) const;
    [[nodiscard]] std::vector<Term> sizes_at(const Node& place) const;
    /// The integers above 1 that the code has.
    [[nodiscard]] const std::vector<std::int64_t>& numbers() const { return numbers_; }

private:
    [[nodiscard]] Term of(const Variable& variable) const;
    /// A macro can name the variables of the code that uses it.
    [[nodiscard]] std::vector<Term> borrowed_at(const Node& place) const;
    [[nodiscard]] Term::Measure measure_of(const Variable& variable, int depth) const;

    const source::Code& code_;
    const Suspect& suspect_;
    std::vector<Term> members_; ///< the built-in variables among them
    std::vector<std::pair<std::string_view, std::string_view>> expansions_; ///< macro, first use
    std::vector<std::int64_t> numbers_;
    mutable std::map<const Variable*, Term> known_;
};

/// Whether the term is in scope there, and can be assigned to if that is due.
bool can_stand_at(const Node& place, const Term& term);

/// What the place says for a term, which may be named for the array that it is in: zero or less.
double cost_of_place(const Node& place, const Term& meant);

/// On the scale of Fix::cost. Nothing if `meant` cannot stand for `written`.
std::optional<double> cost_of_confusing(const Term& written, const Term& meant);

/// What is to be said for writing a term where there was none: zero or less.
double cost_of_leaving_out(const Term& meant);

/// What speaks against taking this use away: its author had some use for a variable.
double cost_of_losing(const Term& written);

} // namespace gridlens::diagnose
