#include "core/gpu/arrange.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

namespace gridlens::gpu {
namespace {

using recorder::Memory;

/// Throws Error if the number of instructions and of threads leaves no room for a clock.
void pack_accesses(recorder::Plan& plan, std::size_t instructions) {
    if (instructions >> recorder::instruction_bits != 0)
        throw Error("the kernel is too long for the GPU engine. Use --engine cpu.");
    plan.instruction_shift = 1 + static_cast<std::uint32_t>(std::bit_width(plan.threads));
    plan.time_shift =
        plan.instruction_shift + static_cast<std::uint32_t>(std::bit_width(instructions));
    plan.max_time = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(UINT64_MAX >> plan.time_shift, UINT32_MAX));
}

Memory::Kind kind_of(Space space) {
    if (space == Space::shared) return Memory::shared;
    if (space == Space::local) return Memory::local;
    return space == Space::global ? Memory::global : Memory::constant;
}

class Arranger {
public:
    Arranger(const Job& job, const Tracking& tracking, DeviceAddress base)
        : job_(job), tracking_(tracking), base_(base) {}

    Arrangement run(std::size_t resident_blocks) && {
        const Launch& launch = job_.launch;
        plan_.buffers = static_cast<std::uint32_t>(launch.buffers.size());
        plan_.regions = static_cast<std::uint32_t>(job_.program.regions.size());
        plan_.threads = static_cast<std::uint32_t>(launch.threads());
        plan_.block_threads = static_cast<std::uint32_t>(launch.block.count());
        plan_.variables = static_cast<std::uint32_t>(job_.variables);
        plan_.shared_bytes = static_cast<std::uint32_t>(job_.packed_bytes(Space::shared));
        plan_.loose_warps = tracking_.loose_warps;
        plan_.quick_shared = !tracking_.exact_shared;
        plan_.shadow_words =
            job_.survey.has_atomics ? recorder::atomic_shadow_words : recorder::plain_shadow_words;
        pack_accesses(plan_, job_.program.code.size());
        std::copy_n(reinterpret_cast<const std::uint8_t*>(launch.arguments.data()),
                    std::min(launch.arguments.size(), sizeof plan_.arguments), plan_.arguments);

        for (std::size_t memory = 0; memory < job_.memories(); ++memory) place_memory(memory);
        place_pool(resident_blocks);
        place_records();
        return std::move(made_);
    }

private:
    DeviceAddress take(std::size_t bytes) {
        const DeviceAddress at = base_ + made_.bytes;
        made_.bytes += rounded_up(bytes, 256);
        return at;
    }

    DeviceAddress take_filled(std::size_t bytes, std::uint8_t value = 0) {
        const DeviceAddress at = take(bytes);
        if (bytes != 0) made_.fills.push_back({at, value, bytes});
        return at;
    }

    DeviceAddress take_copy(std::span<const std::byte> content, std::size_t bytes) {
        const DeviceAddress at = content.size() < bytes ? take_filled(bytes) : take(bytes);
        made_.uploads.push_back({at, content});
        return at;
    }

    [[nodiscard]] std::size_t shadow_bytes(const Memory& memory) const {
        const std::size_t granules = (memory.size_bytes >> memory.granule_shift) + 1;
        return rounded_up(granules * plan_.shadow_words * sizeof(recorder::Word), 16);
    }

    void place_memory(std::size_t index) {
        const std::size_t buffers = job_.launch.buffers.size();
        const Space space = job_.space(index);
        Memory& memory = plan_.memories[index];
        memory.origin = job_.origin(index);
        memory.size_bytes = job_.size_bytes(index);
        memory.quick_bytes =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(memory.size_bytes, UINT32_MAX));
        memory.kind = kind_of(space);
        if (index >= buffers) memory.junk = job_.region(index)->junk;
        memory.element_shift =
            static_cast<std::uint8_t>(std::countr_zero(job_.element_bytes(index)));
        memory.granule_shift = tracking_.by_byte[index] ? 0 : 2;

        if (space == Space::local) {
            memory.data_at = recorder::thread_state_bytes + job_.packed_bytes(space, index);
        } else if (space == Space::shared) {
            memory.data_at = recorder::block_state_bytes + job_.packed_bytes(space, index);
            if (!tracking_.exact_shared) return;
            memory.quick_bytes = 0;
            memory.shadow_at = plan_.block_shadow_bytes;
            plan_.block_shadow_bytes += shadow_bytes(memory);
        } else {
            memory.data_at = take_copy(job_.content(index), memory.size_bytes);
            if (tracking_.shadowed[index]) {
                memory.quick_bytes = 0;
                memory.shadow_at = take_filled(shadow_bytes(memory));
            }
            if (index < buffers)
                place_buffer(memory, job_.launch.buffers[index], tracking_.shadowed[index]);
            else
                memory.marks_at = take_filled(memory.size_bytes >> memory.element_shift);
        }
    }

