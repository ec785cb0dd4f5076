// measure_reference() and expected_from_array() of oracle.hpp: results that come with no formula,
// whose arithmetic has to be measured from outside, or guessed.
#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>

#include <fmt/format.h>

#include "core/base/parallel.hpp"
#include "core/case/buffers.hpp"
#include "core/oracle/magnitudes.hpp"
#include "core/oracle/tolerance.hpp"

namespace gridlens {
namespace {

/// Either side may call functions such as __expf(), or take another algebraic form, and so be off
/// by several places. In a long sum that allowance shrinks, to stay well below one of its terms.
double roundings_beside(double terms) { return std::clamp(0x1p20 / terms, 64.0, 1024.0); }

/// With fewer, a result's other cells say too little of how large one of them might have been.
constexpr std::int64_t many_cells = 64;

bool is_real_input(const Buffer& buffer) {
    return traits_of(buffer.layout.type).is_real() && buffer.uninitialized.empty();
}

std::size_t cells_in(const Buffer& buffer) { return std::size_t(buffer.layout.cells()); }

/// Each cell's own magnitude, and `floor` for what cancels against a constant, as in 1 + tanh(x).
std::vector<double> plain_scale(const Expected& expected, std::size_t cells, double floor) {
    std::vector<double> scale(cells, floor);
    for (std::size_t cell = 0; cell < cells; ++cell)
        if (const Number value = expected.values[cell]; std::isfinite(value))
            scale[cell] += static_cast<double>(std::abs(value));
    return scale;
}

/// The longest sum that the shapes suggest: along one extent, or of an input's share for each cell.
double terms_by_shapes(std::span<const Buffer> buffers, const Buffer& output) {
    std::int64_t terms = 1;
    for (const Buffer& input : buffers)
        if (input.uninitialized.empty())
            terms = std::max({terms, std::ranges::max(input.layout.extents),
                              input.layout.cells() / output.layout.cells()});
    return static_cast<double>(terms);
}

bool is_constant(const Buffer& buffer) {
    const Values values = values_of(buffer.layout, buffer.content.span());
    for (std::size_t cell = 1; cell < cells_in(buffer); ++cell)
        if (values[cell] != values[0]) return false;
    return true;
}

/// The buffers with `change(buffer, content)` made to a copy of each one that `which` picks.
std::vector<Buffer> changed(std::vector<Buffer> buffers, const auto& which, const auto& change) {
    for (Buffer& buffer : buffers) {
        if (!which(buffer)) continue;
        std::vector<std::byte> content(buffer.content.begin(), buffer.content.end());
        change(buffer.layout, content);
        buffer.content = SharedArray<std::byte>(std::move(content));
    }
    return buffers;
}

/// Small as any type, where junk_byte is large enough to swallow what is added to it.
constexpr std::byte other_junk_byte{0x3B};

std::vector<Buffer> with_other_junk(const std::vector<Buffer>& buffers) {
    return changed(
        buffers, [](const Buffer& buffer) { return !buffer.uninitialized.empty(); },
        [](const Layout&, auto& content) { std::ranges::fill(content, other_junk_byte); });
}

/// Half the cells, chosen at random, a little nearer to zero, which leaves no function's domain.
std::vector<Buffer> nudged(const std::vector<Buffer>& buffers, double step, std::size_t seed) {
    std::mt19937 random(static_cast<unsigned>(seed));
    return changed(buffers, is_real_input, [&](const Layout& layout, auto& content) {
        for (std::int64_t element = 0; element < layout.elements(); ++element)
            if (random() % 2 == 0)
                store_element(layout.type, content, element,
                              load_number(layout.type, content, element) * (1 - step));
    });
}

/// The greatest cell in each half of each input is zero, as if its term had been dropped.
std::vector<Buffer> with_terms_dropped(const std::vector<Buffer>& buffers) {
    return changed(buffers, is_real_input, [](const Layout& layout, auto& content) {
        const std::int64_t half = (layout.elements() + 1) / 2;
        for (std::int64_t first = 0; first < layout.elements(); first += half) {
            const auto part = std::views::iota(first, std::min(first + half, layout.elements()));
            const auto value = [&](std::int64_t at) {
                return load_number(layout.type, content, at);
            };
            store_element(layout.type, content, std::ranges::max(part, {}, value), 0);
        }
    });
}

/// Runs a reference on changed inputs, and reads off what each run tells.
class Measurement {
public:
    Measurement(const std::vector<Buffer>& buffers, const std::vector<std::size_t>& outputs,
                const Sampler& run)
        : buffers_(buffers) {
        std::size_t nudges = 0;
        for (const std::size_t output : outputs)
            if (const Layout& layout = buffers[output].layout; traits_of(layout.type).is_real())
                nudges = std::max<std::size_t>(nudges, layout.cells() < many_cells ? 6 : 2);
        if (std::ranges::none_of(buffers, is_real_input)) nudges = 0;
        // Far above the rounding of any buffer, yet small enough for the response to be linear.
        for (const Buffer& buffer : buffers)
            step_ = std::max(step_, std::sqrt(traits_of(buffer.layout.type).roundoff));

        contents_.resize(nudges == 0 ? dropped_terms : first_nudge + nudges);
        parallel_for(contents_.size(), [&](std::size_t trial) {
            if (trial == other_junk) return void(contents_[trial] = run(with_other_junk(buffers)));
            try {
                contents_[trial] = run(trial == dropped_terms ? with_terms_dropped(buffers)
                                                              : nudged(buffers, step_, trial));
            } catch (const Error&) { // NOLINT(bugprone-empty-catch): it may rightly refuse those
            }
        });
    }

