#include "core/cpu/global_memory.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>

#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {
namespace {

/// A mark of the engine's own: reading the element again is no fault and changes no mark.
constexpr std::uint8_t settled = 0x80;
constexpr std::uint64_t all_settled = 0x0101010101010101U * settled;

constexpr auto relaxed = std::memory_order_relaxed;

// A claim is 0, or `read_by_many`, or twice the number of a thread or block, counted from 1, plus 1
// if it stored.
constexpr std::uint32_t read_by_many = ~std::uint32_t{1};

constexpr std::uint32_t claimant_of(std::uint32_t claim) { return claim / 2 - 1; }

/// Returns another's claim that was there, or zero. It stays as it is if either of the two stores.
inline std::uint32_t stake(std::uint32_t& place, std::uint32_t claimant, bool stores) {
    const std::uint32_t as_reader = 2 * (claimant + 1), wanted = as_reader + (stores ? 1 : 0);
    const std::atomic_ref entry(place);
    for (std::uint32_t held = entry.load(relaxed); held != wanted && held != as_reader + 1;) {
        const bool own = held == 0 || held == as_reader;
        if (!own && ((held | wanted) % 2 == 1 || held == read_by_many)) return held;
        if (entry.compare_exchange_weak(held, own ? wanted : read_by_many, relaxed))
            return own ? 0 : held;
    }
    return 0;
}

constexpr bool clashes(std::uint32_t other, bool stores) {
    return other != 0 && (stores || other % 2 == 1);
}

} // namespace

GlobalMemory::GlobalMemory(std::uint32_t window, Space space, const Buffer& buffer,
                           const Options& options, const Code& code)
    : Memory(window, space, buffer.layout.size_bytes()), buffer_(buffer), watch_(options.watch),
      is_buffer_(window < first_region_window),
      element_shift_(std::countr_zero(static_cast<unsigned>(bytes_of(buffer.layout.type)))),
      margin_elements_(is_buffer_ ? buffer.layout.margin_elements() : 0) {
    const auto elements = static_cast<std::size_t>(buffer.layout.elements());
    marks_ = ZeroedArray<std::uint8_t>(elements + 2 * static_cast<std::size_t>(margin_elements_));
    for (std::size_t worker = 0; worker < options.read_counters; ++worker)
        reads_.emplace_back(elements);
    borrow(buffer.content.data());
    if (!watch_.stores) return;

    allocate(static_cast<std::size_t>(size_bytes()));
    std::ranges::copy(buffer.content, writable().begin());
    writes_ = ZeroedArray<std::uint32_t>(elements);
    if (!watch_.shared_cells) {
        owners_ = ZeroedArray<std::uint32_t>(elements);
        return;
    }
    lowest_writer_ = ZeroedArray<ThreadId>(elements);
    highest_writer_ = ZeroedArray<ThreadId>(elements);
    if (options.side_by_side) claims_ = ZeroedArray<std::uint32_t>(elements);
    shadow_ = Shadow(window, space, size_bytes(), watch_, code);
}

inline bool GlobalMemory::is_padding(std::int64_t element) const {
    const Layout& layout = buffer_.layout;
    return layout.padded() && element % layout.pitch_elements >= layout.line_length();
}

inline bool GlobalMemory::is_junk(std::int64_t element) const {
    return !buffer_.uninitialized.empty() && buffer_.uninitialized.data()[element] != 0;
}

inline std::uint8_t GlobalMemory::marks_of(std::int64_t element) const {
    return std::atomic_ref(marks_.data()[margin_elements_ + element]).load(relaxed);
}

inline void GlobalMemory::add_marks(std::int64_t element, std::uint8_t marks) {
    if ((marks_of(element) & marks) != marks)
        std::atomic_ref(marks_.data()[margin_elements_ + element]).fetch_or(marks, relaxed);
}

void GlobalMemory::report(const Visit& visit, FindingKind kind, std::int64_t element) const {
    const auto start = byte_offset_of(visit.address);
    visit.block.findings.faults.add(
        visit.incident(kind, window(), std::max(start, element << element_shift_)));
}

inline void GlobalMemory::require_watch(const MemoryUse& use) const {
    if (!use.writes) return;
    if (!watch_.stores) throw Unprepared{window(), &Watch::stores};
    if (!watch_.partial_words && use.part_bytes < 4)
        throw Unprepared{window(), &Watch::partial_words};
}

