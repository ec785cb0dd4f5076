// Mistakes in how one thread hands data to another, or an asynchronous copy to its thread.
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
    const auto& faults = inquiry.run.trace.faults;
    // Two copies that meet may only be the later sign of a wait that is missing before a read.
    const auto race = std::ranges::find_if(faults, [](const Fault& fault) {
        return std::holds_alternative<CopyState>(fault.detail) &&
               fault.party.writes != fault.other->writes;
    });
    if (race == faults.end()) return std::nullopt;
    const CopyState& state = std::get<CopyState>(race->detail);
    if (state.stage == awaited || state.stage == unissued) return missing_barrier(inquiry);
    Cause cause{.message = fmt::format(
                    "Line {} uses a cell that the copy on line {} may not have filled yet. {}",
                    race->party.where.line, race->other->where.line,
                    state.stage == handed_over
                        ? "Wait first for the phase of the barrier, or the stage of the pipeline, "
                          "that the copy was given to."
                        : "Commit that copy and wait for it first: a wait for n leaves the last n "
                          "groups in flight.")};
    if (state.wait) add_lines(cause, {inquiry.code.lines(*state.wait).back()});
    add_lines(cause, {race->party.where, race->other->where});
    return cause;
}

} // namespace gridlens::diagnose
