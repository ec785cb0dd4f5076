#include "core/diagnose/causes.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/diagnose/recognizers.hpp"

namespace gridlens {
namespace diagnose {
namespace {

constexpr std::size_t max_inferred_causes = 2;

struct Recognizer {
    MaybeCause (*find)(Inquiry&);
    /// Its evidence leaves no doubt even without a re-run, so the search ends with it.
    bool conclusive = false;
};

/// The first proven cause is the answer, so a fix that could also hide another mistake comes after
/// that mistake: a guard after a wrong comparison, and another block after a missing guard.
constexpr auto recognizers = std::to_array<Recognizer>({
    {endless_wait, true},
    {unsigned_countdown},
    {wrong_shared_bytes},
    {serial_kernel},
    {wrong_grid},
    {unfit_block},
    {needlessly_shared},
    {missing_barrier},
    {wrong_arguments},
    {uncleared_output},
    {unset_variable},
    {narrowed_value},
    {integer_quotient},
    {misplaced_reset},
    {missing_atomic},
    {unelected_store},
    {early_exit, true},
    {misaligned_vector, true},
    {overlapping_shared_arrays, true},
    {pitch_taken_for_elements},
    {crossed_parameters},
    {wrong_order},
    {likely_slip},
    {ignored_pitch},
    {outside_guard},
    {missing_guard},
    {missing_zero_fill},
    {vector_past_end},
    {transposed_tile},
    {unsuspected_grid},
    {intended_block},
    {small_array},
    {uncleared_array},
    {any_slip},
    {wrong_guard},
    {unchanging_test},
    {behind_missing_barrier},
    {behind_wrong_grid},
    {behind_uncleared_output},
    {any_grid},
    {any_block},
    {behind_missing_guard},
    {flawed_block},
    {short_grid},
    {wrong_stride},
    {wrong_feeds},
});

std::vector<Cause> causes_of(const Case* of, const Run& run, const Control& control) {
    if (run.report.passed() || !run.program) return {};
    Inquiry inquiry(of, run, control);
    return investigate(inquiry, control);
}

} // namespace

std::vector<Cause> investigate(Inquiry& inquiry, const Control& control) {
    std::vector<Cause> inferred;
    for (const Recognizer& recognizer : recognizers) {
        control.progress("looking for the cause",
                         double(&recognizer - recognizers.data()) / double(recognizers.size()));
        MaybeCause cause;
        try {
            cause = recognizer.find(inquiry);
        } catch (const Error&) { // what the CPU engine cannot follow may yet be explained otherwise
            continue;
        }
        if (!cause) continue;
        if (cause->proven || recognizer.conclusive) return {*cause};
        const bool known = std::ranges::any_of(inferred, [&](const Cause& other) {
            return other.lines == cause->lines ||
                   std::ranges::find_first_of(other.lines, cause->lines) != other.lines.end();
        });
        if (!known && inferred.size() < max_inferred_causes) inferred.push_back(*cause);
    }
    if (inferred.empty())
        if (const MaybeCause modest = first_bad_access(inquiry)) inferred.push_back(*modest);
    return inferred;
}

Cause mended(const std::string& mistake, const Proof& proof) {
    return {.message = fmt::format("{} With that, the kernel {}.", mistake, proof.words()),
            .proven = proof.firm()};
}

MaybeCause repaired(Inquiry& inquiry, const std::string& line, const std::string& mistake) {
    const Change change = with_launch_line(line);
    const std::optional<Proof> proof = inquiry.prove(change);
    if (!proof || !proof->firm() || !inquiry.accepted(change)) return std::nullopt;
    return Cause{.message = fmt::format("{} The repaired launch {}.", mistake, proof->words()),
                 .proven = true,
                 .launch = line};
}

} // namespace diagnose

std::vector<Cause> explain(const Case& of, const Run& run, const Control& control) {
    return diagnose::causes_of(&of, run, control);
}

std::vector<Cause> explain(const Run& run, const Control& control) {
    // A captured launch already has its cause if the host code is to blame.
    if (!run.report.causes.empty()) return run.report.causes;
    return diagnose::causes_of(nullptr, run, control);
}

} // namespace gridlens
