#include "core/cpu/barriers.hpp"

namespace gridlens::cpu {

void Barriers::start_block() {
    for_each_bit(in_use_, [&](std::size_t number) { barriers_[number] = {}; });
    in_use_ = 0;
    departed_ = 0;
    lowest_departed_ = {};
}

void Barriers::arrive(std::uint32_t pc, const Active& active) {
    const Op& op = block_.code.ops[pc];
    block_.schedule.parked.add(pc, active.lanes);
    if (!op.barrier.waits) block_.resume(active.lanes, [](const Op&, const LaneMask&) {});
    if (!op.barrier.counted && block_.registers.is_uniform(op.sources[0]))
        return join(op, active.lanes);
    for (std::size_t warp = 0; warp < max_warps; ++warp)
        if (const WarpMask lanes = active.lanes.warps[warp]; lanes != 0)
            join(op, LaneMask::in_warp(warp, lanes));
}

void Barriers::join(const Op& op, const LaneMask& lanes) {
    const Registers& registers = block_.registers;
    const std::size_t number = registers.get(op.sources[0], lanes.lowest()) % barriers_.size();
    Barrier& barrier = barriers_[number];
    in_use_ |= 1U << number;
    barrier.arrived |= lanes;
    if (op.barrier.waits) barrier.waiting |= lanes;
    if (op.barrier.counted)
        barrier.expected_warps = warps_for(registers.get(op.sources[1], lanes.lowest()));
    if (op.barrier.reduction != ptx::BarrierRules::Reduction::none)
        lanes.for_each([&](Lane lane) {
            ++barrier.voters;
            barrier.ayes += registers.get(op.sources.back(), lane) & 1;
        });
    open_if_complete(number);
}

void Barriers::depart(const Op& op, const LaneMask& lanes) {
    // A thread that ends in any other way has a finding of its own.
    if (op.kind == Op::Kind::exit) {
        departed_ += lanes.count();
        const ThreadId lowest = block_.thread(lanes.lowest());
        if (lowest < lowest_departed_.thread) lowest_departed_ = {lowest, op.instruction};
    }
    for_each_bit(in_use_, [&](std::size_t number) { open_if_complete(number); });
}

void Barriers::open_if_complete(std::size_t number) {
    Barrier& barrier = barriers_[number];
    if (barrier.expected_warps == 0) {
        if (!(block_.alive - barrier.arrived).none()) return;
        if (!barrier.waiting.none()) open_for_all(barrier);
        barrier = {};
        in_use_ &= ~(1U << number);
    } else if (count_warps(barrier)) {
        for (std::size_t warp = 0; warp < max_warps; ++warp)
            if (barrier.counted.warps[warp] != 0) block_.ordering.learn(warp, barrier.knowledge);
        let_go(barrier, barrier.counted);
        // Part of a warp may have come already for the next round.
        const bool is_idle = barrier.arrived.none();
        barrier = {.arrived = barrier.arrived,
                   .expected_warps = is_idle ? 0 : barrier.expected_warps,
                   .waiting = barrier.waiting - barrier.counted};
        if (is_idle) in_use_ &= ~(1U << number);
    }
}

void Barriers::open_for_all(const Barrier& barrier) {
    const Groups& parked = block_.schedule.parked;
    if (std::next(parked.begin()) != parked.end())
        block_.report_divergence({parked.begin(), parked.end()});
    if (departed_ != 0) {
        const Actor at_barrier = block_.actor_of(*parked.begin());
        block_.findings.add_early_exits(departed_, lowest_departed_, at_barrier);
        block_.missed_barrier = lowest_departed_;
        departed_ = 0;
    }
    block_.ordering.pass_barrier();
    let_go(barrier, barrier.waiting);
}

bool Barriers::count_warps(Barrier& barrier) {
    for (std::size_t warp = 0; warp < max_warps; ++warp) {
        WarpMask& arrived = barrier.arrived.warps[warp];
        if (arrived == 0 || (block_.alive.warps[warp] & ~arrived) != 0) continue;
        barrier.counted.warps[warp] |= arrived & barrier.waiting.warps[warp];
        arrived = 0;
        block_.ordering.arrive(warp, barrier.knowledge);
        if (++barrier.complete_warps == barrier.expected_warps) return true;
    }
    return false;
}

void Barriers::let_go(const Barrier& barrier, const LaneMask& lanes) {
    block_.resume(lanes, [&](const Op& op, const LaneMask& group) {
        using enum ptx::BarrierRules::Reduction;
        if (op.results.empty()) return;
        std::uint64_t answer = barrier.ayes;
        if (op.barrier.reduction == all) answer = barrier.ayes == barrier.voters ? 1 : 0;
        if (op.barrier.reduction == any) answer = barrier.ayes != 0 ? 1 : 0;
        block_.registers.assign_uniform(op.results[0], Active(group, block_.alive), answer);
    });
}

} // namespace gridlens::cpu
