#include "core/cpu/mbarriers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gridlens::cpu {
namespace {

using Form = ptx::MbarrierRules::Form;

constexpr std::int64_t max_count = (1 << 20) - 1; ///< of arrivals, and of bytes
constexpr std::int64_t bulk_piece_bytes = 16;
/// A wait with a time limit gives up sooner, since the clock runs fast here.
constexpr int max_stuck_rounds = 1024;

/// What an arrival returns: its phase in the upper half, and the arrivals that were due before it.
std::uint64_t token_of(const PhaseState& phase) {
    return std::uint64_t{phase.completed} << 32 | static_cast<std::uint64_t>(phase.arrivals);
}

} // namespace

void Mbarriers::start_block() {
    if (!barriers_.empty()) barriers_.clear();
    made_ = 0;
    waiting_ = {};
    stuck_rounds_ = 0;
}

void Mbarriers::run(const Op& op, const Active& active) {
    Registers& registers = block_.registers;
    const Form form = op.mbarrier.form;
    active.lanes.for_each([&](Lane lane) {
        const std::uint64_t address = registers.get(op.sources[0], lane);
        if (form == Form::pending_count)
            return registers.set(op.results[0], lane, address & max_count);
        const auto number = static_cast<std::int64_t>(
            op.sources.size() > 1 ? registers.get(op.sources[1], lane) : 1);
        if (form == Form::init && block_.space_at(address) == Space::shared)
            barriers_[address] = {made_++};

        Barrier* barrier = barrier_at(lane, address);
        if (block_.onlooker != nullptr)
            block_.onlooker->at_phase(barrier != nullptr ? barrier->phase.completed : 0);
        const FaultDetail before = barrier != nullptr ? FaultDetail(barrier->phase) : FaultDetail();
        const auto result = barrier != nullptr ? apply(op, lane, *barrier, number) : std::nullopt;
        if (!result)
            block_.findings.faults.add({.kind = FindingKind::invalid_call,
                                        .actor = {block_.thread(lane), op.instruction},
                                        .byte_offset = number,
                                        .detail = before});
        if (form == Form::inval) barriers_.erase(address);
        // A wait on what is no barrier passes, since it has its finding already.
        if (!op.results.empty()) registers.set(op.results[0], lane, result.value_or(1));
    });
    if (form != Form::test_wait) stuck_rounds_ = 0;
    block_.ordering.tick();
}

Mbarriers::Barrier* Mbarriers::barrier_at(Lane lane, std::uint64_t address) {
    const auto found = barriers_.find(address);
    if (found == barriers_.end()) return nullptr;
    const std::string word = addresses_.peek(lane, address, sizeof ptx::live_mbarrier, false);
    return word.size() == sizeof ptx::live_mbarrier &&
                   std::memcmp(word.data(), &ptx::live_mbarrier, word.size()) == 0
               ? &found->second
               : nullptr;
}

/// A relaxed operation does with a fence beside it, which any of the kernel's is taken to be.
bool Mbarriers::orders(const Op& op) const {
    return !op.mbarrier.relaxed || block_.code.has_fences;
}

std::optional<std::uint64_t> Mbarriers::apply(const Op& op, Lane lane, Barrier& barrier,
                                              std::int64_t number) {
    const ptx::MbarrierRules& rules = op.mbarrier;
    if (rules.form == Form::test_wait) return has_passed(op, lane, barrier) ? 1 : 0;
    if (number > max_count) return std::nullopt;
    switch (rules.form) {
    case Form::init:
        barrier.expected = barrier.phase.arrivals = number;
        return number > 0 ? std::optional(0) : std::nullopt;
    case Form::arrive_drop: barrier.expected -= number; [[fallthrough]];
    case Form::arrive:
        if (orders(op)) block_.ordering.release(lane, barrier.gathered, barrier.last_seen);
        return arrive(lane, barrier, number);
    case Form::copies:
        barrier.of_this.has_copies = true;
        barrier.gathered |= block_.copies.hand_over(block_, lane);
        return rules.counts_as_arrival ? arrive(lane, barrier, 1) : 0;
    case Form::complete_tx:
        barrier.of_this.has_copies |= rules.bulk;
        if (rules.bulk)
            block_.ordering.bind_bulk_copy(lane, {barrier.number, barrier.phase.completed});
        barrier.phase.bytes -= number;
        end_phase_if_complete(barrier);
        return rules.bulk && number % bulk_piece_bytes != 0 ? std::nullopt : std::optional(0);
    case Form::expect_tx: {
        // With its copies still on their way, the last arrival would have ended the phase.
        const bool is_late =
            barrier.phase.arrivals == 0 && barrier.of_this.has_copies && barrier.phase.bytes < 0;
        barrier.phase.bytes += number;
        end_phase_if_complete(barrier);
        return is_late ? std::nullopt : std::optional(0);
    }
    default: return 0;
    }
}

