// Mistakes in how threads wait for one another and share cells.
#include <algorithm>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_paired_places = 8;

/// The first race, with the thread that writes first.
struct Race {
    const Fault* fault = nullptr;
    Party writer, other;
};

std::optional<Race> race_in(const Suspect& suspect) {
    std::optional<Race> race;
    for (const Fault* fault : suspect.faults(FindingKind::shared_race, FindingKind::write_race)) {
        if (!fault->other ||
            (race && (!race->other.writes || fault->party.writes == fault->other->writes)))
            continue;
        race = {fault, fault->party, *fault->other};
        if (!race->writer.writes) std::swap(race->writer, race->other);
    }
    return race;
}

/// Whether the statement holds either side of a race, be it through a call.
bool takes_part(const Clues& clues, const Node& statement) {
    const std::string_view lines = clues.code.lines_around(statement.text);
    const ptx::Program& program = *clues.suspect.run->program;
    for (const Fault* fault :
         clues.suspect.faults(FindingKind::shared_race, FindingKind::write_race))
        for (const Party& party : {fault->party, fault->other.value_or(fault->party)}) {
            const int caller = program.code[party.instruction].location.called_from_line;
            for (const SourceLine& where :
                 {party.where, program.source_line({program.declared.file, caller})})
                if (const std::string_view line = clues.code.line_at(where);
                    !line.empty() && source::lies_in(line, lines))
                    return true;
        }
    return false;
}

/// Where a kernel has locks or flags of its own, a race is likelier to be a gap in those.
bool orders_by_itself(const Clues& clues) {
    return std::ranges::any_of(clues.all_nodes, [](const Node* node) {
        return node->is(Kind::name) &&
               (node->word.starts_with("atomic") || node->word.starts_with("__threadfence"));
    });
}

struct Gap {
    const Node* after;
    double cost;
};

/// People put a barrier straight after what it is for, and outside as many loops as they can.
std::vector<Gap> gaps_for_barriers(const Clues& clues) {
    std::vector<Gap> gaps;
    for (const Node* block : clues.nodes(Kind::block)) {
        double depth = 0;
        for (const Node* around = block; around != nullptr; around = around->parent)
            depth += around->is(Kind::loop) ? 0.3 : around->is(Kind::branch) ? 1 : 0;
        for (auto one = block->parts.begin(); one != block->parts.end(); ++one) {
            const Node* next = one + 1 == block->parts.end() ? nullptr : one[1];
            if ((*one)->text.starts_with("__sync") ||
                (next == nullptr && block->parent->parent == nullptr &&
                 clues.suspect.root->roots[0] == block->parent))
                continue;
            gaps.push_back({*one, depth + (takes_part(clues, **one) ? 0 : 1) +
                                      (next == nullptr || takes_part(clues, *next) ? 0 : 0.3)});
        }
    }
    std::ranges::stable_sort(gaps, {}, &Gap::cost);
    return gaps;
}

} // namespace

void missing_barriers(const Clues& clues, Ranking& out) {
    const std::optional<Race> race = race_in(clues.suspect);
    if (!race) return;
    // A barrier could also make threads that all compute the same cell take turns, to no purpose.
    const double doubt = orders_by_itself(clues) ? 0
                         : race->fault->kind == FindingKind::write_race
                             ? (race->other.writes ? 6 : 2)
                         : race->other.writes ? 2
                                              : 0;
    const auto add = [&](const std::string& barrier, std::initializer_list<Gap> gaps, double cost) {
        Fix fix{Mistake::missing_barrier, cost + doubt};
        std::vector<SourceLine> after;
        for (const Gap& gap : gaps) {
            fix.edits.push_back(inserting_after(clues.code, *gap.after, barrier + ";"));
            fix.cost += gap.cost;
            after.push_back(clues.code.line_of(source::end_of(gap.after->text)));
        }
        std::ranges::sort(after);
        fix.terms = {gaps.size() == 1 ? "A barrier is" : "Barriers are",
                     name_words(race->fault->memory),
                     race->other.writes ? "write" : "read",
                     std::to_string(race->other.where.line),
                     barrier,
                     "after " + lines_words(after)};
        fix.lines = {race->writer.where, race->other.where, after[0]};
        out.add(std::move(fix));
    };
    const bool in_one_warp = std::ranges::all_of(
        clues.suspect.faults(FindingKind::shared_race, FindingKind::write_race),
        [&](const Fault* fault) {
            const std::int64_t threads = clues.suspect.run->launch.block.count();
            return !fault->other ||
                   fault->party.thread % threads / 32 == fault->other->thread % threads / 32;
        });
    const bool has_warp_barriers =
        std::ranges::count(clues.all_nodes, "__syncwarp", &Node::text) > 0;
    const std::vector<Gap> gaps = gaps_for_barriers(clues);
    for (std::size_t one = 0; one < gaps.size(); ++one) {
        add("__syncthreads()", {gaps[one]}, 1.5);
        if (in_one_warp) add("__syncwarp()", {gaps[one]}, has_warp_barriers ? 1.2 : 2);
        for (std::size_t other = 0; other < one && one < max_paired_places; ++other)
            add("__syncthreads()", {gaps[other], gaps[one]}, 3);
    }
}

