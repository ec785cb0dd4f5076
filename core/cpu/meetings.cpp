#include "core/cpu/meetings.hpp"

namespace gridlens::cpu {

void Meetings::arrive(std::uint32_t pc, const Active& active) {
    const Op& op = block_.code.ops[pc];
    const Registers& registers = block_.registers;
    warps_.resize(warps_for(block_.attempt.lanes));
    active.lanes.for_each([&](Lane lane) {
        Warp& warp = warps_[lane / warp_size];
        const std::size_t own = lane % warp_size;
        warp.invited[own] =
            static_cast<WarpMask>(registers.get(op.sources.back(), lane)) | bit_of(lane);
        warp.purpose[own] = op.operation.collective;
        for (std::size_t source = 0; source + 1 < op.sources.size(); ++source)
            warp.meeting.sources[source][own] = registers.get(op.sources[source], lane);
    });
    waiting_ |= active.lanes;
    block_.schedule.parked.add(pc, active.lanes);
    hold_complete();
}

void Meetings::hold_complete() {
    if (waiting_.none()) return;
    LaneMask met;
    for (std::size_t warp = 0; warp < warps_.size(); ++warp) met.warps[warp] = hold_complete(warp);
    waiting_ = waiting_ - met;
    block_.resume(met, [&](const Op& op, const LaneMask& lanes) { deliver(op, lanes); });
}

WarpMask Meetings::hold_complete(std::size_t index) {
    Warp& warp = warps_[index];
    const WarpMask alive = block_.alive.warps[index];
    WarpMask met = 0;
    for (WarpMask left = waiting_.warps[index]; left != 0;) {
        const std::size_t host = lowest_bit(left);
        const WarpMask members = warp.invited[host] & alive;
        WarpMask present = 0;
        for_each_bit(members & left, [&](std::size_t lane) {
            if ((warp.invited[lane] & alive) == members && warp.purpose[lane] == warp.purpose[host])
                present |= bit_of(lane);
        });
        left &= ~present;
        if (present != members) continue;
        met |= members;
        warp.meeting.members = members;
        block_.ordering.share_seen(index, members);
        if (warp.purpose[host] != nullptr)
            warp.purpose[host](warp.meeting);
        else
            block_.ordering.pass_warp_barrier(index, members);
    }
    return met;
}

void Meetings::deliver(const Op& op, const LaneMask& lanes) {
    for (std::size_t result = 0; result < op.results.size(); ++result)
        lanes.for_each([&](Lane lane) {
            const Meeting& meeting = warps_[lane / warp_size].meeting;
            block_.registers.set(op.results[result], lane,
                                 meeting.results[result][lane % warp_size]);
        });
    const ptx::Program& program = block_.attempt.job.program;
    if (!program.code[op.instruction].is(Opcode::shfl)) return;
    lanes.for_each([&](Lane lane) {
        const Meeting& meeting = warps_[lane / warp_size].meeting;
        const std::uint8_t from = meeting.taken_from[lane % warp_size];
        if (block_.onlooker != nullptr)
            block_.onlooker->takes_from(lane / warp_size * warp_size + from);
        if ((meeting.took_junk & bit_of(lane)) == 0) return;
        block_.registers.set(op.results[0], lane, program.shuffle_junk);
        block_.findings.faults.add({.kind = FindingKind::uninitialized_read,
                                    .actor = {block_.thread(lane), op.instruction},
                                    .byte_offset = from});
    });
}

} // namespace gridlens::cpu
