#include "core/inspect/cell.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/inspect/dataflow.hpp"

namespace gridlens {
namespace {

/// Over all launches. Each cell may cost a run of its block.
constexpr std::size_t max_relayed_cells = 4096;
constexpr std::size_t max_reruns = 1024;

/// A place in an allocation, which means the same to launches that shape it differently.
struct Spot {
    std::size_t buffer = 0;
    std::int64_t byte = 0;
    auto operator<=>(const Spot&) const = default;
};

Spot spot_of(const Launch& launch, BufferCell at) {
    const Layout& layout = launch.buffers[at.buffer].layout;
    return {at.buffer, layout.element_at(at.cell) * bytes_of(layout.type)};
}

BufferCell cell_in(std::span<const Buffer> buffers, Spot spot) {
    const Layout& layout = buffers[spot.buffer].layout;
    return {spot.buffer, layout.cell_at(spot.byte / bytes_of(layout.type))};
}

/// Null unless the launch wrote there.
const BufferTrace* writes_to(const Run& run, Spot spot) {
    if (spot.buffer >= run.trace.buffers.size() || spot.byte < 0) return nullptr;
    const BufferTrace& trace = run.trace.buffers[spot.buffer];
    const auto element =
        static_cast<std::size_t>(spot.byte / bytes_of(run.launch.buffers[spot.buffer].layout.type));
    return element < trace.writes.size() && trace.writes[element] != 0 ? &trace : nullptr;
}

/// Follows feeds back through earlier launches, the latest first, so that each runs its blocks
/// once.
class Historian {
public:
    Historian(const Execution& execution, CellHistory& history, const Control& control)
        : execution_(execution), history_(history), control_(control) {}

    void follow() {
        const Run& writer = execution_.launches[history_.writer_launch];
        for (const Feed& feed : std::exchange(history_.fed, {})) take(writer, feed, 1);
        for (std::size_t launch = history_.writer_launch; launch-- > 0;) pass_through(launch);
        for (const auto& [spot, taken] : open_) settle(spot, taken);
        for (const auto& [cell, feed] : settled_) history_.fed.push_back(feed);
    }

private:
    /// A value that some launch read, and whose maker is not known yet.
    struct Taken {
        Feed feed;
        std::optional<Number> value; ///< unset outside the buffer
        ElementType type{};
    };

    void take(const Run& reader, Feed feed, std::int64_t times) {
        constexpr std::int64_t max_times = 1'000'000;
        const Buffer& buffer = reader.launch.buffers[feed.from.buffer];
        Taken taken{{feed.from, 0, feed.where}, {}, buffer.layout.type};
        if (buffer.layout.contains(feed.from.cell))
            taken.value = load_number(taken.type, buffer.content.span(),
                                      buffer.layout.element_at(feed.from.cell));
        history_.buffers.resize(std::max(history_.buffers.size(), feed.from.buffer + 1));
        if (Buffer& known = history_.buffers[feed.from.buffer]; known.name.empty()) known = buffer;
        std::int64_t& total =
            open_.try_emplace(spot_of(reader.launch, feed.from), taken).first->second.feed.times;
        total = std::min(total + times * feed.times, max_times);
    }

    void pass_through(std::size_t launch) {
        const Run& run = execution_.launches[launch];
        std::vector<std::pair<BufferCell, std::int64_t>> made;
        std::erase_if(open_, [&](const auto& entry) {
            const auto& [spot, taken] = entry;
            const BufferTrace* trace = writes_to(run, spot);
            if (trace == nullptr || !taken.value || relayed_ + made.size() == max_relayed_cells ||
                spot.byte + bytes_of(taken.type) > std::ssize(trace->content))
                return false;
            // Host code may have changed it since.
            const Number left =
                load_number(taken.type, trace->content.span(), spot.byte / bytes_of(taken.type));
            if (left != *taken.value && !std::isnan(left)) return false;
            made.emplace_back(cell_in(run.launch.buffers, spot), taken.feed.times);
            return true;
        });
        if (made.empty()) return;
        relayed_ += made.size();
        CellHistory::Relay& relay = history_.relays.emplace_back(launch);
        for (const auto& [at, times] : made)
            relay.cells.push_back(cell_in(history_.buffers, spot_of(run.launch, at)));
        std::ranges::sort(relay.cells);

        std::ranges::stable_sort(made, {}, [&](const auto& one) {
            const auto [buffer, cell] = one.first;
            return run.trace.buffers[buffer]
                .highest_writer[std::size_t(run.launch.buffers[buffer].layout.element_at(cell))];
        });
        Dataflow dataflow(run, control_);
        for (const auto& [at, times] : made) {
            const TracedCell traced = dataflow.trace(at);
            history_.complete &= traced.complete;
            history_.work += traced.work;
            history_.fed_by_junk |= traced.fed_by_junk;
            for (const Feed& feed : traced.fed) take(run, feed, times);
        }
    }

    /// No launch made it. Then it is an input, or else host code put it there.
    void settle(Spot spot, Taken taken) {
        taken.feed.from = cell_in(history_.buffers, spot);
        const auto& given = execution_.buffers;
        const auto input =
            std::ranges::find(given, history_.buffers[spot.buffer].name, &Buffer::name);
        const bool original =
            input != given.end() &&
            input->layout.extents == history_.buffers[spot.buffer].layout.extents &&
            (!taken.value ||
             taken.value == load_number(input->layout.type, input->content.span(),
                                        input->layout.element_at(taken.feed.from.cell)));
        if (!original && taken.value == 0) return; // cleared, so that sums can be added to it
        history_.complete &= original;
        settled_.emplace(taken.feed.from, taken.feed);
    }

    const Execution& execution_;
    CellHistory& history_;
    const Control& control_;
    std::map<Spot, Taken> open_;
    std::map<BufferCell, Feed> settled_;
    std::size_t relayed_ = 0;
};

} // namespace

CellHistory explain_cell(const Execution& execution, std::size_t launch, BufferCell target,
                         const Control& control) {
    const Run& shown = execution.launches[launch];
    if (shown.report.cells_of(target.buffer) == nullptr)
        throw Error("there is no cell to explain: the launch has no such output");
    const Buffer& output = shown.launch.buffers[target.buffer];
    if (const Layout& layout = output.layout; !layout.contains(target.cell))
        throw Error(fmt::format("there is no cell {}: the last one is {}",
                                cell_words(output, target.cell),
                                cell_words(output, {layout.rows() - 1, layout.columns() - 1})));

    const bool of_function = execution.kind == Execution::Kind::host_function;
    const Spot spot = spot_of(shown.launch, target);
    std::size_t writer = launch;
    for (std::size_t earlier = 0; of_function && earlier <= launch; ++earlier)
        if (writes_to(execution.launches[earlier], spot) != nullptr) writer = earlier;
    const Run& run = execution.launches[writer];
    CellHistory history{Dataflow(run, control, max_reruns).trace(cell_in(run.launch.buffers, spot)),
                        shown.launch.buffers, target.buffer, launch, writer};
    history.cell = target.cell;
    if (of_function) {
        Historian(execution, history, control).follow();
        for (const Buffer& given : execution.buffers)
            if (std::ranges::count(history.buffers, given.name, &Buffer::name) == 0)
                history.buffers.push_back(given);
    }
    // What is due is due at the end, and not after an earlier launch.
    if (const SharedOracle& oracle = of_function && output.output ? execution.oracle : shown.oracle)
        compare_with_due(history, *oracle, history.buffers, target.buffer, control);
    return history;
}

} // namespace gridlens
