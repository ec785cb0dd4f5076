// Where one mistake keeps the fix of another from passing, the first is put aside and the search
// starts again.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr double second_effort = 0.6e6;

bool may_ease(const Inquiry& inquiry) {
    return inquiry.line && !inquiry.eased && inquiry.values_judged && !inquiry.run.trace.refusal &&
           !inquiry.run.trace.cut_short;
}

/// The first cause that is left in an eased case, and the run that it explains.
struct Remainder {
    Cause cause;
    Run run;
};

std::optional<Remainder> remainder_in(Inquiry& inquiry, const Eased& eased, const Shape& shape) {
    if (inquiry.probes.work(shape) > max_probe_work) return std::nullopt;
    Site site{.of = eased.of, .shape = shape};
    const auto run = inquiry.attempt(site, eased.program ? with_program(*eased.program) : Fix{});
    if (!run || !run->report.failed()) return std::nullopt;
    Inquiry again(*site.task, *run, inquiry.setup);
    again.eased = true;
    again.effort_left = second_effort;
    again.launches = inquiry.launches;
    const std::vector<Cause> causes = investigate(again, inquiry.control);
    if (causes.empty()) return std::nullopt;
    return Remainder{causes.front(), *run};
}

Cause both(const Cause& first, Cause second) {
    second.message =
        fmt::format("There are two mistakes. {} And then: {}", first.message, second.message);
    add_lines(second, first.lines);
    return second;
}

/// Only a second fix that passes shows that the first was the right one.
MaybeCause both_proven(Inquiry& inquiry, const Eased& eased) {
    const auto left = remainder_in(inquiry, eased, inquiry.probes.own());
    if (!left || !left->cause.proven) return std::nullopt;
    Cause cause = both(eased.mistake, left->cause);
    if (const auto line = std::exchange(cause.launch, {})) // it does not pass by itself
        cause.message += fmt::format(" That launch is {}.", *line);
    return cause;
}

} // namespace

MaybeCause behind_wrong_grid(Inquiry& inquiry) {
    const auto eased = may_ease(inquiry) ? with_plain_grid(inquiry) : std::nullopt;
    const auto left = eased ? remainder_in(inquiry, *eased, inquiry.probes.own()) : std::nullopt;
    if (!left) return std::nullopt;
    // A grid that brings new faults may just be filling the gaps that a wrong index leaves.
    const auto known = [&](const Finding& finding) {
        return finding.kind == FindingKind::wrong_value || has_finding(inquiry.run, {finding.kind});
    };
    if (!left->cause.proven && !std::ranges::all_of(left->run.report.findings, known))
        return std::nullopt;
    return both(eased->mistake, left->cause);
}

MaybeCause behind_missing_barrier(Inquiry& inquiry) {
    const auto eased = may_ease(inquiry) ? with_races_ended(inquiry) : std::nullopt;
    return eased ? both_proven(inquiry, *eased) : std::nullopt;
}

MaybeCause behind_uncleared_output(Inquiry& inquiry) {
    const Fault* junk = first_fault(inquiry.run, {FindingKind::uninitialized_read});
    if (!may_ease(inquiry) || !junk || junk->buffer != inquiry.run.launch.output)
        return std::nullopt;
    const std::string& name = inquiry.run.launch.buffers[*junk->buffer].name;
    Eased eased{inquiry.of,
                {.message = fmt::format("Line {} builds on what {} held before the launch, so it "
                                        "must be cleared first.",
                                        junk->party.where.line, name_words(name)),
                 .lines = {junk->party.where}}};
    BufferSpec& output = *std::ranges::find(eased.of.buffers, name, &BufferSpec::name);
    output.fill = 0;
    output.uninitialized = false;
    return both_proven(inquiry, eased);
}

MaybeCause behind_missing_guard(Inquiry& inquiry) {
    using enum FindingKind;
    if (!may_ease(inquiry) || !has_finding(inquiry.run, {out_of_bounds_read, out_of_bounds_write,
                                                         padding_read, padding_write}))
        return std::nullopt;
    const Probes& probes = inquiry.probes;
    const Shape whole = probes.whole();
    const Case of = case_at(inquiry.of, probes.sizes(), whole);
    if (!probes.overhangs() || !meets_requirement(of)) return std::nullopt;
    const auto left = remainder_in(inquiry, {of}, whole);
    if (!left || !left->cause.proven || left->cause.launch) return std::nullopt;
    return Cause{.message = fmt::format(
                     "One mistake shows even at {}, where no block reaches past an edge. {} At the "
                     "case's own sizes, check the guards too.",
                     describe(probes.sizes(), whole), left->cause.message),
                 .lines = left->cause.lines};
}

} // namespace gridlens::diagnose