std::optional<std::uint64_t> Mbarriers::arrive(Lane lane, Barrier& barrier, std::int64_t count) {
    if (count > barrier.phase.arrivals) return std::nullopt;
    // Until somebody has seen them land, the copies of the last phase may yet hold it open.
    const bool is_early = barrier.of_last.has_copies && !barrier.seen_to_end;
    const std::uint64_t token = token_of(barrier.phase);
    barrier.of_this.arrivals.push_back({block_.thread(lane), block_.ordering.now(), 0});
    barrier.phase.arrivals -= count;
    end_phase_if_complete(barrier);
    return is_early ? std::nullopt : std::optional(token);
}

void Mbarriers::end_phase_if_complete(Barrier& barrier) {
    if (barrier.phase.arrivals != 0 || barrier.phase.bytes != 0) return;
    barrier.gathered |= block_.ordering.clock_of({barrier.number, barrier.phase.completed});
    barrier.phase = {.arrivals = barrier.expected, .completed = barrier.phase.completed + 1};
    barrier.completed = barrier.gathered;
    barrier.of_last = std::exchange(barrier.of_this, {});
    barrier.tried = {};
    barrier.seen_to_end = false;
    ++block_.changes;
}

/// Whether, on a GPU, the last phase might not have ended yet when the lane first tests it.
bool Mbarriers::may_be_early(Lane lane, const Barrier& barrier) const {
    const Ordering& ordering = block_.ordering;
    if (barrier.tried.has(lane) || barrier.phase.completed == 0 ||
        ordering.knows({barrier.number, barrier.phase.completed - 1}, lane))
        return false;
    return barrier.of_last.has_copies ||
           std::ranges::any_of(barrier.of_last.arrivals, [&](const Access& arrival) {
               return !ordering.precedes(arrival, lane);
           });
}

/// A GPU tells phases apart only by their parity.
bool Mbarriers::has_passed(const Op& op, Lane lane, Barrier& barrier) {
    const std::uint64_t given = block_.registers.get(op.sources[1], lane);
    if ((op.mbarrier.by_parity ? given : given >> 32) % 2 != barrier.phase.completed % 2) {
        // A test that no loop repeats must not pass by luck.
        const bool fails = !block_.code.polls[op.instruction] && may_be_early(lane, barrier);
        barrier.tried.add(lane);
        block_.copies.note_wait(lane, op.instruction);
        if (fails) return false;
        barrier.seen_to_end = true;
        if (orders(op)) block_.ordering.acquire(lane, barrier.completed);
        return true;
    }
    // A barrier that lacks only bytes, or else is furthest behind, is likeliest to hold up the
    // rest.
    const auto rank = [](const PhaseState& phase) {
        return std::pair(phase.arrivals != 0, phase.completed);
    };
    if (waiting_.none() || rank(barrier.phase) < rank(std::get<PhaseState>(longest_wait_.detail)))
        longest_wait_ = {.kind = FindingKind::barrier_divergence,
                         .actor = {block_.thread(lane), op.instruction},
                         .detail = barrier.phase};
    waiting_.add(lane);
    block_.polled = true;
    return false;
}

bool Mbarriers::find_deadlock() {
    const LaneMask waiting = std::exchange(waiting_, {});
    if (waiting.none()) return false;
    for (const Group& group : block_.schedule.yielded)
        if (!(group.lanes - waiting).none()) stuck_rounds_ = 0;
    if (++stuck_rounds_ < max_stuck_rounds) return false;
    longest_wait_.count = waiting.count();
    block_.findings.faults.add(longest_wait_);
    return true;
}

} // namespace gridlens::cpu
