#include "core/case/formula.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "core/case/tokens.hpp"
#include "core/case/value.hpp"

namespace gridlens {
namespace {

constexpr std::size_t max_terms = 64;
constexpr std::size_t max_factors = 16;

const std::string use_reference =
    "Give a function as the `reference`, or use expect = \"none\" to check the accesses alone.";

/// Parses and binds in one pass, multiplying out any parentheses.
class FormulaParser {
public:
    FormulaParser(const Phrase& expect, std::span<const Buffer> buffers,
                  std::span<const Size> sizes)
        : tokens_(expect), buffers_(buffers), sizes_(sizes), formula_{expect.text} {}

    Formula parse() && {
        formula_.output = cell(tokens_.name("the output, such as C[i,j], or \"none\""));
        if (const auto& free = formula_.output.indices;
            std::set(free.begin(), free.end()).size() < free.size())
            throw tokens_.error("the indices of the output must differ");
        const bool subtracts = tokens_.accept("-=");
        if (subtracts || tokens_.accept("+="))
            formula_.terms.push_back({1, {formula_.output}});
        else
            tokens_.expect("=");
        add(formula_.terms, sum(), subtracts);
        tokens_.accept(";");
        if (!tokens_.at_end()) throw tokens_.expected("`+`, `-`, `*` or `/`");
        for (const Formula::Term& term : formula_.terms)
            if (!std::isfinite(term.coefficient)) throw tokens_.error("a numeric factor overflows");
        return std::move(formula_);
    }

private:
    using Terms = std::vector<Formula::Term>;

    [[nodiscard]] Error too_long() const {
        return tokens_.error("a formula may have at most " + std::to_string(max_terms) +
                             " terms, of " + std::to_string(max_factors) + " buffers each");
    }

    void add(Terms& to, Terms terms, bool negated) const {
        for (Formula::Term& term : terms) {
            if (negated) term.coefficient = -term.coefficient;
            to.push_back(std::move(term));
        }
        if (to.size() > max_terms) throw too_long();
    }

    Terms sum() {
        Terms terms = product();
        for (bool minus = false; (minus = tokens_.accept("-")) || tokens_.accept("+");)
            add(terms, product(), minus);
        return terms;
    }

    Terms product() {
        Terms terms = factor();
        for (bool divides = false; (divides = tokens_.accept("/")) || tokens_.accept("*");)
            terms = multiplied(terms, divides ? reciprocal(factor()) : factor());
        return terms;
    }

    [[nodiscard]] Terms multiplied(const Terms& left, const Terms& right) const {
        Terms terms;
        for (const Formula::Term& a : left) {
            for (const Formula::Term& b : right) {
                Formula::Term term{a.coefficient * b.coefficient, a.factors};
                term.factors.insert(term.factors.end(), b.factors.begin(), b.factors.end());
                if (term.factors.size() > max_factors) throw too_long();
                add(terms, {std::move(term)}, false);
            }
        }
        return terms;
    }

    [[nodiscard]] Terms reciprocal(const Terms& divisor) const {
        double number = 0;
        for (const Formula::Term& term : divisor) {
            if (!term.factors.empty())
                throw tokens_.error("a formula can divide by numbers and sizes only. " +
                                    use_reference);
            number += term.coefficient;
        }
        if (number == 0) throw tokens_.error("the formula has a division by zero");
        return {{1 / number}};
    }

    Terms factor() {
        const Tokens::Level level(tokens_);
        if (tokens_.accept("-")) return multiplied({{-1}}, factor());
        if (tokens_.accept("(")) {
            Terms terms = sum();
            tokens_.expect(")");
            return terms;
        }
        if (tokens_.peek().kind == Token::Kind::number) return {{number()}};
        const std::string name = tokens_.name("a number, a size or a buffer");
        if (tokens_.peek().text == "(")
            throw tokens_.error("a formula is a sum of products, and cannot call `" + name + "`. " +
                                use_reference);
        const auto size = std::ranges::find(sizes_, name, &Size::name);
        if (size != sizes_.end()) return {{static_cast<double>(size->value)}};
        return {{1, {cell(name)}}};
    }

    double number() {
        const std::string text(tokens_.take().text);
        try {
            return literal_value(text).as_double();
        } catch (const ValueError& error) {
            throw tokens_.error("in `" + text + "`: " + error.what());
        }
    }

    /// A[i,k] or A[i][k]. A buffer of one cell needs no indices.
    Formula::Factor cell(const std::string& name) {
        const auto buffer = std::ranges::find(buffers_, name, &Buffer::name);
        if (buffer == buffers_.end()) {
            std::vector<std::string> known;
            for (const Buffer& other : buffers_)
                if (!other.name.empty()) known.push_back(other.name);
            throw tokens_.error("the formula " + formula_.text + " uses `" + name +
                                "`, which is not in [buffers]." +
                                suggestion(name, known, "buffers"));
        }
        std::vector<std::string> names;
        while (tokens_.accept("[")) {
            do {
                names.push_back(tokens_.accept("0") ? "0" : tokens_.name("an index such as i"));
            } while (tokens_.accept(","));
            if (!tokens_.accept("]"))
                throw tokens_.expected("`,` or `]` (an index is a plain name)");
        }
        const Layout& layout = buffer->layout;
        if (layout.type == ElementType::opaque)
            throw tokens_.error("a formula needs numbers, which " + name + " is not known to hold");
        if (names.empty() && layout.cells() == 1) names.assign(layout.rank(), "0");
        if (names.size() != layout.rank()) {
            constexpr std::array counts{"one dimension", "two dimensions", "three dimensions",
                                        "four dimensions", "five dimensions"};
            constexpr std::array examples{"i", "i,j", "b,i,j", "a,b,i,j", "a,b,c,i,j"};
            throw tokens_.error(name + " has " + counts[layout.rank() - 1] + ": write " + name +
                                "[" + examples[layout.rank() - 1] + "]");
        }
        Formula::Factor bound{static_cast<std::size_t>(buffer - buffers_.begin())};
        for (std::size_t axis = 0; axis < names.size(); ++axis)
            bound.indices.push_back(index(names[axis], layout.extents[axis], name));
        return bound;
    }

