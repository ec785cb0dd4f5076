#include "core/inspect/playback.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "core/inspect/indexing.hpp"
#include "core/inspect/pipeline.hpp"
#include "core/inspect/steps.hpp"

namespace gridlens::inspect {
namespace {

/// One component of one thread's access.
struct AccessPart {
    std::uint16_t thread = 0;
    std::string_view type;
    std::uint64_t bits = 0;
    std::int64_t bytes = 0;
};

/// Of the element that starts `byte` bytes into the part. Copies and `ldmatrix` move plain words,
/// so the array's own type counts, unless the access is of one real.
double value_in(const AccessPart& part, std::int64_t byte, const ptx::Region& array,
                std::int64_t element_bytes) {
    const bool one_element = part.bytes == element_bytes;
    if (one_element && std::ranges::count(real_types, part.type, &RealType::ptx) > 0)
        return number_in(part.type, part.bits);
    if (array.element_type && byte + element_bytes <= std::min<std::int64_t>(part.bytes, 8))
        return load_element(*array.element_type, std::as_bytes(std::span(&part.bits, 1)),
                            byte / element_bytes);
    return one_element && part.type[0] != 'b' ? number_in(part.type, part.bits)
                                              : std::numeric_limits<double>::quiet_NaN();
}

/// Where the loops begin that bulk copies were lowered to.
std::set<std::uint32_t> bulk_loop_tops(const ptx::Program& program) {
    std::set<std::uint32_t> tops;
    bool within = false;
    for (const ptx::Instruction& instruction : program.code) {
        within = within || (instruction.is(ptx::Opcode::st) && instruction.has("bulk"));
        if (instruction.is(ptx::Opcode::bra) && std::exchange(within, false))
            tops.insert(instruction.target);
    }
    return tops;
}

class Replay {
public:
    Replay(const ptx::Program& program, const Launch& launch, const BlockLog& log,
           const Moment& moment)
        : program_(program), launch_(launch), log_(log), moment_(moment) {
        const std::map<std::size_t, std::int64_t> row_bytes = indexed_row_bytes(program, log);
        for (std::size_t index = 0; index < program.regions.size(); ++index) {
            const ptx::Region& region = program.regions[index];
            if (region.space != Space::shared) continue;
            ArrayShape shape = shape_of(region, launch);
            if (const auto row = row_bytes.find(index); row != row_bytes.end())
                shape = with_rows_of(row->second, shape, region);
            const auto cells = static_cast<std::size_t>(shape.elements);
            frame_.tiles.push_back({region.name, index, shape, std::vector<TileCell>(cells)});
        }
    }

    Frame run(const Control& control) && {
        std::vector<bool> ran(static_cast<std::size_t>(launch_.block.count()));
        const auto follow = [&](std::size_t now, const Step& step) {
            now_ = now;
            const ptx::Instruction& instruction = program_.code[step.instruction];
            if (instruction.accesses_memory() && !is_private(program_, step) &&
                !instruction.has("mbarrier"))
                access(instruction, step);
            if (is_block_barrier(instruction)) ++phase_;
            if (now >= moment_.first_step)
                for (const std::uint16_t thread : step.threads) ran[thread] = true;
        };
        log_.for_each_step(follow, control, moment_.end_step);
        for (std::size_t thread = 0; thread < ran.size(); ++thread)
            if (ran[thread]) frame_.threads.push_back(static_cast<std::uint16_t>(thread));
        for (const CopiedPiece& piece : copied_pieces(program_, log_, moment_.end_step, control))
            if (piece.landed_step == CopiedPiece::never)
                mark(piece.address, piece.bytes, &TileCell::in_flight);
        for (const auto& [where, touch] : touches_) frame_.touches.push_back(touch);
        return std::move(frame_);
    }

private:
    enum class Kind : std::uint8_t { read, write, atomic };

    /// One access can cover several elements, as a word covers two halves.
    void for_each_place(std::uint64_t address, std::int64_t bytes, auto visit) const {
        for (std::int64_t byte = 0; byte < bytes;) {
            const Place place =
                place_of(program_, launch_, address + static_cast<std::uint64_t>(byte));
            visit(place, byte);
            byte += place.element_bytes;
        }
    }

    /// Null for a place in no tile.
    TileCell* cell_at(const Place& place) {
        if (place.space != Space::shared || place.fit != Place::Fit::inside) return nullptr;
        return &std::ranges::find(frame_.tiles, *place.region, &Tile::region)
                    ->cells[static_cast<std::size_t>(place.element)];
    }