    void place_buffer(Memory& memory, const Buffer& buffer, bool shadowed) {
        const Layout& layout = buffer.layout;
        const auto elements = static_cast<std::size_t>(layout.elements());
        const auto margin = static_cast<std::size_t>(layout.margin_elements());
        const auto pitch = static_cast<std::size_t>(layout.pitch_elements);
        memory.margin_elements = static_cast<std::uint32_t>(margin);
        memory.read_only = buffer.read_only;

        // The marks of a vector are read as one, so those of element 0 must be aligned.
        const std::size_t before = rounded_up(margin, 16);
        memory.marks_at = take_filled(before + elements + margin) + before;
        if (layout.padded() && elements != 0) {
            const auto line = static_cast<std::size_t>(layout.line_length());
            made_.fills.push_back({memory.marks_at + line, recorder::padding_mark, pitch - line,
                                   elements / pitch, pitch});
        }
        if (std::ranges::any_of(buffer.uninitialized, std::identity{})) {
            memory.quick_bytes = 0;
            memory.uninitialized_at =
                take_copy(std::as_bytes(buffer.uninitialized.span()), elements);
        }
        if (job_.counts_reads) {
            memory.quick_bytes = 0;
            memory.reads_at = take_filled(elements * sizeof(std::uint32_t));
        }
        if (shadowed) {
            memory.writes_at = take_filled(elements * sizeof(std::uint32_t));
            memory.lowest_writer_at = take_filled(elements * sizeof no_thread, 0xFF);
            memory.highest_writer_at = take_filled(elements * sizeof no_thread, 0xFF);
        }
    }

    void place_pool(std::size_t resident_blocks) {
        if (plan_.block_shadow_bytes == 0) return;
        const std::size_t size = std::clamp<std::size_t>(resident_blocks, 1, blocks());
        plan_.pool_size = static_cast<std::uint32_t>(size);
        plan_.pool_at = take(size * plan_.block_shadow_bytes);
        plan_.pool_taken_at = take_filled(size * sizeof(std::uint32_t));
    }

    void place_records() {
        const std::size_t threads = plan_.threads;
        // Room for several faults at every instruction that can have one.
        const auto sites = std::ranges::count_if(
            job_.survey.code, [](const Surveyed& found) { return found.role != Role::plain; });
        plan_.fault_capacity = std::bit_ceil(static_cast<std::uint32_t>(4096 + 8 * sites));
        plan_.faults_at = take_filled(plan_.fault_capacity * sizeof(recorder::FaultEntry));
        plan_.status_at = take(sizeof(recorder::Status));
        plan_.records_at = take(threads * sizeof(ThreadRecord));
        plan_.variables_at = take(threads * job_.variables * sizeof(std::int64_t));
        if (job_.survey.waits_for_lanes)
            plan_.waiting_at = take_filled(threads * sizeof(std::uint32_t));
        if (job_.survey.prints) {
            plan_.print_capacity = 1 << 18;
            plan_.prints_at = take(plan_.print_capacity * sizeof(recorder::PrintRecord));
        }
    }

    [[nodiscard]] std::size_t blocks() const { return plan_.threads / plan_.block_threads; }

    const Job& job_;
    const Tracking& tracking_;
    DeviceAddress base_;
    Arrangement made_{.plan = std::make_unique<recorder::Plan>()};
    recorder::Plan& plan_ = *made_.plan;
};

} // namespace

Tracking::Tracking(const Job& job, std::size_t max_shared_bytes)
    : shadowed(job.memories()), by_byte(job.memories()), hurried(job.memories()) {
    for (const auto& [role, site, memory, quiet] : job.survey.code) {
        if (!memory) continue;
        const Space space = job.space(*memory);
        const bool narrow = site.part_bytes < 4;
        if (narrow) by_byte[*memory] = true;
        if (space == Space::global && role != Role::load) shadowed[*memory] = true;
        if (space == Space::shared && (narrow || role == Role::atomic)) exact_shared = true;
    }
    if (job.launch.output) shadowed[*job.launch.output] = true;
    if (block_bytes(job) > max_shared_bytes) exact_shared = true;
    if (block_bytes(job) > max_shared_bytes)
        throw Error(fmt::format("the kernel and the recorder need {} bytes of shared memory, and "
                                "this GPU has {} for a block. Use --engine cpu.",
                                block_bytes(job), max_shared_bytes));
    for (std::size_t memory = 0; job.streamlined && memory < job.memories(); ++memory)
        hurried[memory] = job.region(memory) != nullptr
                              ? job.space(memory) == Space::shared && !exact_shared
                              : !shadowed[memory] && !job.counts_reads &&
                                    job.launch.buffers[memory].uninitialized.empty();
}

bool Tracking::tighten(recorder::Stop stop) {
    switch (stop.reason) {
    case recorder::Stop::needs_care: hurried.assign(hurried.size(), false); return true;
    case recorder::Stop::needs_shadow: shadowed.at(stop.detail) = true; return true;
    case recorder::Stop::needs_byte_granules: by_byte.at(stop.detail) = true; return true;
    case recorder::Stop::needs_exact_shared: exact_shared = true; return true;
    case recorder::Stop::needs_loose_warps: loose_warps = true; return true;
    default: return false;
    }
}

std::size_t Tracking::block_bytes(const Job& job) const {
    // The quick proof keeps two stamps beside each word.
    return recorder::block_state_bytes + job.packed_bytes(Space::shared) * (exact_shared ? 1 : 3);
}

Arrangement arrange(const Job& job, const Tracking& tracking, std::size_t resident_blocks,
                    DeviceAddress base) {
    return Arranger(job, tracking, base).run(resident_blocks);
}

} // namespace gridlens::gpu