    /// Each "0" is an index of its own, with one value.
    std::size_t index(const std::string& name, std::int64_t extent, const std::string& buffer) {
        if (name == "0" && extent != 1)
            throw tokens_.error("the index 0 fits only a dimension of one cell, but that of " +
                                buffer + " has " + std::to_string(extent));
        for (std::size_t known = 0; name != "0" && known < formula_.indices.size(); ++known) {
            if (formula_.indices[known].name != name) continue;
            if (formula_.indices[known].extent == extent) return known;
            throw tokens_.error("in the formula " + formula_.text + ", the index " + name +
                                " runs over " + std::to_string(formula_.indices[known].extent) +
                                " cells of " + first_users_[known] + " but over " +
                                std::to_string(extent) + " of " + buffer);
        }
        formula_.indices.push_back({name, extent});
        first_users_.push_back(buffer);
        return formula_.indices.size() - 1;
    }

    Tokens tokens_;
    std::span<const Buffer> buffers_;
    std::span<const Size> sizes_;
    Formula formula_;
    std::vector<std::string> first_users_; ///< for each index, the buffer that gave its extent
};

/// Calls `visit` for every combination of values of the `open` indices, which it sets in `values`.
void for_each_value(const Formula& formula, std::span<const std::size_t> open,
                    std::vector<std::int64_t>& values, const auto& visit) {
    if (open.empty()) return visit();
    std::int64_t& value = values[open.front()];
    for (value = 0; value < formula.indices[open.front()].extent; ++value)
        for_each_value(formula, open.subspan(1), values, visit);
}

BufferCell cell_of(const Formula::Factor& factor, std::span<const Buffer> buffers,
                   std::span<const std::int64_t> values) {
    Indices indices;
    for (const std::size_t index : factor.indices) indices.push_back(values[index]);
    return {factor.buffer, buffers[factor.buffer].layout.cell_of(indices)};
}

/// By index: those of the output, and zero for the others.
std::vector<std::int64_t> index_values(const Formula& formula, std::span<const Buffer> buffers,
                                       Cell output) {
    std::vector<std::int64_t> values(formula.indices.size());
    const Indices indices = buffers[formula.output.buffer].layout.indices_of(output);
    for (std::size_t axis = 0; axis < indices.size(); ++axis)
        values[formula.output.indices[axis]] = indices[axis];
    return values;
}

} // namespace

bool Formula::reads(std::size_t buffer) const {
    return std::ranges::any_of(terms, [&](const Term& term) {
        return std::ranges::count(term.factors, buffer, &Factor::buffer) > 0;
    });
}

std::vector<std::size_t> Formula::summed_indices(const Term& term) const {
    std::vector<std::size_t> summed;
    for (const Factor& factor : term.factors)
        for (const std::size_t index : factor.indices)
            if (std::ranges::count(output.indices, index) == 0 &&
                std::ranges::count(summed, index) == 0)
                summed.push_back(index);
    return summed;
}

Formula bind_formula(const Phrase& expect, std::span<const Buffer> buffers,
                     std::span<const Size> sizes) {
    return FormulaParser(expect, buffers, sizes).parse();
}

void for_each_product(
    const Formula& formula, std::span<const Buffer> buffers, Cell output,
    const std::function<void(const Formula::Term&, std::span<const BufferCell>)>& visit) {
    std::vector<std::int64_t> values = index_values(formula, buffers, output);
    for (const Formula::Term& term : formula.terms) {
        std::vector<BufferCell> cells(term.factors.size());
        for_each_value(formula, formula.summed_indices(term), values, [&] {
            for (std::size_t at = 0; at < cells.size(); ++at)
                cells[at] = cell_of(term.factors[at], buffers, values);
            visit(term, cells);
        });
    }
}

std::vector<BufferCell> cells_due(const Formula& formula, std::span<const Buffer> buffers,
                                  Cell output) {
    // Factor by factor, since a chain has far more products than cells.
    std::vector<std::int64_t> values = index_values(formula, buffers, output);
    std::vector<BufferCell> cells;
    for (const Formula::Term& term : formula.terms)
        for (const Formula::Factor& factor : term.factors)
            for_each_value(formula, formula.summed_indices({.factors = {factor}}), values,
                           [&] { cells.push_back(cell_of(factor, buffers, values)); });
    std::ranges::sort(cells);
    cells.erase(std::ranges::unique(cells).begin(), cells.end());
    return cells;
}

} // namespace gridlens