    void mark(std::uint64_t address, std::int64_t bytes, bool TileCell::* state) {
        for_each_place(address, bytes, [&](const Place& place, std::int64_t) {
            if (TileCell* cell = cell_at(place)) cell->*state = true;
        });
    }

    void access(const ptx::Instruction& instruction, const Step& step) {
        Kind kind = Kind::atomic;
        if (instruction.is(ptx::Opcode::ld)) kind = Kind::read;
        if (instruction.is(ptx::Opcode::st)) kind = Kind::write;
        AccessPart part{.type = instruction.type(), .bytes = ptx::bits_of(instruction.type()) / 8};
        const auto part_bytes = static_cast<std::uint64_t>(part.bytes);
        const std::size_t parts = instruction.access_bytes() / part_bytes;

        for (std::size_t slot = 0; slot < step.threads.size(); ++slot)
            for (std::size_t number = 0; number < parts; ++number) {
                part.thread = step.threads[slot];
                part.bits = number < value_count(step) ? value_bits(step, number, slot) : 0;
                for_each_place(step.addresses[slot] + number * part_bytes, part.bytes,
                               [&](const Place& place, std::int64_t byte) {
                                   if (place.buffer) touch(place, kind);
                                   use_tile(place, kind, part, byte);
                               });
            }
        if (phase_ == moment_.phase)
            for (const std::uint64_t address : step.raced)
                mark(address, part.bytes, &TileCell::raced);
    }

    void touch(const Place& place, Kind kind) {
        const Touch first{*place.buffer, place.element};
        Touch& touch = touches_.try_emplace({first.buffer, first.element}, first).first->second;
        touch.written |= kind != Kind::read;
        touch.now = phase_ == moment_.phase;
        touch.latest = now_ >= moment_.first_step;
    }

    void use_tile(const Place& place, Kind kind, const AccessPart& part, std::int64_t byte) {
        TileCell* cell = cell_at(place);
        if (cell == nullptr) return;
        if (phase_ == moment_.phase) {
            cell->read_now |= kind != Kind::write;
            cell->written_now |= kind != Kind::read;
            cell->read_unfilled |= kind == Kind::read && !cell->filled;
        }
        // The log has what an atomic operation found, not what it left.
        cell->value = kind == Kind::atomic ? std::numeric_limits<double>::quiet_NaN()
                                           : value_in(part, byte, program_.regions[*place.region],
                                                      place.element_bytes);
        if (kind == Kind::read) return;
        cell->filled = true;
        cell->writer = static_cast<ThreadId>(log_.block * launch_.block.count() + part.thread);
    }

    const ptx::Program& program_;
    const Launch& launch_;
    const BlockLog& log_;
    const Moment& moment_;
    Frame frame_;
    std::map<std::pair<std::size_t, std::int64_t>, Touch> touches_;
    std::size_t now_ = 0;
    std::size_t phase_ = 0;
};

} // namespace

std::vector<Moment> moments_of(const ptx::Program& program, const BlockLog& log,
                               const Control& control) {
    constexpr std::size_t most_told_by_line = 1 << 17;
    std::vector<Moment> moments;
    ptx::Location line;
    std::optional<std::uint32_t> before;
    const std::set<std::uint32_t> bulk_loops = bulk_loop_tops(program);
    const auto follow = [&](std::size_t now, const Step& step) {
        const ptx::Instruction& instruction = program.code[step.instruction];
        const ptx::Location here = instruction.location;
        const bool barrier = is_block_barrier(instruction);
        const bool other_line =
            here.line != 0 && (here.line != line.line || here.file != line.file);
        const bool next_turn = std::exchange(before, step.instruction) >= step.instruction &&
                               !bulk_loops.contains(step.instruction);
        const bool by_line = barrier || moments.size() < most_told_by_line;
        if (moments.empty() || moments.back().ends_phase ||
            (by_line && (other_line || next_turn))) {
            const std::size_t phase =
                moments.empty() ? 0 : moments.back().phase + (moments.back().ends_phase ? 1 : 0);
            line = here.line != 0 ? here : program.declared;
            moments.push_back(
                {.where = program.source_line(line), .first_step = now, .phase = phase});
        } else if (other_line || next_turn) {
            moments.back().several_lines = true;
        }
        moments.back().end_step = now + 1;
        moments.back().ends_phase = barrier;
    };
    log.for_each_step(follow, control);
    if (!moments.empty()) moments.back().ends_phase = true;
    return moments;
}

Frame frame_after(const ptx::Program& program, const Launch& launch, const BlockLog& log,
                  const Moment& moment, const Control& control) {
    return Replay(program, launch, log, moment).run(control);
}

} // namespace gridlens::inspect
