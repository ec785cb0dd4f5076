#include "core/inspect/pipeline.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/base/text.hpp"
#include "core/inspect/place.hpp"
#include "core/inspect/steps.hpp"
#include "core/ptx/memory_order.hpp"

namespace gridlens::inspect {
namespace {

/// Follows each piece from its issue, through its group or its mbarrier, to its wait.
class CopyFollower {
public:
    void follow(const ptx::Instruction& instruction, const Step& step, std::size_t now) {
        const bool issues = instruction.is(ptx::Opcode::st) && instruction.has("pending");
        if (!issues && !instruction.is(ptx::Opcode::copies, ptx::Opcode::mbarrier)) return;
        const std::optional<ptx::MbarrierRules> rules = ptx::rules_of_mbarrier(instruction);
        for (std::size_t slot = 0; slot < step.threads.size(); ++slot) {
            Copier& copier = copiers_[step.threads[slot]];
            if (issues)
                issue(copier, instruction, {step.addresses[slot], instruction.access_bytes(), now});
            else if (rules)
                use_mbarrier(copier, *rules, step, slot, now);
            else if (instruction.has("commit"))
                close(copier.open, {0, copier.groups++});
            else if (instruction.has("wait"))
                land(copier.awaited,
                     copier.groups - static_cast<std::int64_t>(
                                         std::get<ptx::Immediate>(instruction.sources[0]).bits),
                     now);
        }
    }

    std::vector<CopiedPiece> finish() && {
        std::map<BatchName, std::size_t> numbers;
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece)
            pieces_[piece].batch = numbers.try_emplace(names_[piece], numbers.size()).first->second;
        return std::move(pieces_);
    }

private:
    /// An mbarrier's address and its phase, or zero and a group's number.
    using BatchName = std::pair<std::uint64_t, std::int64_t>;
    /// Pieces by their group or phase.
    using Awaited = std::multimap<std::int64_t, std::size_t>;

    struct Copier {
        std::vector<std::size_t> open, open_bulk; ///< pieces that are in no batch yet
        Awaited awaited;
        std::int64_t groups = 0;
    };

    void issue(Copier& copier, const ptx::Instruction& store, const CopiedPiece& piece) {
        const bool bulk = store.has("bulk");
        (bulk ? copier.open_bulk : copier.open).push_back(pieces_.size());
        if (!bulk) copier.awaited.emplace(copier.groups, pieces_.size());
        pieces_.push_back(piece);
        names_.emplace_back(0, copier.groups);
    }

    void close(std::vector<std::size_t>& open, const BatchName& name) {
        for (const std::size_t piece : std::exchange(open, {})) names_[piece] = name;
    }

    void land(Awaited& awaited, std::int64_t before, std::size_t now) {
        for (auto next = awaited.begin(); next != awaited.end() && next->first < before;
             next = awaited.erase(next))
            pieces_[next->second].landed_step = std::min(pieces_[next->second].landed_step, now);
    }

    void use_mbarrier(Copier& copier, const ptx::MbarrierRules& rules, const Step& step,
                      std::size_t slot, std::size_t now) {
        using Form = ptx::MbarrierRules::Form;
        if (rules.form != Form::test_wait && rules.form != Form::copies && !rules.bulk) return;
        const BatchName name{step.addresses[slot], step.phases[slot]};
        Awaited& awaited = at_mbarriers_[name.first];
        if (rules.form == Form::test_wait) {
            if (value_count(step) > 0 && value_bits(step, 0, slot) != 0)
                land(awaited, name.second, now);
            return;
        }
        std::vector<std::size_t>& open = rules.bulk ? copier.open_bulk : copier.open;
        for (const std::size_t piece : open) awaited.emplace(name.second, piece);
        close(open, name);
    }

    std::vector<CopiedPiece> pieces_;
    std::vector<BatchName> names_; ///< by piece
    std::map<std::uint16_t, Copier> copiers_;
    std::map<std::uint64_t, Awaited> at_mbarriers_;
};

/// From `first` up to, but not including, `end`.
struct StepRange {
    std::size_t first = CopiedPiece::never, end = 0;

    void include(std::size_t step) { *this = {std::min(first, step), std::max(end, step + 1)}; }
    [[nodiscard]] bool empty() const { return end == 0; }
    [[nodiscard]] bool contains(std::size_t step) const { return first <= step && step < end; }
};

struct Batch {
    StepRange flight, reads, races;
    std::size_t overwritten_step = CopiedPiece::never;
    std::optional<std::size_t> successor_of;       ///< an earlier batch that lay in its memory
    std::map<std::uint32_t, std::uint64_t> starts; ///< its lowest address in each window

    [[nodiscard]] StageState state_at(std::size_t step) const {
        if (races.contains(step)) return StageState::raced;
        if (reads.contains(step)) return StageState::being_read;
        if (step >= overwritten_step) return StageState::empty;
        if (flight.contains(step)) return StageState::in_flight;
        return reads.empty() || step < reads.first ? StageState::ready : StageState::empty;
    }
};

class BatchFollower {
public:
    explicit BatchFollower(const ptx::Program& program) : program_(program) {}

