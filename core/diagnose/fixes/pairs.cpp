// One mistake that shows in several places: two things in each other's places, or a slip that was
// copied.
#include <algorithm>

#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_paired_terms = 16, max_places = 8;

struct Mention {
    const Node* node;
    Term term;
};

using Mentions = std::vector<Mention>;

/// By the statement that they are in, in the order of the text.
std::vector<Mentions> mentions_by_statement(const Clues& clues) {
    std::map<const char*, Mentions> found;
    for (const Node* node : clues.nodes())
        if (const auto term = clues.terms.of(*node); term && !node->is_part(0, Kind::member))
            found[statement_of(*node).text.begin()].push_back({node, *term});
    std::vector<Mentions> all;
    for (auto& [start, mentions] : found) all.push_back(std::move(mentions));
    return all;
}

Mentions followed_by(Mentions first, const Mentions& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

source::Edits exchanging(const Node& one, const Node& other) {
    return {replacing(one, spelling_of(other)), replacing(other, spelling_of(one))};
}

/// An index whose row and column are exchanged needs the other stride too.
void add_other_strides(const Clues& clues, const Mentions& mentions, const Fix& exchange,
                       Ranking& out) {
    const Node* subscript = nullptr;
    for (const auto& [node, term] : mentions)
        if (node->text.begin() == exchange.edits[0].old.begin())
            subscript = node->within(Kind::index, Kind::declarator);
    if (subscript == nullptr || !source::lies_in(exchange.edits[1].old, subscript->text)) return;
    for (const auto& [node, term] : mentions) {
        const Node* product = node->parent->is(Kind::group) ? node->parent->parent : node->parent;
        if (!term.is_size() || !product->is_operation("*") ||
            !source::lies_in(node->text, subscript->text))
            continue;
        for (const Term& meant : clues.terms.sizes_at(*node))
            if (const auto cost = cost_of_confusing(term, meant);
                cost && meant.origin == term.origin) {
                Fix fix = exchange;
                fix.edits.push_back(replacing(*node, {meant.text}));
                fix.cost += 1.8 + cost_of_leaving_out(meant);
                out.add(std::move(fix));
            }
    }
}

/// `one` for `other` wherever the mentions have it, and the reverse too if `mutual`.
void add_renaming(const Clues& clues, const Mentions& mentions, const Term& one, const Term& other,
                  bool mutual, double cost, Ranking& out) {
    Fix fix{Mistake::slip};
    double nearest = HUGE_VAL;
    for (const auto& [node, term] : mentions) {
        if (term.text != one.text && !(mutual && term.text == other.text)) continue;
        const Term& meant = term.text == one.text ? other : one;
        if (!can_stand_at(*node, meant)) return;
        fix.edits.push_back(replacing(*node, {meant.text}));
        nearest = std::min(nearest, clues.distance(*node));
    }
    fix.cost = cost + nearest;
    if (!mutual && one.variable != nullptr && one.uses > 1 && fix.edits.size() == one.uses)
        fix.cost += 2.5;
    if (fix.edits.size() > 1) out.add(std::move(fix));
}

void add_renamings(const Clues& clues, const Mentions& mentions, double extra, Ranking& out) {
    std::map<std::string, const Mention*> distinct;
    for (const Mention& mention : mentions) distinct.emplace(mention.term.text, &mention);
    for (const auto& [text, mention] : distinct) {
        if (mention->term.origin == Term::Origin::number) continue;
        for (const Term& meant : clues.terms.at(*mention->node))
            if (const auto cost = cost_of_confusing(mention->term, meant); cost && *cost < 5) {
                add_renaming(clues, mentions, mention->term, meant, false, *cost + extra, out);
                if (distinct.contains(meant.text))
                    add_renaming(clues, mentions, mention->term, meant, true, *cost + extra, out);
            }
    }
}

/// The same word for another in all of `text`, such as a built-in variable along both axes.
void add_word_changes(std::string_view text, std::string_view one, std::string_view other,
                      bool mutual, Fix fix, Ranking& out) {
    for (const source::Token& token : source::tokenize(text))
        if (token.text == one || (mutual && token.text == other))
            fix.edits.push_back({token.text, std::string(token.text == one ? other : one)});
    if (fix.edits.size() > 1 && fix.edits.size() <= max_places) out.add(std::move(fix));
}

} // namespace

