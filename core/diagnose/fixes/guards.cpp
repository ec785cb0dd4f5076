// Tests that keep a thread at the edge from an access: they are missing, or lack a part.
#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/fixes/generators.hpp"
#include "core/diagnose/slice.hpp"

namespace gridlens::diagnose {
namespace {

struct Bound {
    source::Spelling value;
    std::string limit; ///< empty for the lower bound, zero

    [[nodiscard]] std::string text(bool holds) const {
        return limit.empty() ? operation(value, holds ? ">=" : "<", {"0"}).text
                             : operation(value, holds ? "<" : ">=", {limit}).text;
    }
};

using Bounds = std::vector<Bound>;

std::string test_of(const Bounds& bounds, bool holds) {
    std::vector<std::string> texts;
    for (const Bound& bound : bounds) texts.push_back(bound.text(holds));
    return joined(texts, holds ? " && " : " || ");
}

/// The sizes, or else their products, that have this value.
std::vector<std::string> sizes_equal_to(const Clues& clues, const Node& place, std::int64_t value) {
    std::vector<Term> sizes = clues.terms.sizes_at(place);
    std::ranges::reverse(sizes);
    // Of a width and a pitch that are equal, it is the one that is no factor anywhere.
    const auto is_factor = [](const Term& size) {
        return size.variable != nullptr &&
               std::ranges::any_of(size.variable->mentions,
                                   [](const Node* use) { return use->parent->is_operation("*"); });
    };
    std::ranges::stable_sort(sizes, {}, is_factor);
    std::vector<std::string> found;
    for (const Term& size : sizes)
        if (clues.value_of(size) == value) found.push_back(size.text);
    for (auto one = sizes.begin(); one != sizes.end() && found.empty(); ++one)
        for (auto other = one; other != sizes.end(); ++other)
            if (clues.value_of(*one).value_or(0) * clues.value_of(*other).value_or(0) == value)
                found.push_back(one->text + " * " + other->text);
    return found;
}

/// Of one of the kernel's own arrays, which says how long it is unless it came as a pointer.
std::vector<Bounds> bounds_in_array(const Node& access, const Fault& fault) {
    if (!access.is(Kind::index) || access[0].variable == nullptr) return {};
    if (fault.byte_offset < 0) return {{{spelling_of(access[1])}}};
    const std::vector<const Node*>& extents = access[0].variable->declarator->parts;
    if (extents.size() != 2 || extents[0]->is(Kind::nothing)) return {};
    return {{{spelling_of(access[1]), std::string(extents[0]->text)}}};
}

/// Each is one way to keep the access within its memory.
std::vector<Bounds> all_bounds_for(const Clues& clues, const Node& access, const Fault& fault) {
    if (!fault.buffer) return bounds_in_array(access, fault);
    const Layout& layout = clues.small->launch.buffers[*fault.buffer].layout;
    const RowAndColumn parts = taken_apart(clues, access);
    std::vector<Bounds> ways{{}};
    const auto bound = [&](const source::Spelling& value, std::int64_t limit) {
        std::vector<Bounds> longer;
        for (Bounds way : ways) {
            if (fault.byte_offset < 0 || value.text.find('-') != std::string::npos)
                way.push_back({value});
            for (const std::string& size : sizes_equal_to(clues, access, limit))
                longer.emplace_back(way).push_back({value, size});
        }
        if (!longer.empty()) ways = std::move(longer);
    };
    const std::int64_t length = parts.row && layout.rank() == 1
                                    ? clues.value_of(*parts.stride).value_or(1)
                                    : layout.line_length();
    if (parts.row && length > 0) bound(*parts.row, layout.cells() / length);
    if (parts.column) bound(*parts.column, parts.row ? length : layout.cells());
    // A row that is a flat index divided by a size is tested before that division.
    for (const Variable* row : parts.row&& length > 0 ? clues.code.visible_at(access.text)
                                                      : std::vector<const Variable*>{})
        if (const Node* value =
                row->name == parts.row->text ? source::initial_value(*row) : nullptr;
            value != nullptr && value->is_operation("/") && (*value)[0].is(Kind::name))
            for (const std::string& cells :
                 sizes_equal_to(clues, access,
                                layout.cells() / length * clues.value_of((*value)[1]).value_or(0)) |
                     std::views::reverse)
                ways.insert(ways.begin(), {{spelling_of((*value)[0]), cells}});
    // A flat index that has a name of its own is often tested as it is.
    if (access.is(Kind::index) && access[1].is(Kind::name) && parts.row) {
        const std::vector<Bounds> by_row = std::exchange(ways, {{}});
        bound(spelling_of(access[1]), layout.cells());
        ways.insert(ways.begin(), by_row.begin(), by_row.end());
    }
    return ways;
}

bool has_upper_bound(const Node& test, const source::Spelling& value) {
    return std::ranges::any_of(nodes_in(test), [&](const Node* part) {
        return part->is_operation("<") && (*part)[0].text == value.text;
    });
}

/// The same, with the tests that are there left out.
std::vector<Bounds> bounds_for(const Clues& clues, const Node& access, const Fault& fault) {
    std::vector<Bounds> ways = all_bounds_for(clues, access, fault);
    std::string tested;
    for (const Node* test : tests_before(access)) tested += source::without_layout(test->text);
    for (Bounds& way : ways)
        std::erase_if(way, [&](const Bound& one) {
            return tested.find(source::without_layout(one.text(true))) != std::string::npos ||
                   tested.find(source::without_layout(one.text(false))) != std::string::npos;
        });
    std::erase_if(ways, [](const Bounds& way) { return way.empty(); });
    // Of sizes that are equal here, the author has shown which is meant.
    const auto retests = [&](const Bounds& way) {
        return std::ranges::any_of(way, [&](const Bound& one) {
            return !one.limit.empty() &&
                   std::ranges::any_of(tests_before(access), [&](const Node* test) {
                       return has_upper_bound(*test, one.value);
                   });
        });
    };
    std::ranges::stable_sort(ways, {}, retests);
    // In the order in which they are declared.
    const std::vector<const Variable*> visible = clues.code.visible_at(access.text);
    for (Bounds& way : ways)
        std::ranges::stable_sort(way, std::greater{}, [&](const Bound& bound) {
            return std::ranges::find(visible, bound.value.text, &Variable::name) - visible.begin();
        });
    return ways;
}

source::Edit extending(const Node& test, const Bounds& bounds, bool in_front) {
    const bool holds = !is_exit(*test.parent);
    const char* word = holds ? "&&" : "||";
    const source::Spelling more{test_of(bounds, holds), source::precedence_of(word)};
    const Node& bare = ungrouped(test);
    return replacing(bare, in_front ? operation(more, word, spelling_of(bare))
                                    : operation(spelling_of(bare), word, more));
}

/// The smallest change that guards this access alone. A tile gets zeros past the edge.
std::optional<source::Edit> guarding(const Node& access, const Bounds& bounds, bool with_zeros) {
    const Node& statement = statement_of(access);
    const Node* setter = access.within(Kind::assignment, Kind::declarator);
    const Node* choice = access.within(Kind::choice);
    if (choice != nullptr && source::lies_in(access.text, (*choice)[1].text))
        return extending((*choice)[0], bounds, false);
    if (with_zeros && setter != nullptr &&
        source::lies_in(access.text, setter->parts.back()->text) &&
        (setter->is(Kind::declarator) || setter->word == "=") &&
        base_of(*setter->parts.back()) == base_of(access)) {
        const Node& value = *setter->parts.back();
        return source::Edit{value.text,
                            fmt::format("{} ? {} : 0", test_of(bounds, true), value.text)};
    }
    if (!statement.is(Kind::action) || statement.is_part(2, Kind::loop)) return std::nullopt;
    if (statement.is_part(1, Kind::branch)) return extending((*statement.parent)[0], bounds, false);
    return source::Edit{statement.text,
                        fmt::format("if ({}) {}", test_of(bounds, true), statement.text)};
}

/// Straight after `declaration`, so that the rest of its block is passed over.
std::optional<source::Edit> leaving_after(const Clues& clues, const Node& declaration,
                                          const Bounds& bounds) {
    const Node* block = declaration.parent;
    if (block == nullptr || !block->is(Kind::block) ||
        !block->parent->is(Kind::function, Kind::loop) || calls(*block, "__syncthreads"))
        return std::nullopt;
    const bool has_own_test = block->parent->is(Kind::loop) &&
                              !(*block->parent)[1].is(Kind::nothing) &&
                              (*block->parent)[1].text != "true";
    const char* jump = block->parent->is(Kind::function) ? "return"
                       : has_own_test                    ? "continue"
                                                         : "break";
    return inserting_after(clues.code, declaration,
                           fmt::format("if ({}) {};", test_of(bounds, false), jump));
}

/// After the last declaration that the bounds need, if that is in the function's own block.
std::optional<source::Edit> leaving_early(const Clues& clues, const Node& access,
                                          const Bounds& bounds) {
    const std::string test = test_of(bounds, false);
    const std::vector<source::Token> words = source::tokenize(test);
    for (const Variable* variable : clues.code.visible_at(access.text)) {
        if (variable->role != Variable::Role::local ||
            std::ranges::count(words, variable->name, &source::Token::text) == 0)
            continue;
        const Node* declaration = variable->declarator->parent;
        if (declaration->within(Kind::loop) || declaration->parent == nullptr) return std::nullopt;
        // A thread's coordinates stay together.
        const std::vector<const Node*>& all = declaration->parent->parts;
        for (auto next = std::ranges::find(all, declaration) + 1;
             next < all.end() && (*next)->is(Kind::declaration) &&
             (*next)->text.find("blockIdx") != std::string_view::npos;
             ++next)
            declaration = *next;
        return leaving_after(clues, *declaration, bounds);
    }
    return std::nullopt;
}

bool can_be_told_at(const Clues& clues, const Bound& bound, const Node& access, const Node& place) {
    const std::string test = bound.text(true);
    const std::vector<source::Token> words = source::tokenize(test);
    return std::ranges::none_of(clues.code.visible_at(access.text), [&](const Variable* variable) {
        return !source::lies_in(place.text, variable->scope) &&
               std::ranges::count(words, variable->name, &source::Token::text) > 0;
    });
}

/// Then what is held to that limit is likelier to be wrong than to lack a companion.
bool has_limit(const Node& test, const Bound& bound) {
    return std::ranges::any_of(nodes_in(test), [&](const Node* part) {
        return part->is_comparison() && (*part)[1].text == bound.limit &&
               bound.value.text.find((*part)[0].text) != std::string::npos;
    });
}

std::vector<const Fault*> stray_accesses(const Suspect& suspect) {
    using enum FindingKind;
    std::vector<const Fault*> faults =
        suspect.faults(out_of_bounds_read, out_of_bounds_write, padding_read, padding_write,
                       write_race, shared_out_of_bounds);
    std::erase_if(faults, [&](const Fault* fault) {
        // What a kernel leaves out of its own arrays only its values can show.
        return !fault->buffer && (fault->other || !suspect.trials.values_judged);
    });
    faults.resize(std::min<std::size_t>(faults.size(), 32));
    return faults;
}

} // namespace

void missing_guards(const Clues& clues, Ranking& out) {
    Fix all{Mistake::missing_guards, 3.5};
    std::vector<std::string> tests;
    std::set<std::string> distinct_tests;
    std::set<const Node*> seen, guarded;
    for (const Fault* fault : stray_accesses(clues.suspect))
        for (const Node* access : clues.accesses_of(*fault)) {
            if (!seen.insert(access).second) continue;
            // Where there is a test, it is likelier to be wrong than to lack a part.
            const bool has_test = std::ranges::any_of(tests_before(*access), [](const Node* test) {
                return !test->parent->is(Kind::loop) || test->is_operation("<=");
            });
            const auto add = [&](const std::optional<source::Edit>& edit, const Bounds& bounds,
                                 double cost) {
                if (!edit) return;
                out.add({Mistake::missing_guard,
                         cost + (has_test ? 2 : 0) + (fault->buffer ? 0 : 2),
                         {*edit},
                         {name_words(fault->memory), test_of(bounds, true)},
                         {fault->party.where}});
            };
            for (double rank = 0; const Bounds& whole : bounds_for(clues, *access, *fault)) {
                const double later = std::exchange(rank, 0.7);
                std::vector<Bounds> choices{whole};
                for (const Bound& one : whole) choices.push_back({one});
                for (const Bounds& bounds : choices) {
                    const double part = later + (bounds.size() < whole.size() ? 1 : 0);
                    add(leaving_early(clues, *access, bounds), bounds, 2.3 + part);
                    add(guarding(*access, bounds, true), bounds, 2.5 + part);
                    add(guarding(*access, bounds, false), bounds, 2.7 + part);
                }
                const auto edit = guarding(*access, whole, true);
                if (!edit || !guarded.insert(&statement_of(*access)).second) continue;
                all.edits.push_back(*edit);
                distinct_tests.insert(test_of(whole, true));
                all.lines.push_back(fault->party.where);
                tests.push_back(fmt::format("line {} with `{}`", fault->party.where.line,
                                            test_of(whole, true)));
            }
        }
    all.terms = {listed(tests)};
    if (distinct_tests.size() == 1) all.cost += 2; // one test ahead of them all may do
    if (all.edits.size() > 1) out.add(std::move(all));
}

/// For an access that has no subscript to go by, such as a fragment's.
void missing_exits(const Clues& clues, Ranking& out) {
    const std::vector<const Fault*> faults = stray_accesses(clues.suspect);
    for (const Node* declarator : clues.nodes(Kind::declarator)) {
        const Node* after =
            declarator->variable->mentions.empty() ? nullptr : declarator->variable->mentions[0];
        const std::optional<Term> position =
            after != nullptr ? clues.terms.of(*after) : std::nullopt;
        if (faults.empty() || !position || position->sort != Sort::integer ||
            position->measure != Term::Measure::position)
            continue;
        for (const Term& size : clues.terms.sizes_at(*declarator)) {
            const Bounds bounds{{{position->text}, size.text}};
            if (const auto edit = leaving_after(clues, *declarator->parent, bounds))
                out.add({Mistake::missing_guard,
                         (size.origin == Term::Origin::parameter ? 4.8 : 6.5) +
                             clues.distance(*declarator) + cost_of_leaving_out(size),
                         {*edit},
                         {name_words(faults[0]->memory), test_of(bounds, true)},
                         {faults[0]->party.where}});
        }
    }
}

/// The test round an access is that of another one.
void wrong_guards(const Clues& clues, Ranking& out) {
    for (const Fault* fault : stray_accesses(clues.suspect))
        for (const Node* access : clues.accesses_of(*fault)) {
            const std::vector<const Node*> tests = tests_before(*access);
            if (tests.empty() || !tests[0]->parent->is(Kind::branch, Kind::choice)) continue;
            const bool holds = !is_exit(*tests[0]->parent);
            for (const Bounds& bounds : all_bounds_for(clues, *access, *fault))
                if (bounds.size() == chain_of(ungrouped(*tests[0]), holds ? "&&" : "||").size() &&
                    std::ranges::all_of(bounds, [&](const Bound& one) {
                        return can_be_told_at(clues, one, *access, *tests[0]);
                    }))
                    out.add({Mistake::loose_test,
                             5,
                             {{ungrouped(*tests[0]).text, test_of(bounds, holds)}}});
        }
}

void missing_conditions(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes(Kind::branch, Kind::choice)) {
        const Node& test = (*node)[0];
        const auto add = [&](const Bound& bound, double cost) {
            for (const bool in_front : {false, true})
                out.add({.mistake = Mistake::loose_test,
                         .cost = cost + (has_limit(test, bound) ? 2 : 0) + clues.distance(test) +
                                 (in_front ? 0.05 : 0),
                         .edits = {extending(test, {bound}, in_front)},
                         .meaning = fmt::format("{} {}", fmt::ptr(node), bound.text(true))});
        };
        for (const Fault* fault : stray_accesses(clues.suspect))
            for (const Node* access : clues.accesses_of(*fault))
                if (std::ranges::count(tests_before(*access), &test) > 0)
                    for (const Bounds& bounds : bounds_for(clues, *access, *fault))
                        for (const Bound& bound : bounds)
                            if (can_be_told_at(clues, bound, *access, test)) add(bound, 3.8);
        for (const Term& position : clues.terms.at(test)) {
            if (position.sort != Sort::integer || position.measure == Term::Measure::extent)
                continue;
            const double cost = position.origin == Term::Origin::built_in ? 8.5 : 7;
            add({{position.text}}, cost + 1);
            for (const Term& size : clues.terms.sizes_at(test))
                add({{position.text}, size.text}, cost + cost_of_leaving_out(size));
        }
    }
}