void missing_fences(const Clues& clues, Ranking& out) {
    const std::optional<Race> race = race_in(clues.suspect);
    if (!race || (race->fault->kind == FindingKind::shared_race && !orders_by_itself(clues)))
        return;
    const auto add = [&](const source::Edit& edit, const SourceLine& later,
                         const SourceLine& earlier, double cost) {
        if (later != earlier)
            out.add({Mistake::missing_fence,
                     cost,
                     {edit},
                     {std::to_string(later.line), std::to_string(earlier.line)},
                     {later, earlier}});
    };
    // A fence goes after what takes a lock or sees a flag, and before what gives it up.
    for (const Node* statement :
         clues.nodes(Kind::action, Kind::declaration, Kind::branch, Kind::loop)) {
        if (statement->parent == nullptr || !statement->parent->is(Kind::block)) continue;
        const SourceLine here = clues.line_of(*statement);
        const bool is_atomic = calls(*statement, "atomic"), races = takes_part(clues, *statement);
        const double nested = statement->is(Kind::branch) ? 0.5 : 0;
        if (is_atomic || statement->is(Kind::loop))
            add(inserting_after(clues.code, *statement, "__threadfence();"), race->other.where,
                here, (is_atomic && statement->is(Kind::loop) ? 2.7 : 3.2) + nested);
        if (!statement->is(Kind::loop) && (is_atomic || races || statement->is(Kind::action)))
            add(inserting_before(clues.code, *statement, "__threadfence();"), here,
                race->writer.where,
                (is_atomic ? 2.8
                 : races   ? 3
                           : 5) +
                    nested);
    }
}

void shared_stores(const Clues& clues, Ranking& out) {
    const bool races = race_in(clues.suspect).has_value();
    for (const Node* statement : clues.nodes(Kind::action)) {
        if (statement->parts.size() != 1 || statement->parent == nullptr ||
            statement->is_part(2, Kind::loop))
            continue;
        const Node& action = (*statement)[0];
        const bool contends = races && takes_part(clues, *statement);
        if (contends || calls(action, "atomic"))
            for (const Term& term : clues.terms.at(action))
                if (term.text == "threadIdx.x" ||
                    (term.origin == Term::Origin::local && term.sort == Sort::integer &&
                     term.variable->declarator->text.find("threadIdx") != std::string_view::npos))
                    out.add({Mistake::unelected,
                             term.variable == nullptr ? 4.6 : 4.5,
                             {{statement->text,
                               fmt::format("if ({} == 0) {}", term.text, statement->text)}},
                             {term.text + " == 0"}});
        if (!contends || !action.is(Kind::assignment, Kind::unary) || base_of(action[0]) == nullptr)
            continue;
        std::string_view addend = action.is(Kind::unary) ? "1" : action[1].text;
        const bool adds_to_itself = action.word == "=" && action[1].is_operation("+") &&
                                    action[1][0].text == action[0].text;
        if (adds_to_itself) addend = action[1][1].text;
        const bool adds = adds_to_itself || source::is_one_of(action.word, "+=", "++");
        if (!adds && (action.word != "=" || !clues.suspect.trials.values_judged)) continue;
        const std::string address = action[0].is(Kind::unary) ? std::string(action[0][0].text)
                                                              : "&" + std::string(action[0].text);
        // Threads that a wrong index sends to one cell would add up there, so that comes first.
        out.add({Mistake::missing_atomic,
                 (adds ? 3.5 : 5) + (orders_by_itself(clues) ? 2 : 0),
                 {{action.text, fmt::format("atomicAdd({}, {})", address, addend)}},
                 {std::string(base_of(action[0])->name)}});
    }
}

} // namespace gridlens::diagnose
