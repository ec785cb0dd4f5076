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

} // namespace gridlens::ptx
