// Mistakes in a loop as a whole: it never ends, or its sum starts in the wrong place.
#include <algorithm>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/diagnose/edits/patch.hpp"
#include "core/diagnose/edits/rewrites.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/ptx/spelling.hpp"

namespace gridlens::diagnose {
namespace {

/// What decides whether the loop that never ended goes on. Empty if all loops ended.
std::vector<CodeIndex> endless_condition(const Inquiry& inquiry) {
    const Fault* timeout = first_fault(inquiry.run, {FindingKind::timeout});
    if (!timeout) return {};
    const std::vector<Loop> loops = inquiry.code.loops_around(timeout->party.instruction);
    if (loops.empty()) return {};
    const std::vector<bool> slice = inquiry.code.slice(loops.front().last);
    std::vector<CodeIndex> steps;
    for (CodeIndex at = loops.front().first; at <= loops.front().last; ++at)
        if (slice[at]) steps.push_back(at);
    return steps;
}

MaybeCause with_sum_started_once(Inquiry& inquiry, const Sum& sum, CodeIndex reset) {
    const CodeMap& code = inquiry.code;
    const auto proof = inquiry.prove(with_program(with_reset_outside(code, sum, reset)));
    if (!proof) return std::nullopt;
    const CodeIndex outer = sum.loops[1].last;
    Cause cause =
        mended(fmt::format("The sum on line {} starts from zero again in every turn of the "
                           "loop on line {}, so only the last turn counts. Set it to zero "
                           "once, before that loop.",
                           code.line(sum.use.at), code.line(outer)),
               *proof);
    add_lines(cause, {code.lines(sum.use.at).front(), code.lines(outer).front(),
                      code.lines(reset).front()});
    return cause;
}

MaybeCause with_sum_started_anew(Inquiry& inquiry, const Sum& sum) {
    const CodeMap& code = inquiry.code;
    for (std::size_t depth = 0; depth + 1 < sum.loops.size(); ++depth) {
        const auto proof =
            inquiry.prove(with_program(with_reset_before(code, sum, sum.loops[depth])));
        if (!proof) continue;
        const CodeIndex inner = sum.loops[depth].last;
        const CodeIndex outer = sum.loops[depth + 1].last;
        Cause cause =
            mended(fmt::format("The sum on line {} is carried over from one turn of the loop "
                               "on line {} to the next. Set it to zero inside that loop, "
                               "before line {}.",
                               code.line(sum.use.at), code.line(outer), code.line(inner)),
                   *proof);
        for (const CodeIndex at : {sum.use.at, outer, inner})
            add_lines(cause, {code.lines(at).front()});
        return cause;
    }
    return std::nullopt;
}

} // namespace

MaybeCause endless_wait(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    for (const CodeIndex at : endless_condition(inquiry)) {
        if (!code[at].is(Opcode::atom) && !(code[at].is(Opcode::ld) && code[at].has("volatile")))
            continue;
        const auto memory = code.memory_of(at);
        Cause cause{
            .message = fmt::format(
                "Line {} waits for a value in {} that never comes. If that is a lock, the "
                "thread that took it must give it back. If it is a flag, check which thread "
                "sets it, and that nothing holds that thread up.",
                code.line(at), memory ? "`" + memory->name + "`" : "memory")};
        add_lines(cause, code.lines(at));
        return cause;
    }
    return std::nullopt;
}

MaybeCause unsigned_countdown(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    for (const CodeIndex at : endless_condition(inquiry)) {
        const std::string_view type = code[at].type();
        if (!code[at].is(Opcode::setp) || !code[at].has("ge") || !type.starts_with('u') ||
            code.number_in({at, 1}) != 0)
            continue;
        Patch patch(code.program());
        patch.rename(at, fmt::format("setp.ge.s{}", type.substr(1)));
        const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
        if (!proof) continue;
        Cause cause =
            mended(fmt::format("Line {} tests `{}`, which always holds: `{}` is unsigned, so "
                               "below 0 it wraps round to a huge number. Make it signed.",
                               code.line(at), spell_result(code, at), spell(code, {at, 0})),
                   *proof);
        add_lines(cause, code.lines(at));
        return cause;
    }
    return std::nullopt;
}

MaybeCause unchanging_test(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const std::vector<CodeIndex> steps = endless_condition(inquiry);
    const auto can_change = [&](CodeIndex at) {
        for (std::size_t source = 0; source < code[at].sources.size(); ++source)
            if (code.definitions({at, source}).size() > 1 &&
                code.definitions({at, source}).back() >= at)
                return true;
        return code[at].accesses_memory();
    };
    const auto test =
        std::ranges::find(steps, Opcode::setp, [&](CodeIndex at) { return code[at].opcode; });
    if (test == steps.end() || std::ranges::any_of(steps, can_change)) return std::nullopt;
    Cause cause{.message = fmt::format("The loop on line {} tests `{}`, and nothing in the loop "
                                       "changes that. Move its counter on in every turn.",
                                       code.line(*test), spell_result(code, *test))};
    add_lines(cause, code.lines(*test));
    return cause;
}

MaybeCause misplaced_reset(Inquiry& inquiry) {
    if (!finds_only(inquiry.run, {FindingKind::wrong_value})) return std::nullopt;
    for (const Sum& sum : sums_in(inquiry.code)) {
        const std::optional<CodeIndex> reset = reset_of(inquiry.code, sum);
        if (MaybeCause cause = reset ? with_sum_started_once(inquiry, sum, *reset)
                                     : with_sum_started_anew(inquiry, sum))
            return cause;
    }
    return std::nullopt;
}

} // namespace gridlens::diagnose
