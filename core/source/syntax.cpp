#include "core/source/syntax.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace gridlens::source {

int precedence_of(std::string_view word) {
    static constexpr auto levels = std::to_array<std::pair<std::string_view, int>>({{"||", 3},
                                                                                    {"&&", 4},
                                                                                    {"|", 5},
                                                                                    {"^", 6},
                                                                                    {"&", 7},
                                                                                    {"==", 8},
                                                                                    {"!=", 8},
                                                                                    {"<", 9},
                                                                                    {"<=", 9},
                                                                                    {">", 9},
                                                                                    {">=", 9},
                                                                                    {"<<", 10},
                                                                                    {">>", 10},
                                                                                    {"+", 11},
                                                                                    {"-", 11},
                                                                                    {"*", 12},
                                                                                    {"/", 12},
                                                                                    {"%", 12}});
    for (const auto& [symbol, level] : levels)
        if (symbol == word) return level;
    return 0;
}

int precedence_of(const Node& node) {
    if (node.is(Kind::binary)) return precedence_of(node.word);
    if (node.is(Kind::assignment, Kind::choice)) return 2;
    return node.is(Kind::unary, Kind::cast) ? tightest - 1 : tightest;
}

std::vector<const Node*> nodes_in(const Node& node) {
    std::vector<const Node*> all;
    for (std::vector pending{&node}; !pending.empty();) {
        all.push_back(pending.back());
        pending.pop_back();
        pending.insert(pending.end(), all.back()->parts.rbegin(), all.back()->parts.rend());
    }
    return all;
}

const Node& ungrouped(const Node& node) {
    const Node* inner = &node;
    while (inner->is(Kind::group)) inner = inner->parts[0];
    return *inner;
}

std::vector<const Node*> chain_of(const Node& node, std::string_view word) {
    std::vector<const Node*> operands;
    const Node* rest = &node;
    for (; rest->is_operation(word); rest = rest->parts[0]) operands.push_back(rest->parts[1]);
    operands.push_back(rest);
    std::ranges::reverse(operands);
    return operands;
}

const Node& statement_of(const Node& node) {
    const Node* around = &node;
    while (!around->is_statement() && around->parent != nullptr) around = around->parent;
    return *around;
}

const Variable* base_of(const Node& node) {
    const Node* base = &node;
    while (base->is(Kind::index, Kind::member, Kind::unary, Kind::cast, Kind::group) ||
           base->is_operation("+", "-"))
        base = base->parts[0];
    return base->variable;
}

const Node* initial_value(const Variable& variable) {
    const Node* value = variable.declarator->parts.back();
    return value->is(Kind::nothing) ? nullptr : value;
}

std::optional<std::int64_t> number_in(const Node& node) {
    return node.is(Kind::number) ? std::optional<std::int64_t>(number_from<int>(node.text))
                                 : std::nullopt;
}

bool is_target(const Node& node) {
    return node.is_part(0, Kind::assignment) ||
           (node.is_part(0, Kind::unary) && is_one_of(node.parent->word, "++", "--"));
}

bool must_be_place(const Node& node) {
    return is_target(node) || (node.is_part(0, Kind::unary) && node.parent->word == "&");
}

bool calls(const Node& node, std::string_view part_of_name) {
    return std::ranges::any_of(nodes_in(node), [&](const Node* one) {
        return one->is_part(0, Kind::call) &&
               one->word.find(part_of_name) != std::string_view::npos;
    });
}

} // namespace gridlens::source
