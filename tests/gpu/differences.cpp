#include "tests/gpu/differences.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/cpu/cpu_engine.hpp"
#include "core/gpu/survey.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::gpu {
namespace {

bool is_race(const Fault& fault) {
    return fault.kind == FindingKind::write_race || fault.kind == FindingKind::shared_race;
}

std::string party_text(const Party& party) {
    return fmt::format("thread {} at {} (line {}){}", party.thread, party.instruction,
                       party.where.line, party.writes ? " writing" : "");
}

std::string fault_text(const Fault& fault, bool roughly) {
    std::string what = fmt::format("kind {} in '{}'", int(fault.kind), fault.memory);
    if (roughly) return what;
    return fmt::format("{} x{} by {} and {}; space {}, buffer {}, {} bytes at {} of {}, '{}'", what,
                       fault.count, party_text(fault.party),
                       fault.other ? party_text(*fault.other) : "nobody", int(fault.space),
                       fault.buffer ? int(*fault.buffer) : -1, fault.access_bytes,
                       fault.byte_offset, fault.memory_bytes, fault.text);
}

std::set<std::string> fault_texts(const Trace& trace, bool roughly) {
    std::set<std::string> texts;
    // Library code copies unset padding, in threads that the schedule picks.
    for (const Fault& fault : trace.faults)
        texts.insert(fault_text(fault, roughly || (fault.kind == FindingKind::uninitialized_read &&
                                                   fault.space == Space::local)));
    return texts;
}

std::string early_exit_text(const Trace& trace) {
    if (!trace.early_exit) return "none";
    const auto& [threads, exit, barrier] = *trace.early_exit;
    return fmt::format("{} threads, {}, {}", threads, party_text(exit), party_text(barrier));
}

/// Which threads of a racy block are marked is left open.
auto record_fields(const ThreadRecord& of) {
    return std::tuple{of.block_x,  of.block_y,  of.block_z, of.thread_x,
                      of.thread_y, of.thread_z, of.stores,  of.deeds & ~deed::shared_race,
                      of.buffer,   of.element};
}

std::set<std::tuple<unsigned, unsigned, unsigned>> racy_blocks(const Trace& trace) {
    std::set<std::tuple<unsigned, unsigned, unsigned>> blocks;
    for (const ThreadRecord& thread : trace.threads)
        if ((thread.deeds & deed::shared_race) != 0)
            blocks.emplace(thread.block_x, thread.block_y, thread.block_z);
    return blocks;
}

struct Comparison {
    template <typename T>
    void values(std::string_view what, const T& cpu, const T& gpu) {
        if (cpu != gpu) text += fmt::format("{}:\n  cpu {}\n  gpu {}\n", what, cpu, gpu);
    }

    template <typename Array, typename View = std::identity>
    void arrays(std::string_view what, const Array& cpu, const Array& gpu, View view = {}) {
        if (cpu.size() != gpu.size())
            return values(fmt::format("size of {}", what), cpu.size(), gpu.size());
        const auto [one, other] = std::ranges::mismatch(cpu, gpu, {}, view, view);
        if (one != cpu.end())
            values(fmt::format("{}[{}]", what, std::ranges::distance(cpu.begin(), one)), view(*one),
                   view(*other));
    }

    std::string text;
};

/// What a GPU is free to do otherwise than the CPU engine.
struct Freedom {
    bool of_schedule = false; ///< the kernel can tell which thread came first
    bool of_rounding = false;
    bool of_tokens =
        false; ///< a variable may hold one of an mbarrier's, whose bits are unspecified
};

Freedom freedom_in(const ptx::Program& program, const Launch& launch) {
    Freedom freedom{.of_schedule = survey_of(program, launch).may_hand_over};
    for (const ptx::Instruction& instruction : program.code) {
        freedom.of_schedule |= instruction.is(ptx::Opcode::activemask);
        freedom.of_tokens |= instruction.is(ptx::Opcode::mbarrier);
        freedom.of_rounding |= instruction.has("approx") || instruction.has("full");
    }
    return freedom;
}

std::string differences(const Trace& cpu, const Trace& gpu, Freedom freedom) {
    const bool racy = std::ranges::any_of(cpu.faults, is_race);
    Comparison compare;
    compare.values("refused", cpu.refusal.has_value(), gpu.refusal.has_value());
    compare.values("cut short", cpu.cut_short, gpu.cut_short);
    const bool roughly = racy || cpu.cut_short;
    compare.values("faults", fault_texts(cpu, roughly), fault_texts(gpu, roughly));
    if (cpu.cut_short) return compare.text;
    compare.values("early exit", early_exit_text(cpu), early_exit_text(gpu));
    compare.values("racy blocks", racy_blocks(cpu), racy_blocks(gpu));
    compare.values("printed", cpu.printed, gpu.printed);
    if (!freedom.of_schedule) compare.arrays("threads", cpu.threads, gpu.threads, record_fields);
    for (std::size_t index = 0; index < cpu.buffers.size(); ++index) {
        const BufferTrace& one = cpu.buffers[index];
        const BufferTrace& other = gpu.buffers.at(index);
        const auto name = [&](const char* part) {
            return fmt::format("buffer {} {}", index, part);
        };
        compare.arrays(name("marks"), one.marks, other.marks, [&](std::uint8_t marks) {
            return freedom.of_schedule ? marks & ~mark::read : marks;
        });
        if (freedom.of_schedule) continue;
        compare.arrays(name("writes"), one.writes, other.writes);
        compare.arrays(name("lowest writer"), one.lowest_writer, other.lowest_writer);
        compare.arrays(name("highest writer"), one.highest_writer, other.highest_writer);
        compare.arrays(name("reads"), one.reads, other.reads);
        // The order of atomic additions decides how a sum is rounded.
        const bool atomic = std::ranges::any_of(
            one.marks, [](std::uint8_t marks) { return (marks & mark::atomic) != 0; });
        if (!racy && !atomic && !freedom.of_rounding)
            compare.arrays(name("content"), one.content, other.content,
                           [](std::byte byte) { return int(byte); });
    }
    compare.values("variables", cpu.variables.size(), gpu.variables.size());
    if (racy || freedom.of_schedule || freedom.of_tokens ||
        cpu.variables.size() != gpu.variables.size())
        return compare.text;
    for (std::size_t index = 0; index < cpu.variables.size(); ++index)
        compare.arrays(cpu.variables[index].name, cpu.variables[index].values,
                       gpu.variables[index].values);
    compare.values("globals agree", true, cpu.globals == gpu.globals);
    return compare.text;
}

} // namespace

// Counting reads takes every load down the recorder's full path, so both ways are tried.
std::string disagreement(const Case& of, Engine& gpu, Streamlining streamlining) try {
    const Run run = test::prepared(of, {gpu});
    std::string found;
    for (Recording recording : {Recording{}, {.variables = false, .count_reads = true}}) {
        if (!found.empty()) break;
        recording.streamlining = Streamlining::never;
        const Trace expected = cpu::make_engine()->run(*run.program, run.launch, recording, {});
        recording.streamlining = streamlining;
        found = differences(expected, gpu.run(*run.program, run.launch, recording, {}),
                            freedom_in(*run.program, run.launch));
    }
    return found;
} catch (const Error& error) {
    return error.what();
}

} // namespace gridlens::gpu
