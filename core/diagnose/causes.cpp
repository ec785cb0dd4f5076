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
    {misused_mbarrier, true},
    {unconverted_pointer, true},
    {exchanged_sizes},
    {small_allocation, true},
    {endless_wait, true},
    {unsigned_countdown},
    {wrong_shared_bytes},
    {copy_in_flight, true},
    {serial_kernel},
    {wrong_grid},
    {unfit_block},
    {needlessly_shared},
    {narrow_scope},
    {missing_fence},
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

/// The launches that may be to blame, one for each line of host code: those that have findings in
/// their order, and then the others from the last, since any of them can make a result wrong.
std::vector<std::size_t> suspects_in(const Execution& execution) {
    constexpr std::size_t max_suspects = 4;
    const std::vector<Run>& launches = execution.launches;
    std::vector<std::size_t> suspects;
    const auto add = [&](std::size_t launch) {
        const auto alike = [&](std::size_t other) {
            return launches[other].origin.where == launches[launch].origin.where;
        };
        if (suspects.size() < max_suspects && !launches[launch].origin.library &&
            !launches[launch].is_sketch() && std::ranges::none_of(suspects, alike))
            suspects.push_back(launch);
    };
    for (std::size_t launch = 0; launch < launches.size(); ++launch)
        if (launches[launch].report.failed()) add(launch);
    for (std::size_t launch = launches.size(); launch-- > 0;)
        if (launches[launch].launch.output) add(launch);
    return suspects;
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
    const Fix change = with_launch_line(line);
    const std::optional<Proof> proof = inquiry.prove(change);
    if (!proof || !proof->firm() || !inquiry.accepted(change)) return std::nullopt;
    return Cause{.message = fmt::format("{} The repaired launch {}.", mistake, proof->words()),
                 .proven = true,
                 .launch = line};
}

} // namespace diagnose

Execution explain(const Task& task, Execution execution, const Setup& setup) {
    if (!execution.failed()) return execution;
    Report* inferred = nullptr;
    for (const std::size_t suspect : diagnose::suspects_in(execution)) {
        Report& report = execution.launches[suspect].report;
        if (!report.causes.empty()) continue; // the host code is to blame
        const Run run = diagnose::in_focus(execution, suspect);
        diagnose::Inquiry inquiry(task, run, setup);
        inquiry.launches = execution.launch_count;
        std::vector<Cause> causes = diagnose::investigate(inquiry, setup.control);
        const bool proven = std::ranges::any_of(causes, &Cause::proven);
        // A guess is worth telling only of the first launch that has findings of its own.
        if (causes.empty() || (!proven && (inferred != nullptr || !report.failed()))) continue;
        if (inferred != nullptr) inferred->causes.clear();
        report.causes = std::move(causes);
        inferred = &report;
        if (proven) break;
    }
    return execution;
}

} // namespace gridlens
