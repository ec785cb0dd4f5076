// A statement that is missing, needless or in the wrong place.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/diagnose/fixes/generators.hpp"
#include "core/diagnose/slice.hpp"

namespace gridlens::diagnose {
namespace {

/// The block that a loop or a branch ends in, or null.
const Node* last_block_of(const Node& statement) {
    if (!statement.is(Kind::loop, Kind::branch)) return nullptr;
    const Node& body = statement.is(Kind::loop) ? statement[3] : statement[1];
    return body.is(Kind::block) && !body.parts.empty() ? &body : nullptr;
}

/// Whether all that the statement names can be named at `place`, and all that names what it
/// declares comes later.
bool can_move_to(const Node& statement, std::string_view place, const Node& block) {
    return std::ranges::all_of(nodes_in(statement), [&](const Node* node) {
        if (node->variable == nullptr) return true;
        if (!node->is(Kind::declarator))
            return source::lies_in(place, node->variable->scope) ||
                   source::lies_in(node->variable->name, statement.text);
        return std::ranges::all_of(node->variable->mentions, [&](const Node* mention) {
            return source::lies_in(mention->text, source::through(place, block.text));
        });
    });
}

bool sets_to_number(const Node& statement) {
    return statement.parts.size() == 1 && statement[0].is(Kind::assignment, Kind::declarator) &&
           statement[0].parts.back()->is(Kind::number, Kind::list);
}

} // namespace

void misplaced_statements(const Clues& clues, Ranking& out) {
    for (const Node* statement : clues.nodes(Kind::action, Kind::declaration)) {
        const Node* block = statement->parent;
        if (block == nullptr || !block->is(Kind::block) || statement->parts.empty()) continue;
        const bool is_action = statement->is(Kind::action);
        const bool only_calls = is_action && (*statement)[0].is(Kind::call, Kind::list);
        if (!is_action && !sets_to_number(*statement)) continue;
        double cost =
            only_calls || sets_to_number(*statement) ? 4.3 : 5.3 + clues.distance(*statement);
        // Most calls of the runtime also wait, so that moving any of them could end a race by
        // chance.
        if (clues.suspect.in_host && !calls(*statement, "Synchronize") &&
            !calls(*statement, "Event"))
            cost += 2;
        else if (clues.suspect.in_host)
            cost -= 1.5;
        const std::string text(statement->text);
        const auto move = [&](const Node& anchor, bool after, double extra) {
            if (!can_move_to(*statement, {after ? anchor.text.end() : anchor.text.begin(), 1},
                             *anchor.parent))
                return;
            const SourceLine there =
                clues.code.line_of(after ? source::end_of(anchor.text) : anchor.text);
            out.add({Mistake::misplaced,
                     cost + extra,
                     {removing(clues.code, *statement),
                      (after ? source::inserting_after : source::inserting_before)(clues.code,
                                                                                   anchor, text)},
                     {text, std::to_string(clues.line_of(*statement).line),
                      fmt::format("{} line {}", after ? "after" : "before", there.line)},
                     {clues.line_of(*statement), there}});
        };
        const auto at = std::ranges::find(block->parts, statement);
        if (at != block->parts.begin()) {
            if (is_action) move(*at[-1], false, 0.1);
            if (const Node* inner = last_block_of(*at[-1]))
                move(*inner->parts.back(), true, at[-1]->is(Kind::branch) ? -1.5 : 0);
        }
        if (at + 1 != block->parts.end() && is_action) move(*at[1], true, 0.1);
        for (auto later = at + 1; later != block->parts.end() && (later == at + 1 || !is_action);
             ++later)
            if (const Node* inner = last_block_of(**later)) move((*inner)[0], false, 0.3);
        if (const Node* outer = block->parent;
            outer->is_statement() && outer->parent->is(Kind::block)) {
            move(*outer, false, 0.2);
            if (is_action) move(*outer, true, at + 1 == block->parts.end() ? -0.3 : 1);
        }
        if (is_action && !clues.suspect.in_host)
            out.add({Mistake::needless_statement,
                     cost + (only_calls                   ? 2.5
                             : sets_to_number(*statement) ? -0.2
                                                          : 1),
                     {removing(clues.code, *statement)},
                     {text}});
    }
}

void early_exits(const Clues& clues, Ranking& out) {
    if (!clues.suspect.found(FindingKind::barrier_divergence)) return;
    for (const Node* exit : clues.nodes(Kind::branch)) {
        if (!is_exit(*exit) || !exit->parent->is(Kind::block)) continue;
        const std::vector<const Node*>& statements = exit->parent->parts;
        const auto last_barrier = std::ranges::find_if(
            statements | std::views::reverse, [](const Node* one) { return calls(*one, "sync"); });
        if (last_barrier.base() == statements.begin() ||
            (*last_barrier)->text.begin() < exit->text.begin())
            continue;
        Fix fix{
            Mistake::early_exit,
            2,
            {removing(clues.code, *exit), inserting_after(clues.code, **last_barrier, exit->text)},
            {},
            {clues.line_of(*exit)}};
        out.add(fix);
    }
}

void missing_resets(const Clues& clues, Ranking& out) {
    const bool reads_junk = clues.suspect.found(FindingKind::uninitialized_read);
    for (const Node* node : clues.nodes(Kind::assignment)) {
        if (node->word != "+=" || node->sort == Sort::integer || base_of((*node)[0]) == nullptr)
            continue;
        const Node& target = (*node)[0];
        for (const Node* loop = node->within(Kind::loop); loop != nullptr;
             loop = loop->parent->within(Kind::loop)) {
            if (!loop->parent->is(Kind::block) ||
                !can_move_to(target, source::start_of(loop->text), *loop->parent))
                continue;
            out.add({Mistake::unset,
                     reads_junk ? 3.3 : 4.5,
                     {inserting_before(clues.code, *loop, fmt::format("{} = 0;", target.text))},
                     {std::string(target.text)},
                     {clues.line_of(*node), clues.line_of(*loop)}});
        }
    }
}

/// After a loop, a number may stand for a subscript that goes on changing as it did in the loop.
void last_turns(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes(Kind::index)) {
        if (!(*node)[1].is(Kind::number) || (*node)[0].variable == nullptr) continue;
        for (const Node* mention : (*node)[0].variable->mentions) {
            const Node* loop = mention->within(Kind::loop);
            if (!mention->is_part(0, Kind::index) || loop == nullptr ||
                loop->text.end() > node->text.begin() || !(*loop)[1].is_operation("<"))
                continue;
            const Node& subscript = (*mention->parent)[1];
            source::Edits ended;
            for (const Node* part : nodes_in(subscript))
                if (part->variable != nullptr && part->variable == (*loop)[1][0].variable)
                    ended.push_back(replacing(*part, spelling_of((*loop)[1][1])));
            if (!ended.empty())
                out.add({Mistake::slip,
                         5 + clues.distance(*node),
                         {{(*node)[1].text, source::edited(subscript.text, ended)}}});
        }
    }
}

} // namespace gridlens::diagnose
