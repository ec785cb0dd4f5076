#include "core/host/streams.hpp"

#include <algorithm>
#include <utility>

#include "core/base/stretches.hpp"

namespace gridlens::host {
namespace {

constexpr std::size_t max_pending = 1024;

void join_clocks(auto& into, const auto& from) {
    for (const auto& [stream, number] : from) into[stream] = std::max(into[stream], number);
}

} // namespace

bool Footprint::overlaps(std::span<const ByteRange> others) const {
    return std::ranges::any_of(others, [&](ByteRange other) {
        const auto next = std::ranges::upper_bound(ranges, other.start, {}, &ByteRange::end);
        return next != ranges.end() && next->start < other.end;
    });
}

void Footprint::extend(ByteRange range) {
    if (!ranges.empty() && ranges.back().end == range.start)
        ranges.back().end = range.end;
    else
        ranges.push_back(range);
}

std::vector<Footprint> footprints_of(const Run& run, const Memory& memory) {
    std::vector<Footprint> footprints;
    for (std::size_t slot = 0; slot < run.launch.buffers.size(); ++slot) {
        const Layout& layout = run.launch.buffers[slot].layout;
        const std::int64_t bytes = bytes_of(layout.type);
        Footprint read{memory.slots()[slot], Access::read};
        Footprint written{memory.slots()[slot], Access::write};
        Footprint updated{memory.slots()[slot], Access::update};
        const std::span marks = run.trace.buffers[slot].marks.span();
        if (marks.empty()) continue;
        for_each_stretch(
            marks.subspan(std::size_t(layout.margin_elements()), std::size_t(layout.elements())),
            std::identity{}, [&](std::int64_t first, std::int64_t end, std::uint8_t held) {
                if ((held & (mark::read | mark::written)) == 0) return;
                ((held & mark::atomic) != 0    ? updated
                 : (held & mark::written) != 0 ? written
                                               : read)
                    .extend({first * bytes, end * bytes});
            });
        for (Footprint* footprint : {&read, &written, &updated})
            if (!footprint->ranges.empty()) footprints.push_back(std::move(*footprint));
    }
    return footprints;
}

/// The default stream and the blocking ones wait for each other.
Streams::Clock& Streams::end_of(std::uint64_t stream) {
    Clock& clock = streams_[stream];
    if (stream == 0) {
        for (const auto& [other, known] : streams_)
            if (other != 0 && (other & non_blocking_stream) == 0) join_clocks(clock, known);
    } else if ((stream & non_blocking_stream) == 0) {
        join_clocks(clock, streams_[0]);
    }
    return clock;
}

void Streams::submit(const Call& call, const std::string& name, Footprints footprints) {
    Work work{name, call.stack, call.stream, ++submitted_, std::move(footprints)};
    Clock& clock = end_of(call.stream);
    for (const Work& earlier : pending_)
        if (!earlier.done_by(clock)) compare(earlier, work);
    for (const auto& [stream, number] : forgotten_)
        lost_track_ = lost_track_ || !Work{.stream = stream, .number = number}.done_by(clock);
    clock[call.stream] = work.number;
    // Whatever races with the first time races with a repeat too.
    std::erase_if(pending_, [&](const Work& earlier) {
        return earlier.stream == work.stream && earlier.footprints == work.footprints;
    });
    pending_.push_back(std::move(work));
    if (pending_.size() <= max_pending) return;
    forgotten_[pending_.front().stream] = pending_.front().number;
    pending_.pop_front();
}

void Streams::compare(const Work& earlier, const Work& later) {
    for (const Footprint& theirs : *earlier.footprints)
        for (const Footprint& ours : *later.footprints)
            if (theirs.allocation == ours.allocation &&
                (theirs.access == Access::write || theirs.access != ours.access) &&
                theirs.overlaps(ours.ranges))
                mistakes_.streams_race(*ours.allocation, {later.name, later.stack, ours.access},
                                       {earlier.name, earlier.stack, theirs.access});
}

void Streams::record_event(std::uint64_t event, std::uint64_t stream) {
    events_[event] = end_of(stream);
}

void Streams::stream_awaits_event(std::uint64_t stream, std::uint64_t event) {
    join_clocks(end_of(stream), events_[event]);
}

/// What the host has waited for comes before all that it submits later, so it needs no record.
void Streams::host_awaits(const Clock& clock) {
    std::erase_if(pending_, [&](const Work& work) { return work.done_by(clock); });
    std::erase_if(forgotten_, [&](const auto& last) {
        return Work{.stream = last.first, .number = last.second}.done_by(clock);
    });
    if (pending_.empty()) host_awaits_all();
}

void Streams::host_awaits_all() {
    pending_.clear();
    forgotten_.clear();
    streams_.clear();
    events_.clear();
}

bool Streams::is_over(const Clock& clock) const {
    return std::ranges::none_of(pending_, [&](const Work& work) { return work.done_by(clock); });
}

bool Streams::query(const Clock& clock) {
    bool over = true;
    for (Work& work : pending_)
        if (work.done_by(clock) && !std::exchange(work.queried, true)) over = false;
    if (over) host_awaits(clock);
    return over;
}

} // namespace gridlens::host
