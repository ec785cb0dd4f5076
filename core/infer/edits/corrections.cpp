#include "core/infer/edits/corrections.hpp"

#include <algorithm>
#include <map>
#include <variant>

#include "core/infer/edits/address.hpp"
#include "core/infer/edits/far_fetched.hpp"
#include "core/infer/edits/idioms.hpp"
#include "core/infer/edits/lexicon.hpp"
#include "core/infer/edits/repeats.hpp"

namespace gridlens::infer::edits {
namespace {

constexpr std::size_t max_paired_sizes = 64;

Edit replacement(Use use, const Leaf& leaf) { return {Edit::Kind::replace, use, leaf}; }

void add_replacements(const Mention& mention, const Leaves& leaves, Tier& tier) {
    for (const Leaf& leaf : leaves)
        if (leaf != mention.leaf) tier.push_back({replacement(mention.use, leaf)});
}

/// The same wrong word throughout one line, one call of a device function, or the whole kernel.
void add_repeated(const Lexicon& words, Tier& tier) {
    std::map<std::tuple<int, int, Leaf>, std::vector<Mention>> groups;
    for (const Mention& mention : words.integers) {
        const std::vector<SourceLine> lines = words.code.lines(mention.use.at);
        const int call = lines.size() > 1 ? lines.back().line : 0;
        groups[{call, lines.front().line, mention.leaf}].push_back(mention);
        if (call != 0 || mention.leaf.kind == Leaf::Kind::special)
            groups[{call, 0, mention.leaf}].push_back(mention);
    }
    for (const auto& [key, group] : groups) {
        if (group.size() < 2) continue;
        const bool block_size = group.front().leaf.name.starts_with("%ntid");
        for (const Leaf& leaf :
             kin_of(words, group.front()) + (block_size ? words.tiles : Leaves{})) {
            if (leaf == group.front().leaf) continue;
            Correction& correction = tier.emplace_back();
            for (const Mention& mention : group)
                correction.push_back(replacement(mention.use, leaf));
        }
    }
}

/// Two words in each other's places, on one line or on two that follow each other.
void add_exchanges(const Lexicon& words, Tier& tier) {
    const CodeMap& code = words.code;
    for (auto a = words.integers.begin(); a != words.integers.end(); ++a)
        for (auto b = a + 1; b != words.integers.end(); ++b) {
            const int apart = std::abs(code.line(a->use.at) - code.line(b->use.at));
            const bool alike = a->leaf.kind == b->leaf.kind;
            const bool literal =
                a->leaf.kind == Leaf::Kind::number || b->leaf.kind == Leaf::Kind::number;
            if (a->leaf == b->leaf || apart > int{alike} || (literal && !alike) ||
                code[a->use.at].location.called_from_line !=
                    code[b->use.at].location.called_from_line)
                continue;
            if (b->leaf.kind == Leaf::Kind::variable &&
                !variables_at(code, a->use.at).contains(b->leaf.name))
                continue;
            if (a->leaf.kind == Leaf::Kind::variable &&
                !variables_at(code, b->use.at).contains(a->leaf.name))
                continue;
            tier.push_back({replacement(a->use, b->leaf), replacement(b->use, a->leaf)});
        }
}

/// A line that was copied from the other axis and never changed.
void add_other_axes(const Lexicon& words, Tier& tier) {
    std::map<int, Correction> by_line;
    for (auto [use, leaf] : words.integers) {
        if (leaf.kind != Leaf::Kind::special ||
            !(leaf.name.ends_with(".x") || leaf.name.ends_with(".y")))
            continue;
        leaf.name = other_axis(leaf.name);
        by_line[words.code.line(use.at)].push_back(replacement(use, leaf));
    }
    for (const auto& [line, correction] : by_line)
        if (correction.size() > 1) tier.push_back(correction);
}

/// An opcode, or the relation that a `setp` tests.
using Confusable = std::variant<Opcode, std::string_view>;
using Confusions = std::initializer_list<std::pair<Confusable, Confusable>>;

std::string name_with(const ptx::Instruction& instruction, const Confusable& other) {
    const std::string type = "." + std::string(instruction.type());
    if (const auto* relation = std::get_if<std::string_view>(&other))
        return "setp." + std::string(*relation) + type;
    const Opcode opcode = std::get<Opcode>(other);
    std::string name(ptx::name_of(opcode));
    if (opcode == Opcode::mul && is_integer(instruction)) name += ".lo";
    if (opcode == Opcode::div && is_floating(instruction)) name += ".rn";
    return name + type;
}

void add_renamings(const Lexicon& words, Confusions confusions, Tier& tier) {
    for (const CodeIndex at : words.operations) {
        const ptx::Instruction& instruction = words.code[at];
        if (instruction.sources.size() != 2 || instruction.type() == "pred") continue;
        Confusable own = instruction.opcode;
        if (instruction.is(Opcode::setp)) own = std::string_view(instruction.modifiers.front());
        for (const auto& [one, other] : confusions) {
            if (own != one && own != other) continue;
            // A counter that runs backwards ends some loops early, but nobody meant it to.
            if (other == Confusable{Opcode::sub} && is_integer(instruction) &&
                instruction.sources[0] == ptx::Operand{instruction.results[0]} &&
                words.code.in_loop(at))
                continue;
            tier.push_back({{.kind = Edit::Kind::rename,
                             .use = {at, 0},
                             .name = name_with(instruction, own == one ? other : one)}});
        }
    }
}

/// `<=` for `<` in both halves of a guard, or `/` and `%` in each other's places.
void add_renamed_pairs(const Lexicon& words, Confusions confusions, Tier& tier) {
    Tier singles;
    add_renamings(words, confusions, singles);
    for (std::size_t second = 1; second < singles.size(); ++second) {
        const Edit& one = singles[second - 1].front();
        const Edit& other = singles[second].front();
        if (std::abs(words.code.line(one.use.at) - words.code.line(other.use.at)) <= 1)
            tier.push_back({one, other});
    }
}

/// An operand, a test or a plain `=` that should not be there.
void add_removals(const Lexicon& words, Tier& tier) {
    const CodeMap& code = words.code;
    for (const CodeIndex at : words.operations) {
        if (is_binary(code[at], Opcode::add, Opcode::sub, Opcode::mul, Opcode::div, Opcode::rem,
                      Opcode::shr, Opcode::shl) &&
            !code[at].has("wide"))
            for (const std::size_t source : {std::size_t{0}, std::size_t{1}})
                tier.push_back({{Edit::Kind::keep, {at, source}}});
        const bool looped = code.in_loop(at);
        if (looped && is_floating(code[at]) && !code[at].is(Opcode::setp) &&
            std::ranges::any_of(code.readers(at), [&](Use use) { return !code.definition(use); }))
            tier.push_back({{Edit::Kind::accumulate, {at, 0}}});
        if (code[at].is(Opcode::setp) && !tests_loop(code, at))
            for (const int outcome : {1, 0})
                tier.push_back({{Edit::Kind::settle, {at, 0}, number(outcome)}});
    }
}

void add_other_values(const Lexicon& words, Tier& tier) {
    for (const Mention& mention : words.pointers)
        add_replacements(mention,
                         mention.leaf.kind == Leaf::Kind::memory
                             ? words.arrays()
                             : words.parameters({ptx::Type::Kind::pointer}),
                         tier);
    for (const Mention& mention : words.floats) {
        if (mention.leaf.kind == Leaf::Kind::parameter)
            add_replacements(mention, words.parameters({ptx::Type::Kind::floating}), tier);
        else if (mention.leaf.kind == Leaf::Kind::number)
            add_replacements(mention, {number(0)}, tier);
    }
}

void add_missing_factors(const Lexicon& words, const Leaves& factors, Tier& tier) {
    const CodeMap& code = words.code;
    for (const CodeIndex at : words.operations) {
        if (!is_integer(code[at])) continue;
        for (const Leaf& factor : factors) {
            if (is_binary(code[at], Opcode::add, Opcode::sub, Opcode::setp, Opcode::rem))
                for (const std::size_t source : {std::size_t{0}, std::size_t{1}})
                    if (!code.number_in({at, source}) ||
                        (factor.kind == Leaf::Kind::parameter && code[at].is(Opcode::add)))
                        tier.push_back({{Edit::Kind::extend, {at, source}, factor, Opcode::mul}});
            if (code[at].is(Opcode::cvt))
                tier.push_back({{Edit::Kind::extend, {at, 0}, factor, Opcode::mul}});
            else if (code.variable_set_by(at, at))
                tier.push_back({{Edit::Kind::extend_result, {at, 0}, factor, Opcode::mul}});
        }
    }
}

/// A variable that is added to a pointer as it is: without a row's length, or to a char* without an
/// element's size.
void add_unscaled_indices(const Lexicon& words, Tier& tier) {
    const CodeMap& code = words.code;
    for (CodeIndex at = 0; at < code.size(); ++at) {
        if (!code[at].accesses_memory() || code.parameter_loaded_by(at)) continue;
        for (const Summand& summand : summands_of(code, at)) {
            if (summand.stride || !code.variable_in(summand.value)) continue;
            // The other operations get their missing factors anyway.
            Leaves factors = forms_address(code, summand.value.at) ? words.sizes : Leaves{};
            if (summand.scale_bytes == 1) factors.push_back(number(code[at].access_bytes()));
            for (const Leaf& factor : factors)
                tier.push_back({{Edit::Kind::extend, summand.value, factor, Opcode::mul}});
        }
    }
}

/// `=` for `+=` on a cell.
void add_overwrites(const CodeMap& code, Tier& tier) {
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (code[at].is(Opcode::st) && code[at].sources.size() == 2 &&
            code[at].access_bytes() >= 4 && code.in_loop(at))
            tier.push_back({{Edit::Kind::accumulate, {at, 0}}});
}

/// A term can be missing from a variable, from an index, or from what a stride multiplies.
void add_missing_terms(const Lexicon& words, Tier& plain, Tier& products) {
    const CodeMap& code = words.code;
    const auto add_terms = [&](Edit::Kind kind, Use use) {
        const Leaves variables = words.variables(use.at);
        plain.push_back({{kind, use, number(1), Opcode::sub}});
        for (const Leaf& term : Leaves{number(1)} + variables + specials({"%tid"}))
            plain.push_back({{kind, use, term, Opcode::add}});
        for (const char* axis : {".x", ".y"})
            plain.push_back({{kind, use, special(std::string("%ctaid") + axis), Opcode::add,
                              special(std::string("%ntid") + axis)}});
        for (const Leaf& term : variables + specials({"%ctaid"}))
            for (const Leaf& factor : words.tiles + words.sizes)
                products.push_back({{kind, use, term, Opcode::add, factor}});
    };
    for (const CodeIndex at : words.operations) {
        if (!is_integer(code[at])) continue;
        if (code[at].is(Opcode::cvt))
            add_terms(Edit::Kind::extend, {at, 0});
        else if (code.variable_set_by(at, at))
            add_terms(Edit::Kind::extend_result, {at, 0});
        if (is_binary(code[at], Opcode::mul, Opcode::setp) && !code.parameter_in({at, 0}) &&
            !code.number_in({at, 0}))
            add_terms(Edit::Kind::extend, {at, 0});
    }
}

/// Every thread's index as the textbooks have it: each alone, and all at once.
void add_standard_indices(const Lexicon& words, Tier& tier) {
    Correction all;
    for (const ThreadIndex& index : thread_indices(words)) {
        if (index.standard()) continue;
        const Correction& edits = tier.emplace_back(index.standardized());
        all.insert(all.end(), edits.begin(), edits.end());
    }
    if (!all.empty() && all != tier.back()) tier.push_back(all);
}

/// `col * M + row` for `row * N + col`.
void add_transposed_indices(const Lexicon& words, Tier& tier) {
    const CodeMap& code = words.code;
    for (const auto& [stride, size] : words.integers) {
        if (size.kind != Leaf::Kind::parameter || !is_binary(code[stride.at], Opcode::mul))
            continue;
        const Use major{stride.at, 1 - stride.source};
        for (const Use reader : code.readers(stride.at)) {
            if (!is_binary(code[reader.at], Opcode::add)) continue;
            const Use minor{reader.at, 1 - reader.source};
            const auto known = [&](Use use) {
                const ptx::Variable* variable = code.variable_in(use);
                return variable && !code.parameter_in(use) &&
                       variables_at(code, major.at).contains(variable->name);
            };
            if (!known(major) || !known(minor)) continue;
            for (const Leaf& other : words.sizes)
                if (other != size)
                    tier.push_back({replacement(major, *leaf_at(code, minor)),
                                    replacement(stride, other),
                                    replacement(minor, *leaf_at(code, major))});
        }
    }
}

/// A loop over tiles that should run `(size + tile - 1) / tile` times.
void add_tile_counts(const Lexicon& words, Tier& tier) {
    const CodeMap& code = words.code;
    for (const CodeIndex at : words.operations) {
        if (!code[at].is(Opcode::setp) || !is_integer(code[at]) || !tests_loop(code, at) ||
            code.number_in({at, 1}))
            continue;
        for (const Leaf& size : words.sizes)
            for (const Leaf& tile : words.tiles)
                tier.push_back({replacement({at, 1}, size),
                                {Edit::Kind::extend, {at, 1}, number(tile.value - 1), Opcode::add},
                                {Edit::Kind::extend, {at, 1}, tile, Opcode::div}});
    }
}

/// A length in elements where one in vectors belongs, or a whole block where half of it does.
void add_missing_divisors(const Lexicon& words, Tier& tier) {
    const CodeMap& code = words.code;
    for (const auto& [use, leaf] : words.integers) {
        if (leaf.kind == Leaf::Kind::parameter && is_binary(code[use.at], Opcode::mul))
            for (const int width : {4, 2})
                tier.push_back({{Edit::Kind::extend, use, number(width), Opcode::div}});
        if (leaf == special("%ntid.x") && code.variable_set_by(use.at, use.at))
            tier.push_back({{Edit::Kind::extend_result, use, number(2), Opcode::div}});
    }
}

Tier size_replacements(const Lexicon& words) {
    Tier tier;
    for (const Mention& mention : words.integers)
        if (mention.leaf.kind == Leaf::Kind::parameter)
            add_replacements(mention, words.sizes, tier);
    return tier;
}

} // namespace

bool tests_loop(const CodeMap& code, CodeIndex test) {
    return test + 1 < code.size() && code[test + 1].guard && code.ends_loop(test + 1);
}

Tier likely_corrections(const CodeMap& code) {
    const Lexicon words(code);
    Tier tier = size_replacements(words);
    add_standard_indices(words, tier);
    for (const CodeIndex at : words.operations)
        if (is_binary(code[at], Opcode::div) && is_integer(code[at]))
            tier.push_back({{Edit::Kind::round_up, {at, 0}}});
    for (const Mention& mention : words.integers)
        if (mention.leaf.kind == Leaf::Kind::special ||
            (mention.leaf.kind == Leaf::Kind::variable && code[mention.use.at].is(Opcode::setp)))
            add_replacements(mention, kin_of(words, mention), tier);
    add_renamings(words, {{"lt", "le"}, {"gt", "ge"}}, tier);
    add_renamed_pairs(words, {{"lt", "le"}, {"gt", "ge"}}, tier);
    add_renamed_pairs(words, {{Opcode::div, Opcode::rem}}, tier);
    add_other_axes(words, tier);
    drop_far_fetched(words, tier);
    return with_repeats(code, tier);
}

Tier size_pairs(const CodeMap& code) {
    Tier singles = size_replacements(Lexicon(code));
    singles.resize(std::min(singles.size(), max_paired_sizes));
    Tier pairs;
    for (auto a = singles.begin(); a != singles.end(); ++a)
        for (auto b = a + 1; b != singles.end(); ++b)
            if (a->front().use != b->front().use) pairs.push_back({a->front(), b->front()});
    std::ranges::stable_sort(pairs, {}, [&](const Correction& pair) {
        return std::abs(code.line(pair[0].use.at) - code.line(pair[1].use.at));
    });
    return pairs;
}

std::vector<Tier> other_corrections(const CodeMap& code) {
    const Lexicon words(code);
    std::vector<Tier> tiers(5);
    add_removals(words, tiers[0]);
    add_renamings(words,
                  {{Opcode::add, Opcode::sub},
                   {Opcode::div, Opcode::rem},
                   {Opcode::add, Opcode::mul},
                   {"lt", "ge"},
                   {"lt", "gt"},
                   {"eq", "ne"}},
                  tiers[0]);
    add_other_values(words, tiers[0]);
    add_overwrites(code, tiers[0]);
    add_unscaled_indices(words, tiers[1]);
    for (const Mention& mention : words.integers) {
        const bool named = mention.leaf.kind == Leaf::Kind::variable;
        if (named || mention.leaf.kind == Leaf::Kind::number)
            add_replacements(mention, kin_of(words, mention), tiers[named ? 1 : 0]);
        add_replacements(mention, strangers_of(words, mention),
                         tiers[mention.leaf.kind == Leaf::Kind::special ? 2 : 3]);
    }
    add_exchanges(words, tiers[1]);
    add_transposed_indices(words, tiers[1]);
    add_repeated(words, tiers[1]);
    add_tile_counts(words, tiers[1]);
    add_missing_divisors(words, tiers[1]);
    add_missing_factors(words, words.tiles, tiers[1]);
    add_missing_factors(words, words.sizes + specials({"%ntid", "%nctaid"}), tiers[2]);
    add_missing_terms(words, tiers[2], tiers[4]);
    for (const CodeIndex at : words.pointer_steps)
        for (const Leaf& size : words.sizes)
            tiers[1].push_back({{Edit::Kind::extend, {at, 1}, size, Opcode::mul}});
    for (Tier& tier : tiers) {
        drop_far_fetched(words, tier);
        tier = with_repeats(code, tier);
    }
    return tiers;
}

} // namespace gridlens::infer::edits
