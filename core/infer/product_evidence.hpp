// Tells a matrix product that goes wrong from a correct kernel that computes something else.
// Wrong values alone cannot: a ReLU, a mask or a distance has them too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/infer/readings.hpp"

namespace gridlens::infer {

/// Follows a few cells of a run's output back to the input elements that fed them.
class ProductEvidence {
public:
    ProductEvidence(Run run, std::size_t output, const Control& control);

    /// Why the kernel is that product with a mistake in its indices, or nothing if it may well be
    /// right.
    [[nodiscard]] std::optional<std::string> mistake_in(const Reading& reading);

private:
    struct Source {
        std::size_t buffer = 0;
        std::int64_t element = 0;
        std::int64_t times = 0;
    };
    /// What one factor gave to one cell.
    struct Operand {
        std::vector<std::int64_t> fed; ///< elements, in ascending order
        std::vector<std::int64_t> due;
        std::int64_t uses = 0;
    };
    struct Sample {
        std::int64_t element = 0;
        std::optional<std::vector<Source>> sources; ///< found when first needed
    };

    [[nodiscard]] Operand operand_of(Sample& sample, const Formula& product, std::size_t factor);
    [[nodiscard]] bool sums_products(const Sample& sample, const Formula& product, const Operand& a,
                                     const Operand& b) const;
    [[nodiscard]] std::optional<std::string> slip_in_values(const Formula& product) const;
    [[nodiscard]] bool read_exactly(std::size_t buffer) const;
    [[nodiscard]] std::optional<std::string> early_stop(const Formula& product,
                                                        std::int64_t terms) const;

    Run run_; ///< in the shapes of the last reading
    std::size_t output_;
    Control control_;
    std::vector<Sample> samples_;
};

} // namespace gridlens::infer
