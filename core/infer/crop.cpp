#include "core/infer/crop.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/engine/limits.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::infer {
namespace {

/// The elements of a buffer from one pointer up to the next.
struct Stretch {
    const Layout& layout;
    const BufferTrace& trace;
    std::int64_t first, end;

    [[nodiscard]] bool touched(std::int64_t at) const {
        return (marks_at(layout, trace, first + at) & (mark::read | mark::written)) != 0;
    }
    /// Up to the last one that was touched.
    [[nodiscard]] std::int64_t span() const {
        std::int64_t count = end - first;
        while (count > 0 && !touched(count - 1)) --count;
        return count;
    }
};

/// Lines that lie further apart than they are long, with all three numbers among the sizes.
std::optional<Layout> as_block(const Stretch& stretch, const std::set<std::int64_t>& sizes) {
    const std::int64_t span = stretch.span();
    for (const std::int64_t pitch : sizes) {
        const std::int64_t lines = span / pitch + 1, length = span % pitch;
        bool fits = lines > 1 && sizes.contains(lines) && sizes.contains(length);
        for (std::int64_t at = 0; fits && at < span; ++at)
            fits = at % pitch < length || !stretch.touched(at);
        if (fits) return Layout{stretch.layout.type, Order::row, {lines, length}, pitch};
    }
    return std::nullopt;
}

/// The least product of up to three sizes that holds all that was touched.
Layout as_start(const Stretch& stretch, const std::set<std::int64_t>& sizes) {
    const std::int64_t span = stretch.span();
    std::int64_t cells = stretch.end - stretch.first;
    for (const std::int64_t a : sizes)
        for (const std::int64_t b : sizes)
            for (const std::int64_t c : sizes)
                if (a * b <= cells && a * b * c >= span) cells = std::min(cells, a * b * c);
    return Layout::dense(stretch.layout.type, {cells});
}

template <typename T>
SharedArray<T> part_of(const SharedArray<T>& whole, std::int64_t first, std::int64_t count) {
    if (whole.empty()) return {};
    std::vector<T> part(whole.begin() + first,
                        whole.begin() + std::min<std::int64_t>(first + count, std::ssize(whole)));
    part.resize(static_cast<std::size_t>(count));
    return SharedArray(std::move(part));
}

} // namespace

std::optional<Launch> cropped(const Run& run) {
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    std::set<std::int64_t> sizes{1};
    for (const Size& size : sizes_among(arguments)) sizes.insert(size.value);
    std::set<std::int64_t> counts = sizes; // a result may have a cell or a slice for each block
    counts.insert({run.launch.grid.count(), run.launch.grid.z});
    std::map<std::uint64_t, std::vector<LaunchArgument>> pointers;
    for (const LaunchArgument& argument : arguments)
        if (argument.buffer(run.launch)) pointers[argument.address()].push_back(argument);

    Launch launch = run.launch;
    std::set<std::size_t> slots_taken;
    bool differs = false;
    for (auto pointer = pointers.begin(); pointer != pointers.end(); ++pointer) {
        const std::size_t index = *pointer->second[0].buffer(run.launch);
        const Buffer& whole = run.launch.buffers[index];
        const std::int64_t bytes = bytes_of(whole.layout.type);
        const std::int64_t offset = byte_offset_of(pointer->first);
        if (offset < 0 || offset >= whole.layout.size_bytes() || offset % bytes != 0)
            return std::nullopt;
        const auto next = std::next(pointer);
        const bool has_next =
            next != pointers.end() && window_of(next->first) == window_of(pointer->first);
        const Stretch stretch{whole.layout, run.trace.buffers[index], offset / bytes,
                              std::min(whole.layout.elements(),
                                       has_next ? byte_offset_of(next->first) / bytes : INT64_MAX)};
        const Layout layout = as_block(stretch, sizes).value_or(as_start(stretch, counts));
        if (layout.cells() == 0) return std::nullopt;
        const bool is_all = layout.cells() == whole.layout.cells() ||
                            (whole.layout.padded() && offset == 0 && !layout.padded());
        if (is_all && !has_next) continue;

        differs = true;
        const std::size_t slot = slots_taken.insert(index).second ? index : launch.buffers.size();
        if (std::cmp_greater_equal(slot, max_buffers)) return std::nullopt;
        launch.buffers.resize(std::max(launch.buffers.size(), slot + 1));
        launch.buffers[slot] = {pointer->second[0].name,
                                layout,
                                part_of(whole.content, offset, layout.size_bytes()),
                                part_of(whole.uninitialized, stretch.first, layout.elements()),
                                false,
                                whole.given_values};
        for (const LaunchArgument& argument : pointer->second)
            set_argument(launch, argument, static_cast<std::int64_t>(buffer_address(slot)));
    }
    return differs ? std::optional(std::move(launch)) : std::nullopt;
}

} // namespace gridlens::infer
