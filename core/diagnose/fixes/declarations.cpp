// A variable of the wrong type, in the wrong memory, or with no first value.
#include <algorithm>

#include <fmt/format.h>

#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {
namespace {

/// Empty if the text has no such token.
std::string_view token_in(std::string_view text, auto... any) {
    for (const source::Token& token : source::tokenize(text))
        if (source::is_one_of(token.text, any...)) return token.text;
    return {};
}

/// With the blank after it.
source::Edit dropping(std::string_view token) { return {{token.data(), token.size() + 1}, ""}; }

bool is_given_a_real(const Variable& variable) {
    const Node* value = source::initial_value(variable);
    return (value != nullptr && value->sort == Sort::real) ||
           std::ranges::any_of(variable.mentions, [](const Node* mention) {
               const Node* assignment = mention->within(Kind::assignment);
               return assignment != nullptr && base_of((*assignment)[0]) == mention->variable &&
                      source::lies_in(mention->text, (*assignment)[0].text) &&
                      (*assignment)[1].sort == Sort::real;
           });
}

void add_wider_types(std::string_view type, std::string_view name, bool gets_reals, double cost,
                     Ranking& out) {
    const auto add = [&](std::string_view old, const char* wider, double extra) {
        if (!old.empty())
            out.add({Mistake::narrow_type,
                     cost + extra,
                     {{old, wider}},
                     {std::string(name), std::string(old), wider}});
    };
    if (gets_reals) {
        add(token_in(type, "int", "long"), "float", -1.5);
        add(token_in(type, "int", "long"), "double", -1);
    }
    add(token_in(type, "half", "__half", "__nv_bfloat16"), "float", 0);
    add(token_in(type, "float"), "double", 1.5);
    add(token_in(type, "char", "short", "uint8_t", "int8_t", "uint16_t", "int16_t"), "int", 0);
}

} // namespace

void wrong_types(const Clues& clues, Ranking& out) {
    for (const source::Definition* alias : clues.suspect.definitions)
        if (alias->roots.empty() && !alias->is_function && !alias->names.empty())
            add_wider_types(alias->text, alias->names[0], true, 4.5, out);
    for (const Node* declaration : clues.nodes(Kind::declaration)) {
        const Variable& variable = *(*declaration)[0].variable;
        if (variable.role != Variable::Role::local || declaration->parent == nullptr ||
            (*declaration)[0].text.starts_with('*'))
            continue;
        if (!clues.suspect.in_host)
            add_wider_types(declaration->word, variable.name, is_given_a_real(variable), 4, out);
        const std::string_view mark =
            token_in(declaration->word, "unsigned", "size_t", "uint", "uint32_t");
        if (mark.empty()) continue;
        const bool has_base = !token_in(declaration->word, "int", "long", "short", "char").empty();
        out.add({Mistake::unsigned_counter,
                 clues.suspect.found(FindingKind::timeout) ? 2.5 : 5 + clues.distance(*declaration),
                 {has_base ? dropping(mark) : source::Edit{mark, "int"}},
                 {std::string(variable.name)}});
    }
}

void wrong_spaces(const Clues& clues, Ranking& out) {
    const Node* first_dynamic = nullptr;
    for (const Node* declaration : clues.nodes(Kind::declaration)) {
        const Node& declarator = (*declaration)[0];
        const std::string name(declarator.word);
        const std::string_view shared = token_in(declaration->word, "__shared__");
        const std::string_view dynamic = token_in(declaration->word, "extern");
        if (shared.empty()) {
            if (declarator.parts.size() > 1 && clues.suspect.found(FindingKind::uninitialized_read))
                out.add({Mistake::wrong_space,
                         3.5,
                         {{declaration->word, "__shared__ " + std::string(declaration->word)}},
                         {name, "each thread's own", "__shared__"}});
        } else if (dynamic.empty()) {
            if (clues.suspect.found(FindingKind::shared_race))
                out.add({Mistake::wrong_space,
                         declarator.parts.size() > 1 ? 5 : 2.5,
                         {dropping(shared)},
                         {name, "__shared__", "each thread's own"}});
        } else if (first_dynamic == nullptr) {
            first_dynamic = &declarator;
        } else {
            const std::string type =
                source::edited(declaration->word, {dropping(shared), dropping(dynamic)});
            std::vector<Term> sizes = clues.terms.at(*declaration);
            std::erase_if(sizes, [](const Term& term) {
                return !term.is_size() || term.text.starts_with("grid");
            });
            const auto add = [&](const std::string& length, double cost) {
                out.add({Mistake::overlapping_arrays,
                         cost,
                         {{declaration->text, fmt::format("{0}* {1} = ({0}*)({2} + {3});", type,
                                                          name, first_dynamic->word, length)}},
                         {name, std::string(first_dynamic->word)}});
                if (first_dynamic->parent->word == declaration->word)
                    out.add({Mistake::overlapping_arrays,
                             cost - 0.1,
                             {{declaration->text, fmt::format("{}* {} = {} + {};", type, name,
                                                              first_dynamic->word, length)}},
                             {name, std::string(first_dynamic->word)}});
            };
            const auto cost_of = [](const Term& size) {
                return size.origin == Term::Origin::parameter  ? 1.0
                       : size.origin == Term::Origin::built_in ? 0.7
                                                               : 0.0;
            };
            for (auto one = sizes.begin(); one != sizes.end(); ++one) {
                add(one->text, 2.5 + cost_of(*one));
                for (auto other = one; other != sizes.end(); ++other)
                    add(one->text + " * " + other->text, 2.7 + cost_of(*one) + cost_of(*other));
            }
        }
    }
}

void unset_variables(const Clues& clues, Ranking& out) {
    for (const Node* declarator : clues.nodes(Kind::declarator)) {
        const Variable& variable = *declarator->variable;
        if (variable.role != Variable::Role::local || source::initial_value(variable) != nullptr ||
            variable.mentions.empty() ||
            !token_in(declarator->parent->word, "__shared__", "__constant__", "__device__").empty())
            continue;
        const bool is_number = variable.sort == Sort::integer || variable.sort == Sort::real;
        out.add(
            {Mistake::unset,
             clues.suspect.found(FindingKind::uninitialized_read) ? 2.5 : 5,
             {{declarator->text, fmt::format("{} = {}", declarator->text, is_number ? "0" : "{}")}},
             {std::string(variable.name)},
             {clues.line_of(*variable.mentions[0])}});
    }
}

} // namespace gridlens::diagnose
