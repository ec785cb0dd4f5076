#include "core/diagnose/terms.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace gridlens::diagnose {
namespace {

using Origin = Term::Origin;
using Measure = Term::Measure;

bool is_built_in(std::string_view text) {
    return source::is_one_of(text.substr(0, text.find('.')), "threadIdx", "blockIdx", "blockDim",
                             "gridDim", "warpSize");
}

Term built_in_term(std::string text) {
    const bool varies = text.find("Idx") != std::string::npos;
    return {std::move(text), Sort::integer, Origin::built_in,
            varies ? Measure::position : Measure::extent};
}

bool must_be_constant(const Node& place) {
    const Node* declarator = place.within(Kind::declarator, Kind::function);
    return declarator != nullptr && declarator->is(Kind::declarator) &&
           (!source::lies_in(place.text, declarator->parts.back()->text) ||
            declarator->parent == nullptr ||
            declarator->parent->word.find("constexpr") != std::string_view::npos ||
            declarator->parent->parent == nullptr);
}

/// A mask is a constant too, but an array of that length would not even compile.
bool could_be_extent(const Variable& variable) {
    const Node* value = source::initial_value(variable);
    return variable.role == Variable::Role::constant &&
           (value == nullptr || !value->is(Kind::number, Kind::unary) || number_in(*value));
}

std::string_view type_of(const Variable& variable) {
    const Node* declaration = variable.declarator->parent;
    return declaration == nullptr ? "" : declaration->word;
}

/// Such as tx and ty, lda and ldb, or a_row and b_row.
bool look_alike(std::string_view one, std::string_view other) {
    const auto front = std::ranges::mismatch(one, other).in1 - one.begin();
    const auto back =
        std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
    return one.size() == other.size() ||
           2 * (front + back) >= std::ssize(one.size() > other.size() ? one : other);
}

double cost_among_built_ins(std::string_view written, const Term& meant) {
    const bool same_axis = written.back() == meant.text.back();
    if (written.substr(0, written.size() - 1) == meant.text.substr(0, meant.text.size() - 1))
        return 3;
    if (!same_axis) return 7;
    return built_in_term(std::string(written)).measure == meant.measure ? 3.7 : 4.7;
}

} // namespace

Terms::Terms(const source::Code& code, const Suspect& suspect, std::span<const Node* const> nodes)
    : code_(code), suspect_(suspect) {
    if (!suspect.in_host) {
        const Launch& launch = suspect.run->launch;
        for (const char* family : {"threadIdx.", "blockIdx.", "blockDim.", "gridDim."}) {
            members_.push_back(built_in_term(family + std::string("x")));
            if (launch.block.y > 1 || launch.grid.y > 1)
                members_.push_back(built_in_term(family + std::string("y")));
            if (launch.block.z > 1 || launch.grid.z > 1)
                members_.push_back(built_in_term(family + std::string("z")));
        }
    }
    for (const source::Definition* macro : suspect.definitions)
        if (macro->text.starts_with('#') && !macro->roots.empty())
            if (const auto use = std::ranges::find(nodes, macro->names[0], &Node::text);
                use != nodes.end())
                expansions_.emplace_back(macro->text, (*use)->text);
    std::set<std::int64_t> numbers;
    for (const Node* node : nodes) {
        if (const auto number = source::number_in(*node); number > 1) numbers.insert(*number);
        const bool is_member = node->is(Kind::member) || node->text == "warpSize";
        const std::optional<Term> term = is_member ? of(*node) : std::nullopt;
        if (!term) continue;
        auto known = std::ranges::find(members_, term->text, &Term::text);
        if (known == members_.end()) known = members_.insert(known, *term);
        ++known->uses;
    }
    // A struct's other members, where others of its type use them.
    for (const Term& one : std::vector(members_))
        for (const Term& other : std::vector(members_)) {
            if (!one.variable || !other.variable ||
                type_of(*one.variable) != type_of(*other.variable))
                continue;
            Term crossed = other;
            crossed.text.replace(0, other.variable->name.size(), one.variable->name);
            std::tie(crossed.variable, crossed.uses) = std::pair(one.variable, 1);
            if (std::ranges::count(members_, crossed.text, &Term::text) == 0)
                members_.push_back(crossed);
        }
    numbers_.assign(numbers.begin(), numbers.end());
}

