#include "core/diagnose/slice.hpp"

#include <algorithm>
#include <ranges>

namespace gridlens::diagnose {

using source::Kind;
using source::Node;

bool is_exit(const Node& statement) {
    if (!statement.is(Kind::branch) || !statement[2].is(Kind::nothing)) return false;
    const Node& then = statement[1];
    return then.is(Kind::jump) ||
           (then.is(Kind::block) && then.parts.size() == 1 && then[0].is(Kind::jump));
}

std::vector<const Node*> tests_before(const Node& node) {
    std::vector<const Node*> tests;
    for (const Node* inner = &node; inner->parent != nullptr; inner = inner->parent) {
        const Node& outer = *inner->parent;
        if ((outer.is(Kind::branch, Kind::choice) || outer.is_operation("&&", "||")) &&
            outer.parts[0] != inner)
            tests.push_back(outer.parts[0]);
        if (outer.is(Kind::loop) && outer.parts[1] != inner) tests.push_back(outer.parts[1]);
        if (!outer.is(Kind::block)) continue;
        for (const Node* earlier : outer.parts | std::views::reverse)
            if (earlier->text.begin() < inner->text.begin() && is_exit(*earlier))
                tests.push_back(earlier->parts[0]);
    }
    return tests;
}

void Slice::add(const Node& start) {
    for (pending_ = {&start}; !pending_.empty();) {
        const Node& next = *pending_.back();
        pending_.pop_back();
        if (has(next)) continue;
        std::ranges::copy(tests_before(next), std::back_inserter(pending_));
        for (const Node* around = next.parent; around != nullptr; around = around->parent) {
            if (around->is(Kind::function)) follow_calls(*around);
            if (around->is_statement()) marked_.insert(around);
        }
        for (const Node* node : nodes_in(next)) {
            marked_.insert(node);
            if (node->variable != nullptr) follow(*node->variable);
            if (!node->is(Kind::call)) continue;
            for (const Node* function : nodes_)
                if (function->is(Kind::function) && function->word == node->word &&
                    node->parts.size() == 2)
                    pending_.push_back(function);
        }
    }
}

/// What sets an array's cells does not decide where they lie.
void Slice::follow(const source::Variable& variable) {
    if (!marked_.insert(&variable).second) return;
    pending_.push_back(variable.declarator);
    for (const Node* mention : variable.mentions) {
        const Node* call = mention->within(Kind::call);
        if (is_target(*mention) ||
            (mention->is_part(0, Kind::member) && is_target(*mention->parent)))
            pending_.push_back(is_target(*mention) ? mention->parent : mention->parent->parent);
        else if (call != nullptr && call->word.starts_with("cuda"))
            pending_.push_back(call);
    }
}

void Slice::follow_calls(const Node& function) {
    if (!marked_.insert(&function.parts).second) return;
    const std::string_view name =
        function.parent != nullptr ? function.parent->word : function.word;
    for (const Node* call : nodes_)
        if (call->is(Kind::call) && call->word == name) pending_.push_back(call);
}

} // namespace gridlens::diagnose
