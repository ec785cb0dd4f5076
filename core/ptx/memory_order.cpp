#include "core/ptx/memory_order.hpp"

#include <algorithm>
#include <array>

namespace gridlens::ptx {

AccessRules rules_of_access(const Instruction& access, bool result_is_read) {
    const bool ordered = access.has("relaxed") || access.has("acquire") || access.has("release");
    AccessRules rules{.is_volatile = access.has("volatile")};
    if (!access.does(effect::writes)) {
        rules.reads = true;
        // A fence may follow, so even a relaxed load is taken to acquire.
        rules.atomic = rules.acquires = ordered || rules.is_volatile;
    } else if (!access.does(effect::reads)) {
        rules.writes = true;
        rules.atomic = ordered;
        rules.releases = access.has("release");
    } else {
        rules.reads = result_is_read || !access.has("exch");
        rules.writes = rules.atomic = rules.releases = true;
        rules.acquires = result_is_read;
    }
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
