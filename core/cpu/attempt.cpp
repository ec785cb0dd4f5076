#include "core/cpu/attempt.hpp"

#include <algorithm>

namespace gridlens::cpu {
namespace {

Buffer as_buffer(const ptx::Region& region, const Launch& launch) {
    const auto given = launch.globals.find(region.symbol);
    std::vector<std::byte> content = region.space == Space::parameter ? launch.arguments
                                     : given != launch.globals.end()  ? given->second
                                                                      : region.content;
    content.resize(static_cast<std::size_t>(region.size_bytes));
    return {.layout = Layout::dense(ElementType::opaque, {region.size_bytes}),
            .content = SharedArray(std::move(content))};
}

} // namespace

Attempt::Attempt(const Job& work, const Plan& preparation)
    : job(work), plan(preparation), lanes(static_cast<std::size_t>(job.launch.block.count())),
      memories(plan.watches.size()),
      threads(std::make_shared<BlockPatterns>(job.launch.grid, job.launch.block)) {
    const auto add = [&](std::uint32_t window, Space space, const Buffer& buffer,
                         bool count_reads) {
        const GlobalMemory::Options options{.watch = plan.watches[window],
                                            .side_by_side = plan.workers > 1,
                                            .read_counters = count_reads ? plan.workers : 0};
        memories[window] = std::make_unique<GlobalMemory>(window, space, buffer, options, job.code);
    };
    std::uint32_t window = first_buffer_window;
    for (const Buffer& buffer : job.launch.buffers)
        add(window++, Space::global, buffer, job.count_reads);
    window = first_region_window;
    for (const ptx::Region& region : job.program.regions) {
        if (region.space != Space::shared && region.space != Space::local)
            add(window, region.space,
                variables_as_buffers.emplace_back(as_buffer(region, job.launch)), false);
        ++window;
    }
    for (std::size_t count = job.code.holders.size(); count > 0; --count)
        variables.emplace_back(threads->threads());
}

void Attempt::start_variables(std::int64_t block) {
    const std::size_t first = static_cast<std::size_t>(block) * lanes;
    for (const auto& values : variables) std::fill_n(&values[first], lanes, unassigned);
}

} // namespace gridlens::cpu
