#include "core/ptx/memory_order.hpp"

#include <algorithm>
#include <array>

namespace gridlens::ptx {

Scope scope_of(const Instruction& instruction) {
    // A launch without clusters has one block in each.
    return instruction.has("cta") || instruction.has("cluster") ? Scope::block : Scope::device;
}

AccessRules rules_of_access(const Instruction& access, bool result_is_read) {
    const bool reads = access.does(effect::reads), writes = access.does(effect::writes);
    AccessRules rules{.reads = reads && (result_is_read || !access.has("exch")),
                      .writes = writes,
                      .is_volatile = access.has("volatile"),
                      .acquires = access.has("acquire") || access.has("acq_rel"),
                      .releases = access.has("release") || access.has("acq_rel"),
                      .pending = access.has("pending"),
                      .bulk = access.has("bulk"),
                      .scope = scope_of(access)};
    rules.atomic = (reads && (writes || rules.is_volatile)) || rules.acquires || rules.releases ||
                   access.has("relaxed");
    rules.observes = rules.atomic && reads && (result_is_read || rules.acquires);
    return rules;
}

bool is_order_or_scope(std::string_view modifier) {
    static constexpr auto known = std::to_array<std::string_view>(
        {"relaxed", "acquire", "release", "acq_rel", "cta", "cluster", "gpu", "sys"});
    return std::ranges::find(known, modifier) != known.end();
}

std::optional<BarrierRules> rules_of_barrier(const Instruction& barrier) {
    using enum BarrierRules::Reduction;
    if (barrier.is_warp_barrier() || barrier.has("cluster")) return std::nullopt;
    BarrierRules rules{.waits = !barrier.has("arrive")};
    if (barrier.has("popc")) rules.reduction = count;
    if (barrier.has("and")) rules.reduction = all;
    if (barrier.has("or")) rules.reduction = any;
    const std::size_t least = rules.reduction == none ? 1 : 2;
    rules.counted = barrier.sources.size() == least + 1;
    return rules.counted || barrier.sources.size() == least ? std::optional(rules) : std::nullopt;
}

std::optional<MbarrierRules> rules_of_mbarrier(const Instruction& instruction) {
    using enum MbarrierRules::Form;
    struct Row {
        std::string_view name;
        MbarrierRules::Form form;
        std::size_t least_sources;
    };
    static constexpr auto rows = std::to_array<Row>({{"init", init, 2},
                                                     {"inval", inval, 1},
                                                     {"arrive", arrive, 1},
                                                     {"arrive_drop", arrive_drop, 1},
                                                     {"expect_tx", expect_tx, 2},
                                                     {"complete_tx", complete_tx, 2},
                                                     {"test_wait", test_wait, 2},
                                                     {"copies", copies, 1},
                                                     {"pending_count", pending_count, 1}});
    if (!instruction.is(Opcode::mbarrier)) return std::nullopt;
    const auto* row = std::ranges::find(rows, instruction.modifiers[0], &Row::name);
    if (row == rows.end() || instruction.sources.size() < row->least_sources) return std::nullopt;
    return MbarrierRules{.form = row->form,
                         .relaxed = instruction.has("relaxed"),
                         .by_parity = instruction.has("parity"),
                         .bulk = instruction.has("bulk"),
                         .counts_as_arrival = instruction.has("noinc")};
}

} // namespace gridlens::ptx
