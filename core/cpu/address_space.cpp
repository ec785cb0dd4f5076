#include "core/cpu/address_space.hpp"

#include <algorithm>

namespace gridlens::cpu {
namespace {

/// A register may be wider than what is loaded into it.
std::uint64_t as_loaded(std::uint64_t bits, const MemoryUse& use) {
    if (!use.is_signed) return bits;
    const std::uint32_t spare = 64 - 8 * use.part_bytes;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
}

bool is_aligned(std::uint64_t address, std::uint32_t bytes) { return (address & (bytes - 1)) == 0; }

bool is_writable(const Memory& memory) {
    return memory.space() != Space::constant && memory.space() != Space::parameter;
}

} // namespace

AddressSpace::AddressSpace(BlockState& block) : block_(block) {
    const Attempt& attempt = block.attempt;
    for (const auto& memory : attempt.memories) memories_.push_back(memory.get());
    std::uint32_t window = first_region_window;
    for (const ptx::Region& region : attempt.job.program.regions) {
        const std::int64_t size_bytes = size_bytes_of(region, attempt.job.launch);
        if (region.space == Space::shared)
            memories_[window] = &shared_.emplace_back(window, size_bytes, region.junk,
                                                      attempt.plan.watches[window], block.code);
        if (region.space == Space::local)
            memories_[window] =
                &local_.emplace_back(window, size_bytes, region.junk, attempt.lanes);
        ++window;
    }
}

void AddressSpace::start_block() {
    for (SharedMemory& memory : shared_) memory.start_block();
    for (LocalMemory& memory : local_) memory.start_block();
}

void AddressSpace::end_block() {
    for (SharedMemory& memory : shared_) memory.end_block(block_.findings.faults);
}

void AddressSpace::access(const Op& op, const Active& active) {
    const MemoryUse& use = op.memory;
    const auto address_of = [&](Lane lane) {
        return block_.registers.get(op.sources[0], lane) +
               static_cast<std::uint64_t>(use.byte_offset);
    };
    block_.polled |= use.observes;
    if (use.releases) block_.ordering.fence(active.lanes, use.scope);
    const bool may_hand_over = block_.code.has_fences && (use.atomic || use.is_volatile);

    const std::uint64_t address = address_of(active.lanes.lowest());
    if (Memory* memory = memory_at(address);
        memory != nullptr && op.kind != Op::Kind::atomic && !may_hand_over && !use.pending &&
        is_aligned(address, use.alignment_bytes) &&
        memory->contains(byte_offset_of(address), use.bytes())) {
        if (memory->space() == Space::local
                ? access_frame(op, active, static_cast<LocalMemory&>(*memory),
                               byte_offset_of(address))
                : access_batch(op, active, *memory, address))
            return;
    }

    Visit visit{block_, op, active};
    active.lanes.for_each([&](Lane lane) {
        visit.lane = lane;
        visit.thread = block_.thread(lane);
        visit.number = ++visits_;
        visit.address = address_of(lane);
        visit.atomic = use.atomic || (use.atomic_after_fence() && block_.ordering.has_fenced(lane));
        visit_lane(visit);
        if (may_hand_over && visit.atomic) hand_over(visit);
    });
}

void AddressSpace::hand_over(const Visit& visit) {
    const Memory* memory = memory_at(visit.address);
    if (memory == nullptr || memory->space() == Space::local) return;
    ptx::AccessRules rules = visit.op.memory;
    if (memory->space() == Space::shared) rules.scope = ptx::Scope::block;
    block_.ordering.pass_atomic(visit.lane, visit.address, rules,
                                visit.op.kind == Op::Kind::atomic);
}

bool AddressSpace::access_frame(const Op& op, const Active& active, LocalMemory& frame,
                                std::int64_t byte_offset) {
    Registers& registers = block_.registers;
    constexpr std::uint32_t word_bytes = LocalMemory::word_bytes;
    const std::span<const Slot> values =
        op.memory.writes ? std::span(op.sources).subspan(1) : std::span(op.results);
    const auto is_word = [&](Slot slot) { return registers.lane_bytes(slot) == word_bytes; };
    if (!registers.is_uniform(op.sources[0]) || op.memory.part_bytes != word_bytes ||
        !std::ranges::all_of(values, is_word))
        return access_frame_by_lane(op, active, frame);
    for (std::uint32_t byte = 0; !op.memory.writes && byte < op.memory.bytes(); byte += word_bytes)
        if (!frame.is_set(byte_offset + byte, active)) return false;

    for (const Slot slot : values) {
        if (op.memory.writes) {
            registers.copy_out(slot, active, frame.word(byte_offset, 0));
        } else {
            registers.assign(slot, active, [&](std::byte* array) {
                std::memcpy(array, frame.word(byte_offset, active.first),
                            (active.end - active.first) * word_bytes);
            });
        }
        byte_offset += word_bytes;
    }
    return true;
}

bool AddressSpace::access_frame_by_lane(const Op& op, const Active& active, LocalMemory& frame) {
    Registers& registers = block_.registers;
    const MemoryUse& use = op.memory;
    std::array<std::int64_t, max_lanes> offsets;
    bool in_order = true;
    active.lanes.for_each([&](Lane lane) {
        const std::uint64_t address =
            registers.get(op.sources[0], lane) + static_cast<std::uint64_t>(use.byte_offset);
        offsets[lane] = byte_offset_of(address);
        in_order = in_order && memory_at(address) == &frame &&
                   is_aligned(address, use.alignment_bytes) &&
                   frame.contains(offsets[lane], use.bytes());
        for (std::uint32_t at = 0; in_order && !use.writes && at < use.bytes();
             at += use.part_bytes) {
            const Piece piece{offsets[lane] + at, use.part_bytes};
            in_order = !looks_unset(frame.read(lane, piece), piece.byte_offset, piece.bytes);
        }
    });
    for (std::uint32_t part = 0; in_order && part < use.parts; ++part)
        active.lanes.for_each([&](Lane lane) {
            const Piece piece{offsets[lane] + part * use.part_bytes, use.part_bytes};
            if (use.writes)
                frame.write(lane, piece, registers.get(op.sources[1 + part], lane));
            else
                registers.set(op.results[part], lane, as_loaded(frame.read(lane, piece), use));
        });
    return in_order;
}

bool AddressSpace::assign_batch(const Op& op, const Active& active, const Memory& memory,
                                std::uint64_t first_address) {
    Registers& registers = block_.registers;
    const Slot slot = op.sources[0];
    const std::uint64_t origin =
        window_origin(window_of(first_address)) - static_cast<std::uint64_t>(op.memory.byte_offset);
    if (const Pattern* pattern = registers.pattern(slot);
        pattern != nullptr &&
        batch_.assign(static_cast<std::int64_t>(registers.first(slot) - origin), *pattern,
                      memory.size_bytes(), op.memory, active))
        return true;
    return batch_.assign(
        reinterpret_cast<const std::uint64_t*>(registers.lanes(slot, active.first)), origin,
        memory.size_bytes(), op.memory, active);
}

bool AddressSpace::access_batch(const Op& op, const Active& active, Memory& memory,
                                std::uint64_t first_address) {
    Registers& registers = block_.registers;
    const MemoryUse& use = op.memory;
    const bool uniform = registers.is_uniform(op.sources[0]);
    const auto fits = [&](Slot slot) { return registers.lane_bytes(slot) == use.part_bytes; };
    if (uniform) {
        batch_.assign(static_cast<std::uint32_t>(byte_offset_of(first_address)), use);
    } else {
        if (registers.lane_bytes(op.sources[0]) != 8 || !std::ranges::all_of(op.results, fits))
            return false;
        if (!assign_batch(op, active, memory, first_address)) return false;
    }
    if (use.writes && !is_writable(memory)) return false;
    if (!memory.observe_batch({.block = block_, .op = op, .active = active, .atomic = use.atomic},
                              batch_))
        return false;

    for (std::uint32_t part = 0; part < use.parts; ++part) {
        const std::uint32_t part_offset = part * use.part_bytes;
        const std::byte* content = memory.content() + part_offset;
        if (use.writes) {
            const Slot values = op.sources[1 + part];
            const bool changed =
                batch_.scatter(memory.writable().data() + part_offset, registers.lanes(values, 0),
                               registers.lane_bytes(values), use.part_bytes, active);
            if (changed && memory.space() == Space::global) ++block_.changes;
        } else if (uniform) {
            const std::uint64_t bits =
                read_unsigned(content + batch_.byte_offset(0), use.part_bytes);
            registers.assign_uniform(op.results[part], active, as_loaded(bits, use));
        } else {
            registers.assign(op.results[part], active, [&](std::byte* array) {
                batch_.gather(array, content, use.part_bytes);
            });
        }
    }
    return true;
}

inline void AddressSpace::visit_lane(const Visit& visit) {
    const Op& op = visit.op;
    const MemoryUse& use = op.memory;
    Memory* memory = memory_at(visit.address);
    Piece piece{byte_offset_of(visit.address), use.part_bytes};
    if (memory != nullptr && !is_aligned(visit.address, use.alignment_bytes)) {
        Incident incident =
            visit.incident(FindingKind::misaligned, window_of(visit.address), piece.byte_offset);
        incident.access_bytes = use.alignment_bytes;
        block_.findings.faults.add(incident);
    }
    const bool possible = memory == nullptr || is_aligned(visit.address, use.part_bytes);
    const bool allowed = memory != nullptr && (!use.writes || is_writable(*memory)) &&
                         (op.kind != Op::Kind::atomic || memory->space() != Space::local) &&
                         (!use.pending || memory->space() == Space::shared);

    for (std::uint32_t part = 0; part < use.parts; ++part, piece.byte_offset += piece.bytes) {
        const std::uint64_t stored =
            use.writes ? block_.registers.get(op.sources[1 + part], visit.lane) : 0;
        std::uint64_t old = 0;
        if (possible && allowed && memory->contains(piece.byte_offset, piece.bytes))
            old = touch(visit, *memory, piece, stored);
        else if (possible)
            old = touch_stray(visit, memory, piece, stored);
        if (part < op.results.size())
            block_.registers.set(op.results[part], visit.lane, as_loaded(old, use));
    }
}

inline std::uint64_t AddressSpace::touch(const Visit& visit, Memory& memory, Piece piece,
                                         std::uint64_t stored) {
    const Op& op = visit.op;
    memory.prepare(visit, piece);
    const std::uint64_t old = memory.read(visit.lane, piece);
    if (!op.memory.writes) {
        memory.observe(visit, piece);
        return old;
    }
    if (op.kind == Op::Kind::atomic) {
        const std::array operands{old, stored, block_.registers.get(op.sources.back(), visit.lane)};
        op.operation.scalar(operands.data(), &stored, op.operation.mode);
    }
    const bool changes = low_bytes(stored, piece.bytes) != old;
    piece.rewrites = !changes && op.kind == Op::Kind::store;
    memory.observe(visit, piece);
    memory.write(visit.lane, piece, stored);
    if (changes && memory.space() == Space::global) ++block_.changes;
    return old;
}

std::uint64_t AddressSpace::touch_stray(const Visit& visit, Memory* memory, const Piece& piece,
                                        std::uint64_t stored) {
    using enum FindingKind;
    const FindingKind kind = visit.op.memory.writes ? out_of_bounds_write : out_of_bounds_read;
    if (memory == nullptr) {
        block_.findings.faults.add(
            visit.incident(kind, 0, static_cast<std::int64_t>(visit.address)));
        return 0;
    }
    // Two floats or two halves that are moved as one number, of which only the first is inside.
    if (const std::uint32_t bytes = memory->element_bytes();
        piece.bytes > bytes && visit.op.kind != Op::Kind::atomic && is_writable(*memory) &&
        memory->contains(piece.byte_offset, bytes)) {
        std::uint64_t old = 0;
        for (std::uint32_t at = 0; at < piece.bytes; at += bytes) {
            const Piece element{piece.byte_offset + at, bytes};
            if (memory->contains(element.byte_offset, bytes))
                old |= touch(visit, *memory, element, stored >> 8 * at) << 8 * at;
            else
                touch_stray(visit, memory, element, 0);
        }
        return old;
    }
    block_.findings.faults.add(
        visit.incident(memory->space() == Space::shared ? shared_out_of_bounds : kind,
                       window_of(visit.address), piece.byte_offset));
    memory->observe_stray(visit, piece);
    return 0;
}

std::string AddressSpace::peek(Lane lane, std::uint64_t address, std::size_t bytes,
                               bool is_text) const {
    std::string found;
    const Memory* memory = memory_at(address);
    if (memory == nullptr) return found;
    if (memory->space() == Space::global && block_.attempt.plan.workers > 1 &&
        block_.attempt.plan.watches[window_of(address)].stores)
        throw Entangled{}; // another block may be storing there now
    for (Piece piece{byte_offset_of(address), 1};
         found.size() < bytes && memory->contains(piece.byte_offset, 1); ++piece.byte_offset) {
        const auto byte = static_cast<char>(memory->read(lane, piece));
        if (is_text && byte == '\0') break;
        found += byte;
    }
    return found;
}

} // namespace gridlens::cpu
