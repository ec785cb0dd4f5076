#include "core/check/cells.hpp"

#include <algorithm>
#include <utility>

#include "core/base/bands.hpp"

namespace gridlens {
namespace {

/// One `value_of(cell, element)` for each cell, in logical order.
template <typename T>
SharedArray<T> map_cells(const Layout& layout, const auto& value_of) {
    ZeroedArray<T> values(static_cast<std::size_t>(layout.cells()));
    const std::int64_t columns = layout.columns();
    for_each_cell(layout.rows(), columns, [&](std::int64_t row, std::int64_t column) {
        const auto cell = static_cast<std::size_t>(row * columns + column);
        values[cell] = value_of(cell, static_cast<std::size_t>(layout.element_at({row, column})));
    });
    return std::move(values).share();
}

/// Gives each cell its state.
class CellJudge {
public:
    CellJudge(const Buffer& buffer, const BufferTrace& after, const Expected* expected,
              const Tolerance* tolerance)
        : buffer_(buffer), after_(after), expected_(expected), tolerance_(tolerance) {}

    [[nodiscard]] Fit fit(std::size_t cell, std::int64_t element) const {
        return tolerance_->fit(cell,
                               load_number(buffer_.layout.type, after_.content.span(), element));
    }

    [[nodiscard]] bool is_left_alone(std::size_t cell) const {
        return !expected_->left_alone.empty() && expected_->left_alone[cell] != 0;
    }

    /// A borderline cell counts as `on_the_edge`.
    [[nodiscard]] CellState state(std::size_t cell, std::int64_t element,
                                  CellState on_the_edge) const {
        using enum CellState;
        const bool written = !after_.writes.empty() && after_.writes[std::size_t(element)] != 0;
        if (expected_ == nullptr) return written ? unchecked : unwritten;
        if (is_left_alone(cell)) return written ? unchecked : right;
        if (!written && buffer_.is_uninitialized(element)) return unwritten;
        switch (fit(cell, element)) {
        case Fit::right: return tolerance_->admits_anything() ? unchecked : right;
        case Fit::doubtful: return unchecked;
        case Fit::borderline: return written ? on_the_edge : unwritten;
        case Fit::wrong: break;
        }
        return written ? wrong : unwritten;
    }

private:
    const Buffer& buffer_;
    const BufferTrace& after_;
    const Expected* expected_;
    const Tolerance* tolerance_;
};

/// Few reals lie on the edge between two integers. A wrong way of rounding moves half of them.
SharedArray<CellState> cell_states(const Layout& layout, const CellJudge& judge, bool truncates) {
    const auto states = [&](CellState on_the_edge) {
        return map_cells<CellState>(layout, [&](std::size_t cell, std::size_t element) {
            return judge.state(cell, static_cast<std::int64_t>(element), on_the_edge);
        });
    };
    SharedArray<CellState> strict = states(CellState::wrong);
    if (!truncates) return strict;
    SharedArray<CellState> lenient = states(CellState::right);
    const std::int64_t on_the_edge = std::ranges::count(lenient, CellState::right) -
                                     std::ranges::count(strict, CellState::right);
    if (on_the_edge <= layout.cells() / 32 + 1) return lenient;
    return on_the_edge <= layout.cells() / 8 ? states(CellState::unchecked) : strict;
}

SharedArray<std::uint8_t> raced_cells(const Launch& launch, const Trace& trace,
                                      std::size_t output) {
    if (std::ranges::none_of(trace.faults, is_race)) return {};

    const auto block_threads = static_cast<std::size_t>(launch.block.count());
    std::vector<bool> racy_block(static_cast<std::size_t>(launch.grid.count()));
    for (std::size_t thread = 0; thread < trace.threads.size(); ++thread)
        if ((trace.threads[thread].deeds & deed::shared_race) != 0)
            racy_block[thread / block_threads] = true;

    const Layout& layout = launch.buffers[output].layout;
    const BufferTrace& after = trace.buffers[output];
    return map_cells<std::uint8_t>(layout, [&](std::size_t, std::size_t element) {
        if ((marks_at(layout, after, static_cast<std::int64_t>(element)) & mark::raced) != 0)
            return true;
        return !after.writes.empty() && after.lowest_writer[element] != no_thread &&
               (racy_block[after.lowest_writer[element] / block_threads] ||
                racy_block[after.highest_writer[element] / block_threads]);
    });
}

} // namespace

std::optional<std::size_t> most_written_buffer(const Trace& trace) {
    std::optional<std::size_t> best;
    std::int64_t most = -1;
    for (std::size_t buffer = 0; buffer < trace.buffers.size(); ++buffer) {
        const SharedArray<std::uint32_t>& writes = trace.buffers[buffer].writes;
        const std::int64_t written = std::ssize(writes) - std::ranges::count(writes, 0U);
        if (!writes.empty() && written >= most) std::tie(best, most) = std::pair(buffer, written);
    }
    return best;
}

CellResults judge_cells(const Launch& launch, const Trace& trace, std::size_t output,
                        const Expected* expected, const Tolerance* tolerance) {
    const Buffer& buffer = launch.buffers[output];
    const CellJudge judge(buffer, trace.buffers[output], expected, tolerance);
    CellResults cells{.buffer = output,
                      .states = cell_states(buffer.layout, judge,
                                            tolerance != nullptr && tolerance->has_borderlines()),
                      .raced = raced_cells(launch, trace, output)};
    for (const CellState state : cells.states) {
        cells.right += state == CellState::right;
        cells.wrong += state == CellState::wrong;
        cells.unwritten += state == CellState::unwritten;
        cells.unchecked += state == CellState::unchecked;
    }
    if (expected != nullptr) {
        ZeroedArray<float> bounds(cells.states.size());
        for (std::size_t cell = 0; cells.wrong > 0 && cell < bounds.size(); ++cell)
            if (cells.states[cell] == CellState::wrong)
                bounds[cell] = static_cast<float>(tolerance->bound(cell));
        cells.tolerance = std::move(bounds).share();
        cells.expected = expected->values;
    }
    return cells;
}

} // namespace gridlens
