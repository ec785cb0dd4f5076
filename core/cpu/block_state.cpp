#include "core/cpu/block_state.hpp"

#include <algorithm>

#include "core/engine/limits.hpp"
#include "core/ptx/code_map.hpp"

namespace gridlens::cpu {

void Findings::add_early_exits(std::uint64_t threads, const Actor& lowest, const Actor& barrier) {
    early_exits += threads;
    if (lowest.thread >= early_exit.thread) return;
    early_exit = lowest;
    missed_barrier = barrier;
}

void Findings::print(ThreadId thread, std::string_view text) {
    printed[thread] += text;
    printed_bytes += text.size();
    while (printed_bytes > max_printed_bytes) {
        std::string& last = printed.rbegin()->second;
        const std::size_t cut =
            std::min<std::size_t>(last.size(), printed_bytes - max_printed_bytes);
        last.resize(last.size() - cut);
        printed_bytes -= cut;
        printed_truncated = true;
        if (last.empty()) printed.erase(std::prev(printed.end()));
    }
}

void Findings::take(Findings& other) {
    faults.take(other.faults);
    add_early_exits(other.early_exits, other.early_exit, other.missed_barrier);
    for (const auto& [thread, text] : other.printed) print(thread, text);
    printed_truncated |= other.printed_truncated;
    profile.add(other.profile);
    other = {};
}

Space BlockState::space_at(std::uint64_t address) const {
    if (window_of(address) - first_buffer_window < attempt.job.launch.buffers.size())
        return Space::global;
    const auto region = ptx::region_at(attempt.job.program, address);
    return region ? attempt.job.program.regions[*region].space : Space::none;
}

void BlockState::report_divergence(std::vector<Group> groups) {
    // Lanes that lack the rest of their warp come first, since they hold up the others.
    std::ranges::sort(groups, {}, [&](const Group& group) {
        return std::pair(code.ops[group.pc].kind != Op::Kind::warp_wide, group.lanes.lowest());
    });
    Incident incident{.kind = FindingKind::barrier_divergence,
                      .actor = actor_of(groups[0]),
                      .count = groups[0].lanes.count()};
    if (groups.size() > 1) incident.other = actor_of(groups[1]);
    findings.faults.add(incident);
}

} // namespace gridlens::cpu