    [[nodiscard]] Expected expected(std::size_t output, std::span<const std::byte> content) const {
        const Buffer& buffer = buffers_[output];
        Expected expected{output, values_of(buffer.layout, content)};
        expected.left_alone = left_alone(expected);
        if (!traits_of(buffer.layout.type).is_real()) return expected;
        expected.scale = SharedArray<double>(scale(expected));
        expected.sums = sums(expected);
        expected.sums.other_roundings = roundings_beside(expected.sums.terms);
        const auto is_whole = [](const Buffer& input) {
            return holds_whole_numbers(input.layout, input.content.span());
        };
        if (holds_whole_numbers(buffer.layout, content) &&
            std::ranges::all_of(buffers_ | std::views::filter(is_real_input), is_whole))
            count_steps(expected.sums, std::ranges::max(expected.scale));
        return expected;
    }

private:
    static constexpr std::size_t other_junk = 0, dropped_terms = 1, first_nudge = 2;

    /// Nothing if there was no such trial, or it failed.
    [[nodiscard]] std::optional<Values> values_in(std::size_t trial, std::size_t output) const {
        if (trial >= contents_.size() || contents_[trial].empty()) return std::nullopt;
        return values_of(buffers_[output].layout, contents_[trial][output].span());
    }

    [[nodiscard]] SharedArray<std::uint8_t> left_alone(const Expected& expected) const {
        const Buffer& buffer = buffers_[expected.buffer];
        if (buffer.uninitialized.empty()) return {};
        const Values again = *values_in(other_junk, expected.buffer);
        const auto bytes = static_cast<std::size_t>(bytes_of(again.type));
        const auto is_all = [&](const Values& values, std::size_t cell, std::byte junk) {
            return std::ranges::all_of(values.bytes.span().subspan(cell * bytes, bytes),
                                       [&](std::byte byte) { return byte == junk; });
        };
        const double typical = Magnitudes({.values = again}).median;
        std::vector<std::uint8_t> flags(cells_in(buffer));
        for (std::size_t cell = 0; cell < flags.size(); ++cell) {
            flags[cell] =
                is_all(expected.values, cell, junk_byte) && is_all(again, cell, other_junk_byte);
            // A reference that adds with atomics rounds otherwise each time.
            const Number difference = std::abs(expected.values[cell] - again[cell]);
            if (flags[cell] == 0 && difference > step_ * (std::abs(again[cell]) + typical))
                throw Error(
                    fmt::format("builds on what {0} held before, which is uninitialized. If "
                                "it should start from zero, give {0} fill = 0.",
                                buffer.name));
        }
        if (std::ranges::count(flags, 0) == 0)
            throw EmptyShape(fmt::format("writes no cell of {}", buffer.name));
        if (std::ranges::count(flags, 1) == 0) return {};
        return SharedArray<std::uint8_t>(std::move(flags));
    }

