// Mistakes in how threads wait for one another and share memory.
#include <algorithm>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/patch.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/ptx/spelling.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_barrier_places = 48;
constexpr std::size_t max_barriers = 3;

using CodeIndices = std::vector<CodeIndex>;

/// The line of the kernel's own body.
int body_line(const CodeMap& code, CodeIndex at) { return code.lines(at).back().line; }

/// The starts of statements that all threads of a block reach together as far as the code shows,
/// outermost first, since a barrier in an inner loop is a slow way to the same end.
CodeIndices barrier_places(const CodeMap& code, CodeIndex first_access) {
    CodeIndices places;
    for (CodeIndex at = first_access + 1; at < code.size(); ++at)
        if (code.line(at) != code.line(at - 1) && !code[at - 1].is_barrier() &&
            !code[at].is_barrier())
            places.push_back(at);
    std::ranges::stable_sort(places, {}, [&](CodeIndex at) {
        return std::pair(code[at].location.called_from_line != 0, code.branches_around(at).size());
    });
    places.resize(std::min(places.size(), max_barrier_places));
    return places;
}

ptx::Program with_barriers(const CodeMap& code, const CodeIndices& places) {
    Patch patch(code.program());
    for (const CodeIndex at : places) patch.insert(at, "bar.sync", {}, {ptx::Immediate{0}});
    return std::move(patch).finish();
}

/// What the barriers must bring about.
using Goal = bool (*)(const Run&);

bool passed(const Run& run) { return !run.report.failed(); }

bool orderly(const Run& run) {
    return !has_finding(run, {FindingKind::shared_race, FindingKind::barrier_divergence});
}

bool suffice(Inquiry& inquiry, Site& site, const CodeIndices& places, Goal goal) {
    const auto trial = inquiry.attempt(site, with_program(with_barriers(inquiry.code, places)));
    return trial && goal(*trial);
}

/// Those of `places` that the site cannot do without; none if it fails even with all.
CodeIndices needed_barriers(Inquiry& inquiry, Site& site, CodeIndices places, Goal goal) {
    if (!suffice(inquiry, site, places, goal)) return {};
    for (const CodeIndex at : CodeIndices(places.rbegin(), places.rend())) {
        CodeIndices fewer = places;
        std::erase(fewer, at);
        if (suffice(inquiry, site, fewer, goal)) places = fewer;
    }
    std::ranges::sort(places);
    return places.size() <= max_barriers ? places : CodeIndices{};
}

/// One barrier that ends all races or, failing that, a few.
CodeIndices find_barriers(Inquiry& inquiry, const CodeIndices& candidates, Goal goal) {
    Site* telling = inquiry.screen();
    CodeIndices possible;
    CodeIndices single;
    for (const CodeIndex at : candidates) {
        const Fix change = with_program(with_barriers(inquiry.code, {at}));
        const auto trial = inquiry.attempt(*inquiry.screen(), change);
        if (!trial || has_finding(*trial, {FindingKind::barrier_divergence})) continue;
        possible.push_back(at);
        if (!goal(*trial) || !single.empty()) continue;
        // With only one tile, the barrier before the next tile's loads is not missed.
        single = {at};
        const auto harder = std::ranges::find_if_not(
            inquiry.sites(), [&](Site& site) { return suffice(inquiry, site, single, goal); });
        if (harder == inquiry.sites().end()) return single;
        telling = &*harder;
    }
    const CodeIndices several = needed_barriers(inquiry, *telling, possible, goal);
    return several.empty() ? single : several;
}

std::string place_words(const CodeMap& code, CodeIndex at) {
    const int line = code.line(at);
    const bool goes_back = line < body_line(code, at - 1) && code.in_loop(at);
    return goes_back ? fmt::format("at the end of the loop that starts on line {}", line)
                     : fmt::format("before line {}", body_line(code, at));
}

struct Barriers {
    ptx::Program program;
    Cause mistake;
};

