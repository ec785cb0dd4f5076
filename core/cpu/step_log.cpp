#include "core/cpu/step_log.hpp"

#include <span>

#include "core/cpu/warp_wide.hpp"

namespace gridlens::cpu {

void StepLog::begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) {
    Step& step = log_.steps.emplace_back(Step{.instruction = op.instruction});
    step.threads.reserve(lanes.count());
    lanes.for_each([&](Lane lane) { step.threads.push_back(static_cast<std::uint16_t>(lane)); });
    const bool locates = op.table && std::holds_alternative<WarpTable::Locator>(op.table->of);
    if (op.memory.part_bytes == 0 && op.kind != Op::Kind::mbarrier && !locates) return;
    step.addresses.reserve(step.threads.size());
    for (const Lane lane : step.threads)
        step.addresses.push_back(registers.get(op.sources[0], lane) +
                                 static_cast<std::uint64_t>(op.memory.byte_offset));
}

void StepLog::end_step(const Op& op, const Registers& registers) {
    Step& step = log_.steps.back();
    const bool stores = op.kind == Op::Kind::store;
    const std::span<const Slot> slots =
        stores ? std::span(op.sources).subspan(1) : std::span(op.results);
    step.values.reserve(slots.size() * step.threads.size());
    for (const Slot slot : slots)
        for (const Lane lane : step.threads)
            step.values.push_back(
                low_bytes(registers.get(slot, lane), stores ? op.memory.part_bytes : 8));
    bytes_ += sizeof step + std::span(step.threads).size_bytes() +
              std::span(step.addresses).size_bytes() + std::span(step.values).size_bytes();
}

bool StepLog::has_seen_enough() const {
    constexpr std::size_t max_bytes = std::size_t{192} << 20;
    return bytes_ > max_bytes;
}

BlockLog StepLog::finish(std::int64_t block, bool truncated) && {
    log_.block = block;
    log_.truncated = truncated;
    return std::move(log_);
}

} // namespace gridlens::cpu
