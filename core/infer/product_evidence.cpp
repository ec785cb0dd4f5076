#include "core/infer/product_evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/infer/inference.hpp"
#include "core/infer/share.hpp"
#include "core/inspect/dataflow.hpp"

namespace gridlens::infer {
namespace {

constexpr std::size_t followed_cells = 6;

bool is_whole_line(const Layout& layout, const std::vector<std::int64_t>& elements) {
    const Cell first = layout.cell_at(elements.front());
    const auto all_share = [&](std::int64_t Cell::* axis, std::int64_t length) {
        return std::ssize(elements) == length && std::ranges::all_of(elements, [&](auto element) {
                   const Cell cell = layout.cell_at(element);
                   return layout.contains(cell) && cell.*axis == first.*axis;
               });
    };
    return all_share(&Cell::row, layout.columns()) || all_share(&Cell::column, layout.rows());
}

/// A symmetric matrix is often kept in one of its triangles.
bool is_mirrored(const Layout& layout, const std::vector<std::int64_t>& fed,
                 const std::vector<std::int64_t>& due) {
    const auto in_one_triangle = [&](std::int64_t element) {
        const Cell cell = layout.cell_at(element);
        return std::pair{std::min(cell.row, cell.column), std::max(cell.row, cell.column)};
    };
    return layout.rows() == layout.columns() &&
           std::ranges::equal(fed, due, {}, in_one_triangle, in_one_triangle);
}

/// A kernel that takes some other row or column whole may be permuting or broadcasting, and the
/// sizes fit a matrix as well as its transpose.
bool may_be_meant(const Layout& layout, const std::vector<std::int64_t>& fed,
                  const std::vector<std::int64_t>& due) {
    const std::optional<Layout> turned =
        as_shape(layout, {layout.columns(), layout.rows()}, layout.order);
    return is_whole_line(layout, fed) || (turned && is_whole_line(*turned, fed)) ||
           is_mirrored(layout, fed, due);
}

double value_before(const Buffer& buffer, std::int64_t element) {
    const bool inside = element >= 0 && element < buffer.layout.elements();
    return inside ? load_element(buffer.layout.type, buffer.content.span(), element) : 0;
}

/// What the formula adds to an element from the output's earlier content.
double carried_over(const Run& run, const Formula& product, std::int64_t element) {
    if (product.terms.size() == 1) return 0;
    return product.terms[1].coefficient *
           value_before(run.launch.buffers[product.output.buffer], element);
}

/// Whether an element of the output holds what the product would with these for its terms.
bool holds_sum_of(const Run& run, const Formula& product, std::int64_t element,
                  std::vector<double> addends) {
    addends.push_back(carried_over(run, product, element));
    return holds_sum(run, product, element, addends);
}

/// What `int sum` comes to when floats of this type are added to it.
double truncated_sum(ElementType type, const std::vector<double>& addends) {
    double sum = 0;
    for (const double addend : addends)
        sum = std::trunc(type == ElementType::float32 ? static_cast<float>(sum + addend)
                                                      : sum + addend);
    return sum;
}

/// Rows of the first factor meet columns of the second.
bool is_untransposed(const Formula& product) {
    const std::vector<Formula::Factor>& factors = product.terms[0].factors;
    return factors[0].indices[1] == factors[1].indices[0];
}

} // namespace

ProductEvidence::ProductEvidence(Run run, std::size_t output, const Control& control)
    : run_(std::move(run)), output_(output), control_(control) {
    for (const std::int64_t element : sample_written(run_, output, followed_cells))
        samples_.push_back({element});
}

ProductEvidence::Operand ProductEvidence::operand_of(Sample& sample, const Formula& product,
                                                     std::size_t factor) {
    const std::vector<Buffer>& buffers = run_.launch.buffers;
    const Cell cell = buffers[output_].layout.cell_at(sample.element);
    if (!sample.sources) {
        const TracedCell explanation = Dataflow(run_, control_).trace({output_, cell});
        sample.sources.emplace();
        for (const Feed& feed : explanation.complete ? explanation.fed : std::vector<Feed>())
            sample.sources->push_back({feed.from.buffer,
                                       buffers[feed.from.buffer].layout.element_at(feed.from.cell),
                                       feed.times});
    }
    const std::size_t buffer = product.terms[0].factors[factor].buffer;
    Operand operand;
    for (const Source& source : *sample.sources) {
        if (source.buffer != buffer) continue;
        operand.fed.push_back(source.element);
        operand.uses += source.times;
    }
    for (const BufferCell& due : cells_due(product, buffers, cell))
        if (due.buffer == buffer)
            operand.due.push_back(buffers[buffer].layout.element_at(due.cell));
    std::ranges::sort(operand.fed);
    std::ranges::sort(operand.due);
    return operand;
}

/// Whether the cell holds just what the product would, had it been meant to read what it read.
bool ProductEvidence::sums_products(const Sample& sample, const Formula& product, const Operand& a,
                                    const Operand& b) const {
    if (a.uses != b.uses || a.uses == 0) return false;
    const std::vector<Buffer>& buffers = run_.launch.buffers;
    const Formula::Term& term = product.terms[0];
    std::vector addends(static_cast<std::size_t>(a.uses), term.coefficient);
    for (std::size_t use = 0; use < addends.size(); ++use)
        addends[use] *= value_before(buffers[term.factors[0].buffer], a.fed[use % a.fed.size()]) *
                        value_before(buffers[term.factors[1].buffer], b.fed[use % b.fed.size()]);
    return holds_sum_of(run_, product, sample.element, addends);
}

/// Whether the launch read every cell of the buffer and nothing around them.
bool ProductEvidence::read_exactly(std::size_t buffer) const {
    const Layout& layout = run_.launch.buffers[buffer].layout;
    const auto is_read = [](std::uint8_t marks) { return (marks & mark::read) != 0; };
    return std::ranges::count_if(run_.trace.buffers[buffer].marks, is_read) == layout.cells() &&
           std::ranges::none_of(run_.trace.faults,
                                [&](const Fault& fault) { return fault.buffer == buffer; });
}

/// For cells that sum just their first `terms` products. Most such kernels mean to.
std::optional<std::string> ProductEvidence::early_stop(const Formula& product,
                                                       std::int64_t terms) const {
    const std::int64_t due = terms_of(product);
    if (terms >= due || !told_whole_product(run_, product)) return std::nullopt;
    const std::string words =
        fmt::format("each cell sums only the first {} of its {} products", terms, due);

    const Dim3 block = run_.launch.block;
    const bool staged =
        std::ranges::count(run_.program->regions, Space::shared, &ptx::Region::space) > 0;
    if (staged && (terms == due - due % block.x || terms == due - due % block.y))
        return words + ", the whole tiles";

    // Where two sizes are equal, the third may be a leading dimension.
    const Layout& layout = run_.launch.buffers[output_].layout;
    const std::vector<Size> sizes = sizes_among(arguments_of(*run_.program, run_.launch));
    const auto bound = std::ranges::find(sizes, terms, &Size::value);
    if (bound != sizes.end() && is_untransposed(product) && layout.rows() != layout.columns() &&
        layout.rows() != due && layout.columns() != due)
        return fmt::format("{}, as if the loop ran to {}", words, bound->name);
    return std::nullopt;
}

/// Results that nobody would read both inputs whole for.
std::optional<std::string> ProductEvidence::slip_in_values(const Formula& product) const {
    const Layout& layout = run_.launch.buffers[output_].layout;
    const std::vector<std::int64_t> sample = sample_written(run_, output_, screened_cells);
    if (sample.size() < screened_cells || !told_whole_product(run_, product)) return std::nullopt;
    const auto due_at = [&](Cell cell) {
        std::vector<double> addends = addends_at(run_, product, cell);
        addends.resize(static_cast<std::size_t>(terms_of(product))); // without what is carried over
        return addends;
    };
    const auto all_sum = [&](const auto& addends_of) {
        return std::ranges::all_of(sample, [&](std::int64_t element) {
            return holds_sum_of(run_, product, element, addends_of(layout.cell_at(element)));
        });
    };
    if (all_sum([&](Cell cell) { return std::vector{due_at(cell).back()}; }))
        return fmt::format("each cell reads its {} products but keeps only the last",
                           terms_of(product));
    if (traits_of(layout.type).is_real() &&
        all_sum([&](Cell cell) { return std::vector{truncated_sum(layout.type, due_at(cell))}; }))
        return "each sum loses its fraction at every step, as in an int";

    if (layout.rows() != layout.columns() || !is_untransposed(product)) return std::nullopt;
    for (const auto& [axis, name] : {std::pair{&Cell::row, "row"}, {&Cell::column, "column"}})
        if (all_sum([&, axis = axis](Cell cell) { return due_at({cell.*axis, cell.*axis}); }))
            return fmt::format("each {0} repeats its cell on the diagonal, as if both inputs were "
                               "indexed by the {0}",
                               name);
    return std::nullopt;
}

std::optional<std::string> ProductEvidence::mistake_in(const Reading& reading) {
    if (reading.layouts.at(output_).rank() != 2) return std::nullopt;
    run_ = reshaped(std::move(run_), reading.layouts);
    const Formula product = bind_formula({reading.formula}, run_.launch.buffers, {});
    const std::vector<Buffer>& buffers = run_.launch.buffers;
    const std::array inputs{product.terms[0].factors[0].buffer, product.terms[0].factors[1].buffer};
    const std::int64_t due_terms = terms_of(product);
    if (inputs[0] == inputs[1] || due_terms < 2 || samples_.empty()) return std::nullopt;
    // One more input may say which cells to take, as in a sparse product.
    for (std::size_t other = 0; other < buffers.size(); ++other)
        if (other != output_ && std::ranges::count(inputs, other) == 0 &&
            was_read(run_.trace, other))
            return std::nullopt;
    // A kernel that reads its inputs exactly may keep them in an order of its own.
    if (read_exactly(inputs[0]) && read_exactly(inputs[1])) return slip_in_values(product);

    std::array<bool, 2> always_due{true, true};
    std::array<bool, 2> astray{};
    std::optional<std::int64_t> terms;
    for (Sample& sample : samples_) {
        const std::array operands{operand_of(sample, product, 0), operand_of(sample, product, 1)};
        if (!sums_products(sample, product, operands[0], operands[1]) ||
            operands[0].uses != terms.value_or(operands[0].uses))
            return std::nullopt;
        terms = operands[0].uses;
        for (const std::size_t side : {0U, 1U}) {
            const auto& [fed, due, uses] = operands[side];
            const bool as_due = std::ssize(fed) == uses && fed.size() <= due.size() &&
                                std::equal(fed.begin(), fed.end(), due.begin());
            always_due[side] = always_due[side] && as_due;
            astray[side] =
                astray[side] || (!as_due && !may_be_meant(buffers[inputs[side]].layout, fed, due));
        }
    }
    if (always_due[0] && always_due[1]) return early_stop(product, *terms);
    const SharedArray<std::uint32_t>& writes = run_.trace.buffers[output_].writes;
    const bool all_written =
        std::ssize(writes) - std::ranges::count(writes, 0U) >= buffers[output_].layout.cells();
    for (const std::size_t side : {0U, 1U})
        if (*terms == due_terms && all_written && astray[side] && always_due[1 - side] &&
            !read_exactly(inputs[side]))
            return fmt::format("each cell sums {} products, with the right cells of {} but wrong "
                               "ones of {}",
                               due_terms, buffers[inputs[1 - side]].name,
                               buffers[inputs[side]].name);
    return std::nullopt;
}

} // namespace gridlens::infer
