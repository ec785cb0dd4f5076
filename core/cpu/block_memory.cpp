#include "core/cpu/block_memory.hpp"

#include <algorithm>

#include "core/cpu/block_state.hpp"

namespace gridlens::cpu {

namespace {

/// The array has room for a last, partial word.
void fill_words(ZeroedArray<std::byte>& memory, std::uint32_t word) {
    std::fill_n(reinterpret_cast<std::uint32_t*>(memory.data()), memory.size() / sizeof word, word);
}

} // namespace

SharedMemory::SharedMemory(std::uint32_t window, std::int64_t size_bytes, std::uint32_t junk,
                           Watch watch, const Code& code)
    : Memory(window, Space::shared, size_bytes), junk_(junk), watch_(watch),
      shadow_(window, Space::shared, size_bytes, watch, code) {
    allocate(static_cast<std::size_t>(size_bytes + 3));
}

void SharedMemory::start_block() {
    fill_words(writable(), junk_);
    pending_bytes_ = 0;
    shadow_.clear();
    last_read_ = last_write_ = last_survey_ = 0;
    full_ = raced_ = false;
}

void SharedMemory::end_block(FaultLog& faults) {
    if (raced_) unwritten_reads_.clear();
    faults.take(unwritten_reads_);
}

inline void SharedMemory::note_time(const Visit& visit) {
    const Ordering& ordering = visit.block.ordering;
    const MemoryUse& use = visit.op.memory;
    if (use.writes) {
        if (!watch_.mixed_phases && !ordering.before_last_barrier(last_read_))
            throw Unprepared{window(), &Watch::mixed_phases};
        if (!watch_.partial_words && use.part_bytes < 4)
            throw Unprepared{window(), &Watch::partial_words};
    }
    (use.writes ? last_write_ : last_read_) = ordering.now();
}

void SharedMemory::observe(const Visit& visit, const Piece& piece) {
    const MemoryUse& use = visit.op.memory;
    note_time(visit);
    const auto offset = static_cast<std::uint32_t>(piece.byte_offset);
    if (use.reads && !full_ && !shadow_.all_written({&offset, 1}, piece.bytes))
        report_unwritten(visit, piece);
    if (Actor other; shadow_.check(visit, piece, use.writes || watch_.mixed_phases, other))
        report_race(visit, piece, other);
    if (use.pending) pending_bytes_ += piece.bytes;
    if (use.pending && !use.bulk) visit.block.copies.add(visit.lane, *this, piece);
}

void SharedMemory::report_race(const Visit& visit, const Piece& piece, const Actor& other) {
    BlockState& block = visit.block;
    Incident race = visit.incident(FindingKind::shared_race, window(), piece.byte_offset);
    race.other = other;
    if (const ptx::Instruction& earlier = block.attempt.job.program.code[other.instruction];
        earlier.has("pending"))
        race.detail = block.copies.state_of(block.ordering.lane_of(other.thread),
                                            earlier.has("bulk"), visit, *this, piece);
    else if (visit.op.memory.pending)
        race.detail = CopyState{CopyState::Stage::unissued};
    block.findings.faults.add(race);
    block.records[visit.lane].deeds |= deed::shared_race;
    raced_ = true;
    if (block.onlooker != nullptr)
        block.onlooker->races_at(window_origin(window()) +
                                 static_cast<std::uint64_t>(piece.byte_offset));
}

void SharedMemory::land(ThreadId thread, const Piece& piece, Time now) {
    shadow_.land(thread, piece, now);
    pending_bytes_ -= piece.bytes;
    last_write_ = now;
}

void SharedMemory::report_unwritten(const Visit& visit, const Piece& piece) {
    Incident read = visit.incident(FindingKind::uninitialized_read, window(), piece.byte_offset);
    if (!visit.block.missed_barrier) return unwritten_reads_.add(read);
    read.kind = FindingKind::barrier_divergence;
    read.other = visit.block.missed_barrier;
    visit.block.findings.faults.add(read);
}

bool SharedMemory::observe_batch(const Visit& visit, const Batch& batch) {
    note_time(visit);
    if (visit.op.memory.writes) return shadow_.check_batch(visit, batch, true);

    const bool stores_are_over =
        pending_bytes_ == 0 && visit.block.ordering.before_last_barrier(last_write_);
    if (!full_ && stores_are_over && last_survey_ != last_write_) {
        full_ = shadow_.all_written();
        last_survey_ = last_write_;
    }
    if (!full_ && !shadow_.all_written(batch.extents(), batch.extent_bytes())) return false;
    // In the usual tiled kernel a barrier lies between the stores and the loads. Then no load
    // races with an earlier store, and none need be remembered for the sake of a later one.
    return (stores_are_over && !watch_.mixed_phases && !watch_.every_access) ||
           shadow_.check_batch(visit, batch, watch_.mixed_phases);
}

LocalMemory::LocalMemory(std::uint32_t window, std::int64_t size_bytes, std::uint32_t junk,
                         std::size_t lanes)
    : Memory(window, Space::local, size_bytes), junk_(junk), lanes_(warps_for(lanes) * warp_size),
      all_set_(static_cast<std::size_t>(size_bytes) / word_bytes + 1) {
    allocate(place(0, (size_bytes + word_bytes - 1) / word_bytes * word_bytes));
}

void LocalMemory::start_block() {
    fill_words(writable(), junk_);
    std::ranges::fill(all_set_, 0);
}

bool LocalMemory::survey(std::int64_t byte_offset, const Active& active) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(word(byte_offset, 0));
    WarpMask unset = 0;
    for (Lane first = active.first; first < active.end; first += warp_size)
        for (Lane lane = 0; lane < warp_size; ++lane)
            unset |= selected<WarpMask>(active.lanes.warps[first / warp_size], lane,
                                        words[first + lane] == junk_word, 0);
    if (active.everyone && unset == 0)
        all_set_[static_cast<std::size_t>(byte_offset) / word_bytes] = 1;
    return unset == 0;
}

void LocalMemory::observe(const Visit& visit, const Piece& piece) {
    if (!visit.op.memory.writes &&
        looks_unset(read(visit.lane, piece), piece.byte_offset, piece.bytes))
        visit.block.findings.faults.add(
            visit.incident(FindingKind::uninitialized_read, window(), piece.byte_offset));
}

std::uint64_t LocalMemory::read(Lane lane, const Piece& piece) const {
    const std::byte* low = content() + place(lane, piece.byte_offset);
    if (piece.bytes <= word_bytes) return read_unsigned(low, piece.bytes);
    return read_unsigned(low, word_bytes) | read_unsigned(low + lanes_ * word_bytes, word_bytes)
                                                << 32;
}

void LocalMemory::write(Lane lane, const Piece& piece, std::uint64_t value) {
    std::byte* low = word(piece.byte_offset, lane);
    write_unsigned(low, std::min(piece.bytes, word_bytes), value);
    if (piece.bytes > word_bytes)
        write_unsigned(low + lanes_ * word_bytes, word_bytes, value >> 32);
}

} // namespace gridlens::cpu
