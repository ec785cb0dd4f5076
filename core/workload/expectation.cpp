#include "core/workload/expectation.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/case/tokens.hpp"
#include "core/infer/inference.hpp"

namespace gridlens {
namespace {

/// A buffer of structs is traced as bytes, but its owner counts it otherwise.
std::string typed_shape_words(const Run& run, std::size_t index) {
    const Buffer& buffer = run.launch.buffers[index];
    if (buffer.layout.type == ElementType::opaque && buffer.layout.rank() == 1)
        for (const LaunchArgument& argument : arguments_of(*run.program, run.launch))
            if (const auto& pointee = argument.parameter->pointee;
                argument.buffer(run.launch) == index && pointee && pointee->size_bytes > 1)
                return fmt::format("{} is {}[{}] (its cells are bytes)", buffer.name,
                                   pointee->spelling, buffer.layout.cells() / pointee->size_bytes);
    return infer::shape_words(buffer);
}

/// The same memory in row order, with the rank that a formula gives it if that can be done.
Layout with_rank(const Layout& shape, std::size_t rank) {
    if (rank == 1) return infer::flattened(shape);
    Indices extents = rank == shape.rank() ? shape.extents : Indices{shape.lines(), 0};
    extents[extents.size() - 2] = shape.lines() / (extents.size() > 2 ? shape.slices() : 1);
    extents[extents.size() - 1] = shape.line_length();
    return *infer::as_shape(shape, extents);
}

} // namespace

Expectation::Expectation(const Phrase& given) : text_(given.text), formula_(given) {
    if (const std::size_t colon = text_.rfind(':'); colon != std::string::npos) {
        kernel_ = trimmed(std::string_view(text_).substr(0, colon));
        formula_.text.erase(0, colon + 1);
    }
    formula_.text = std::string(trimmed(formula_.text));
    if (formula_.text == no_formula) return;
    for (Tokens tokens(formula_); !tokens.at_end();) {
        Mention mention{std::string(tokens.take().text)};
        for (; tokens.accept("["); ++mention.rank)
            while (!tokens.at_end() && !tokens.accept("]"))
                mention.rank += tokens.take().text == "," ? 1 : 0;
        if (mention.rank > 0) mentions_.push_back(std::move(mention));
    }
    if (mentions_.empty() || !formula_.text.starts_with(mentions_[0].name))
        throw Error(formula_.where, "a formula starts with the output and its indices, as in " +
                                        std::string(default_formula));
}

std::optional<std::vector<std::size_t>> Expectation::buffers_in(const Launch& launch) const {
    if (names_kernel() && launch.kernel != kernel_ && !launch.kernel.starts_with(kernel_ + "<"))
        return std::nullopt;
    std::vector<std::size_t> buffers;
    for (const Mention& mention : mentions_) {
        const auto found = std::ranges::find(launch.buffers, mention.name, &Buffer::name);
        if (found == launch.buffers.end() || found->layout.cells() == 0) return std::nullopt;
        buffers.push_back(static_cast<std::size_t>(found - launch.buffers.begin()));
    }
    return buffers;
}

infer::Reading Expectation::reading_of(const Run& run, const infer::Layouts& given) const {
    const std::vector<std::size_t> buffers = *buffers_in(run.launch);
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    const std::size_t output = buffers.front();
    const infer::Layouts guessed = infer::layouts_of(run.launch);
    std::vector<infer::Reading> readings =
        infer::product_readings(run, arguments, output, Order::row);
    std::ranges::move(infer::vector_product_readings(run, arguments, output),
                      std::back_inserter(readings));
    std::ranges::move(infer::other_readings(run, arguments, output), std::back_inserter(readings));
    readings.emplace_back();

    const std::vector<std::int64_t> sample =
        infer::sample_written(run, output, infer::screened_cells);
    std::vector<infer::Layouts> tried;
    std::optional<infer::Layouts> chosen;
    std::string complaint;
    for (const infer::Reading& reading : readings) {
        infer::Layouts layouts = given;
        for (std::size_t at = 0; const std::size_t buffer : buffers)
            layouts.emplace(
                buffer,
                with_rank((reading.layouts.contains(buffer) ? reading.layouts : guessed).at(buffer),
                          mentions_[at++].rank));
        if (std::ranges::count(tried, layouts) > 0) continue;
        const Run shaped = infer::reshaped(run, tried.emplace_back(std::move(layouts)));
        try {
            const bool holds = infer::holds_at(
                shaped, bind_formula(formula_, shaped.launch.buffers, sizes_among(arguments)),
                sample);
            if (holds || !chosen) chosen = tried.back();
            if (holds) break;
        } catch (const Error& error) {
            complaint = fmt::format("{}\n{} Correct them with --shape NAME=ROWS,COLUMNS.",
                                    error.what(), shapes_sentence(shaped));
        }
    }
    if (!chosen) throw Error(complaint);
    return {formula_.text, *chosen};
}

std::string shapes_sentence(const Run& run) {
    std::vector<std::string> shapes;
    for (std::size_t index = 0; index < run.launch.buffers.size(); ++index)
        if (run.launch.buffers[index].layout.cells() > 0)
            shapes.push_back(typed_shape_words(run, index));
    return shapes.empty() ? "" : fmt::format("Shapes: {}.", fmt::join(shapes, ", "));
}

} // namespace gridlens
