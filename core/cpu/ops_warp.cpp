// Shuffles, votes, matches and reductions: what the lanes of a warp compute once they have met.
#include <algorithm>
#include <functional>

#include "core/cpu/table.hpp"
#include "kernels/recorder/shuffle.hpp"

namespace gridlens::cpu {
namespace {

template <Shuffle kind>
void shuffle(Meeting& meeting) {
    const auto& [values, distances, limits] = meeting.sources;
    for_each_bit(meeting.members, [&](std::size_t self) {
        const auto [from, in_range] = shuffle_source(kind, self, distances[self], limits[self]);
        meeting.taken_from[self] = from;
        meeting.results[0][self] = values[from];
        meeting.took_junk &= ~bit_of(self);
        if ((meeting.members & bit_of(from)) == 0) meeting.took_junk |= bit_of(self);
        meeting.results[1][self] = in_range ? 1 : 0;
    });
}

WarpMask members_holding(const Meeting& meeting, u64 value) {
    WarpMask found = 0;
    for_each_bit(meeting.members, [&](std::size_t lane) {
        if (meeting.sources[0][lane] == value) found |= bit_of(lane);
    });
    return found;
}

void tell_all(Meeting& meeting, u64 answer, bool flag = false) {
    for_each_bit(meeting.members, [&](std::size_t lane) {
        meeting.results[0][lane] = answer;
        meeting.results[1][lane] = flag ? 1 : 0;
    });
}

template <auto outcome>
void vote(Meeting& meeting) {
    tell_all(meeting, outcome(members_holding(meeting, 1), meeting.members));
}

void match_any(Meeting& meeting) {
    for_each_bit(meeting.members, [&](std::size_t lane) {
        meeting.results[0][lane] = members_holding(meeting, meeting.sources[0][lane]);
    });
}

void match_all(Meeting& meeting) {
    const u64 first = meeting.sources[0][lowest_bit(meeting.members)];
    const bool same = members_holding(meeting, first) == meeting.members;
    tell_all(meeting, same ? meeting.members : 0, same);
}

void elect(Meeting& meeting) {
    tell_all(meeting, lowest_bit(meeting.members));
    meeting.results[1][lowest_bit(meeting.members)] = 1;
}

template <typename T, auto combine>
void reduce(Meeting& meeting) {
    const auto value_of = [&](std::size_t lane) {
        return static_cast<T>(meeting.sources[0][lane]);
    };
    T total = value_of(lowest_bit(meeting.members));
    for_each_bit(meeting.members & (meeting.members - 1),
                 [&](std::size_t lane) { total = combine(total, value_of(lane)); });
    tell_all(meeting, to_bits(total));
}

} // namespace

void add_ops_warp(Table& table) {
    using Widths = std::array<u8, Operation::max_operands>;
    const auto add = [&](Opcode opcode, std::string_view pattern, Operation::Collective* collective,
                         Widths sources, Widths results) {
        table.add_row(opcode, pattern,
                      {.collective = collective, .source_bits = sources, .result_bits = results});
    };
    add(Opcode::shfl, "sync up b32", shuffle<Shuffle::up>, {32, 32, 32}, {32, 1});
    add(Opcode::shfl, "sync down b32", shuffle<Shuffle::down>, {32, 32, 32}, {32, 1});
    add(Opcode::shfl, "sync bfly b32", shuffle<Shuffle::butterfly>, {32, 32, 32}, {32, 1});
    add(Opcode::shfl, "sync idx b32", shuffle<Shuffle::index>, {32, 32, 32}, {32, 1});

    add(Opcode::vote, "sync all pred", vote<[](u32 ayes, u32 all) { return ayes == all; }>, {1},
        {1});
    add(Opcode::vote, "sync any pred", vote<[](u32 ayes, u32) { return ayes != 0; }>, {1}, {1});
    add(Opcode::vote, "sync uni pred",
        vote<[](u32 ayes, u32 all) { return ayes == 0 || ayes == all; }>, {1}, {1});
    add(Opcode::vote, "sync ballot b32", vote<[](u32 ayes, u32) { return ayes; }>, {1}, {32});

    add(Opcode::match, "any sync b32", match_any, {32}, {32});
    add(Opcode::match, "any sync b64", match_any, {64}, {32});
    add(Opcode::match, "all sync b32", match_all, {32}, {32, 1});
    add(Opcode::match, "all sync b64", match_all, {64}, {32, 1});

    add(Opcode::elect, "sync", elect, {}, {32, 1});

    constexpr auto lower = [](auto a, auto b) { return std::min(a, b); };
    constexpr auto higher = [](auto a, auto b) { return std::max(a, b); };
    add(Opcode::redux, "sync add u32|s32", reduce<u32, std::plus{}>, {32}, {32});
    add(Opcode::redux, "sync min u32", reduce<u32, lower>, {32}, {32});
    add(Opcode::redux, "sync min s32", reduce<s32, lower>, {32}, {32});
    add(Opcode::redux, "sync max u32", reduce<u32, higher>, {32}, {32});
    add(Opcode::redux, "sync max s32", reduce<s32, higher>, {32}, {32});
    add(Opcode::redux, "sync and b32", reduce<u32, std::bit_and{}>, {32}, {32});
    add(Opcode::redux, "sync or b32", reduce<u32, std::bit_or{}>, {32}, {32});
    add(Opcode::redux, "sync xor b32", reduce<u32, std::bit_xor{}>, {32}, {32});
}

} // namespace gridlens::cpu
