// What a workload's results should be, whether a formula, a reference or an array says so.
#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/formula.hpp"

namespace gridlens {

struct Run;

/// One number for each cell, in logical order.
struct Values {
    ElementType type = ElementType::float64;
    SharedArray<std::byte> bytes;

    [[nodiscard]] bool empty() const { return bytes.empty(); }
    Number operator[](std::size_t cell) const {
        return load_number(type, bytes.span(), static_cast<std::int64_t>(cell));
    }
};

/// The cells of `content`, without its padding.
Values values_of(const Layout& layout, std::span<const std::byte> content);

/// Whether all its cells hold whole numbers.
bool holds_whole_numbers(const Layout& layout, std::span<const std::byte> content);

/// What is known of the arithmetic behind each cell of a result, which its tolerance follows from.
struct Sums {
    double terms = 1;
    /// The inputs are not random, so rounding errors may all fall on one side.
    bool worst_case = false;
    double other_roundings = 0; ///< beside those of the additions
    /// How much a cell changes if one term is dropped, as a fraction of its scale.
    double term_share = std::numeric_limits<double>::infinity();
    bool term_share_is_guess = false;
    /// If every term is a whole multiple of `step`: no partial sum is more than this many steps.
    double steps = std::numeric_limits<double>::infinity();
    double step = 1;
};

/// One result.
struct Expected {
    std::size_t buffer = 0;
    Values values;
    /// For each cell, the magnitude that its rounding errors are in proportion to. It exceeds the
    /// value where terms cancel. Empty if the values are exact.
    SharedArray<double> scale;
    Sums sums;
    /// 1 for a cell that starts uninitialized and that the reference does not write. May be empty.
    SharedArray<std::uint8_t> left_alone;
};

struct Oracle {
    std::string text;            ///< the formula or the reference's call; empty if there is neither
    std::vector<Buffer> buffers; ///< what the numbers in `results` and `formula` stand for
    std::vector<Expected> results;
    std::optional<double> tolerance; ///< the user's
    bool waived = false;             ///< the user asks for the accesses alone
    std::string remedy; ///< for people: how to have a result judged that is not among `results`

    std::vector<std::filesystem::path> sources; ///< of the reference

    // Either of these tells which input cells are due.
    std::optional<Formula> formula;
    std::shared_ptr<const Run> reference_launch;

    /// Null if nothing says what the buffer should hold.
    [[nodiscard]] const Expected* expected_of(std::string_view buffer) const;
};

using SharedOracle = std::shared_ptr<const Oracle>;

/// Evaluates the formula for every cell.
Oracle formula_oracle(std::vector<Buffer> buffers, Formula formula, const Control& control);

/// Runs a reference on these buffers, and returns their contents afterwards. Throws Error.
using Sampler = std::function<std::vector<SharedArray<std::byte>>(const std::vector<Buffer>&)>;

/// Takes the values of `outputs` from `contents`, which `run` gave for `buffers`. Then runs it
/// again on slightly different inputs, to see which cells it leaves alone, how many terms go into
/// each, and how much they cancel. Throws Error if its results depend on uninitialized memory, and
/// EmptyShape if it writes none.
std::vector<Expected> measure_reference(const std::vector<Buffer>& buffers,
                                        const std::vector<std::size_t>& outputs,
                                        const std::vector<SharedArray<std::byte>>& contents,
                                        const Sampler& run);

/// From stored values, which tell nothing of how they were computed.
Expected expected_from_array(std::span<const Buffer> buffers, std::size_t output, Values values);

} // namespace gridlens
