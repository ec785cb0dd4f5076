#include "core/gpu/collect.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "core/base/bands.hpp"
#include "core/engine/limits.hpp"
#include "core/engine/printf.hpp"

namespace gridlens::gpu {
namespace {

using recorder::Trouble;

FindingKind finding_of(Trouble trouble, Space space, bool writes) {
    using enum FindingKind;
    switch (trouble) {
    case Trouble::out_of_bounds:
        if (space == Space::shared) return shared_out_of_bounds;
        return writes ? out_of_bounds_write : out_of_bounds_read;
    case Trouble::padding: return writes ? padding_write : padding_read;
    case Trouble::input_overwritten: return input_overwritten;
    case Trouble::stride:
    case Trouble::misaligned: return misaligned;
    case Trouble::race: return space == Space::shared ? shared_race : write_race;
    case Trouble::uninitialized: return uninitialized_read;
    case Trouble::bad_pointer: return invalid_call;
    case Trouble::lost_writer:
    case Trouble::broken_warp:
    case Trouble::different_barriers: return barrier_divergence;
    case Trouble::assertion: return assertion;
    case Trouble::timeout: break;
    }
    return timeout;
}

class Collector {
public:
    Collector(Device& device, const Job& job, const Execution& execution, const Control& control)
        : device_(device), job_(job), execution_(execution), plan_(*execution.plan),
          status_(execution.status), control_(control) {}

    Trace run() && {
        refuse_if_untraced();
        trace_.engine = "gpu";
        trace_.device = device_.name();
        trace_.kernel_seconds = execution_.kernel_seconds;
        trace_.step_budget = status_.step_budget;
        trace_.cut_short =
            execution_.stop().reason == recorder::Stop::timeout || execution_.deadlock;
        for (std::size_t index = 0; index < job_.launch.buffers.size(); ++index)
            trace_.buffers.push_back(buffer(index));
        collect_threads();
        collect_globals();
        collect_faults();
        collect_early_exit();
        collect_printed();
        return std::move(trace_);
    }

private:
    /// `mend` gets the items before they become immutable.
    template <typename T>
    SharedArray<T> fetch(DeviceAddress from, std::size_t count, auto mend) {
        ZeroedArray<T> items(count);
        device_.download(std::as_writable_bytes(items.span()), from, control_);
        mend(items.span());
        return std::move(items).share();
    }

    template <typename T>
    SharedArray<T> fetch(DeviceAddress from, std::size_t count) {
        return fetch<T>(from, count, [](std::span<T>) {});
    }

    void refuse_if_untraced() const {
        const auto [reason, detail] = execution_.stop();
        if (reason == recorder::Stop::gave_up)
            throw ptx::reason_to_give_up(job_.program, job_.program.code[detail]);
        if (reason == recorder::Stop::clock_overflow)
            throw Error(fmt::format("a thread passes more than {} barriers, which is "
                                    "more than the GPU engine can order. Use --engine cpu.",
                                    plan_.max_time));
        if (reason == recorder::Stop::too_many_faults)
            throw Error(fmt::format("the kernel has more than {} different faults, which is more "
                                    "than the GPU engine can keep. Use --engine cpu.",
                                    plan_.fault_capacity));
    }

    BufferTrace buffer(std::size_t index) {
        const Buffer& before = job_.launch.buffers[index];
        const recorder::Memory& memory = plan_.memories[index];
        const auto elements = static_cast<std::size_t>(before.layout.elements());
        const std::size_t margin = memory.margin_elements;
        const auto unmark_padding = [&](std::span<std::uint8_t> marks) {
            if (!before.layout.padded()) return;
            for (std::uint8_t& mark : marks) mark &= recorder::padding_mark - 1;
        };
        BufferTrace after{.content = before.content,
                          .marks = fetch<std::uint8_t>(memory.marks_at - margin,
                                                       elements + 2 * margin, unmark_padding)};
        if (status_.stored[index] != 0) {
            after.content = fetch<std::byte>(memory.data_at, memory.size_bytes);
            after.writes = fetch<std::uint32_t>(memory.writes_at, elements);
            after.lowest_writer = fetch<ThreadId>(memory.lowest_writer_at, elements);
            after.highest_writer = fetch<ThreadId>(memory.highest_writer_at, elements);
        }
        if (job_.counts_reads) after.reads = fetch<std::uint32_t>(memory.reads_at, elements);
        return after;
    }