void GlobalMemory::prepare(const Visit& visit, const Piece& piece) {
    require_watch(visit.op.memory);
    if (watch_.shared_cells)
        claim(visit, piece);
    else if (watch_.stores)
        own(visit, visit.thread, piece);
}

inline void GlobalMemory::own(const Visit& visit, ThreadId thread, const Piece& piece) {
    const bool stores = visit.op.memory.writes;
    const auto [first, end] = elements_of(piece);
    for (std::int64_t element = first; element < end; ++element)
        if (const std::uint32_t other = stake(owners_.data()[element], thread, stores);
            clashes(other, stores))
            throw Unprepared{window(), &Watch::shared_cells,
                             other != read_by_many &&
                                 !visit.block.ordering.in_block(claimant_of(other))};
}

inline bool GlobalMemory::claim(const Visit& visit, const Piece& piece) {
    if (claims_.empty()) return true;
    // A claim covers a word or an element, whichever is wider: no record is finer than that.
    const int shift = std::max(element_shift_, 2);
    const bool stores = visit.op.memory.writes;
    const std::int64_t last = (piece.byte_offset + piece.bytes - 1) >> shift;
    bool alone = true;
    for (std::int64_t unit = piece.byte_offset >> shift; unit <= last; ++unit) {
        const std::uint32_t other =
            stake(claims_.data()[unit], static_cast<std::uint32_t>(visit.block.index), stores);
        if (clashes(other, stores)) throw Entangled{};
        alone &= other == 0;
    }
    return alone;
}

inline bool GlobalMemory::races(const Visit& visit, const Piece& piece) {
    if (!watch_.shared_cells) return false;
    Actor other;
    bool found = false;
    const std::uint32_t step = std::min(piece.bytes, 4U);
    for (std::int64_t at = piece.byte_offset; at < piece.byte_offset + piece.bytes; at += step)
        // What several blocks have read needs no shadow: a store to it would end this attempt.
        if (claim(visit, {at, step}))
            found |= shadow_.check(visit, {at, step, piece.rewrites}, true, other);
    if (!found) return false;
    Incident race = visit.incident(FindingKind::write_race, window(), piece.byte_offset);
    race.other = other;
    visit.block.findings.faults.add(race);
    return true;
}

inline std::uint8_t GlobalMemory::observe_read(const Visit& visit, std::int64_t element,
                                               bool padding) {
    if (!reads_.empty()) ++reads_[visit.block.worker].data()[element];
    if (padding) {
        if (visit.op.memory.writes) return mark::read;
        report(visit, FindingKind::padding_read, element);
        visit.block.records[visit.lane].deeds |= deed::stray_read;
        return mark::read;
    }
    if (!is_junk(element) || !visit.op.memory.reads || (marks_of(element) & mark::written) != 0)
        return mark::read | settled;
    report(visit, FindingKind::uninitialized_read, element);
    return mark::read | mark::read_uninitialized;
}

inline void GlobalMemory::count_write(const Visit& visit, std::int64_t element) {
    std::uint32_t& writes = writes_.data()[element];
    if (watch_.shared_cells) {
        ThreadId& lowest = lowest_writer_.data()[element];
        ThreadId& highest = highest_writer_.data()[element];
        lowest = writes == 0 ? visit.thread : std::min(lowest, visit.thread);
        highest = std::max(highest, visit.thread);
    }
    if (writes < UINT32_MAX) ++writes;
    note_store(visit, element);
}

inline void GlobalMemory::observe_write(const Visit& visit, std::int64_t element, bool padding) {
    count_write(visit, element);
    if (padding) {
        report(visit, FindingKind::padding_write, element);
        visit.block.records[visit.lane].deeds |= deed::stray_write;
    } else if (buffer_.read_only) {
        report(visit, FindingKind::input_overwritten, element);
    }
}

void GlobalMemory::observe(const Visit& visit, const Piece& piece) {
    const Op::Kind kind = visit.op.kind;
    visit.block.repeats.forget(window());
    std::uint8_t marks = races(visit, piece) ? mark::raced : 0;
    if (kind != Op::Kind::load) marks |= mark::written;
    if (kind == Op::Kind::atomic) marks |= mark::atomic;
    const auto [first, end] = elements_of(piece);
    for (std::int64_t element = first; element < end; ++element) {
        const bool padding = is_padding(element);
        const std::uint8_t read =
            kind == Op::Kind::store ? 0 : observe_read(visit, element, padding);
        if (kind != Op::Kind::load) observe_write(visit, element, padding);
        add_marks(element, marks | read);
    }
}

