#include "core/infer/share.hpp"

#include <algorithm>
#include <array>

#include "core/infer/readings.hpp"

namespace gridlens::infer {
namespace {

/// Whether the arguments leave no way to ask the kernel for a part of the job.
bool told_only(const Run& run, std::initializer_list<std::int64_t> sizes) {
    const std::vector<Buffer>& buffers = run.launch.buffers;
    return std::ranges::all_of(
        arguments_of(*run.program, run.launch), [&](const LaunchArgument& argument) {
            if (argument.buffer(run.launch)) return byte_offset_of(argument.address()) == 0;
            return !argument.is_integer() || std::ranges::count(sizes, argument.integer) > 0 ||
                   std::ranges::any_of(buffers, [&](const Buffer& buffer) {
                       return buffer.layout.padded() &&
                              (buffer.layout.pitch_bytes() == argument.integer ||
                               buffer.layout.pitch_elements == argument.integer);
                   });
        });
}

bool told_whole_product(const Run& run, const Formula& product) {
    const Layout& output = run.launch.buffers[product.output.buffer].layout;
    return told_only(run, {output.slices(), output.slice_rows(), output.columns(), output.cells(),
                           terms_of(product)});
}

} // namespace

std::int64_t terms_of(const Formula& product) {
    const std::vector<std::size_t> summed = product.summed_indices(product.terms[0]);
    return summed.empty() ? 1 : product.indices[summed[0]].extent;
}

bool is_whole_product(const Run& run, const Formula& formula) {
    const std::vector<Formula::Factor>& factors = formula.terms[0].factors;
    if (factors.size() != 2 || factors[0].buffer == factors[1].buffer || terms_of(formula) < 2)
        return false;
    // One more input may say which cells to take, as in a sparse product.
    for (std::size_t other = 0; other < run.launch.buffers.size(); ++other)
        if (other != formula.output.buffer && !formula.reads(other) && was_read(run.trace, other))
            return false;
    return told_whole_product(run, formula);
}

bool shares_sums(const Run& run, const Run& other) {
    const auto reads_other_cells = [&](const Formula::Factor& factor) {
        return factor.buffer < other.trace.buffers.size() && was_read(other.trace, factor.buffer) &&
               std::ranges::equal(
                   run.trace.buffers[factor.buffer].marks, other.trace.buffers[factor.buffer].marks,
                   [](std::uint8_t ours, std::uint8_t theirs) {
                       return (ours & theirs & mark::read) == 0;
                   });
    };
    return other.launch.output == run.formula()->output.buffer &&
           std::ranges::all_of(run.formula()->terms[0].factors, reads_other_cells);
}

bool grid_falls_short(const Run& run) {
    if (!run.formula()) return false;
    const Launch& launch = run.launch;
    const std::size_t output = run.formula()->output.buffer;
    const Layout& layout = launch.buffers[output].layout;
    const SharedArray<std::uint32_t>& writes = run.trace.buffers[output].writes;
    std::int64_t written = 0;
    std::int64_t last = 0;
    Cell reach;
    for (std::int64_t element = 0; element < std::ssize(writes); ++element) {
        if (writes[static_cast<std::size_t>(element)] == 0) continue;
        const Cell cell = layout.cell_at(last = element);
        reach = {std::max(reach.row, cell.row + 1), std::max(reach.column, cell.column + 1)};
        ++written;
    }
    const auto ends_with_grid = [&](std::int64_t reached, std::int64_t extent) {
        const std::array spans{extent, launch.grid.x * launch.block.x,
                               launch.grid.y * launch.block.y};
        return std::ranges::count(spans, reached) > 0;
    };
    const bool corner = written == reach.row * reach.column &&
                        ends_with_grid(reach.row, layout.rows()) &&
                        ends_with_grid(reach.column, layout.columns());
    const bool start = written == last + 1 && written == launch.threads();
    const bool product = run.formula()->indices.size() == 3;
    return (corner || start) &&
           (product ? told_whole_product(run, *run.formula())
                    : !sizes_among(arguments_of(*run.program, launch)).empty() &&
                          told_only(run, {layout.rows(), layout.columns(), layout.cells()}));
}

bool grid_is_rounded_down(const Run& run) {
    const Launch& launch = run.launch;
    const Layout& layout = launch.buffers[*launch.output].layout;
    const std::int64_t cells = layout.cells();
    const std::int64_t threads = launch.threads();
    if (layout.padded() || threads >= cells || cells - threads >= launch.block.count() ||
        sizes_among(arguments_of(*run.program, launch)).empty() || !told_only(run, {cells}))
        return false;
    const auto writes = run.trace.buffers[*launch.output].writes.span();
    if (std::ranges::count(writes.first(static_cast<std::size_t>(threads)), 0U) > 0) return false;
    // A difference of neighbours has fewer results than inputs on purpose.
    for (std::size_t index = 0; index < launch.buffers.size(); ++index) {
        const Layout& other = launch.buffers[index].layout;
        for (std::int64_t element = threads; element < other.elements(); ++element)
            if (marks_at(other, run.trace.buffers[index], element) != 0) return false;
    }
    return true;
}

} // namespace gridlens::infer
