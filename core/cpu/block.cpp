#include "core/cpu/block.hpp"

#include <algorithm>
#include <utility>

#include "core/engine/printf.hpp"

namespace gridlens::cpu {
namespace {

constexpr std::size_t max_text_bytes = 1 << 16;

} // namespace

Block::Block(Attempt& attempt, std::size_t worker, Onlooker* onlooker)
    : state_(attempt, worker, onlooker), addresses_(state_), barriers_(state_), meetings_(state_),
      mbarriers_(state_, addresses_), warp_wide_(state_), memo_(state_.code),
      own_turns_(attempt.lanes) {}

void Block::start(std::int64_t index) {
    Attempt& attempt = state_.attempt;
    attempt.job.control.throw_if_stopped();
    attempt.start_variables(index);
    state_.records = attempt.threads->idle();
    state_.findings.profile.guards.resize(attempt.job.program.code.size());
    state_.index = index;
    state_.first_thread = static_cast<ThreadId>(static_cast<std::size_t>(index) * attempt.lanes);
    state_.alive = LaneMask::first(attempt.lanes);
    state_.missed_barrier.reset();
    state_.polled = false;
    state_.registers.start_block(index);
    state_.ordering.start_block(state_.first_thread);
    state_.schedule.ready.add(0, state_.alive);
    state_.copies.start_block();
    addresses_.start_block();
    barriers_.start_block();
    meetings_.start_block();
    mbarriers_.start_block();
    warp_wide_.start_block();
    if (most_own_turns_ != 0) std::ranges::fill(own_turns_, 0);
    clock_ = common_turns_ = most_own_turns_ = 0;
}

Block::Outcome Block::run(std::uint64_t patience) {
    Schedule& schedule = state_.schedule;
    state_.repeats.forget(); // other blocks may have run meanwhile
    std::uint64_t idle_rounds = 0;
    for (std::uint64_t changes = state_.changes;;) {
        while (!schedule.ready.empty()) {
            if (advance(schedule.ready.take_lowest())) continue;
            stop();
            return Outcome::cut_short;
        }
        if (schedule.yielded.empty()) break;
        if (mbarriers_.find_deadlock()) {
            stop();
            return Outcome::cut_short;
        }
        std::swap(schedule.ready, schedule.yielded);
        idle_rounds = changes == state_.changes ? idle_rounds + 1 : 0;
        changes = state_.changes;
        if (idle_rounds > patience) return Outcome::waiting;
    }
    const bool deadlocked = !schedule.parked.empty();
    if (deadlocked) state_.report_divergence({schedule.parked.begin(), schedule.parked.end()});
    stop();
    return deadlocked ? Outcome::cut_short : Outcome::finished;
}

void Block::stop() {
    state_.repeats.forget();
    addresses_.end_block();
    record_variables(state_.alive);
    state_.attempt.threads->set(state_.index, state_.records);
}

bool Block::advance(const Group& group) {
    Schedule& schedule = state_.schedule;
    const Active active(group.lanes, state_.alive);
    const Op* const ops = state_.code.ops.data();
    const std::uint32_t next_group_pc = schedule.ready.lowest_pc();
    std::uint32_t pc = group.pc;
    Profile& profile = state_.findings.profile;
    // Few threads take nearly as long over an op as a warp or two do.
    const std::uint64_t width = active.end - active.first + 2 * warp_size;
    while (pc < next_group_pc) {
        const Op& op = ops[pc];
        profile.steps += width;
        if (op.guard) {
            const Registers& registers = state_.registers;
            bool holds = registers.first(*op.guard) != 0;
            if (!registers.is_uniform(*op.guard)) {
                const LaneMask set = registers.where(*op.guard, active);
                holds = !set.none();
                if (holds && set != active.lanes) {
                    profile.guards[op.instruction] = Profile::held | Profile::failed;
                    return advance_guarded(pc, active, op.guard_negated ? active.lanes - set : set);
                }
            }
            profile.guards[op.instruction] |=
                holds == op.guard_negated ? Profile::failed : Profile::held;
            if (holds == op.guard_negated) {
                ++pc;
                continue;
            }
        }
        if (!op.ends_straight_run()) {
            execute(op, active);
            ++pc;
        } else if (op.kind != Op::Kind::branch) {
            leave_run(pc, active);
            return true;
        } else if (op.target > pc || !state_.polled) {
            show_step(op, active.lanes);
            if (op.target <= pc && !count_turn(op, active)) return false;
            pc = op.target;
        } else {
            return branch(pc, active);
        }
    }
    schedule.ready.add(pc, active.lanes);
    return true;
}

/// The op at `pc` is for only some of the group. If it does not part them, they go on before any
/// other group does, since their temporaries are live.
bool Block::advance_guarded(std::uint32_t pc, const Active& active, const LaneMask& chosen) {
    const Op& op = state_.code.ops[pc];
    const Active some(chosen, state_.alive);
    if (!op.ends_straight_run()) {
        execute(op, some);
        state_.schedule.ready.add(pc + 1, active.lanes);
        return true;
    }
    state_.schedule.ready.add(pc + 1, active.lanes - chosen);
    if (op.kind == Op::Kind::branch) return branch(pc, some);
    leave_run(pc, some);
    return true;
}

bool Block::branch(std::uint32_t pc, const Active& active) {
    const Op& op = state_.code.ops[pc];
    show_step(op, active.lanes);
    const bool loops = op.target <= pc;
    if (loops && !count_turn(op, active)) return false;
    Schedule& schedule = state_.schedule;
    const bool yields = loops && std::exchange(state_.polled, false);
    (yields ? schedule.yielded : schedule.ready).add(op.target, active.lanes);
    return true;
}

bool Block::count_turn(const Op& op, const Active& active) {
    const Attempt& attempt = state_.attempt;
    attempt.job.control.throw_if_stopped();
    if (attempt.abandoned || (state_.onlooker != nullptr && state_.onlooker->has_seen_enough()))
        return false;
    if (active.everyone)
        common_turns_ += op.turns;
    else
        active.lanes.for_each([&](Lane lane) {
            most_own_turns_ = std::max(most_own_turns_, own_turns_[lane] += op.turns);
        });
    if (common_turns_ + most_own_turns_ <= attempt.job.step_budget) return true;

    bool in_time = true;
    active.lanes.for_each([&](Lane lane) {
        if (common_turns_ + own_turns_[lane] <= attempt.job.step_budget) return;
        state_.findings.faults.add({FindingKind::timeout, {state_.thread(lane), op.instruction}});
        in_time = false;
    });
    return in_time;
}

void Block::leave_run(std::uint32_t pc, const Active& active) {
    const Op& op = state_.code.ops[pc];
    if (op.kind == Op::Kind::barrier) return barriers_.arrive(pc, active);
    if (op.kind == Op::Kind::collective) return meetings_.arrive(pc, active);
    if (op.kind == Op::Kind::warp_wide) {
        warp_wide_.arrive(pc, active);
        return settle_warps();
    }
    if (op.kind == Op::Kind::give_up) {
        const ptx::Program& program = state_.attempt.job.program;
        throw ptx::reason_to_give_up(program, program.code[op.instruction]);
    }
    if (op.kind == Op::Kind::assertion)
        active.lanes.for_each([&](Lane lane) {
            const std::uint64_t condition =
                op.sources.empty() ? 0 : state_.registers.get(op.sources[0], lane);
            state_.findings.faults.add(
                {FindingKind::assertion, {state_.thread(lane), op.instruction}},
                addresses_.peek(lane, condition, max_text_bytes, true));
        });
    show_step(op, active.lanes);
    retire(op, active.lanes);
}

void Block::retire(const Op& op, const LaneMask& lanes) {
    record_variables(lanes);
    state_.alive = state_.alive - lanes;
    meetings_.hold_complete();
    barriers_.depart(op, lanes);
    settle_warps();
}

void Block::settle_warps() {
    for (const Group& group : warp_wide_.settle()) retire(state_.code.ops[group.pc], group.lanes);
}

void Block::record_variables(const LaneMask& lanes) const {
    if (state_.code.holders.empty()) return;
    lanes.for_each([&](Lane lane) {
        if (state_.records[lane].stores == 0) state_.record_variables(lane);
    });
}

inline void Block::show_step(const Op& op, const LaneMask& lanes) const {
    if (state_.onlooker == nullptr) return;
    state_.onlooker->begin_step(op, lanes, state_.registers);
    state_.onlooker->end_step(op, state_.registers);
}

inline void Block::execute(const Op& op, const Active& active) {
    Registers& registers = state_.registers;
    if (state_.onlooker != nullptr) state_.onlooker->begin_step(op, active.lanes, registers);
    if (op.kind == Op::Kind::compute)
        compute(op, active);
    else
        act(op, active);
    if (state_.onlooker != nullptr) state_.onlooker->end_step(op, registers);
}

void Block::act(const Op& op, const Active& active) {
    Registers& registers = state_.registers;
    switch (op.kind) {
    case Op::Kind::fence: state_.ordering.fence(active.lanes, op.memory.scope); break;
    case Op::Kind::commit: state_.copies.commit(active.lanes); break;
    case Op::Kind::await: state_.copies.await(state_, op, active.lanes); break;
    case Op::Kind::copy_size: check_copy_sizes(state_, op, active.lanes); break;
    case Op::Kind::mbarrier: mbarriers_.run(op, active); break;
    case Op::Kind::sleep: state_.polled = true; break;
    // Time passes quickly, so that a loop that waits for the clock ends within its budget.
    case Op::Kind::clock: registers.assign_uniform(op.results[0], active, clock_ += 100'000); break;
    case Op::Kind::active_mask:
        active.lanes.for_each([&](Lane lane) {
            registers.set(op.results[0], lane, active.lanes.warps[lane / warp_size]);
        });
        break;
    case Op::Kind::print: print(op, active); break;
    default: addresses_.access(op, active);
    }
}

inline void Block::compute(const Op& op, const Active& active) {
    Registers& registers = state_.registers;
    Operation::Operands sources;
    std::uint64_t* source = sources.data();
    for (const Slot slot : op.sources) {
        if (!registers.is_uniform(slot)) return compute_lanes(op, active);
        *source++ = registers.first(slot);
    }
    Operation::Operands results{};
    op.operation.scalar(sources.data(), results.data(), op.operation.mode);
    const std::uint64_t* result = results.data();
    for (const Slot slot : op.results) registers.assign_uniform(slot, active, *result++);
}

void Block::compute_lanes(const Op& op, const Active& active) {
    using enum IndexMemo::Recall;
    Registers& registers = state_.registers;
    const Operation& operation = op.operation;
    const auto recall = op.growth == Growth::none ? unknown : memo_.recall(op, active, registers);
    if (recall == done) return;
    if (operation.lanes != nullptr) {
        std::array<const void*, 3> arrays{};
        for (std::size_t index = 0; index < op.sources.size(); ++index)
            arrays[index] = registers.lanes(op.sources[index], active.first);
        registers.assign(op.results[0], active, [&](std::byte* array) {
            operation.lanes(array, arrays[0], arrays[1], arrays[2], active.end - active.first);
        });
    } else {
        Operation::Operands sources{};
        Operation::Operands results{};
        active.lanes.for_each([&](Lane lane) {
            for (std::size_t index = 0; index < op.sources.size(); ++index)
                sources[index] = registers.get(op.sources[index], lane);
            operation.scalar(sources.data(), results.data(), operation.mode);
            for (std::size_t index = 0; index < op.results.size(); ++index)
                registers.set(op.results[index], lane, results[index]);
        });
    }
    if (recall == worth_learning) memo_.learn(op, registers);
}

void Block::print(const Op& op, const Active& active) {
    Registers& registers = state_.registers;
    active.lanes.for_each([&](Lane lane) {
        Findings& findings = state_.findings;
        // Once the output is full, an endless loop that prints need not be slow as well.
        if (findings.printed_truncated && state_.thread(lane) >= findings.printed.rbegin()->first &&
            !op.result_is_read)
            return;
        const auto text_at = [&](std::uint64_t address) {
            return addresses_.peek(lane, address, max_text_bytes, true);
        };
        const std::string arguments = addresses_.peek(lane, registers.get(op.sources[1], lane),
                                                      max_printf_argument_bytes, false);
        const Printed printed = format_printf(text_at(registers.get(op.sources[0], lane)),
                                              std::as_bytes(std::span(arguments)), text_at);
        findings.print(state_.thread(lane), printed.text);
        for (const Slot result : op.results)
            registers.set(result, lane, static_cast<std::uint64_t>(printed.arguments));
    });
}

} // namespace gridlens::cpu