    void collect_threads() {
        // Blocks start in order, and those behind a deadlock never filled in their records.
        const std::size_t threads = plan_.threads;
        const std::size_t started = std::size_t{status_.blocks_started} * plan_.block_threads;
        trace_.threads = records_of(started);
        for (std::size_t index = 0; index < job_.variables; ++index) {
            const ptx::Variable& variable = job_.program.variables[index];
            const DeviceAddress from = plan_.variables_at + index * threads * sizeof(std::int64_t);
            trace_.variables.push_back({variable.name, job_.program.source_line(variable.declared),
                                        fetch<std::int64_t>(from, threads, [&](auto values) {
                                            std::ranges::fill(values.subspan(started), unassigned);
                                        })});
        }
    }

    ThreadRecords records_of(std::size_t threads) {
        auto patterns = std::make_shared<BlockPatterns>(job_.launch.grid, job_.launch.block);
        const std::size_t each = plan_.block_threads;
        const ZeroedArray<ThreadRecord> room(
            std::min(threads, staging_bytes / sizeof(ThreadRecord) / each * each));
        for (std::size_t first = 0; first < threads; first += room.size()) {
            const std::span some = room.span().first(std::min(room.size(), threads - first));
            device_.download(std::as_writable_bytes(some),
                             plan_.records_at + first * sizeof(ThreadRecord), control_);
            for_each_row(std::ssize(some) / plan_.block_threads, plan_.block_threads,
                         [&](std::int64_t block) {
                             patterns->set(
                                 static_cast<std::int64_t>(first / each) + block,
                                 some.subspan(static_cast<std::size_t>(block) * each, each));
                         });
        }
        return ThreadRecords(std::move(patterns));
    }

    void collect_globals() {
        for (std::size_t index = job_.launch.buffers.size(); index < job_.memories(); ++index) {
            if (job_.space(index) != Space::global) continue;
            std::vector<std::byte>& bytes = trace_.globals[job_.region(index)->symbol];
            bytes.resize(job_.size_bytes(index));
            device_.download(bytes, plan_.memories[index].data_at, control_);
        }
    }

    [[nodiscard]] Party party(ThreadId thread, std::uint32_t instruction) const {
        return {thread, instruction,
                job_.program.source_line(job_.program.code.at(instruction).location),
                (job_.survey.code[instruction].site.flags & recorder::Site::writes) != 0};
    }

    /// Text in shared or local memory has gone with its thread, and reads as empty.
    [[nodiscard]] std::string text_at(std::uint64_t address) const {
        const std::optional<std::uint32_t> memory = memory_at(address, job_.program, job_.launch);
        if (!memory) return {};
        std::span<const std::byte> bytes = job_.content(*memory);
        if (job_.region(*memory) == nullptr)
            bytes = trace_.buffers[*memory].content.span();
        else if (job_.space(*memory) == Space::global)
            bytes = trace_.globals.at(job_.region(*memory)->symbol);
        const auto offset = static_cast<std::size_t>(byte_offset_of(address));
        if (offset >= bytes.size()) return {};
        const std::string_view rest(reinterpret_cast<const char*>(&bytes[offset]),
                                    bytes.size() - offset);
        return std::string(rest.substr(0, rest.find('\0')));
    }