Measure Terms::measure_of(const Variable& variable, int depth) const {
    if (variable.role == Variable::Role::constant) return Measure::extent;
    if (variable.role == Variable::Role::parameter)
        return suspect_.root != nullptr && source::lies_in(variable.name, suspect_.root->text)
                   ? Measure::extent
                   : Measure::unknown;
    const Node* value = source::initial_value(variable);
    if (value == nullptr || depth == 0 ||
        std::ranges::any_of(variable.mentions, [](const Node* one) { return is_target(*one); }))
        return Measure::position;
    for (const Node* part : nodes_in(*value))
        if (part->is(Kind::index) || part->text.ends_with("Idx") ||
            (part->is(Kind::call) && !suspect_.in_host) ||
            (part->variable != nullptr &&
             measure_of(*part->variable, depth - 1) != Measure::extent))
            return Measure::position;
    return Measure::extent;
}

Term Terms::of(const Variable& variable) const {
    constexpr int max_depth = 4;
    const auto [known, is_new] = known_.try_emplace(&variable);
    if (!is_new) return known->second;
    const Node* declaration = variable.declarator->parent;
    Origin origin = declaration != nullptr && declaration->is_part(0, Kind::loop) ? Origin::counter
                                                                                  : Origin::local;
    if (variable.role == Variable::Role::parameter) origin = Origin::parameter;
    if (variable.role == Variable::Role::constant) origin = Origin::constant;
    // A counter that only counts is of no more use than a variable that is never named.
    const auto uses = std::ranges::count_if(variable.mentions, [&](const Node* mention) {
        return origin != Origin::counter ||
               source::lies_in(mention->text, (*declaration->parent)[3].text);
    });
    return known->second = {
               std::string(variable.name),      variable.sort, origin,
               measure_of(variable, max_depth), &variable,     static_cast<std::size_t>(uses)};
}

std::vector<Term> Terms::borrowed_at(const Node& place) const {
    std::vector<Term> terms;
    for (const auto& [macro, use] : expansions_)
        if (source::lies_in(place.text, macro))
            for (const Variable* variable : code_.visible_at(use))
                if (variable->role != Variable::Role::constant) {
                    terms.push_back(of(*variable));
                    std::tie(terms.back().variable, terms.back().origin) =
                        std::pair(nullptr, Origin::parameter);
                }
    return terms;
}

std::optional<Term> Terms::of(const Node& node) const {
    if (node.is(Kind::number) && node.sort != Sort::other)
        return Term{std::string(node.text), node.sort};
    if (!node.is(Kind::name, Kind::member) || node.is_part(0, Kind::call)) return std::nullopt;
    if (node.variable != nullptr) return of(*node.variable);
    if (const auto known = std::ranges::find(members_, node.text, &Term::text);
        known != members_.end())
        return *known;
    if (node.sort == Sort::integer && is_built_in(node.text))
        return built_in_term(std::string(node.text));
    for (const Term& borrowed : borrowed_at(node))
        if (borrowed.text == node.text) return borrowed;
    if (!node.is(Kind::member) || node[0].variable == nullptr) return std::nullopt;
    Term term = of(*node[0].variable);
    term.text = node.text;
    term.sort = node.sort;
    term.uses = 0;
    return term;
}

std::vector<Term> Terms::at(const Node& place) const {
    const bool constant = must_be_constant(place);
    const auto is_at_hand = [&](const Variable& variable) {
        if (variable.role == Variable::Role::constant && variable.mentions.empty()) return true;
        return std::ranges::any_of(suspect_.definitions, [&](const source::Definition* one) {
            return source::lies_in(variable.name, one->text) ||
                   (variable.role == Variable::Role::constant &&
                    std::ranges::any_of(variable.mentions, [&](const Node* mention) {
                        return source::lies_in(mention->text, one->text);
                    }));
        });
    };
    std::vector<Term> terms = borrowed_at(place);
    for (const Variable* variable : code_.visible_at(place.text))
        if (is_at_hand(*variable) && (!constant || could_be_extent(*variable)))
            terms.push_back(of(*variable));
    for (const Term& member : members_)
        if (!constant) terms.push_back(member);
    std::erase_if(terms, [&](const Term& term) { return !can_stand_at(place, term); });
    return terms;
}

