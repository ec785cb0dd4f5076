// formula_oracle() of oracle.hpp, and sums_of() of tolerance.hpp.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/oracle/contraction.hpp"
#include "core/oracle/oracle.hpp"
#include "core/oracle/tolerance.hpp"
#include "core/trace/zeroed_array.hpp"

namespace gridlens {
namespace {

bool any_input(std::span<const Buffer> buffers, const Formula& formula, const auto& holds) {
    for (std::size_t buffer = 0; buffer < buffers.size(); ++buffer)
        if (formula.reads(buffer) && holds(buffers[buffer])) return true;
    return false;
}

bool is_integer_arithmetic(std::span<const Buffer> buffers, const Formula& formula) {
    const auto is_real = [](const Buffer& buffer) {
        return traits_of(buffer.layout.type).is_real();
    };
    return !is_real(buffers[formula.output.buffer]) && !any_input(buffers, formula, is_real) &&
           std::ranges::all_of(formula.terms, [](const Formula::Term& term) {
               return std::fmod(term.coefficient, 1) == 0;
           });
}

double products_in(const Formula& formula, const Formula::Term& term) {
    double products = 1;
    for (const std::size_t index : formula.summed_indices(term))
        products *= static_cast<double>(formula.indices[index].extent);
    return products;
}

template <typename T>
SharedArray<std::byte> as_shared_bytes(ZeroedArray<T> items) {
    const auto owner = std::make_shared<const ZeroedArray<T>>(std::move(items));
    return {owner, std::as_bytes(owner->span())};
}

Expected whole_results(std::span<const Buffer> buffers, const Formula& formula,
                       const Control& control) {
    const Layout& layout = buffers[formula.output.buffer].layout;
    std::vector<std::uint64_t> sums(static_cast<std::size_t>(layout.cells()));
    for (const Formula::Term& term : formula.terms) {
        const std::uint64_t coefficient = wrapped_integer(term.coefficient);
        const auto add = [&](std::size_t cell, std::span<const std::uint64_t> parts) {
            for (const std::uint64_t part : parts) sums[cell++] += coefficient * part;
        };
        wrapping_sums(buffers, formula, term, add, control);
    }
    ZeroedArray<std::byte> stored(sums.size() * static_cast<std::size_t>(bytes_of(layout.type)));
    for (std::int64_t cell = 0; const std::uint64_t sum : sums)
        store_element(layout.type, stored.span(), cell++, sum);
    return {formula.output.buffer, {layout.type, std::move(stored).share()}};
}

/// Another algebraic form, as in a + t * (b - a), makes a small term the difference of larger ones.
double weight_of(const Formula& formula, const Formula::Term& term, ElementType result) {
    const double own = std::abs(term.coefficient);
    const double roundoff = traits_of(result).roundoff;
    if (roundoff == 0 || !formula.summed_indices(term).empty()) return own;
    double largest = own;
    for (const Formula::Term& other : formula.terms)
        largest = std::max(largest, std::abs(other.coefficient));
    return std::min(largest, own / std::sqrt(roundoff));
}

/// A power of two that every term is a whole multiple of, if the inputs and coefficients show one.
std::optional<double> common_step(std::span<const Buffer> buffers, const Formula& formula) {
    double step = 1;
    for (const Formula::Term& term : formula.terms)
        while (step > 0x1p-8 && std::fmod(term.coefficient, step) != 0) step /= 2;
    const bool has_fractions =
        step <= 0x1p-8 || any_input(buffers, formula, [](const Buffer& buffer) {
            return !holds_whole_numbers(buffer.layout, buffer.content.span());
        });
    return has_fractions ? std::nullopt : std::optional(step);
}

/// At worst a partial sum is as large as all the terms' magnitudes together. Random terms wander
/// instead: they stay near the sum itself, or near the root of their squares' sum.
Expected real_results(std::span<const Buffer> buffers, const Formula& formula,
                      const Control& control) {
    const Layout& layout = buffers[formula.output.buffer].layout;
    Sums sums = sums_of(formula, buffers);
    ZeroedArray<double> values(static_cast<std::size_t>(layout.cells())), scale(values.size());
    std::atomic<double> all_terms = 0;
    for (const Formula::Term& term : formula.terms) {
        if (term.coefficient == 0) continue; // as in BLAS, such a term is not read
        const double weight = weight_of(formula, term, layout.type);
        const auto add_values = [&](std::size_t cell, std::span<const double> parts) {
            for (const double part : parts) {
                if (!sums.worst_case) scale[cell] += weight * std::abs(part);
                values[cell++] += term.coefficient * part;
            }
        };
        real_sums(buffers, formula, term, Taking::values, add_values, control);
        const double spread = sums.worst_case ? 1 : std::sqrt(products_in(formula, term));
        const auto add_sizes = [&](std::size_t cell, std::span<const double> parts) {
            double sizes = 0;
            for (const double part : parts) {
                const double size = weight * (sums.worst_case ? part : std::sqrt(part));
                scale[cell++] += size;
                sizes += std::isfinite(size) ? size : 0;
            }
            all_terms += sizes * spread * std::abs(term.coefficient) / weight;
        };
        real_sums(buffers, formula, term, sums.worst_case ? Taking::magnitudes : Taking::squares,
                  add_sizes, control);
    }
    const ElementTraits& stored = traits_of(layout.type);
    double all_scales = 0;
    const auto highest = static_cast<double>(stored.highest);
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
        // Magnitudes that overflow even a double bound nothing, and must not let everything pass.
        if (!std::isfinite(scale[cell])) scale[cell] = 0;
        all_scales += scale[cell];
        if (stored.is_real() && std::abs(values[cell]) > highest && !stored.holds(values[cell]))
            values[cell] *= HUGE_VAL;
    }
    if (all_scales > 0) sums.term_share = all_terms / sums.terms / all_scales;
    if (const std::optional<double> step = common_step(buffers, formula)) {
        sums.step = *step;
        count_steps(sums, std::ranges::max(scale));
    }
    return {formula.output.buffer,
            {ElementType::float64, as_shared_bytes(std::move(values))},
            std::move(scale).share(),
            sums};
}

} // namespace

Sums sums_of(const Formula& formula, std::span<const Buffer> buffers) {
    Sums sums{.terms = 0, .worst_case = any_input(buffers, formula, [](const Buffer& buffer) {
                              return buffer.given_values;
                          })};
    for (const Formula::Term& term : formula.terms) {
        sums.terms += products_in(formula, term);
        // One for each multiplication, and one for each input that has to be converted.
        double own = std::abs(term.coefficient) == 1 ? -1 : 1;
        for (const Formula::Factor& factor : term.factors)
            own += buffers[factor.buffer].layout.type == buffers[formula.output.buffer].layout.type
                       ? 1
                       : 2;
        sums.other_roundings = std::max(sums.other_roundings, own - 3);
    }
    return sums;
}

Oracle formula_oracle(std::vector<Buffer> buffers, Formula formula, const Control& control) {
    Expected expected = (is_integer_arithmetic(buffers, formula) ? whole_results : real_results)(
        buffers, formula, control);
    Oracle oracle{formula.text, std::move(buffers), {std::move(expected)}};
    oracle.formula = std::move(formula);
    return oracle;
}

} // namespace gridlens
