#include "core/workload/long_sums.hpp"

#include <algorithm>

#include "core/infer/random_inputs.hpp"

namespace gridlens {
namespace {

bool has_doubtful_cells(const Execution& execution) {
    return std::ranges::any_of(execution.results(), [](const ResultView& result) {
        return !result.cells.expected.empty() && result.cells.unchecked > 0 &&
               traits_of(result.buffer.layout.type).is_real();
    });
}

Fix with_whole_inputs(int most, bool negative_too) {
    return {.of_inputs = [=](Buffer& buffer) {
        if (traits_of(buffer.layout.type).is_real() && buffer.uninitialized.empty() &&
            !buffer.given_values)
            infer::randomize(buffer, {negative_too || infer::has_negative_cells(buffer), most});
    }};
}

bool is_exact_in_floats(const Expected& expected) {
    return expected.sums.steps * traits_of(ElementType::float32).roundoff <= 1;
}

} // namespace

std::optional<std::pair<Task, Execution>>
on_whole_numbers(const Task& task, const Execution& execution, const Setup& setup) {
    if (execution.verdict() != Verdict::unchecked || has_values(task.of) ||
        !has_doubtful_cells(execution))
        return std::nullopt;
    // The wider the range, the less likely two dropped terms are to cancel. A formula holds for any
    // numbers, but a reference may need them positive.
    for (const int most : {64, 8, 2}) try {
            Task whole =
                with_fix(task, with_whole_inputs(most, task.oracle->formula.has_value()), setup);
            if (!std::ranges::all_of(whole.oracle->results, is_exact_in_floats)) continue;
            Execution exact = run_task(whole, {}, setup);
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
