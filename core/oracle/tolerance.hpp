// The one rule for how far a right result may lie from the expected one.
#pragma once

#include <algorithm>
#include <span>

#include "core/oracle/arithmetic.hpp"
#include "core/oracle/oracle.hpp"

namespace gridlens {

/// Without `term_share`, which takes the inputs' values.
Sums sums_of(const Formula& formula, std::span<const Buffer> buffers);

/// Fills in Sums::steps for whole terms, of which no cell has a larger scale than this.
void count_steps(Sums& sums, double largest_scale);

/// The types of the formula's buffers.
std::set<ElementType> involved_in(const Formula& formula, std::span<const Buffer> buffers);

/// How far rounding may take a result, as fractions of a cell's scale.
struct Rounding {
    /// `types` are those of the result and of all that it is computed from.
    Rounding(const Sums& sums, const std::set<ElementType>& types, const Arithmetic& arithmetic);

    double of_sums = 0;
    double of_the_rest = 0;
    /// For sums in a short real, whose bound is wide enough to hold a small mistake.
    double likely = std::numeric_limits<double>::infinity();
    double underflow = 0;   ///< this one is absolute
    double last_places = 0; ///< and this one is relative to the value: what no care can avoid

    /// Whole numbers add up exactly, so a result that is off by one term is wrong however long the
    /// sum.
    double of_exact_sums = std::numeric_limits<double>::infinity();

    [[nodiscard]] double bound(double scale) const {
        return std::min(of_sums * scale, of_exact_sums) + of_the_rest * scale + underflow;
    }
};

/// An infinity or a NaN is right only where that same one is expected.
bool within(Number value, Number expected, double bound);

enum class Fit : std::uint8_t {
    right,
    /// An integer that is off by one, where it was made from a real that may have lain on the edge.
    /// That is right in a few cells, and wrong in many.
    borderline,
    doubtful, ///< within the tolerance, but so is a dropped term, which it looks like
    wrong,
};

class Tolerance {
public:
    /// `oracle` and `expected` must outlive it.
    Tolerance(const Oracle& oracle, const Expected& expected, const Arithmetic& arithmetic);

    /// Of a cell, by its number.
    [[nodiscard]] double bound(std::size_t cell) const;
    [[nodiscard]] Fit fit(std::size_t cell, Number value) const;

    /// The least tolerance that the user could give for a real to be right. Infinite if none.
    [[nodiscard]] double needed_for(std::size_t cell, Number value) const;

    [[nodiscard]] bool has_borderlines() const { return truncates_; }
    /// Whether the user's tolerance would take a result that is off by half.
    [[nodiscard]] bool admits_anything() const;

private:
    [[nodiscard]] bool may_hide_a_term(std::size_t cell, Number error) const;
    /// What a given tolerance is relative to.
    [[nodiscard]] double unit(std::size_t cell) const;

    const Expected& expected_;
    std::optional<double> given_;
    Rounding rounding_;
    bool whole_;
    bool truncates_;
    double mean_magnitude_;
    double sure_share_ = 0; ///< of a cell's scale: an error below it hides no term
};

} // namespace gridlens