/// `if (i * 4 < n) ((float4*)c)[i] = ((float4*)a)[i] + ...` gets an `else` that does the same on
/// the elements that are left.
void vector_tails(const Clues& clues, Ranking& out) {
    for (const Node* branch : clues.nodes(Kind::branch)) {
        const Node& test = (*branch)[0];
        const Node& then = (*branch)[1];
        const Node& action = then.is(Kind::block) && then.parts.size() == 1 ? then[0] : then;
        if (!test.is_operation("<") || !action.is(Kind::action) || !(*branch)[2].is(Kind::nothing))
            continue;
        source::Edits by_element;
        char width = 0;
        for (const Node* node : nodes_in(action)) {
            if (!node->is(Kind::index) || !ungrouped((*node)[0]).is(Kind::cast)) continue;
            const Node& cast = ungrouped((*node)[0]);
            if (const std::size_t at = cast.word.find_first_of("24");
                at != std::string_view::npos) {
                width = cast.word[at];
                by_element.push_back({node->text, fmt::format("{}[rest]", cast[0].text)});
            }
        }
        if (by_element.empty()) continue;
        const std::string_view lines = clues.code.lines_around(branch->text);
        const std::string_view indent = lines.substr(0, lines.find_first_not_of(" \t"));
        const std::string_view line_break = lines.ends_with("\r\n") ? "\r\n" : "\n";
        const std::string loop =
            fmt::format("for (int rest = {}; rest < {}; ++rest) {}", test[0].text, test[1].text,
                        source::edited(action.text, by_element));
        out.add({Mistake::vector_tail,
                 3 + clues.distance(test),
                 {{test.text, fmt::format("{} + {} <= {}", test[0].text, width, test[1].text)},
                  {source::end_of(then.text),
                   then.is(Kind::block)
                       ? fmt::format(" else {{{0}{1}    {2}{0}{1}}}", line_break, indent, loop)
                       : fmt::format("{}{}else {}", line_break, indent, loop)}},
                 {std::string(1, width)},
                 {clues.line_of(action)}});
    }
}

} // namespace gridlens::diagnose
