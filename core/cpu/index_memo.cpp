#include "core/cpu/index_memo.hpp"

namespace gridlens::cpu {
namespace {

/// Learning costs as much as running the op some dozens of times, and patterns are never freed.
constexpr std::uint32_t sightings_before_learning = 3;
constexpr std::uint32_t most_lessons = 4;

using Operands = Operation::Operands;

/// Whether all lanes are at least zero and do not overflow, read as signed or as unsigned.
bool is_natural(std::uint64_t first, const Pattern& pattern, std::size_t lane_bytes) {
    const std::int64_t limit = lane_bytes == sizeof first ? INT64_MAX / 2 : INT32_MAX;
    const auto value = static_cast<std::int64_t>(first);
    return value >= 0 && value <= limit && value + pattern.lowest >= 0 &&
           value + pattern.highest <= limit;
}

std::uint64_t result_of(const Op& op, const Operands& sources) {
    Operands results;
    op.operation.scalar(sources.data(), results.data(), op.operation.mode);
    return results[0];
}

/// A bound that both the lowest and the highest lane keep, or both break, is the same for all.
bool compare_extremes(const Op& op, const Active& active, Registers& registers, Operands sources) {
    const std::size_t varying = registers.is_uniform(op.sources[0]) ? 1 : 0;
    if (!registers.is_uniform(op.sources[1 - varying])) return false;
    const Pattern& pattern = *registers.pattern(op.sources[varying]);
    const std::uint64_t first = sources[varying];
    if (!is_natural(first, pattern, registers.lane_bytes(op.sources[varying]))) return false;
    sources[varying] = first + static_cast<std::uint64_t>(pattern.lowest);
    const std::uint64_t holds = result_of(op, sources);
    sources[varying] = first + static_cast<std::uint64_t>(pattern.highest);
    if (result_of(op, sources) != holds) return false;
    registers.assign_uniform(op.results[0], active, holds);
    return true;
}

} // namespace

IndexMemo::Recall IndexMemo::recall(const Op& op, const Active& active, Registers& registers) {
    const Slot result = op.results[0];
    Key key;
    Operands firsts{};
    for (std::size_t index = 0; index < op.sources.size(); ++index) {
        const Slot slot = op.sources[index];
        firsts[index] = registers.first(slot);
        if (registers.is_uniform(slot)) continue;
        const Pattern* pattern = key.patterns[index] = registers.pattern(slot);
        if (pattern == nullptr) return Recall::unknown;
        const std::size_t bytes = registers.lane_bytes(slot);
        if (bytes < registers.lane_bytes(result) && !is_natural(firsts[index], *pattern, bytes))
            return Recall::unknown;
    }
    if (op.growth == Growth::bound)
        return compare_extremes(op, active, registers, firsts) ? Recall::done : Recall::unknown;

    if (op.growth == Growth::any || (op.growth == Growth::shift && key.patterns[1] != nullptr)) {
        key.firsts = {firsts[0], firsts[1], firsts[2]};
    } else if (op.growth != Growth::sum) {
        if (key.patterns[1] != nullptr) key.firsts[0] = firsts[0];
        if (key.patterns[0] != nullptr) key.firsts[1] = firsts[1];
    }

    Entry& entry = entry_of(op);
    if (entry.key != key) entry = {.key = key, .lessons = entry.lessons};
    if (entry.result != nullptr)
        return registers.assign_pattern(result, active, result_of(op, firsts), *entry.result)
                   ? Recall::done
                   : Recall::unknown;
    return ++entry.sightings >= sightings_before_learning && entry.lessons < most_lessons &&
                   registers.covers_block(active)
               ? Recall::worth_learning
               : Recall::unknown;
}

void IndexMemo::learn(const Op& op, Registers& registers) {
    Entry& entry = entry_of(op);
    entry.result = registers.find_pattern(op.results[0]);
    ++entry.lessons;
}

} // namespace gridlens::cpu