std::vector<Term> Terms::sizes_at(const Node& place) const {
    std::vector<Term> sizes = at(place);
    std::erase_if(
        sizes, [](const Term& term) { return !term.is_size() || term.origin == Origin::built_in; });
    return sizes;
}

bool can_stand_at(const Node& place, const Term& term) {
    const Variable* variable = term.variable;
    if (variable == nullptr) return !must_be_place(place);
    if (!source::lies_in(place.text, variable->scope)) return false;
    if (must_be_place(place))
        return variable->writable &&
               (is_target(place) ||
                (place.variable != nullptr && type_of(*variable) == type_of(*place.variable)));
    const Node* whole = &place;
    while (whole->is_part(0, Kind::index) || whole->is_part(0, Kind::member)) whole = whole->parent;
    return whole == &place || !is_target(*whole) || variable->elements_writable;
}

double cost_of_place(const Node& place, const Term& meant) {
    const Node* access = place.parent != nullptr ? place.parent->within(Kind::index) : nullptr;
    const Variable* array = access != nullptr ? base_of(*access) : nullptr;
    if (array == nullptr || meant.variable == nullptr || meant.sort != Sort::integer) return 0;
    // Such as lda and a_row, with a.
    const auto lower = [](std::string_view text) { return std::tolower(text.front()); };
    const std::string_view name = meant.text;
    const bool is_named_for_it =
        array->name.size() == 1 && name.size() > 2 &&
        ((name.starts_with("ld") && lower(name.substr(2)) == lower(array->name)) ||
         (name[1] == '_' && lower(name) == lower(array->name)));
    return is_named_for_it ? -1 : 0;
}

double cost_of_leaving_out(const Term& meant) {
    if (meant.uses > 0 || meant.origin == Origin::number) return 0;
    // A kernel often has a parameter to spare, but seldom computes a value for nothing.
    if (meant.origin == Origin::local || meant.origin == Origin::counter) return -3.8;
    return meant.origin == Origin::built_in ? -0.3 : -1.2;
}

double cost_of_losing(const Term& written) {
    if (written.variable == nullptr || written.uses != 1) return 0;
    return written.origin == Origin::counter ? 5 : written.origin == Origin::parameter ? 1.5 : 2.5;
}

std::optional<double> cost_of_confusing(const Term& written, const Term& meant) {
    if (written.text == meant.text) return std::nullopt;
    if (written.sort != meant.sort && written.origin != Origin::number) return std::nullopt;
    double cost = cost_of_leaving_out(meant) + cost_of_losing(written);
    if (written.origin == Origin::number)
        return meant.sort == Sort::integer || meant.sort == Sort::real
                   ? std::optional(cost + (meant.measure == Measure::extent ? 5 : 6))
                   : std::nullopt;
    if (written.sort != Sort::integer) {
        const Variable *one = written.variable, *other = meant.variable;
        if (one == nullptr || other == nullptr || one->rank != other->rank ||
            one->element != other->element ||
            ((one->sort == Sort::other || (one->rank > 0 && one->element == Sort::other)) &&
             (type_of(*one) != type_of(*other) || type_of(*one).ends_with("auto"))))
            return std::nullopt;
        return cost + (written.origin == meant.origin ? 4.2 : 5.5);
    }
    if (written.origin == Origin::built_in && meant.origin == Origin::built_in)
        return cost + cost_among_built_ins(written.text, meant);
    const bool akin = written.measure == meant.measure;
    const bool unsure = written.measure == Measure::unknown || meant.measure == Measure::unknown;
    cost += akin ? 4.2 : unsure ? 5 : 6;
    if (written.variable != nullptr && written.variable == meant.variable)
        cost -= 1.2; // its members
    if (written.origin != meant.origin) cost += meant.origin == Origin::built_in ? 1.5 : 0.7;
    return cost - (look_alike(written.text, meant.text) ? 0.6 : 0);
}

} // namespace gridlens::diagnose