void exchanges(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes(Kind::index, Kind::list, Kind::binary, Kind::choice)) {
        const auto add = [&](const Node& one, const Node& other, double cost) {
            if (one.sort == other.sort && one.text != other.text &&
                (one.sort != Sort::other || one.kind == other.kind))
                out.add({Mistake::slip, cost + clues.distance(*node), exchanging(one, other)});
        };
        if (node->is(Kind::index) && (*node)[0].is(Kind::index))
            add((*node)[0][1], (*node)[1], is_target(*node) ? 4 : 3);
        if (node->is(Kind::choice)) add((*node)[1], (*node)[2], 5.5);
        if (node->is_operation("-", "/", "%", "<<", ">>")) add((*node)[0], (*node)[1], 5.5);
        if (!node->is(Kind::list) || node->parts.size() > max_paired_terms) continue;
        for (auto one = node->parts.begin(); one != node->parts.end(); ++one)
            for (auto other = one + 1; other != node->parts.end(); ++other)
                add(**one, **other, other == one + 1 ? 3.8 : 4.5);
    }
    for (const Mentions& mentions : mentions_by_statement(clues)) {
        if (mentions.size() > 2 * max_paired_terms) continue;
        for (auto one = mentions.begin(); one != mentions.end(); ++one)
            for (auto other = one + 1; other != mentions.end(); ++other) {
                Term written = one->term;
                written.uses = 2; // neither is left unused
                const auto cost = cost_of_confusing(written, other->term);
                const bool commute = one->node->parent == other->node->parent &&
                                     one->node->parent->is_operation("+", "*");
                if (!cost || commute || !can_stand_at(*one->node, other->term) ||
                    !can_stand_at(*other->node, one->term))
                    continue;
                const bool near = one->node->within(Kind::index, Kind::declarator) ==
                                  other->node->within(Kind::index, Kind::declarator);
                const Fix fix{
                    Mistake::slip,
                    (near ? std::min(*cost, 5.0) + 0.5 : *cost + 1.8) +
                        std::min(clues.distance(*one->node), clues.distance(*other->node)),
                    exchanging(*one->node, *other->node)};
                out.add(fix);
                if (near && *cost < 5.1 && mentions.size() <= max_paired_terms)
                    add_other_strides(clues, mentions, fix, out);
            }
    }
}

void repeated_slips(const Clues& clues, Ranking& out) {
    const std::vector<Mentions> statements = mentions_by_statement(clues);
    Mentions everywhere;
    for (auto one = statements.begin(); one != statements.end(); ++one) {
        add_renamings(clues, *one, 1.8, out);
        everywhere = followed_by(std::move(everywhere), *one);
        if (one + 1 != statements.end()) add_renamings(clues, followed_by(*one, one[1]), 2.2, out);
    }
    add_renamings(clues, everywhere, 2, out);

    for (const Node* block : clues.nodes(Kind::block))
        for (auto one = block->parts.begin(); one != block->parts.end(); ++one) {
            const bool pairs = one + 1 != block->parts.end() && one[1]->kind == (*one)->kind;
            const std::string_view head = (*one)->is(Kind::branch) ? (**one)[0].text : (*one)->text;
            const std::string_view text =
                pairs && !(*one)->is(Kind::branch) ? source::through(head, one[1]->text) : head;
            if ((*one)->is(Kind::loop, Kind::block)) continue;
            const double cost = 4.3 + clues.distance(**one);
            for (const auto& [a, b] : {std::pair{"gridDim", "blockDim"},
                                       {"threadIdx", "blockIdx"},
                                       {"blockIdx", "blockDim"},
                                       {"x", "y"},
                                       {"/", "%"}}) {
                add_word_changes(text, a, b, false, {Mistake::slip, cost + 0.5}, out);
                add_word_changes(text, b, a, false, {Mistake::slip, cost + 0.5}, out);
                add_word_changes(text, a, b, true, {Mistake::slip, cost + 0.5}, out);
            }
            for (const auto& [a, b] :
                 {std::pair{"<=", "<"}, {">", ">="}, {"&&", "||"}, {"||", "&&"}})
                add_word_changes(text, a, b, false, {Mistake::loose_test, cost}, out);
        }
}

void pairs_of_sizes(const Clues& clues, Ranking& out) {
    constexpr double max_single_cost = 4.3;
    const std::vector<Mentions> statements = mentions_by_statement(clues);
    for (auto statement = statements.begin(); statement != statements.end(); ++statement) {
        std::vector<std::pair<source::Edit, double>> singles;
        std::size_t own = 0;
        for (auto near = statement; near != statements.end() && near < statement + 2; ++near) {
            own = singles.size();
            for (const auto& [node, term] : *near)
                for (const Term& meant :
                     term.is_size() ? clues.terms.sizes_at(*node) : std::vector<Term>{})
                    if (const auto cost = cost_of_confusing(term, meant);
                        cost && *cost < max_single_cost)
                        singles.emplace_back(replacing(*node, {meant.text}),
                                             *cost + clues.distance(*node));
            if (statement + 1 == statements.end()) own = singles.size();
        }
        // The more pairs there are, the less likely each is.
        const double extra = 0.5 + std::log1p(static_cast<double>(singles.size())) / 2;
        for (std::size_t one = 0; one < own && singles.size() < 8 * max_paired_terms; ++one)
            for (std::size_t other = one + 1; other < singles.size(); ++other)
                out.add({Mistake::slip,
                         (singles[one].second + singles[other].second) / 2 + extra +
                             (other < own ? 0 : 0.7) -
                             (singles[one].first.text == singles[other].first.text ? 1 : 0),
                         {singles[one].first, singles[other].first}});
    }
}

void exchanged_constants(const Clues& clues, Ranking& out) {
    std::vector<const Node*> constants = clues.nodes(Kind::declarator);
    std::erase_if(constants, [](const Node* node) {
        return node->variable->role != Variable::Role::constant || !number_in(*node->parts.back());
    });
    constants.resize(std::min(constants.size(), max_paired_terms));
    for (auto one = constants.begin(); one != constants.end(); ++one)
        for (auto other = one + 1; other != constants.end(); ++other)
            out.add(
                {Mistake::slip, 4.5, exchanging(*(*one)->parts.back(), *(*other)->parts.back())});
}

} // namespace gridlens::diagnose
