// An expression with an operand too many or too few, or one that is put together wrongly.
#include <algorithm>

#include <fmt/format.h>

#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {
namespace {

using source::Spelling;

/// Whether the node is a whole sum, or stands where one could.
bool is_whole_sum(const Node& node) {
    return !node.is(Kind::group, Kind::assignment, Kind::declarator) && !is_target(node) &&
           node.parent != nullptr && !node.parent->is_operation("+", "-") &&
           !node.parent->is(Kind::member, Kind::action) && !node.is_part(0, Kind::index) &&
           !node.is_part(0, Kind::call);
}

std::string meaning_of(const Node& node, std::string_view word, std::string_view operand) {
    return fmt::format("{} {} {} {}", fmt::ptr(std::to_address(node.text.begin())),
                       node.text.size(), word, operand);
}

/// `operand` in every place of the chain that `node` is, since the author had it in one of them.
void add_operand(const Node& node, std::string_view word, const Spelling& operand, double cost,
                 Ranking& out) {
    const std::string meaning = meaning_of(node, word, operand.text);
    const std::vector<const Node*> chain = chain_of(node, word);
    for (const Node* one : chain) {
        const double later = one == chain.back() ? 0 : 0.1;
        out.add({.mistake = Mistake::slip,
                 .cost = cost + later,
                 .edits = {replacing(
                     one == chain.back() ? node : *one,
                     operation(spelling_of(one == chain.back() ? node : *one), word, operand))},
                 .meaning = meaning});
    }
    if (node.sort != Sort::pointer)
        out.add({.mistake = Mistake::slip,
                 .cost = cost + 0.1,
                 .edits = {replacing(*chain[0], operation(operand, word, spelling_of(*chain[0])))},
                 .meaning = meaning});
}

void add_summands_to(const Clues& clues, const Node& sum, const std::vector<Term>& terms,
                     Ranking& out) {
    // People leave out of a sum, a subscript or an initial value, and seldom out of a factor.
    const bool is_factor = sum.parent->is_operation("*", "/", "%") || sum.is(Kind::number);
    const double base = clues.distance(sum) + (is_factor ? 1 : 0);
    for (const char* word : {"+", "-"})
        if (!sum.is_operation("+", "-") || sum[1].text != "1")
            out.add({Mistake::slip,
                     base + 5.8,
                     {replacing(sum, operation(spelling_of(sum), word, {"1"}))}});
    const std::vector<const Node*> chain = chain_of(sum, "+");
    for (const Term& term : terms) {
        if (std::ranges::count(chain, term.text, &Node::text) > 0) continue;
        const double cost = base + cost_of_leaving_out(term) + cost_of_place(sum, term) +
                            (term.measure == Term::Measure::extent ? 7.5 : 6.3) +
                            (term.origin == Term::Origin::built_in ? 0.8 : 0);
        add_operand(sum, "+", {term.text}, cost, out);
        out.add({Mistake::slip,
                 cost + 1.5,
                 {replacing(sum, operation(spelling_of(sum), "-", {term.text}))}});
        // A position may have been lost with its whole product.
        if (term.measure == Term::Measure::extent) continue;
        for (const Term& size : terms)
            if (size.is_size() &&
                (size.origin != Term::Origin::built_in || size.text.back() == term.text.back()))
                add_operand(sum, "+", operation({term.text}, "*", {size.text}),
                            cost + 1.8 + cost_of_leaving_out(size) + cost_of_place(sum, size), out);
        for (const std::int64_t number : clues.terms.numbers())
            add_operand(sum, "+", operation({term.text}, "*", {std::to_string(number)}), cost + 2.2,
                        out);
    }
}

void add_factors_to(const Clues& clues, const Node& product, const std::vector<Term>& terms,
                    Ranking& out) {
    const double base = clues.distance(product) + (product.parent->is_operation("+") ? 0 : 0.8) +
                        (product.is_operation("*") ? 0.5 : 0);
    const auto add = [&](const std::string& factor, double cost) {
        add_operand(product, "*", {factor}, base + cost, out);
        if (statement_of(product).is_part(2, Kind::loop) && product.text.starts_with("blockDim"))
            return;
        for (const char* word : {"/", "%"})
            out.add({Mistake::slip,
                     base + cost + 1.7,
                     {replacing(product, operation(spelling_of(product), word, {factor}))}});
    };
    for (const Term& term : terms)
        if (term.is_size())
            add(term.text, 5.8 + cost_of_leaving_out(term) + cost_of_place(product, term) +
                               (term.origin == Term::Origin::built_in ? 0.8 : 0));
    // A lone extent in a sum may have lost the position that it scaled.
    const std::optional<Term> lone = clues.terms.of(product);
    for (const Term& term : terms)
        if (lone && lone->measure == Term::Measure::extent &&
            term.measure != Term::Measure::extent && product.parent->is_operation("+"))
            out.add({Mistake::slip,
                     base + 5.3 + cost_of_leaving_out(term) +
                         (term.origin == Term::Origin::built_in ? 0.8 : 0),
                     {replacing(product, operation({term.text}, "*", spelling_of(product)))}});
    if (lone && lone->origin == Term::Origin::number) return;
    for (const std::int64_t number : clues.terms.numbers()) add(std::to_string(number), 6.5);
    add("2", 7);
}

Spelling rounded_up(const Spelling& dividend, const Node& divisor) {
    const std::optional<std::int64_t> number = number_in(divisor);
    return operation(number ? operation(dividend, "+", {std::to_string(*number - 1)})
                            : operation(operation(dividend, "+", spelling_of(divisor)), "-", {"1"}),
                     "/", spelling_of(divisor));
}

} // namespace

