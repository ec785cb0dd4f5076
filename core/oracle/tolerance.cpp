#include "core/oracle/tolerance.hpp"

#include <algorithm>
#include <cmath>

#include "core/oracle/magnitudes.hpp"

namespace gridlens {
namespace {

constexpr double tf32_last_place = 0x1p-10;

/// The errors of random inputs mostly cancel, and so grow with the root of their number, until a
/// sum is so large that its last place nears a term.
double additions(const Sums& sums, double roundoff) {
    const double worst = sums.terms + 2;
    const double likely = 4 * std::sqrt(sums.terms) + sums.terms * sums.terms * roundoff;
    return sums.worst_case ? worst : std::min(worst, likely);
}

std::set<ElementType> involved_types(const Oracle& oracle) {
    if (oracle.formula) return involved_in(*oracle.formula, oracle.buffers);
    std::set<ElementType> types;
    for (const Buffer& buffer : oracle.buffers) types.insert(buffer.layout.type);
    return types;
}

} // namespace

std::set<ElementType> involved_in(const Formula& formula, std::span<const Buffer> buffers) {
    std::set types{buffers[formula.output.buffer].layout.type};
    for (std::size_t buffer = 0; buffer < buffers.size(); ++buffer)
        if (formula.reads(buffer)) types.insert(buffers[buffer].layout.type);
    return types;
}

Rounding::Rounding(const Sums& sums, const std::set<ElementType>& types,
                   const Arithmetic& arithmetic) {
    using enum ElementType;
    const bool single = !types.contains(float64) || types.contains(float32) ||
                        types.contains(float16) || types.contains(bfloat16);
    const ElementTraits& native = traits_of(single ? float32 : float64);
    // For doubles the expected values round as coarsely as the kernel, so both errors must fit.
    double roundoff = native.roundoff * (single ? 1 : 2);
    of_the_rest = sums.other_roundings * roundoff;
    // Each product may be flushed to zero, as atomicAdd and -use_fast_math do.
    underflow = sums.terms * native.smallest_normal;
    // Tensor cores cut their terms off, so those errors all fall on one side.
    const TensorCores& cores = arithmetic.cores;
    if (!cores.factors.empty()) of_sums = (sums.terms + 2) * roundoff;
    // Small whole numbers fit every type of factor. Others may each be off by a last place.
    const double of_factors = std::isfinite(sums.steps) && !sums.worst_case ? 0 : 4;
    if (cores.factors.contains(float32)) of_the_rest += of_factors * tf32_last_place;

    // Short reals are excused only where the buffers have them or tensor cores take them. Else they
    // are a mistake.
    Sums rounded = sums;
    for (const ElementType type : {float16, bfloat16}) {
        const bool is_factor = cores.factors.contains(type);
        if (!types.contains(type) && !is_factor) continue;
        const ElementTraits& narrow = traits_of(type);
        const bool fuses_in_it = type == float16 && cores.terms_in_a_half;
        const bool sums_in_it = arithmetic.sums_in.contains(type) || fuses_in_it;
        if (fuses_in_it && arithmetic.sums_in.empty())
            rounded.terms = sums.terms / *cores.terms_in_a_half + 1;
        if (sums_in_it) {
            roundoff = std::max(roundoff, narrow.roundoff);
            likely = (std::sqrt(sums.terms) + 1) * roundoff;
        }
        if (!sums_in_it && !arithmetic.rounds_to.contains(type)) continue;
        if (is_factor && arithmetic.rounds_to.contains(type) && types != std::set{type})
            of_the_rest += of_factors * narrow.roundoff;
        if (types.contains(type) || sums_in_it) of_the_rest += 2 * narrow.roundoff;
        last_places += narrow.roundoff;
        underflow += 2 * narrow.roundoff * narrow.smallest_normal *
                     (sums_in_it || is_factor ? sums.terms : 1);
    }
    last_places += 3 * roundoff;
    of_sums = std::max(of_sums, additions(rounded, roundoff) * roundoff);
    if (sums.steps * roundoff <= 1) of_exact_sums = 0.45 * sums.step;
}

void count_steps(Sums& sums, double largest_scale) {
    // A random walk does not stray further.
    sums.steps = (sums.worst_case ? 1 : 4) * largest_scale / sums.step;
}

bool within(Number value, Number expected, double bound) {
    if (std::isnan(expected)) return std::isnan(value);
    return value == expected ||
           (std::isfinite(value) && std::isfinite(expected) && std::abs(value - expected) <= bound);
}

Tolerance::Tolerance(const Oracle& oracle, const Expected& expected, const Arithmetic& arithmetic)
    : expected_(expected), given_(oracle.tolerance),
      rounding_(expected.sums, involved_types(oracle), arithmetic),
      whole_(!traits_of(oracle.buffers[expected.buffer].layout.type).is_real()),
      truncates_(whole_ && arithmetic.stores_truncated_reals && arithmetic.scales_reals &&
                 !oracle.formula && !given_),
      mean_magnitude_(Magnitudes(expected).mean) {

    const Sums& sums = expected.sums;
    sure_share_ = given_ && sums.term_share_is_guess ? HUGE_VAL : sums.term_share / 3;
    if (!given_) sure_share_ = std::min(sure_share_, rounding_.likely);
}

bool Tolerance::may_hide_a_term(std::size_t cell, Number error) const {
    // A result that is right but for its last places is right, however small a term is.
    const Number last_places = rounding_.last_places * std::abs(expected_.values[cell]);
    return error >
           std::max<Number>(sure_share_ * expected_.scale[cell], last_places) + rounding_.underflow;
}

double Tolerance::unit(std::size_t cell) const {
    return whole_
               ? 1
               : std::max(static_cast<double>(std::abs(expected_.values[cell])), mean_magnitude_);
}

double Tolerance::needed_for(std::size_t cell, Number value) const {
    const auto error = static_cast<double>(std::abs(value - expected_.values[cell]));
    return whole_ || may_hide_a_term(cell, error) ? HUGE_VAL : error / unit(cell);
}

double Tolerance::bound(std::size_t cell) const {
    if (!given_) return expected_.scale.empty() ? 0 : rounding_.bound(expected_.scale[cell]);
    return *given_ * unit(cell);
}

Fit Tolerance::fit(std::size_t cell, Number value) const {
    const Number expected = expected_.values[cell];
    if (value == expected) return Fit::right;
    const double allowed = bound(cell);
    if (whole_) {
        if (value >= std::trunc(expected - allowed) && value <= std::trunc(expected + allowed))
            return Fit::right;
        return truncates_ && std::abs(value - expected) == 1 ? Fit::borderline : Fit::wrong;
    }
    if (!within(value, expected, allowed)) return Fit::wrong;
    return may_hide_a_term(cell, std::abs(value - expected)) ? Fit::doubtful : Fit::right;
}

bool Tolerance::admits_anything() const {
    return given_ && *given_ > 0 && 2 * *given_ >= (whole_ ? mean_magnitude_ : 1);
}

} // namespace gridlens
