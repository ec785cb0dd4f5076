#include "core/infer/inference.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/check/judge.hpp"
#include "core/infer/product_evidence.hpp"

namespace gridlens::infer {
namespace {

bool keeps_to(const Layouts& layouts, const Layouts& given) {
    return std::ranges::all_of(layouts, [&](const auto& entry) {
        return !given.contains(entry.first) || given.at(entry.first) == entry.second;
    });
}

} // namespace

bool has_wrong_values(const Run& run) {
    return run.report.cells() != nullptr && run.report.cells()->wrong > 0;
}

Run judged_by(const Run& run, const Reading& reading, const Control& control,
              std::span<const Size> sizes) {
    Run held = reshaped(run, reading.layouts);
    std::vector<Buffer>& buffers = held.launch.buffers;
    Formula formula = bind_formula({reading.formula}, buffers, sizes);
    buffers[formula.output.buffer].output = true;
    held.oracle = std::make_shared<Oracle>(formula_oracle(buffers, std::move(formula), control));
    return judged(std::move(held));
}

std::optional<Inference> infer_formula(const Run& run, const Layouts& given, Order likely_order,
                                       const Control& control) {
    const std::size_t output = *run.launch.output;
    const std::vector<std::int64_t> sample = sample_written(run, output, screened_cells);
    if (sample.empty() || run.launch.buffers[output].layout.type == ElementType::opaque)
        return std::nullopt;
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    std::vector<Reading> products = product_readings(run, arguments, output, likely_order);
    std::vector<Reading> others = other_readings(run, arguments, output);
    for (std::vector<Reading>* readings : {&products, &others}) {
        std::erase_if(*readings, [&](const Reading& one) { return !keeps_to(one.layouts, given); });
        // Inputs that are mostly zeros can make many formulas hold at a sample.
        int full_checks = 2;
        for (const Reading& reading : *readings) {
            const Run shaped = reshaped(run, reading.layouts);
            if (!holds_at(shaped, bind_formula({reading.formula}, shaped.launch.buffers, {}),
                          sample))
                continue;
            Run held = judged_by(run, reading, control);
            if (held.report.cells()->wrong + held.report.cells()->unchecked == 0)
                return Inference{std::move(held), reading, "every cell that was written fits it"};
            if (--full_checks == 0) break;
        }
    }
    ProductEvidence evidence(run, output, control);
    for (const Reading& reading : products)
        if (const std::optional<std::string> mistake = evidence.mistake_in(reading))
            return Inference{judged_by(run, reading, control), reading,
                             "the sizes fit it, and " + *mistake};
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