void GlobalMemory::observe_stray(const Visit& visit, const Piece& piece) {
    if (!is_buffer_) return;
    const bool writes = visit.op.memory.writes;
    visit.block.records[visit.lane].deeds |= writes ? deed::stray_write : deed::stray_read;
    const auto [first, end] = elements_of(piece);
    const std::int64_t elements = buffer_.layout.elements();
    for (std::int64_t element = first; element < end; ++element) {
        if (writes) note_store(visit, element);
        const bool before = element < 0 && element >= -margin_elements_;
        const bool after = element >= elements && element < elements + margin_elements_;
        if (before || after) add_marks(element, writes ? mark::written : mark::read);
    }
}

inline void GlobalMemory::note_store(const Visit& visit, std::int64_t element) const {
    if (!is_buffer_) return;
    ThreadRecord& record = visit.block.records[visit.lane];
    if (record.stores == 0) note_first_store(visit, element);
    if (record.stores < UINT8_MAX) ++record.stores;
}

void GlobalMemory::note_first_store(const Visit& visit, std::int64_t element) const {
    ThreadRecord& record = visit.block.records[visit.lane];
    record.buffer = static_cast<std::uint8_t>(window() - first_buffer_window);
    record.element = element;
    visit.block.record_variables(visit.lane);
}

bool GlobalMemory::observe_batch(const Visit& visit, const Batch& batch) {
    require_watch(visit.op.memory);
    if (!watch_.stores) return observe_loads(visit, batch);

    Repeats& repeats = visit.block.repeats;
    const Time now = visit.block.ordering.now();
    const bool writes = visit.op.memory.writes;
    if (repeats.take(window(), visit, batch, now)) {
        if (!writes && !reads_.empty()) count_reads(visit, batch);
        return true;
    }
    if (!cannot_race(visit, batch) ||
        !(writes ? observe_stores(visit, batch) : observe_loads(visit, batch)))
        return false;
    if (is_buffer_) repeats.remember(window(), visit, batch, now);
    return true;
}

inline bool GlobalMemory::cannot_race(const Visit& visit, const Batch& batch) {
    if (!watch_.shared_cells) {
        visit.active.lanes.for_each([&](Lane lane) {
            own(visit, visit.block.thread(lane),
                {batch.byte_offset(lane), visit.op.memory.bytes()});
        });
        return true;
    }
    for (const std::uint32_t offset : batch.extents())
        if (!claim(visit, {offset, batch.extent_bytes()})) return false;
    return shadow_.check_batch(visit, batch, true);
}

inline bool GlobalMemory::observe_loads(const Visit& visit, const Batch& batch) {
    if (!is_buffer_) return true;
    if (batch.end_byte() > settled_start_.load(relaxed) << element_shift_) {
        if (!surely_settled(batch) && !settle(batch)) return false;
        extend_settled_start();
    }
    if (!reads_.empty()) count_reads(visit, batch);
    return true;
}

void GlobalMemory::count_repeats(const Repeats::Access& store, std::span<ThreadRecord> records) {
    const auto add = []<class T>(T& count, std::uint64_t more) {
        count =
            static_cast<T>(std::min<std::uint64_t>(count + more, std::numeric_limits<T>::max()));
    };
    store.lanes.for_each([&](Lane lane) {
        const auto [first, end] = elements_of({store.byte_offset(lane), store.op->memory.bytes()});
        for (std::int64_t element = first; element < end; ++element) {
            add(writes_.data()[element], store.repeats);
            add(records[lane].stores, store.repeats);
        }
    });
}

bool GlobalMemory::observe_stores(Visit visit, const Batch& batch) {
    if (buffer_.read_only) return false;
    for (const std::uint32_t offset : batch.extents()) {
        const auto [first, end] = elements_of({offset, batch.extent_bytes()});
        for (std::int64_t element = first; element < end; ++element)
            if (is_padding(element)) return false;
    }
    visit.active.lanes.for_each([&](Lane lane) {
        visit.lane = lane;
        visit.thread = visit.block.thread(lane);
        const auto [first, end] = elements_of({batch.byte_offset(lane), visit.op.memory.bytes()});
        for (std::int64_t element = first; element < end; ++element) {
            count_write(visit, element);
            // No mark is lost, since this block has the element to itself.
            std::atomic_ref(marks_.data()[margin_elements_ + element])
                .store(marks_of(element) | mark::written, relaxed);
        }
    });
    return true;
}