    /// Where terms cancel, a cell moves with them and not with its own small value.
    [[nodiscard]] std::vector<double> scale(const Expected& expected) const {
        const std::size_t cells = cells_in(buffers_[expected.buffer]);
        std::vector<double> response(cells);
        for (std::size_t trial = first_nudge; const auto moved = values_in(trial, expected.buffer);
             ++trial)
            for (std::size_t cell = 0; cell < cells; ++cell)
                if (const auto by =
                        static_cast<double>(std::abs((*moved)[cell] - expected.values[cell]));
                    std::isfinite(by))
                    response[cell] = std::max(response[cell], by / step_);
        std::vector<double> scale = plain_scale(expected, cells, Magnitudes(expected).median);
        for (std::size_t cell = 0; cell < cells; ++cell) scale[cell] += response[cell];
        return scale;
    }

    /// If one input cell reaches n cells of the result, each of those has about n times the ratio
    /// of the two buffers' sizes as terms.
    [[nodiscard]] Sums sums(const Expected& expected) const {
        const Buffer& output = buffers_[expected.buffer];
        Sums sums{.terms = terms_by_shapes(buffers_, output)};
        std::int64_t most_cells = 1;
        for (const Buffer& input : buffers_ | std::views::filter(is_real_input)) {
            sums.worst_case |= input.given_values && !input.output;
            most_cells = std::max(most_cells, input.layout.cells());
        }
        const std::optional<Values> dropped = values_in(dropped_terms, expected.buffer);
        if (!dropped) return sums;
        double reached = 0, squares = 0;
        for (std::size_t cell = 0; cell < cells_in(output); ++cell) {
            const auto by = static_cast<double>((*dropped)[cell] - expected.values[cell]);
            if (!std::isnormal(by / expected.scale[cell])) continue;
            ++reached;
            squares += std::pow(by / expected.scale[cell], 2);
        }
        const double ratio =
            static_cast<double>(most_cells) / static_cast<double>(cells_in(output));
        sums.terms =
            std::clamp(std::max(reached, 1.0) * ratio, 1.0, static_cast<double>(most_cells));
        // The cells that were dropped are large ones, and two of them may meet in one sum.
        if (reached > 0) sums.term_share = std::sqrt(squares / reached) / 2;
        return sums;
    }

    const std::vector<Buffer>& buffers_;
    double step_ = 0;
    std::vector<std::vector<SharedArray<std::byte>>> contents_; ///< by trial and buffer
};

} // namespace

std::vector<Expected> measure_reference(const std::vector<Buffer>& buffers,
                                        const std::vector<std::size_t>& outputs,
                                        const std::vector<SharedArray<std::byte>>& contents,
                                        const Sampler& run) {
    const Measurement measurement(buffers, outputs, run);
    std::vector<Expected> results;
    for (const std::size_t output : outputs)
        results.push_back(measurement.expected(output, contents[output].span()));
    return results;
}

Expected expected_from_array(std::span<const Buffer> buffers, std::size_t output, Values values) {
    const Buffer& buffer = buffers[output];
    Expected expected{output, std::move(values)};
    if (!traits_of(buffer.layout.type).is_real()) return expected;
    const double cancellation = buffer.layout.cells() < many_cells ? 16 : 3;
    expected.scale = SharedArray<double>(
        plain_scale(expected, cells_in(buffer), cancellation * Magnitudes(expected).median));
    const double terms = terms_by_shapes(buffers, buffer);
    expected.sums = {.terms = terms,
                     .worst_case = std::ranges::any_of(buffers,
                                                       [](const Buffer& input) {
                                                           return !input.output &&
                                                                  is_real_input(input) &&
                                                                  is_constant(input);
                                                       }),
                     .other_roundings = roundings_beside(terms),
                     .term_share = 1 / (terms * (1 + cancellation)),
                     .term_share_is_guess = true};
    return expected;
}

} // namespace gridlens
