#include "core/workload/long_sums.hpp"

#include <algorithm>
#include <cmath>

#include "core/infer/random_inputs.hpp"
#include "core/oracle/arithmetic.hpp"

namespace gridlens {
namespace {

constexpr double least_odds = 128; ///< against a wrong term that goes unseen

bool has_doubtful_cells(const Execution& execution) {
    return std::ranges::any_of(execution.results(), [](const ResultView& result) {
        return !result.cells.expected.empty() && result.cells.unchecked > 0 &&
               traits_of(result.buffer.layout.type).is_real();
    });
}

auto whole_inputs(int most, bool negative_too, std::uint32_t edition) {
    return [=](Buffer& buffer) {
        if (traits_of(buffer.layout.type).is_real() && buffer.uninitialized.empty() &&
            !buffer.given_values)
            infer::randomize(buffer,
                             {negative_too || infer::has_negative_cells(buffer), most, edition});
    };
}

bool sums_exactly(const Oracle& oracle, ElementType sums_in) {
    return std::ranges::all_of(oracle.results, [&](const Expected& expected) {
        const ElementTraits& stored = traits_of(oracle.buffers[expected.buffer].layout.type);
        return expected.sums.steps * traits_of(sums_in).roundoff <= 1 &&
               expected.sums.steps * expected.sums.step <= stored.highest;
    });
}

} // namespace

std::optional<std::pair<Task, Execution>> on_whole_numbers(const Task& task,
                                                           const Execution& execution,
                                                           const Setup& setup,
                                                           const LaunchFix& fix) {
    if (execution.verdict() != Verdict::unchecked || has_values(task.of) ||
        !has_doubtful_cells(execution))
        return std::nullopt;
    // The wider the range, the less likely two dropped terms are to cancel. A formula holds for any
    // numbers, but a reference may need them positive.
    Arithmetic arithmetic;
    for (const Run& run : execution.launches)
        if (run.program) arithmetic.add(*run.program);
    // Ones, the last resort of sums in a short real, are tried even if those may round.
    const ElementType sums_in = arithmetic.coarsest_sum();
    for (const int most : {64, 8, 2, 1}) try {
            if (most == 1 && sums_in == ElementType::float32) break;
            const auto drawn = [&](std::uint32_t edition) {
                return with_inputs(
                    task, whole_inputs(most, task.oracle->formula.has_value(), edition), setup);
            };
            Task whole = drawn(0);
            if (!sums_exactly(*whole.oracle, most == 1 ? ElementType::float32 : sums_in)) continue;
            Execution exact = run_task(whole, fix, setup);
            // An input that stands in for another may equal it, the more often the fewer values
            // there are.
            for (std::uint32_t edition = 1;
                 exact.verdict() == Verdict::pass && std::pow(2 * most, edition) < least_odds;
                 ++edition) {
                whole = drawn(edition);
                exact = run_task(whole, fix, setup);
            }
            if (has_doubtful_cells(exact) || !exact.incomplete.empty()) continue;
            exact.host.notes.emplace_back(
                "The sums are too long for rounding to be told from a dropped term, so "
                "the inputs are small whole numbers, whose sums are exact.");
            return std::pair(std::move(whole), std::move(exact));
        } catch (const Error&) { // the reference may rightly refuse such inputs
            break;
        }
    return std::nullopt;
}

} // namespace gridlens