std::optional<Barriers> barriers_for(Inquiry& inquiry, Goal goal) {
    if (!inquiry.screen()) return std::nullopt;
    const Run& run = *inquiry.unchanged(*inquiry.screen());
    const bool all_write_alike = std::ranges::any_of(run.trace.faults, [](const Fault& fault) {
        return fault.other && fault.party.writes && fault.other->writes;
    });
    const Fault* race = nullptr;
    CodeIndex first_access = inquiry.code.size();
    for (const Fault& fault : run.trace.faults) {
        if (!fault.other || fault.party.instruction == fault.other->instruction) continue;
        // A barrier could also make threads that all compute the same cell take turns, to no
        // purpose.
        const bool hands_over = fault.kind == FindingKind::write_race && !all_write_alike;
        if (fault.kind != FindingKind::shared_race && !hands_over) continue;
        if (!race || fault.party.writes != fault.other->writes) race = &fault;
        first_access = std::min({first_access, fault.party.instruction, fault.other->instruction});
    }
    if (!race) return std::nullopt;
    const CodeIndices places =
        find_barriers(inquiry, barrier_places(inquiry.code, first_access), goal);
    if (places.empty()) return std::nullopt;

    const Party& writer = race->party.writes ? race->party : *race->other;
    const Party& other = race->party.writes ? *race->other : race->party;
    std::vector<std::string> where;
    for (const CodeIndex at : places) where.push_back(place_words(inquiry.code, at));
    const std::string clash = places.front() > std::max(writer.instruction, other.instruction) &&
                                      writer.instruction < other.instruction
                                  ? "in the loop's next turn while slower threads still"
                                  : "while other threads";
    Cause cause{.message =
                    fmt::format("{} missing: line {} writes {} {} {} it on line {}. Add "
                                "__syncthreads() {}.",
                                places.size() == 1 ? "A barrier is" : "Barriers are",
                                writer.where.line, name_words(race->memory), clash,
                                other.writes ? "write" : "read", other.where.line, listed(where))};
    add_lines(cause, {inquiry.code.lines(writer.instruction).back(),
                      inquiry.code.lines(other.instruction).back(),
                      inquiry.code.lines(places.front() - 1).back()});
    return Barriers{with_barriers(inquiry.code, places), cause};
}

/// The addend, if the store writes back what was loaded from the same place plus something.
std::optional<Use> addend_of(const CodeMap& code, CodeIndex store) {
    const auto sum = code.definition({store, 1});
    if (!sum || !code[*sum].is(Opcode::add)) return std::nullopt;
    const auto memory = code.memory_of(store);
    for (const std::size_t side : {std::size_t{0}, std::size_t{1}}) {
        const auto load = code.definition({*sum, side});
        if (!load || !code[*load].is(Opcode::ld)) continue;
        const auto loaded = code.memory_of(*load);
        if (memory && loaded && loaded->name == memory->name) return Use{*sum, 1 - side};
    }
    return std::nullopt;
}

/// Whether the race is over the very cell that the store updates, and not over a neighbour's that
/// its line also reads, which wants a barrier.
bool contends_for_cell(const CodeMap& code, CodeIndex store, CodeIndex other) {
    if (stores(code[other])) return true;
    const auto addend = addend_of(code, store);
    return addend && code.definition({addend->at, 1 - addend->source}) == other;
}

/// The store that all threads of a block seem to make: one that races, or else the last atomic.
std::optional<CodeIndex> common_store(const Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    if (const Fault* race = first_fault(inquiry.run, {FindingKind::write_race}))
        return code[race->party.instruction].is(Opcode::st) ? std::optional(race->party.instruction)
                                                            : std::nullopt;
    for (CodeIndex at = code.size();
         at-- > 0 && finds_only(inquiry.run, {FindingKind::wrong_value});)
        if (stores(code[at]) && !code[at].is(Opcode::st)) return at;
    return std::nullopt;
}

void make_atomic(Patch& patch, const CodeMap& code, CodeIndex store) {
    const std::string type(code[store].type());
    if (const auto addend = addend_of(code, store)) {
        const CodeIndex load = *code.definition({addend->at, 1 - addend->source});
        patch.rename(load, "mov.b" + type.substr(1));
        patch[load].sources = {ptx::Immediate{0}};
        patch[load].byte_offset = 0;
    }
    patch.make_atomic_add(store);
}

} // namespace

MaybeCause early_exit(Inquiry& inquiry) {
    const auto& findings = inquiry.run.report.findings;
    const auto finding =
        std::ranges::find(findings, FindingKind::barrier_divergence, &Finding::kind);
    if (finding == findings.end() || !finding->other) return std::nullopt;
    Cause cause;
    if (finding->fault)
        cause.message = fmt::format(
            "Some threads of a block wait at the barrier on line {} while others wait on line {}. "
            "All must reach the same __syncthreads(): move it out of the branch or loop that they "
            "do not all take.",
            finding->where.line, finding->other->line);
    else
        cause.message = fmt::format(
            "Line {} sends {} past the barrier on line {}, so they never store their share of the "
            "shared memory that the others then read. Let every thread load and reach the barrier, "
            "and guard only its accesses to the buffers.",
            finding->where.line, counted(std::int64_t(finding->count), "thread"),
            finding->other->line);
    add_lines(cause, {finding->where, *finding->other});
    return cause;
}

