// mutation_of() of mutants.hpp.
#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "core/source/writing.hpp"
#include "tests/causes/mutants/mutants.hpp"

namespace gridlens::test {
namespace {

using source::Edits;
using source::Kind;
using source::Node;
using source::Sort;
using Choices = std::vector<Edits>;

Choices other_names(const source::Code& code, const Node& node) {
    Choices choices;
    if (!node.is(Kind::name) || node.variable == nullptr) return choices;
    const std::string_view function =
        node.within(Kind::function) ? node.within(Kind::function)->text : node.text;
    for (const source::Variable* other : code.visible_at(node.text))
        if (other != node.variable && other->sort == node.sort &&
            other->rank == node.variable->rank &&
            std::ranges::any_of(other->mentions, [&](const Node* use) {
                return source::lies_in(use->text, function);
            }))
            choices.push_back({{node.text, std::string(other->name)}});
    return choices;
}

Choices other_built_ins(const source::Code& /*code*/, const Node& node) {
    static const std::multimap<std::string_view, std::string> others{
        {"threadIdx", "blockIdx"}, {"blockIdx", "threadIdx"}, {"blockIdx", "blockDim"},
        {"blockDim", "gridDim"},   {"blockDim", "blockIdx"},  {"gridDim", "blockDim"}};
    Choices choices;
    if (!node.is(Kind::member)) return choices;
    for (auto [one, end] = others.equal_range(node[0].text); one != end; ++one)
        choices.insert(choices.end(), {{{node[0].text, one->second}},
                                       {{node.word, node.word == "x" ? "y" : "x"}}});
    return choices;
}

Choices other_operators(const source::Code& /*code*/, const Node& node) {
    static const std::multimap<std::string_view, std::string> others{
        {"<", "<="},  {"<", ">"},   {"<=", "<"},  {">", ">="},  {">=", ">"},  {">=", "<"},
        {"==", "!="}, {"!=", "=="}, {"&&", "||"}, {"||", "&&"}, {"+", "-"},   {"+", "*"},
        {"-", "+"},   {"*", "+"},   {"*", "/"},   {"/", "%"},   {"/", "*"},   {"%", "/"},
        {"+=", "="},  {"+=", "-="}, {"=", "+="},  {"<<", ">>"}, {">>", "<<"}, {"&", "|"}};
    Choices choices;
    for (auto [one, end] = others.equal_range(node.word); one != end; ++one)
        if (node.is(Kind::binary, Kind::assignment)) choices.push_back({{node.word, one->second}});
    return choices;
}

Choices other_numbers(const source::Code& /*code*/, const Node& node) {
    Choices choices;
    if (const auto number = number_in(node))
        for (const std::int64_t other : {*number + 1, *number - 1, *number * 2, *number / 2})
            if (other >= 0 && other != *number)
                choices.push_back({{node.text, std::to_string(other)}});
    return choices;
}

Choices without_an_operand(const source::Code& /*code*/, const Node& node) {
    if (!node.is_operation("+", "-", "*", "&&", "||")) return {};
    Choices choices{{replacing(node, spelling_of(node[0]))}};
    if (node.word != "-") choices.push_back({replacing(node, spelling_of(node[1]))});
    return choices;
}

Choices off_by_one(const source::Code& /*code*/, const Node& node) {
    if (node.sort != Sort::integer || node.is(Kind::number) || node.parent == nullptr ||
        !(node.is_part(1, Kind::index) || node.parent->is_comparison()))
        return {};
    return {{replacing(node, operation(spelling_of(node), "+", {"1"}))},
            {replacing(node, operation(spelling_of(node), "-", {"1"}))}};
}

Choices exchanged(const source::Code& /*code*/, const Node& node) {
    std::vector<const Node*> parts;
    if (node.is(Kind::list)) parts = node.parts;
    if (node.is(Kind::index) && node[0].is(Kind::index)) parts = {node[0].parts[1], node.parts[1]};
    if (node.is(Kind::index) && node[1].is_operation("+"))
        std::ranges::copy_if(nodes_in(node[1]), std::back_inserter(parts),
                             [](const Node* one) { return one->variable; });
    Choices choices;
    for (const Node* one : parts)
        for (const Node* other : parts)
            if (one->text.end() <= other->text.begin() && one->sort == other->sort)
                choices.push_back(
                    {replacing(*one, spelling_of(*other)), replacing(*other, spelling_of(*one))});
    return choices;
}

Choices without_a_barrier(const source::Code& /*code*/, const Node& node) {
    if (!node.is(Kind::action) ||
        !(node.text.starts_with("__sync") || node.text.starts_with("__threadfence")))
        return {};
    return {{{node.text, ""}}};
}

Choices without_a_guard(const source::Code& /*code*/, const Node& node) {
    if (node.is(Kind::choice)) return {{replacing(node, spelling_of(node[1]))}};
    if (!node.is(Kind::branch) || !node[2].is(Kind::nothing) || node[1].is(Kind::block)) return {};
    return {{{node.text, std::string(node[1].is(Kind::jump) ? "" : node[1].text)}}};
}

} // namespace

std::optional<Mutation> mutation_of(const source::Code& code, std::span<const Node* const> nodes,
                                    std::mt19937& random) {
    using Mutator = Choices (*)(const source::Code&, const Node&);
    static constexpr auto kinds = std::to_array<std::pair<const char*, Mutator>>({
        {"another name", other_names},
        {"another built-in variable or axis", other_built_ins},
        {"another operator", other_operators},
        {"another number", other_numbers},
        {"an operand left out", without_an_operand},
        {"off by one", off_by_one},
        {"two things exchanged", exchanged},
        {"a barrier or fence left out", without_a_barrier},
        {"a guard left out", without_a_guard},
    });
    const auto& [kind, mutator] = kinds[random() % kinds.size()];
    std::vector<Choices> places;
    for (const Node* node : nodes)
        if (Choices choices = mutator(code, *node); !choices.empty())
            places.push_back(std::move(choices));
    if (places.empty()) return std::nullopt;
    const Choices& choices = places[random() % places.size()];
    return Mutation{kind, choices[random() % choices.size()]};
}

} // namespace gridlens::test
