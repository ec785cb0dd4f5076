#include "core/host/streams.hpp"

#include <algorithm>

namespace gridlens::host {
namespace {

/// Older work is forgotten, which can only hide a race.
constexpr std::size_t max_pending = 64;

void join_clocks(auto& into, const auto& from) {
    for (const auto& [stream, number] : from) into[stream] = std::max(into[stream], number);
}

bool overlap(const std::vector<ByteRange>& some, const std::vector<ByteRange>& others) {
    for (auto a = some.begin(), b = others.begin(); a != some.end() && b != others.end();) {
        if (a->start < b->end && b->start < a->end) return true;
        ++(a->end < b->end ? a : b);
    }
    return false;
}

} // namespace

void Footprint::extend(ByteRange range) {
    if (!ranges.empty() && ranges.back().end == range.start)
        ranges.back().end = range.end;
    else
        ranges.push_back(range);
}

Footprints footprints_of(const Run& run, const Memory& memory) {
    std::vector<Footprint> footprints;
    for (std::size_t slot = 0; slot < run.launch.buffers.size(); ++slot) {
        const Layout& layout = run.launch.buffers[slot].layout;
        const std::int64_t bytes = bytes_of(layout.type);
        Footprint read{memory.slots()[slot], Access::read};
        Footprint written{memory.slots()[slot], Access::write};
        for (std::int64_t element = 0; element < layout.elements(); ++element) {
            const std::uint8_t marks = marks_at(layout, run.trace.buffers[slot], element);
            if ((marks & (mark::read | mark::written)) == 0 || (marks & mark::atomic) != 0)
                continue;
            ((marks & mark::written) != 0 ? written : read)
                .extend({element * bytes, (element + 1) * bytes});
        }
        for (Footprint* footprint : {&read, &written})
            if (!footprint->ranges.empty()) footprints.push_back(std::move(*footprint));
    }
    return std::make_shared<const std::vector<Footprint>>(std::move(footprints));
}

/// The default stream and the blocking ones wait for each other.
Streams::Clock& Streams::clock_at_end_of(std::uint64_t stream) {
    Clock& clock = streams_[stream];
    if (stream == 0) {
        for (const auto& [other, known] : streams_)
            if (other != 0 && (other & non_blocking_stream) == 0) join_clocks(clock, known);
    } else if ((stream & non_blocking_stream) == 0) {
        join_clocks(clock, streams_[0]);
    }
    return clock;
}

std::uint64_t Streams::submit(const Call& call, const std::string& name, Footprints footprints) {
    Work work{name, call.stack, call.stream, ++submitted_, std::move(footprints)};
    Clock& clock = clock_at_end_of(call.stream);
    for (const Work& earlier : pending_)
        if (!earlier.done_by(clock)) compare(earlier, work);
    clock[call.stream] = work.number;
    pending_.push_back(std::move(work));
    if (pending_.size() > max_pending) {
        memory_.arrived(pending_.front().number);
        pending_.pop_front();
    }
    return submitted_;
}

void Streams::compare(const Work& earlier, const Work& later) {
    for (const Footprint& theirs : *earlier.footprints)
        for (const Footprint& ours : *later.footprints)
            if (theirs.allocation == ours.allocation &&
                (theirs.access == Access::write || ours.access == Access::write) &&
                overlap(theirs.ranges, ours.ranges))
                mistakes_.streams_race(*ours.allocation, {later.name, later.stack, ours.access},
                                       {earlier.name, earlier.stack, theirs.access});
}

void Streams::record_event(std::uint64_t event, std::uint64_t stream) {
    events_[event] = clock_at_end_of(stream);
}

void Streams::stream_awaits_event(std::uint64_t stream, std::uint64_t event) {
    join_clocks(clock_at_end_of(stream), events_[event]);
}

void Streams::host_awaits_stream(std::uint64_t stream) { host_learns(clock_at_end_of(stream)); }

void Streams::host_awaits_event(std::uint64_t event) { host_learns(events_[event]); }

void Streams::host_awaits_all() {
    Clock all;
    for (const Work& work : pending_) all[work.stream] = work.number;
    host_learns(all);
}

/// What the host has waited for comes before all that it submits later, so it needs no record.
void Streams::host_learns(const Clock& clock) {
    memory_.settle();
    for (const Work& work : pending_)
        if (work.done_by(clock)) memory_.arrived(work.number);
    std::erase_if(pending_, [&](const Work& work) { return work.done_by(clock); });
    if (!pending_.empty()) return;
    streams_.clear();
    events_.clear();
}

} // namespace gridlens::host
