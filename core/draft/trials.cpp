#include "core/draft/trials.hpp"

#include "core/base/deadline.hpp"
#include "core/infer/slip.hpp"
#include "core/workload/task.hpp"

#include "core/base/text.hpp"
#include <algorithm>
#include <fmt/format.h>

namespace gridlens::draft {
namespace {

constexpr int trial_seconds = 3;
constexpr std::uint64_t trial_turns = 1 << 15;

constexpr std::int64_t deepest_tile = 64;

bool is_one_block(const Guess& guess) {
    return guess.covering.line.grid == std::vector<std::string>{"1"};
}

} // namespace

std::int64_t Guess::tile() const {
    const bool is_vector = reading.rows.empty() && reading.shape_sizes.size() == 1;
    const std::int64_t most = is_vector ? 1024 : 128;
    std::int64_t cells = is_vector && covering.line.calls_host_function()
                             ? most
                             : std::max<std::int64_t>(32, std::min(most, covering.span));
    for (const auto* sizes : {&subject->template_sizes, &covering.sizes})
        for (const Size& size : *sizes)
            if (size.value <= most) cells = std::max(cells, size.value);
    return cells;
}

ShapeValues Guess::whole_tiles() const {
    if (is_for_whole_tiles) return {tile(), 2 * tile(), 3 * deepest_tile};
    return is_one_block(*this) ? ShapeValues{8, 16, 24} : ShapeValues{tile(), 2 * tile(), 96};
}

ShapeValues Guess::ragged() const {
    return is_one_block(*this) ? ShapeValues{5, 7, 3}
                               : ShapeValues{tile() + 5, 3 * tile() - 11, 45};
}

Guess Guess::with_output_filled(Number value) const {
    Guess filled = *this;
    for (BufferSpec& buffer : filled.reading.buffers)
        if (buffer.name == reading.output) buffer.fill = value;
    filled.reading.guesses.push_back(reading.output +
                                     " is read, so it is given values at the start.");
    return filled;
}

Guess Guess::with_more_shared_memory() const {
    Guess roomy = *this;
    const std::string_view type = traits_of(reading.buffers.at(0).type).spelling;
    roomy.covering.line.shared_bytes +=
        fmt::format(" + ({}) * sizeof({})", joined(reading.shape_sizes, " + "), type);
    roomy.covering.guess += " It also has room for a line of each matrix.";
    return roomy;
}

Guess Guess::with_right_factor_by_columns() const {
    Guess turned = *this;
    auto& buffers = turned.reading.buffers;
    const auto right =
        std::find_if(buffers.rbegin(), buffers.rend(), [&](const BufferSpec& buffer) {
            return buffer.name != reading.output &&
                   buffer.shape.text.ends_with(", " + reading.columns);
        });
    if (right == buffers.rend() || right->order == Order::column) return turned;
    right->order = Order::column;
    turned.reading.guesses.push_back(right->name + " is column-major.");
    return turned;
}

Case Guess::at(const ShapeValues& values) const {
    Case made = blank;
    LaunchLine line = covering.line;
    line.kernel = subject->call;
    line.arguments = reading.arguments;
    made.launch.text = to_string(line);
    made.reference.text = reference;
    made.reference_source.path = made.source;
    made.expect.text = reference.empty() ? reading.formula : "";
    made.buffers = reading.buffers;
    for (BufferSpec& buffer : made.buffers)
        buffer.output = !reference.empty() && buffer.name == reading.output;
    // A lone size gets the value for columns, which is more than one block's worth.
    for (std::size_t index = reading.shape_sizes.size() == 1 ? 1 : 0;
         const std::string& name : reading.shape_sizes)
        made.sizes.push_back({name, fixed_size.value_or(values.at(index++))});
    std::vector<Size> others =
        line.calls_host_function() ? std::vector<Size>() : subject->template_sizes;
    others.insert(others.end(), covering.sizes.begin(), covering.sizes.end());
    others.insert(others.end(), reading.other_sizes.begin(), reading.other_sizes.end());
    for (const Size& size : others)
        if (std::ranges::count(made.sizes, size.name, &Size::name) == 0) made.sizes.push_back(size);
    return made;
}

Case Guess::proposed() const {
    if (!is_for_whole_tiles || fixed_size) return at(ragged());
    Case made = at(whole_tiles());
    std::vector<std::string> conditions;
    for (const std::string& size : reading.shape_sizes)
        conditions.push_back(
            fmt::format("{} % {} == 0", size, conditions.size() < 2 ? tile() : deepest_tile));
    made.require.text = joined(conditions, " && ");
    return made;
}

Trial Trials::run(const Guess& guess, const ShapeValues& values) {
    Trial trial{guess};
    const auto setup_until = [&](const std::stop_token& stop) {
        return Setup{engine_,
                     {.variables = false, .step_budget = trial_turns},
                     {stop},
                     std::chrono::seconds(trial_seconds)};
    };
    std::optional<std::chrono::steady_clock::time_point> start;
    try {
        const Task task = task_of(guess.at(values), setup_until(control_.stop));
        start = std::chrono::steady_clock::now();
        const Deadline deadline(control_.stop, trial_seconds);
        const Execution execution = run_task(task, {}, setup_until(deadline.token()));
        const std::vector<FindingKind> kinds = execution.finding_kinds();
        if (kinds.empty()) trial.error = execution.incomplete;
        const bool clean = kinds.empty() && trial.error.empty();
        trial.passed = clean && (!guess.judges_values() || execution.verdict() == Verdict::pass);
        trial.accesses_fit = clean || kinds == std::vector{FindingKind::wrong_value};
        trial.strays = std::ranges::any_of(kinds, [](FindingKind kind) {
            return kind == FindingKind::out_of_bounds_read ||
                   kind == FindingKind::out_of_bounds_write;
        });
        trial.reads_unset = std::ranges::count(kinds, FindingKind::uninitialized_read) > 0;
        if (const std::vector<ResultView> results = execution.results(); !results.empty()) {
            const CellResults& cells = results[0].cells;
            trial.quarters_right = 4 * (guess.judges_values() ? cells.right : cells.unchecked) /
                                   std::ssize(cells.states);
            // A grid that is too small keeps any kernel inside its buffers.
            if (!guess.judges_values() && cells.unwritten > 0) trial.passed = false;
        }
        if (execution.kind == Execution::Kind::kernel) trial.run = execution.launches[0];
    } catch (const Error& error) {
        trial.error = error.what();
    } catch (const Cancelled&) {
        control_.throw_if_stopped();
        trial.error = too_slow;
    }
    if (start) spent_ += std::chrono::steady_clock::now() - *start;
    return trial;
}

std::vector<Trial> Trials::search(std::span<const Guess> guesses, double seconds) {
    const auto before = spent_;
    std::vector<Trial> tried;
    for (const Guess& guess : guesses) {
        tried.push_back(run(guess, guess.whole_tiles()));
        // As with a beta of zero, what the output held may be read and yet not count.
        if (tried.back().reads_unset)
            if (Trial filled = run(guess.with_output_filled(1), guess.whole_tiles()); filled.passed)
                tried.back() = std::move(filled);
        tried.back().run.reset();
        const double share = (spent_ - before).count() / seconds;
        if (tried.back().passed || share >= 1) break;
        control_.progress("trying conventions", share);
    }
    std::ranges::stable_sort(tried, std::greater{}, &Trial::merit);
    return tried;
}

bool Trials::finds_slip(const Trial& trial) {
    if (!trial.run || !trial.run->launch.output || !trial.run->formula()) return false;
    const std::array products{infer::Reading{trial.guess.reading.formula}};
    return infer::find_slip(*trial.run, products, engine_, control_.silent()).has_value();
}

} // namespace gridlens::draft
