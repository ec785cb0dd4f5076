#include "core/cpu/step_log.hpp"

#include <numeric>
#include <span>

#include "core/cpu/warp_wide.hpp"

namespace gridlens::cpu {
namespace {

void add_values(Step& step, const Op& op, const Registers& registers) {
    const bool stores = op.kind == Op::Kind::store;
    for (const Slot slot : stores ? std::span(op.sources).subspan(1) : std::span(op.results))
        for (const Lane lane : step.threads)
            step.values.push_back(
                low_bytes(registers.get(slot, lane), stores ? op.memory.part_bytes : 8));
}

} // namespace

void StepLog::note_registers(const Registers& registers) const {
    for (const Op* op : passed_) {
        if (op == nullptr || op->results.empty()) continue;
        Step& step =
            query_.registers->emplace_back(op->instruction, std::vector<std::uint16_t>(lanes_));
        std::iota(step.threads.begin(), step.threads.end(), std::uint16_t{0});
        add_values(step, *op, registers);
    }
}

void StepLog::begin_step(const Op& op, const LaneMask& lanes, const Registers& registers) {
    if (query_.registers != nullptr && now_ < query_.first) {
        passed_.resize(std::max<std::size_t>(passed_.size(), op.instruction + 1));
        passed_[op.instruction] = &op;
    }
    if (!is_wanted()) return;
    if (now_ == query_.first) note_registers(registers);
    step_.instruction = op.instruction;
    [](auto&... lists) { (lists.clear(), ...); }(step_.threads, step_.addresses, step_.values,
                                                 step_.phases, step_.raced);
    lanes.for_each([&](Lane lane) { step_.threads.push_back(static_cast<std::uint16_t>(lane)); });
    const bool locates = op.table && std::holds_alternative<WarpTable::Locator>(op.table->of);
    if (op.memory.part_bytes == 0 && op.kind != Op::Kind::mbarrier && !locates) return;
    for (const Lane lane : step_.threads)
        step_.addresses.push_back(registers.get(op.sources[0], lane) +
                                  static_cast<std::uint64_t>(op.memory.byte_offset));
}

void StepLog::end_step(const Op& op, const Registers& registers) {
    if (is_wanted()) {
        add_values(step_, op, registers);
        satisfied_ = !query_.visit(now_, step_);
    }
    ++now_;
}

} // namespace gridlens::cpu