    [[nodiscard]] Fault fault_of(const recorder::FaultEntry& entry) const {
        const auto key = std::bit_cast<recorder::FaultKey>(entry.key);
        const recorder::Site& site = job_.survey.code[key.instruction].site;
        const std::uint64_t offset =
            std::uint64_t{entry.offset_high.value()} << 32 | entry.offset_low.value();
        Fault fault{.count = entry.count,
                    .party = party(entry.offset_low.thread(), key.instruction),
                    .access_bytes =
                        key.trouble == Trouble::misaligned ? site.alignment_bytes : site.bytes};
        if (key.trouble == Trouble::broken_warp || key.trouble == Trouble::bad_pointer)
            fault.access_bytes = 0;
        if (entry.other_thread.value() != no_thread)
            fault.other = party(entry.other_thread.value(), entry.other_instruction.value());
        if (key.trouble == Trouble::assertion)
            fault.text = text_at(offset);
        else
            fault.byte_offset = static_cast<std::int64_t>(offset);
        if (key.memory != recorder::no_memory) {
            const ptx::Region* const region = job_.region(key.memory);
            if (region == nullptr) fault.buffer = key.memory;
            fault.space = job_.space(key.memory);
            fault.memory = region != nullptr ? region->name : job_.launch.buffers[key.memory].name;
            fault.memory_bytes = static_cast<std::int64_t>(job_.size_bytes(key.memory));
        }
        fault.kind = finding_of(key.trouble, fault.space, fault.party.writes);
        return fault;
    }

    void collect_faults() {
        std::vector<std::pair<recorder::FaultKey, Fault>> found;
        std::set<std::uint16_t> raced_arrays;
        for (const auto& entry :
             fetch<recorder::FaultEntry>(plan_.faults_at, plan_.fault_capacity)) {
            if (entry.key == 0) continue;
            const auto& [key, fault] =
                found.emplace_back(std::bit_cast<recorder::FaultKey>(entry.key), fault_of(entry));
            if (fault.kind == FindingKind::shared_race) raced_arrays.insert(key.memory);
        }
        std::ranges::sort(found, {}, [](const auto& each) {
            // A wild pointer comes first, as its window does.
            const int memory = each.first.memory == recorder::no_memory ? -1 : each.first.memory;
            return std::tuple{each.first.instruction, each.second.kind, memory};
        });
        for (auto& [key, fault] : found) {
            // In a race it is chance whether the read or the write comes first.
            if (key.trouble != Trouble::uninitialized || !raced_arrays.contains(key.memory))
                trace_.faults.push_back(std::move(fault));
        }
        if (const std::optional<Deadlock>& deadlock = execution_.deadlock)
            trace_.faults.push_back({.kind = FindingKind::barrier_divergence,
                                     .count = deadlock->threads,
                                     .party = party(deadlock->thread, deadlock->instruction)});
    }

    void collect_early_exit() {
        if (status_.early_exits == 0) return;
        const ThreadId thread = status_.exit_instruction.thread();
        const std::uint32_t place = ~status_.missed_barrier.value();
        const ThreadId waiting =
            thread - thread % plan_.block_threads + (place >> recorder::instruction_bits);
        trace_.early_exit = {status_.early_exits, party(thread, status_.exit_instruction.value()),
                             party(waiting, place % (1U << recorder::instruction_bits))};
    }

    void collect_printed() {
        const auto records = fetch<recorder::PrintRecord>(
            plan_.prints_at, std::min<std::size_t>(status_.prints, plan_.print_capacity),
            [](auto each) { std::ranges::stable_sort(each, {}, &recorder::PrintRecord::thread); });
        const auto limit = static_cast<std::size_t>(max_printed_bytes);
        for (const recorder::PrintRecord& record : records) {
            const auto arguments =
                std::as_bytes(std::span(record.arguments, record.argument_bytes));
            trace_.printed +=
                format_printf(text_at(record.format), arguments, [&](std::uint64_t text) {
                    return text_at(text);
                }).text;
            if (trace_.printed.size() > limit) break;
        }
        trace_.printed_truncated = status_.prints > records.size() || trace_.printed.size() > limit;
        trace_.printed.resize(std::min(trace_.printed.size(), limit));
    }

    Device& device_;
    const Job& job_;
    const Execution& execution_;
    const recorder::Plan& plan_;
    const recorder::Status& status_;
    const Control& control_;
    Trace trace_;
};

} // namespace

Trace collect(Device& device, const Job& job, const Execution& execution, const Control& control) {
    return Collector(device, job, execution, control).run();
}

} // namespace gridlens::gpu