void surplus_operands(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes(Kind::binary, Kind::unary)) {
        if (node->is_comparison() ||
            (node->is(Kind::unary) && !source::is_one_of(node->word, "-", "!")))
            continue;
        for (const Node* kept : node->parts) {
            const bool commutes =
                node->is(Kind::unary) || node->is_operation("+", "*", "&&", "||", "&", "|");
            if ((kept != node->parts[0] && !commutes) ||
                (node->sort == Sort::pointer && kept->sort != node->sort))
                continue;
            double cost = node->sort == Sort::truth ? 6.5 : 5.3;
            if (node->is(Kind::binary) && (*node)[kept == node->parts[0] ? 1 : 0].is(Kind::number))
                cost = (*node)[1].text == "1" ? 2.3 : 4.3;
            for (const Node* part : nodes_in(*node))
                if (const auto lost = clues.terms.of(*part);
                    lost && !source::lies_in(part->text, kept->text))
                    cost += 0.2 + cost_of_losing(*lost);
            // Parentheses round a lone name are there on purpose, as in a macro.
            out.add({Mistake::surplus,
                     cost + clues.distance(*node),
                     {replacing(
                         *node,
                         spelling_of(ungrouped(*kept).parts.empty() ? *kept : ungrouped(*kept)))}});
        }
    }
}

void missing_operands(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes()) {
        if (node->parent == nullptr || node->is(Kind::declarator, Kind::assignment) ||
            must_be_place(*node) || node->is_part(0, Kind::member) ||
            node->is_part(0, Kind::index) || (node->is(Kind::unary) && is_target((*node)[0])))
            continue;
        const bool is_real = node->sort == Sort::real;
        std::vector<Term> terms = clues.terms.at(*node);
        std::erase_if(terms, [&](const Term& term) {
            return term.sort != (is_real ? Sort::real : Sort::integer);
        });
        if (is_real) {
            for (const Term& term : terms)
                for (const char* word : {"*", "+"})
                    if (!node->parent->is_operation(word))
                        add_operand(*node, word, {term.text},
                                    7.5 + cost_of_leaving_out(term) + clues.distance(*node), out);
            continue;
        }
        const bool is_address =
            node->sort == Sort::pointer && node->parent->is(Kind::declarator, Kind::list);
        if ((node->sort == Sort::integer || is_address) && is_whole_sum(*node))
            add_summands_to(clues, *node, terms, out);
        if (node->sort == Sort::integer && !node->parent->is_operation("*") &&
            !node->parent->is(Kind::group) &&
            !(node->is_operation("+", "-") && node->parent->is_operation("+", "-")))
            add_factors_to(clues, *node, terms, out);
    }
}

