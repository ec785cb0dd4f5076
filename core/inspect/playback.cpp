#include "core/inspect/playback.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <utility>

#include "core/inspect/steps.hpp"
#include "core/inspect/traffic.hpp"
#include "core/ptx/memory_order.hpp"

namespace gridlens::inspect {
namespace {

/// Finds the races on shared memory within one phase, where no barrier of the block orders
/// anything.
class PhaseRaces {
public:
    enum class Kind : std::uint8_t { read, write, atomic };

    struct Use {
        std::uint16_t thread = 0;
        std::size_t step = 0;
        std::uint64_t first_byte = 0;
        std::uint64_t end_byte = 0;
        std::uint64_t bits = 0;
    };

    /// What has been done to one cell, by Kind.
    using History = std::array<std::vector<Use>, 3>;

    explicit PhaseRaces(std::int64_t threads) : orderings_(static_cast<std::size_t>(threads)) {}

    void note_ordering(const ptx::Instruction& instruction, const Step& step, std::size_t now) {
        const ptx::AccessRules rules =
            instruction.accesses_memory()
                ? ptx::rules_of_access(instruction, !instruction.results.empty())
                : ptx::AccessRules{};
        const bool meets = instruction.is_barrier();
        const bool releases = rules.releases || instruction.is_fence();
        for (const std::uint16_t thread : step.threads) {
            if (meets) orderings_[thread].met_warp = now;
            if (releases) orderings_[thread].released = now;
            if (rules.acquires) orderings_[thread].acquired = now;
        }
    }

    /// Adds a use to the cell's history, and says whether it races with any before it.
    bool races(History& history, Kind kind, const Use& use) const {
        for (const Kind other : {Kind::read, Kind::write, Kind::atomic}) {
            if (other == kind && kind != Kind::write) continue;
            for (const Use& earlier : history[static_cast<std::size_t>(other)])
                if (!ordered(earlier, use)) return true;
        }
        std::vector<Use>& alike = history[static_cast<std::size_t>(kind)];
        const bool again = !alike.empty() && alike.back().thread == use.thread &&
                           alike.back().first_byte == use.first_byte;
        (again ? alike.back() : alike.emplace_back()) = use;
        return false;
    }

private:
    /// The last step at which a thread did each.
    struct Ordering {
        std::size_t met_warp = 0;
        std::size_t released = 0;
        std::size_t acquired = 0;
    };

    [[nodiscard]] bool ordered(const Use& earlier, const Use& later) const {
        if (earlier.thread == later.thread) return true;
        if (earlier.end_byte <= later.first_byte || later.end_byte <= earlier.first_byte)
            return true;
        const Ordering& first = orderings_[earlier.thread];
        const Ordering& second = orderings_[later.thread];
        if (first.released > earlier.step && second.acquired > earlier.step) return true;
        if (earlier.thread / warp_lanes != later.thread / warp_lanes) return false;
        if (earlier.step == later.step) return earlier.bits == later.bits;
        return std::min(first.met_warp, second.met_warp) > earlier.step;
    }

    std::vector<Ordering> orderings_;
};

class Replay {
public:
    Replay(const ptx::Program& program, const Launch& launch, const BlockLog& log,
           const Moment& moment)
        : program_(program), launch_(launch), log_(log), moment_(moment),
          races_(launch.block.count()) {
        for (std::size_t index = 0; index < program.regions.size(); ++index) {
            const ptx::Region& region = program.regions[index];
            if (region.space != Space::shared) continue;
            const ArrayShape shape = shape_of(region, launch);
            const auto cells = static_cast<std::size_t>(shape.elements);
            frame_.tiles.push_back({region.name, index, shape, std::vector<TileCell>(cells)});
            histories_.emplace_back(cells);
        }
    }

    Frame run() && {
        std::vector<bool> ran(static_cast<std::size_t>(launch_.block.count()));
        for (now_ = 0; now_ < moment_.end_step; ++now_) {
            const Step& step = log_.steps[now_];
            const ptx::Instruction& instruction = program_.code[step.instruction];
            if (instruction.accesses_memory()) access(instruction, step);
            races_.note_ordering(instruction, step, now_);
            if (is_block_barrier(instruction)) ++phase_;
            if (now_ >= moment_.first_step)
                for (const std::uint16_t thread : step.threads) ran[thread] = true;
        }
        for (std::size_t thread = 0; thread < ran.size(); ++thread)
            if (ran[thread]) frame_.threads.push_back(static_cast<std::uint16_t>(thread));
        for (const auto& [where, touch] : touches_) frame_.touches.push_back(touch);
        return std::move(frame_);
    }

private:
    using Kind = PhaseRaces::Kind;

