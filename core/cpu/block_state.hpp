// The state of one running block, which the parts of the interpreter share.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/cpu/attempt.hpp"
#include "core/cpu/copies.hpp"
#include "core/cpu/faults.hpp"
#include "core/cpu/onlooker.hpp"
#include "core/cpu/registers.hpp"
#include "core/cpu/repeats.hpp"
#include "core/cpu/schedule.hpp"

namespace gridlens::cpu {

/// What blocks add to a trace besides arrays. Merging gives the same whichever worker ran which.
struct Findings {
    FaultLog faults;
    std::uint64_t early_exits = 0;
    Actor early_exit;     ///< the lowest of them
    Actor missed_barrier; ///< a thread at the barrier that it missed
    std::map<ThreadId, std::string> printed;
    std::size_t printed_bytes = 0;
    bool printed_truncated = false;
    Profile profile;

    void add_early_exits(std::uint64_t threads, const Actor& lowest, const Actor& barrier);
    /// Past max_printed_bytes the output of the highest threads is dropped.
    void print(ThreadId thread, std::string_view text);
    void take(Findings& other);
};

struct BlockState {
    BlockState(Attempt& run, std::size_t worker_index, Onlooker* watching)
        : attempt(run), code(run.job.code), worker(worker_index), onlooker(watching),
          registers(code, run.job.launch), ordering(run.flags, run.lanes),
          repeats([this](std::uint32_t window, const Repeats::Access& store) {
              attempt.memories[window]->count_repeats(store, records);
          }) {}
    BlockState(const BlockState&) = delete;
    BlockState& operator=(const BlockState&) = delete;

    [[nodiscard]] ThreadId thread(Lane lane) const {
        return first_thread + static_cast<ThreadId>(lane);
    }

    /// Space::none for a wild pointer.
    [[nodiscard]] Space space_at(std::uint64_t address) const;

    /// The lowest thread of a group, at the group's op.
    [[nodiscard]] Actor actor_of(const Group& group) const {
        return {thread(group.lanes.lowest()), code.ops[group.pc].instruction};
    }

    void record_variables(Lane lane) const {
        for (std::size_t variable = 0; variable < code.holders.size(); ++variable)
            attempt.variables[variable][thread(lane)] =
                static_cast<std::int64_t>(registers.get(code.holders[variable], lane));
    }

    /// Lets those of the parked threads go on. `deliver(op, lanes)` gives them the op's results.
    void resume(const LaneMask& lanes, auto&& deliver) {
        schedule.parked.take(lanes, [&](const Group& group) {
            const Op& op = code.ops[group.pc];
            if (onlooker != nullptr) onlooker->begin_step(op, group.lanes, registers);
            deliver(op, group.lanes);
            if (onlooker != nullptr) onlooker->end_step(op, registers);
            schedule.ready.add(group.pc + 1, group.lanes);
        });
    }

    /// Reports that the threads of one group wait in vain, or in the wrong place, for another's.
    void report_divergence(std::vector<Group> groups);

    Attempt& attempt;
    const Code& code;
    std::size_t worker;
    Onlooker* onlooker; ///< may be null
    Registers registers;
    Ordering ordering;
    Copies copies;
    Repeats repeats;
    Schedule schedule;
    Findings findings; ///< of all the blocks that have run here

    std::int64_t index = 0;
    ThreadId first_thread = 0;
    std::vector<ThreadRecord> records; ///< by lane
    LaneMask alive;
    std::optional<Actor> missed_barrier; ///< the lowest thread to have exited before a barrier
    bool polled = false;                 ///< since the last yield, an op may have waited for a flag
    std::uint64_t changes = 0;           ///< stores and phases so far that others can see
};

} // namespace gridlens::cpu