MaybeCause missing_barrier(Inquiry& inquiry) {
    const std::optional<Barriers> barriers = barriers_for(inquiry, passed);
    const auto proof = barriers ? inquiry.prove(with_program(barriers->program)) : std::nullopt;
    if (!proof) return std::nullopt;
    Cause cause = mended(barriers->mistake.message, *proof);
    cause.lines = barriers->mistake.lines;
    return cause;
}

std::optional<Eased> with_races_ended(Inquiry& inquiry) {
    if (!has_finding(inquiry.run, {FindingKind::shared_race})) return std::nullopt;
    std::optional<Barriers> barriers = barriers_for(inquiry, orderly);
    if (!barriers) return std::nullopt;
    return Eased{inquiry.of, barriers->mistake, std::move(barriers->program)};
}

MaybeCause missing_atomic(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    CodeIndices racing;
    for (const Fault& fault : inquiry.run.trace.faults) {
        if (!is_race(fault)) continue;
        CodeIndex at = fault.party.instruction;
        CodeIndex other = fault.other.value_or(fault.party).instruction;
        if (!fault.party.writes) std::swap(at, other);
        if (code[at].is(Opcode::st) && contends_for_cell(code, at, other) &&
            code[at].sources.size() == 2 && code[at].access_bytes() >= 4 &&
            (inquiry.values_judged || addend_of(code, at)) && std::ranges::count(racing, at) == 0)
            racing.push_back(at);
    }
    if (racing.empty()) return std::nullopt;
    Patch patch(code.program());
    for (const CodeIndex at : racing) make_atomic(patch, code, at);
    const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
    if (!proof) return std::nullopt;
    const CodeIndex store = racing.front();
    const auto memory = code.memory_of(store);
    Cause cause = mended(
        fmt::format("Several threads {} the same cell of `{}` on line {}, so that one's sum can "
                    "replace another's. Use atomicAdd() there.",
                    addend_of(code, store) ? "read, add to and write back" : "store their part in",
                    memory ? memory->name : "memory", code.line(store)),
        *proof);
    for (const CodeIndex at : racing) add_lines(cause, code.lines(at));
    return cause;
}

MaybeCause unelected_store(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const std::optional<CodeIndex> common = common_store(inquiry);
    if (!common || !inquiry.values_judged) return std::nullopt;
    const CodeIndex store = *common;
    Patch patch(code.program());
    const ptx::Register x = patch.compute(store, "mov.u32", 32, {ptx::Special{"%tid.x"}});
    patch[store].guard = {patch.compute(store, "setp.eq.u32", 1, {x, ptx::Immediate{0}})};
    const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
    if (!proof || !proof->firm()) return std::nullopt;
    Cause cause =
        mended(fmt::format("All threads of a block {} the same cell on line {}. Leave "
                           "that to one: `if (threadIdx.x == 0)`.",
                           code[store].is(Opcode::st) ? "store" : "add to", code.line(store)),
               *proof);
    add_lines(cause, code.lines(store));
    return cause;
}

MaybeCause overlapping_shared_arrays(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const Run* run = inquiry.subject();
    if (!run || !has_finding(*run, {FindingKind::wrong_value})) return std::nullopt;
    // Two stores of input cells to the very same address, with no barrier between them.
    CodeIndices earlier;
    for (CodeIndex at = 0; at < code.size(); ++at) {
        if (code[at].is_barrier()) earlier.clear();
        const auto memory = code[at].is(Opcode::st) ? code.memory_of(at) : std::nullopt;
        if (!memory || !memory->region || !code.program().regions[*memory->region].dynamic)
            continue;
        const auto overwritten = std::ranges::find_if(earlier, [&](CodeIndex other) {
            return code.line(other) != code.line(at) && !addend_of(code, at) &&
                   spell(code, {other, 0}) == spell(code, {at, 0}) &&
                   code[other].byte_offset == code[at].byte_offset &&
                   code.branches_around(other) == code.branches_around(at);
        });
        if (overwritten != earlier.end()) {
            Cause cause{.message = fmt::format(
                            "Line {} overwrites what line {} has just stored: all `extern "
                            "__shared__` arrays start at the same address. Declare one, and point "
                            "the second array past the end of the first.",
                            code.line(at), code.line(*overwritten))};
            add_lines(cause, {code.lines(at).front(), code.lines(*overwritten).front()});
            return cause;
        }
        earlier.push_back(at);
    }
    return std::nullopt;
}

} // namespace gridlens::diagnose
