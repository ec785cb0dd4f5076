// One case at many shapes: which of them fail, the smallest that does, and the rule behind them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/case.hpp"
#include "core/workload/workload.hpp"

namespace gridlens {

inline constexpr std::size_t max_sweep_shapes = 1 << 18;

struct SweepAxis {
    std::string size;
    std::vector<std::int64_t> values; ///< ascending
};

/// "N=1..64", "N=16..256:16" in steps, "N=8,16,32", or "N" for default_axis(). Throws Error.
SweepAxis parse_axis(const Case& of, std::string_view text);

/// Values of one size that are small or lie around tile edges. Throws Error for an unknown size.
SweepAxis default_axis(const Case& of, std::string_view size);

/// A value for each swept size.
using Shape = std::vector<std::int64_t>;

enum class ShapeOutcome : std::uint8_t {
    pass,
    fail,
    skipped,   ///< `require` excludes the shape, or there is nothing to compute at it
    error,     ///< it could not be checked, which is never a pass
    unchecked, ///< no finding, but some values were not judged
};

struct ShapeResult {
    Shape shape;
    ShapeOutcome outcome = ShapeOutcome::error;
    std::vector<FindingKind> kinds; ///< of a failure, without repeats
    std::string error;              ///< or why values were not judged

    [[nodiscard]] bool has_no_finding() const {
        return outcome == ShapeOutcome::pass || outcome == ShapeOutcome::unchecked;
    }
};

struct Sweep {
    std::vector<std::string> sizes;
    /// With axes: every combination, the last axis running fastest.
    std::vector<ShapeResult> results;
    std::optional<std::size_t> smallest_failure; ///< index into `results`
    /// Such as "passes only when M = N". It fits every shape that ran; empty if none simple does.
    std::string rule;
    std::vector<std::string> notes;

    [[nodiscard]] std::size_t count(ShapeOutcome outcome) const;
    /// A failure stands even if other shapes could not be checked. If none ran, that is an error.
    [[nodiscard]] Verdict verdict() const;
};

/// Hears of each shape as it ends, with its index in Sweep::results: how a shape map fills in.
/// Called from any thread, but from one at a time.
using OnShape = std::function<void(std::size_t index, const ShapeResult& result)>;

/// With no axes, sweeps the sizes that buffer shapes use, over about a second's worth of shapes.
/// Seeded random inputs replace `values`. Throws Error for bad axes or too many shapes.
Sweep sweep(const Case& of, std::span<const SweepAxis> axes, const Setup& setup,
            const OnShape& on_shape = {});

/// The case that a sweep runs for one of its shapes.
Case case_at(const Case& of, std::span<const std::string> sizes, const Shape& shape);

/// "M = 3, N = 1025"
std::string describe(std::span<const std::string> sizes, const Shape& shape);

/// The counts, the smallest failing shape, the rule and the notes: one sentence for each line, with
/// no final newline.
std::string describe(const Sweep& sweep);

} // namespace gridlens