inline bool GlobalMemory::surely_settled(const Batch& batch) const {
    const int shift = element_shift_;
    const auto margin = static_cast<std::size_t>(margin_elements_);
    const std::size_t further = (batch.extent_bytes() - 1) >> shift;
    if (further == 0) {
        std::uint8_t* marks = marks_.data() + margin;
        std::uint8_t common = settled;
#pragma GCC unroll 8
        for (const std::uint32_t offset : batch.extents())
            common &= std::atomic_ref(marks[offset >> shift]).load(relaxed);
        return common != 0;
    }
    // Eight marks at a time, which may take in some neighbours.
    auto* words = reinterpret_cast<std::uint64_t*>(marks_.data());
    std::uint64_t common = all_settled;
    for (const std::uint32_t offset : batch.extents()) {
        const std::size_t first = margin + (offset >> shift);
        for (std::size_t word = first / 8; word <= (first + further) / 8; ++word)
            common &= std::atomic_ref(words[word]).load(relaxed);
    }
    return common == all_settled;
}

void GlobalMemory::extend_settled_start() {
    const std::int64_t before = settled_start_.load(relaxed);
    std::int64_t now = before;
    while (now < size_bytes() >> element_shift_ && (marks_of(now) & settled) != 0) ++now;
    if (now != before) settled_start_.store(now, relaxed);
}

bool GlobalMemory::settle(const Batch& batch) {
    for (const std::uint32_t offset : batch.extents()) {
        const auto [first, end] = elements_of({offset, batch.extent_bytes()});
        for (std::int64_t element = first; element < end; ++element) {
            const std::uint8_t marks = marks_of(element);
            if ((marks & settled) != 0) continue;
            if (is_padding(element) || (is_junk(element) && (marks & mark::written) == 0))
                return false;
            // No mark is lost: this block has the element to itself, or else all only read it.
            std::atomic_ref(marks_.data()[margin_elements_ + element])
                .store(marks | mark::read | settled, relaxed);
        }
    }
    return true;
}

void GlobalMemory::count_reads(const Visit& visit, const Batch& batch) {
    const int shift = element_shift_;
    const std::uint32_t elements = ((visit.op.memory.bytes() - 1) >> shift) + 1;
    for (std::uint32_t part = 0; part < elements; ++part) {
        std::uint32_t* reads = reads_[visit.block.worker].data() + part;
        visit.active.lanes.for_each([&](Lane lane) { ++reads[batch.byte_offset(lane) >> shift]; });
    }
}

BufferTrace GlobalMemory::finish() && {
    BufferTrace trace{.content = buffer_.content};
    // Eight at a time, and with no store to a page that has none.
    for (std::uint64_t& eight :
         std::span(reinterpret_cast<std::uint64_t*>(marks_.data()), (marks_.size() + 7) / 8))
        if ((eight & all_settled) != 0) eight &= ~all_settled;
    trace.marks = std::move(marks_).share();
    if (std::ranges::any_of(writes_, [](std::uint32_t writes) { return writes != 0; })) {
        const auto writers = [&](ZeroedArray<ThreadId> kept, auto thread_of) {
            std::ranges::transform(kept, writes_, kept.begin(), [&](auto held, auto writes) {
                return writes == 0 ? no_thread : thread_of(held);
            });
            return std::move(kept).share();
        };
        if (watch_.shared_cells) {
            trace.lowest_writer = writers(std::move(lowest_writer_), std::identity{});
            trace.highest_writer = writers(std::move(highest_writer_), std::identity{});
        } else {
            trace.lowest_writer = trace.highest_writer = writers(std::move(owners_), claimant_of);
        }
        trace.content = std::move(writable()).share();
        trace.writes = std::move(writes_).share();
    }
    if (reads_.empty()) return trace;
    for (const auto& counts : std::span(reads_).subspan(1))
        std::ranges::transform(counts, reads_[0], reads_[0].begin(), std::plus{});
    trace.reads = std::move(reads_[0]).share();
    return trace;
}

} // namespace gridlens::cpu
