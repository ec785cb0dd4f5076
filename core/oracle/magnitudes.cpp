#include "core/oracle/magnitudes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gridlens {
namespace {

/// Marks are large, and stand apart from the rest. Chance leaves no such gap above several cells.
void drop_marks(std::vector<double>& ascending) {
    constexpr double apart = 100;
    constexpr std::size_t several = 3;
    for (std::size_t at = several; at < ascending.size(); ++at)
        if (ascending[at] > apart * std::max(ascending[at - 1], 1.0)) ascending.resize(at);
}

} // namespace

Magnitudes::Magnitudes(const Expected& expected) {
    constexpr std::size_t sample_cells = 1021;
    const Values& values = expected.values;
    const std::size_t cells = values.bytes.size() / std::size_t(bytes_of(values.type));
    const std::size_t stretch = cells / sample_cells + 1;
    std::vector<double> sample;
    for (std::size_t start = 0; start < cells; start += stretch) {
        // Even steps could fall on one column throughout.
        const std::size_t cell = std::min(start + start * 2654435761U / 1024 % stretch, cells - 1);
        if (const auto value = static_cast<double>(values[cell]);
            std::isnormal(value) && (expected.left_alone.empty() || expected.left_alone[cell] == 0))
            sample.push_back(std::abs(value));
    }
    if (sample.empty()) return;
    std::ranges::sort(sample);
    drop_marks(sample);
    median = sample[sample.size() / 2];
    mean = std::reduce(sample.begin(), sample.end()) / static_cast<double>(sample.size());
}

} // namespace gridlens