    void add(const CopiedPiece& piece) {
        if (piece.batch == batches_.size()) batches_.emplace_back();
        Batch& batch = batches_[piece.batch];
        batch.flight = {std::min(batch.flight.first, piece.issued_step),
                        std::max(batch.flight.end, piece.landed_step)};
        auto& start =
            batch.starts.try_emplace(window_of(piece.address), piece.address).first->second;
        start = std::min(start, piece.address);
        for (std::uint64_t byte = 0; byte < piece.bytes; byte += smallest_piece_bytes) {
            Holder& holder =
                holders_.try_emplace((piece.address + byte) / smallest_piece_bytes, piece.batch)
                    .first->second;
            if (holder.batch < piece.batch) {
                batch.successor_of = batch.successor_of.value_or(holder.batch);
                std::size_t& overwritten = batches_[holder.batch].overwritten_step;
                overwritten = std::min(overwritten, piece.issued_step);
            }
            holder = {piece.batch};
        }
    }

    /// After the pieces that it issued have been added.
    void follow(const Step& step, std::size_t now) {
        const ptx::Instruction& instruction = program_.code[step.instruction];
        if (!instruction.accesses_memory()) return;
        for (const std::uint64_t address : step.raced)
            if (const Holder* holder = holder_at(address))
                batches_[holder->batch].races.include(now);
        if (instruction.has("pending")) return;
        for (const std::uint64_t address : step.addresses)
            if (Holder* holder = holder_at(address); holder && instruction.is(ptx::Opcode::ld))
                batches_[holder->batch].reads.include(now);
            else if (holder != nullptr)
                holder->intact = false;
    }

    std::vector<Batch> finish() && { return std::move(batches_); }

private:
    static constexpr std::uint64_t smallest_piece_bytes = 4;

    struct Holder {
        std::size_t batch = 0;
        bool intact = true; ///< kernels use a pipeline's memory again, as for their results
    };

    Holder* holder_at(std::uint64_t address) {
        if (!shared_region_at(program_, address)) return nullptr;
        const auto found = holders_.find(address / smallest_piece_bytes);
        return found != holders_.end() && found->second.intact ? &found->second : nullptr;
    }

    const ptx::Program& program_;
    std::vector<Batch> batches_;
    std::unordered_map<std::uint64_t, Holder> holders_; ///< by address / smallest_piece_bytes
};

std::vector<Batch> batches_of(const ptx::Program& program, const BlockLog& log) {
    const std::vector<CopiedPiece> pieces = copied_pieces(program, log, log.steps.size());
    if (pieces.empty()) return {};
    BatchFollower follower(program);
    auto piece = pieces.begin();
    for (std::size_t now = 0; now < log.steps.size(); ++now) {
        for (; piece != pieces.end() && piece->issued_step == now; ++piece) follower.add(*piece);
        follower.follow(log.steps[now], now);
    }
    return std::move(follower).finish();
}

/// The steps from which some batch may be in another state, each with the step that causes that.
std::map<std::size_t, std::size_t> changes_in(const std::vector<Batch>& batches) {
    std::map<std::size_t, std::size_t> changes;
    for (const Batch& batch : batches) {
        changes[batch.flight.first] = batch.flight.first;
        changes[batch.flight.end] = batch.flight.end;
        for (const StepRange& range : {batch.reads, batch.races}) {
            if (range.empty()) continue;
            changes[range.first] = range.first;
            changes.try_emplace(range.end, range.end - 1);
        }
    }
    changes.erase(CopiedPiece::never);
    changes.try_emplace(0, 0);
    return changes;
}

} // namespace

std::vector<CopiedPiece> copied_pieces(const ptx::Program& program, const BlockLog& log,
                                       std::size_t steps, const Control& control) {
    if (std::ranges::none_of(program.code,
                             [](const ptx::Instruction& one) { return one.has("pending"); }))
        return {};
    CopyFollower follower;
    log.for_each_step(
        [&](std::size_t now, const Step& step) {
            follower.follow(program.code[step.instruction], step, now);
        },
        control, steps);
    return std::move(follower).finish();
}

Pipeline pipeline_of(const ptx::Program& program, const Launch& launch, const BlockLog& log) {
    const std::vector<Batch> batches = batches_of(program, log);
    if (batches.empty()) return {};
    Pipeline pipeline;
    std::vector<std::size_t> stage_of;
    for (const Batch& batch : batches) {
        stage_of.push_back(batch.successor_of ? stage_of[*batch.successor_of]
                                              : pipeline.stages.size());
        if (batch.successor_of) continue;
        std::vector<std::string> starts;
        for (const auto& [window, address] : batch.starts)
            starts.push_back(to_string(program, launch, place_of(program, launch, address)));
        pipeline.stages.push_back(joined(starts, ", "));
    }

    for (const auto& [step, cause] : changes_in(batches)) {
        std::vector<Pipeline::Stage> stages(pipeline.stages.size());
        for (std::size_t number = 0; number < batches.size(); ++number) {
            if (batches[number].flight.first > step) break;
            const StageState state = batches[number].state_at(step);
            Pipeline::Stage& stage = stages[stage_of[number]];
            if (state > stage.state) stage = {state, number};
        }
        if (!pipeline.periods.empty() && pipeline.periods.back().stages == stages) continue;
        const ptx::Location where = program.code[log.steps[cause].instruction].location;
        pipeline.periods.push_back({line_in_kernel(program, where), std::move(stages)});
    }
    return pipeline;
}

} // namespace gridlens::inspect