    void access(const ptx::Instruction& instruction, const Step& step) {
        Kind kind = Kind::atomic;
        if (instruction.is(ptx::Opcode::ld)) kind = Kind::read;
        if (instruction.is(ptx::Opcode::st)) kind = Kind::write;
        const std::string_view type = instruction.type();
        const std::uint64_t part_bytes = static_cast<std::uint64_t>(ptx::bits_of(type)) / 8;
        const std::size_t parts = instruction.access_bytes() / part_bytes;

        for (std::size_t slot = 0; slot < step.threads.size(); ++slot) {
            for (std::size_t part = 0; part < parts; ++part) {
                const std::uint64_t address = step.addresses[slot] + part * part_bytes;
                const std::uint64_t bits =
                    part < value_count(step) ? value_bits(step, part, slot) : 0;
                const PhaseRaces::Use use{step.threads[slot], now_, address, address + part_bytes,
                                          bits};
                // One part can cover several elements, where an array is used as another type.
                for (std::uint64_t byte = address; byte - address < part_bytes;) {
                    const Place place = place_of(program_, launch_, byte);
                    if (place.buffer) touch(place, kind);
                    if (place.space == Space::shared && place.fit == Place::Fit::inside)
                        use_tile(place, kind, use, type);
                    byte += static_cast<std::uint64_t>(place.element_bytes);
                }
            }
        }
    }

    void touch(const Place& place, Kind kind) {
        const Touch first{*place.buffer, place.element};
        Touch& touch = touches_.try_emplace({first.buffer, first.element}, first).first->second;
        touch.written |= kind != Kind::read;
        touch.now = phase_ == moment_.phase;
        touch.latest = now_ >= moment_.first_step;
    }

    void use_tile(const Place& place, Kind kind, const PhaseRaces::Use& use,
                  std::string_view type) {
        const auto tile = std::ranges::find(frame_.tiles, *place.region, &Tile::region);
        const auto element = static_cast<std::size_t>(place.element);
        TileCell& cell = tile->cells[element];
        if (phase_ == moment_.phase) {
            auto& history =
                histories_[static_cast<std::size_t>(tile - frame_.tiles.begin())][element];
            cell.raced = cell.raced || races_.races(history, kind, use);
            cell.read_now |= kind != Kind::write;
            cell.written_now |= kind != Kind::read;
            cell.read_unfilled |= kind == Kind::read && !cell.filled;
        }
        // The log has what an atomic operation found, not what it left.
        cell.value = kind == Kind::atomic ? std::numeric_limits<double>::quiet_NaN()
                                          : number_in(type, use.bits);
        if (kind == Kind::read) return;
        cell.filled = true;
        cell.writer = static_cast<ThreadId>(log_.block * launch_.block.count() + use.thread);
    }

    const ptx::Program& program_;
    const Launch& launch_;
    const BlockLog& log_;
    const Moment& moment_;
    Frame frame_;
    PhaseRaces races_;
    std::vector<std::vector<PhaseRaces::History>> histories_; ///< by tile and element
    std::map<std::pair<std::size_t, std::int64_t>, Touch> touches_;
    std::size_t now_ = 0;
    std::size_t phase_ = 0;
};

} // namespace

std::vector<Moment> moments_of(const ptx::Program& program, const BlockLog& log) {
    std::vector<Moment> moments;
    ptx::Location line;
    for (std::size_t now = 0; now < log.steps.size(); ++now) {
        const ptx::Instruction& instruction = program.code[log.steps[now].instruction];
        const ptx::Location here = instruction.location;
        const bool barrier = is_block_barrier(instruction);
        const bool other_line =
            here.line != 0 && (here.line != line.line || here.file != line.file);
        const bool next_turn =
            now > 0 && log.steps[now].instruction <= log.steps[now - 1].instruction;
        if (moments.empty() || moments.back().ends_phase || other_line || next_turn) {
            const std::size_t phase =
                moments.empty() ? 0 : moments.back().phase + (moments.back().ends_phase ? 1 : 0);
            line = here.line != 0 ? here : program.declared;
            moments.push_back(
                {.where = program.source_line(line), .first_step = now, .phase = phase});
        }
        moments.back().end_step = now + 1;
        moments.back().ends_phase = barrier;
    }
    if (!moments.empty()) moments.back().ends_phase = true;
    return moments;
}

Frame frame_after(const ptx::Program& program, const Launch& launch, const BlockLog& log,
                  const Moment& moment) {
    return Replay(program, launch, log, moment).run();
}

} // namespace gridlens::inspect
