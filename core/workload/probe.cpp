#include "core/workload/probe.hpp"

#include <algorithm>
#include <cmath>

#include "core/infer/random_inputs.hpp"
#include "core/infer/readings.hpp"
#include "core/oracle/arithmetic.hpp"

namespace gridlens {
namespace {

/// About how many terms a cell of the output has, if the launch is a product or a sum.
double terms_in(const Launch& launch, std::span<const std::size_t> inputs) {
    const auto results = static_cast<double>(launch.buffers[*launch.output].layout.cells());
    double most = 1, all = 1;
    for (const std::size_t input : inputs) {
        const auto cells = static_cast<double>(launch.buffers[input].layout.cells());
        most = std::max(most, cells);
        if (input != launch.output) all *= cells;
    }
    return std::min(most, std::max(most / results, std::sqrt(all / results)));
}

infer::Draw draw_for(const Buffer& buffer, Purpose purpose, double terms,
                     const Arithmetic& arithmetic) {
    // Small integers do not overflow.
    const int most_whole = bytes_of(buffer.layout.type) > 2 ? 99 : 9;
    const ElementType sums_in = arithmetic.coarsest_sum();
    const bool is_coarse = sums_in != ElementType::float32 || !arithmetic.cores.factors.empty();
    if (terms > (is_coarse ? 1 << 8 : 1 << 13)) { // as large as leaves a sum of products exact
        const double room = 1 / (16 * traits_of(sums_in).roundoff * std::sqrt(terms));
        return {true, std::clamp(static_cast<int>(std::sqrt(room)), is_coarse ? 1 : 2, most_whole)};
    }
    const bool whole =
        !traits_of(buffer.layout.type).is_real() ||
        (purpose == Purpose::infer && holds_whole_numbers(buffer.layout, buffer.content.span()));
    return {purpose == Purpose::infer || infer::has_negative_cells(buffer), whole ? most_whole : 0};
}

bool same_accesses(const BufferTrace& a, const BufferTrace& b) {
    return std::ranges::equal(a.marks, b.marks, [](std::uint8_t one, std::uint8_t other) {
        return ((one ^ other) & (mark::read | mark::written)) == 0;
    });
}

template <typename T>
void share_if_equal(SharedArray<T>& own, const SharedArray<T>& other) {
    if (std::ranges::equal(own, other)) own = other;
}

} // namespace

std::vector<std::size_t> buffers_feeding(const Run& run) {
    const std::size_t output = *run.launch.output;
    std::vector<std::size_t> inputs =
        infer::inputs_of(run, arguments_of(*run.program, run.launch), output);
    if (was_read(run.trace, output)) inputs.push_back(output);
    return inputs;
}

std::optional<Run> probe(const Run& run, std::span<const std::size_t> inputs, Purpose purpose,
                         const Setup& setup) {
    Run again{run.program, run.compilation, run.launch, run.origin};
    const double terms = terms_in(run.launch, inputs);
    const Arithmetic arithmetic = arithmetic_of(*run.program);
    for (const std::size_t input : inputs)
        infer::randomize(again.launch.buffers[input],
                         draw_for(run.launch.buffers[input], purpose, terms, arithmetic));
    Setup bounded = setup;
    bounded.recording.step_budget = run.trace.step_budget;
    bounded.control.on_progress = [&](std::string_view stage, double fraction) {
        setup.control.progress(std::string(stage) + " on random inputs", fraction);
    };
    again = traced(std::move(again), {}, bounded);
    if (again.trace.cut_short || again.trace.faults.size() != run.trace.faults.size() ||
        !std::ranges::equal(again.trace.buffers, run.trace.buffers, same_accesses))
        return std::nullopt;
    // Mostly just the values differ, and the two runs need the rest only once.
    for (std::size_t index = 0; BufferTrace& buffer : again.trace.buffers) {
        const BufferTrace& first = run.trace.buffers[index++];
        share_if_equal(buffer.marks, first.marks);
        for (const auto array :
             {&BufferTrace::writes, &BufferTrace::lowest_writer, &BufferTrace::highest_writer})
            share_if_equal(buffer.*array, first.*array);
    }
    return again;
}

} // namespace gridlens
