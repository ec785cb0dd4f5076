#include "core/host/page_guard.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gridlens::host {
namespace {

constexpr std::int64_t guarded_page_bytes = 4096;

std::int64_t page_start(std::int64_t address) { return address - address % guarded_page_bytes; }

void widen(ByteRange& hull, const Footprint& footprint) {
    const std::int64_t start = footprint.ranges.front().start;
    hull = {hull.end == 0 ? start : std::min(hull.start, start),
            std::max(hull.end, footprint.ranges.back().end)};
}

} // namespace

void PageGuard::each_pending(const auto& visit) const {
    for (const Streams::Work& work : streams_.pending())
        for (const Footprint& footprint : *work.footprints)
            if (footprint.allocation->host_visible() && !footprint.allocation->freed &&
                !work.done_by(excused))
                visit(work, footprint);
}

void PageGuard::protect(Errand::Kind how, const Allocation& allocation, ByteRange bytes) {
    const auto base = static_cast<std::int64_t>(allocation.host_address());
    std::int64_t start = page_start(base + bytes.start);
    std::int64_t end = page_start(base + bytes.end + guarded_page_bytes - 1);
    if (allocation.residence ==
        Residence::registered) { // its first and last page hold other things too
        start = std::max(start, page_start(base + guarded_page_bytes - 1));
        end = std::min(end, page_start(base + allocation.size_bytes));
    }
    if (bytes.end > 0 && start < end)
        child_.order(how, static_cast<std::uint64_t>(start), end - start);
}

void PageGuard::lift() {
    for (const auto& [allocation, cover] : std::exchange(covers_, {}))
        protect(Errand::Kind::show, *allocation, cover.used);
}

void PageGuard::impose() {
    each_pending([&](const Streams::Work&, const Footprint& footprint) {
        Cover& cover = covers_[footprint.allocation];
        widen(cover.used, footprint);
        if (footprint.access != Access::read) widen(cover.written, footprint);
    });
    for (const auto& [allocation, cover] : covers_) {
        protect(Errand::Kind::freeze, *allocation, cover.used);
        protect(Errand::Kind::hide, *allocation, cover.written);
    }
}

void PageGuard::on_signal(const Call& call, const AllocationPointer& allocation,
                          std::int64_t offset) {
    // Another thread of the program may have ended the wait meanwhile.
    const auto found = covers_.find(allocation);
    if (found == covers_.end()) return;
    Cover& cover = found->second;

    // A signal does not say whether it was for a load or a store. So a hidden page is first opened
    // to loads, and a second signal there is for a store.
    const auto base = static_cast<std::int64_t>(allocation->host_address());
    const std::int64_t page = page_start(base + offset);
    const bool hidden = cover.written.end > 0 && page < base + cover.written.end &&
                        page + guarded_page_bytes > base + cover.written.start &&
                        cover.readable.insert(page).second;
    const std::array<ByteRange, 1> touched{{{offset, offset + 1}}};
    std::optional<Racer> rival;
    each_pending([&](const Streams::Work& work, const Footprint& footprint) {
        if (footprint.allocation == allocation && (!hidden || footprint.access != Access::read) &&
            footprint.overlaps(touched))
            rival = {work.name, work.stack, footprint.access};
    });
    if (!rival)
        return protect(hidden ? Errand::Kind::freeze : Errand::Kind::show, *allocation, touched[0]);
    mistakes_.host_did_not_wait(call, *allocation, *rival);
    protect(Errand::Kind::show, *allocation, cover.used);
    covers_.erase(found);
}

} // namespace gridlens::host
