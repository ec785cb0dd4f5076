// Mistakes in how one thread hands data to another, or an asynchronous copy to its thread.
#include "core/check/findings.hpp"
#include "core/check/phrases.hpp"
#include "core/diagnose/edits/patch.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/ptx/memory_order.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_fence_places = 8;

const Fault* first_race(const Inquiry& inquiry) {
    const Fault* race =
        first_fault(inquiry.run, {FindingKind::write_race, FindingKind::shared_race});
    return race != nullptr && race->other ? race : nullptr;
}

MaybeCause proven_at(Inquiry& inquiry, Patch patch, CodeIndex at, const std::string& words) {
    const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
    if (!proof) return std::nullopt;
    Cause cause = mended(words, *proof);
    add_lines(cause, inquiry.code.lines(at));
    return cause;
}

} // namespace

MaybeCause missing_fence(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const Fault* race = first_race(inquiry);
    if (race == nullptr) return std::nullopt;
    const Party& writer = race->party.writes ? race->party : *race->other;
    std::size_t tried = 0;
    for (CodeIndex at = writer.instruction + 1; at < code.size() && tried < max_fence_places;
         ++at) {
        if (!stores(code[at])) continue;
        if (const ptx::AccessRules rules = ptx::rules_of_access(code[at], true);
            !rules.atomic && !rules.is_volatile)
            continue;
        ++tried;
        Patch patch(code.program());
        patch.insert(at, "membar.gl", {}, {});
        if (MaybeCause cause =
                proven_at(inquiry, std::move(patch), at,
                          fmt::format("Another thread can see line {} happen before the store on "
                                      "line {} does. Put __threadfence() between the two.",
                                      code.line(at), writer.where.line)))
            return cause;
    }
    return std::nullopt;
}

MaybeCause narrow_scope(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    if (first_race(inquiry) == nullptr) return std::nullopt;
    Patch patch(code.program());
    std::optional<CodeIndex> first;
    for (CodeIndex at = code.size(); at-- > 0;) {
        if (!code[at].has("cta") || code[at].is_barrier()) continue;
        std::ranges::replace(patch[at].modifiers, std::string("cta"),
                             std::string(code[at].is(Opcode::membar) ? "gl" : "gpu"));
        first = at;
    }
    if (!first) return std::nullopt;
    return proven_at(
        inquiry, std::move(patch), *first,
        fmt::format("Line {} holds only among the threads of one block, but other blocks count on "
                    "it. Use the form for the whole device, without `_block`.",
                    code.line(*first)));
}

MaybeCause copy_in_flight(Inquiry& inquiry) {
    using enum CopyState::Stage;
    const Fault* race = nullptr;
    for (const Fault& fault : inquiry.run.trace.faults)
        if (std::holds_alternative<CopyState>(fault.detail) &&
            (race == nullptr || obscurity_of(fault) < obscurity_of(*race)))
            race = &fault;
    if (race == nullptr || (race->party.writes && race->other->writes)) return std::nullopt;
    const auto& state = std::get<CopyState>(race->detail);
    if (state.stage == awaited || state.stage == unissued) return missing_barrier(inquiry);
    std::string_view remedy =
        "Commit that copy and wait for it first: a wait for n leaves the last n groups in flight.";
    if (state.stage == handed_over)
        remedy = "Wait until the phase of the barrier, or the stage of the pipeline, that it was "
                 "given to has ended.";
    else if (state.wait && inquiry.code[*state.wait].is(Opcode::mbarrier))
        remedy = "Give the copy to the barrier before arriving, as producer_commit and "
                 "cp.async.mbarrier.arrive do.";
    Cause cause{.message = fmt::format(
                    "Line {} uses a cell that the copy on line {} may not have filled yet. {}",
                    race->party.where.line, race->other->where.line, remedy)};
    if (state.wait) add_lines(cause, {inquiry.code.lines(*state.wait).back()});
    add_lines(cause, {race->party.where, race->other->where});
    return cause;
}

MaybeCause misused_mbarrier(Inquiry& inquiry) {
    const auto& faults = inquiry.run.trace.faults;
    const auto fault = std::ranges::find_if(
        faults, [](const Fault& one) { return std::holds_alternative<PhaseState>(one.detail); });
    if (fault == faults.end()) return std::nullopt;
    const auto& phase = std::get<PhaseState>(fault->detail);
    Cause cause{.message = phase.bytes != 0 && !inquiry.code[fault->party.instruction].has("arrive")
                               ? "The bytes that the barrier is told to expect must be those of "
                                 "its phase's bulk copies, "
                                 "and it must be told before its last arrival."
                               : "A phase takes exactly as many arrivals as the barrier was "
                                 "initialized with, and the parity "
                                 "to wait for flips with each. In a cuda::pipeline, every "
                                 "producer_acquire needs its "
                                 "producer_commit, and every consumer_wait its consumer_release."};
    add_lines(cause, {inquiry.code.lines(fault->party.instruction).back()});
    return cause;
}

} // namespace gridlens::diagnose
