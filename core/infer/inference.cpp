#include "core/infer/inference.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>

#include <fmt/format.h>

#include "core/check/judge.hpp"
#include "core/infer/block_sums.hpp"

namespace gridlens::infer {
namespace {

bool keeps_to(const Layouts& layouts, const Layouts& given) {
    return std::ranges::all_of(layouts, [&](const auto& entry) {
        return !given.contains(entry.first) || given.at(entry.first) == entry.second;
    });
}

/// A launch is judged by what it wrote. Only a cell that was cleared for it is right by staying so.
void discount_older_values(Buffer& output, const BufferTrace& after) {
    const Layout& layout = output.layout;
    if (!after.writes.empty() && std::ranges::count(after.writes, 0U) == 0) return;
    std::vector<std::uint8_t> stale(static_cast<std::size_t>(layout.elements()));
    for (std::int64_t element = 0; element < layout.elements(); ++element)
        stale[static_cast<std::size_t>(element)] =
            output.is_uninitialized(element) ||
            (marks_at(layout, after, element) == 0 &&
             load_number(layout.type, output.content.span(), element) != 0);
    output.uninitialized = SharedArray(std::move(stale));
}

} // namespace

bool has_wrong_values(const Run& run) {
    return run.report.cells() != nullptr && run.report.cells()->wrong > 0;
}

Run judged_by(const Run& run, const Reading& reading, const Control& control,
              std::span<const Size> sizes) {
    Run held = reshaped(run, reading.layouts);
    std::vector<Buffer>& buffers = held.launch.buffers;
    if (reading.share != 0) {
        buffers[*held.launch.output].output = true;
        held.oracle = std::make_shared<Oracle>(block_sum_oracle(held, reading, control));
        return judged(std::move(held));
    }
    Formula formula = bind_formula({reading.formula}, buffers, sizes);
    const std::size_t output = formula.output.buffer;
    buffers[output].output = true;
    if (!formula.reads(output)) discount_older_values(buffers[output], held.trace.buffers[output]);
    held.oracle = std::make_shared<Oracle>(formula_oracle(buffers, std::move(formula), control));
    return judged(std::move(held));
}

bool fits_whole(const Run& judged) {
    return judged.report.cells()->wrong + judged.report.cells()->unchecked == 0;
}

Candidates candidates_for(const Run& run, const Layouts& given, Order likely_order) {
    const std::size_t output = *run.launch.output;
    const std::vector<std::int64_t> sample = sample_written(run, output, screened_cells);
    if (sample.empty() || run.launch.buffers[output].layout.type == ElementType::opaque) return {};

    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    Candidates found{product_readings(run, arguments, output, likely_order)};
    std::ranges::move(vector_product_readings(run, arguments, output),
                      std::back_inserter(found.products));
    std::vector<Reading> others = other_readings(run, arguments, output);
    for (std::vector<Reading>* readings : {&found.products, &others}) {
        std::erase_if(*readings, [&](const Reading& one) { return !keeps_to(one.layouts, given); });
        std::ranges::copy_if(
            *readings, std::back_inserter(found.fitting), [&](const Reading& reading) {
                const Run shaped = reshaped(run, reading.layouts);
                return holds_at(shaped, bind_formula({reading.formula}, shaped.launch.buffers, {}),
                                sample);
            });
    }
    std::ranges::move(block_sum_readings(run, arguments, output),
                      std::back_inserter(found.fitting));
    return found;
}

std::optional<std::pair<Reading, Run>>
first_that_fits(const Run& run, std::span<const Reading> readings, const Control& control) {
    constexpr std::size_t max_tried = 3;
    for (const Reading& reading : readings | std::views::take(max_tried))
        if (Run held = judged_by(run, reading, control); fits_whole(held))
            return std::pair(reading, std::move(held));
    return std::nullopt;
}

std::string waiver_for(const Run& run) {
    const std::string& kernel = run.launch.kernel;
    return fmt::format("--expect '{}: none' asks for its accesses alone.",
                       kernel.substr(0, kernel.find('<')));
}

std::string remedy_for(const Run& run, Order likely_order) {
    if (!run.launch.output) return waiver_for(run);
    const std::size_t index = *run.launch.output;
    const Buffer& output = run.launch.buffers[index];
    if (output.layout.type == ElementType::opaque)
        return "A formula needs numbers. " + waiver_for(run);
    const std::vector<Reading> products =
        product_readings(run, arguments_of(*run.program, run.launch), index, likely_order);
    if (!products.empty() && products[0].layouts.size() == 3 &&
        products[0].layouts.at(index) == output.layout)
        return fmt::format("They fit no formula that was tried. If it should be a product, as the "
                           "sizes allow, add --expect '{}'. {}",
                           products[0].formula, waiver_for(run));
    return fmt::format(
        "No formula could be inferred. Add --expect '{}[{}] = ...' over the kernel's "
        "parameters, with --shape for any shape that is not as stated. {}",
        output.name,
        std::array{"i", "i,j", "b,i,j"}[std::min<std::size_t>(output.layout.rank(), 3) - 1],
        waiver_for(run));
}

} // namespace gridlens::infer