void regroupings(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes(Kind::binary, Kind::group)) {
        const double cost = 4.5 + clues.distance(*node);
        if (node->is(Kind::group)) {
            if (node->parent->is(Kind::binary) &&
                precedence_of((*node)[0]) <= precedence_of(*node->parent))
                out.add({Mistake::slip, cost + 0.5, {{node->text, std::string((*node)[0].text)}}});
            continue;
        }
        // a + b * c, where (a + b) * c is meant; and the same the other way round.
        for (const std::size_t side : {std::size_t{0}, std::size_t{1}}) {
            const Node& inner = (*node)[side];
            if (!inner.is(Kind::binary) || node->sort != Sort::integer ||
                inner.sort != Sort::integer || (node->is_operation("+") && inner.is_operation("+")))
                continue;
            const Node& other = (*node)[1 - side];
            const std::string_view enclosed = side == 0
                                                  ? source::through(inner[1].text, other.text)
                                                  : source::through(other.text, inner[0].text);
            out.add({Mistake::slip, cost, {{enclosed, fmt::format("({})", enclosed)}}});
        }
    }
}

void divisions(const Clues& clues, Ranking& out) {
    std::map<const Node*, source::Edits> by_statement;
    for (const Node* node : clues.nodes(Kind::binary)) {
        if (!node->is_operation("/") || node->sort != Sort::integer) continue;
        const double cost = clues.distance(*node) + (clues.suspect.in_host ? 2.5 : 4);
        const source::Edit edit =
            replacing(*node, rounded_up(spelling_of(ungrouped((*node)[0])), (*node)[1]));
        out.add({Mistake::rounded_down, cost, {edit}});
        source::Edits& all = by_statement[&statement_of(*node)];
        all.push_back(edit);
        // A sum that is divided has most likely been rounded up already.
        if (ungrouped((*node)[0]).is_operation("+", "-"))
            all.pop_back();
        else if (all.size() > 1)
            out.add({Mistake::rounded_down, cost - 0.1, all});
        const Node* user = node->parent->is(Kind::group) ? node->parent->parent : node->parent;
        if (user->sort == Sort::real || user->is(Kind::list))
            out.add({Mistake::integer_quotient,
                     cost,
                     {{(*node)[0].text, (*node)[0].is(Kind::number)
                                            ? fmt::format("{}.0f", (*node)[0].text)
                                            : fmt::format("(float){}", (*node)[0].text)}}});
    }
}

/// A loop whose counter is scaled by a tile's side goes round once for each tile of some size.
void tile_counts(const Clues& clues, Ranking& out) {
    for (const Node* loop : clues.nodes(Kind::loop)) {
        const Node& test = (*loop)[1];
        if (!test.is_operation("<") || test[0].variable == nullptr) continue;
        for (const Node* mention : test[0].variable->mentions) {
            if (!mention->parent->is_operation("*")) continue;
            const Node& side = (*mention->parent)[mention->is_part(0, Kind::binary) ? 1 : 0];
            const std::optional<Term> term = clues.terms.of(side);
            if (!term || term->measure != Term::Measure::extent ||
                term->origin == Term::Origin::parameter)
                continue;
            for (const Term& size : clues.terms.sizes_at(test))
                if (size.origin == Term::Origin::parameter && test[1].text != term->text)
                    out.add({Mistake::slip,
                             clues.distance(test[1]) + (number_in(test[1]) ? 6 : 4.2),
                             {replacing(test[1], rounded_up({size.text}, side))}});
        }
    }
}

} // namespace gridlens::diagnose
