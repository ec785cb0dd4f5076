#include "core/check/hardware_words.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/ptx/fragments.hpp"
#include "core/ptx/memory_order.hpp"

namespace gridlens {
namespace {

/// An instruction in a helper function is known by the line that calls it, too.
std::string instruction_words(const Finding& finding, const Evidence& evidence, std::size_t at) {
    const ptx::Location location = evidence.program->code[at].location;
    const std::string own = line_words(evidence.program->source_line(location), finding.where);
    const SourceLine call =
        evidence.program->source_line({evidence.program->declared.file, location.called_from_line});
    return call.line == 0 || call == evidence.program->source_line(location)
               ? own
               : fmt::format("{} (called at {})", own, line_words(call, finding.where));
}

std::string threads_words(const Finding& finding) {
    return counted(static_cast<std::int64_t>(finding.count), "thread");
}

std::string broken_warp_message(const Finding& finding, const Evidence& evidence,
                                std::string_view name) {
    const Fault& fault = *finding.fault;
    std::string others = "have left the kernel or taken another branch";
    if (fault.other)
        others = "wait at " + instruction_words(finding, evidence, fault.other->instruction);
    const std::int64_t threads = evidence.launch.block.count();
    if (const std::int64_t rest = threads % ptx::Fragment::lanes;
        fault.party.thread % threads >= threads - rest)
        others = fmt::format("do not exist in a block of {}. Launch whole warps",
                             counted(threads, "thread"));
    return fmt::format("{} needs all 32 lanes of a warp, but {} came to it without the others, "
                       "which {}. The first is {}.",
                       name, threads_words(finding), others,
                       thread_words(evidence.launch, fault.party.thread));
}

std::string transfer_message(const Finding& finding, const Evidence& evidence,
                             const ptx::Instruction& locate, const std::string& place) {
    const Fault& fault = *finding.fault;
    const ptx::Transfer transfer = *ptx::transfer_of(locate);
    const std::string_view name = ptx::common_name(locate);
    const std::string thread = thread_words(evidence.launch, fault.party.thread);
    if (finding.kind == FindingKind::invalid_call && transfer.lanes_give_lines)
        return fmt::format("{} reaches only shared memory, but {} gives it a row of {}.", name,
                           thread, name_words(fault.memory));
    if (finding.kind == FindingKind::invalid_call)
        return fmt::format("All lanes of a warp must give {} the same pointer and stride, but {} "
                           "gave it others than lane 0. The first is {}. Work the tile's place out "
                           "from the warp's index, and not from the thread's.",
                           name, threads_words(finding), thread);
    if (fault.space == Space::none)
        return fmt::format("{} needs a stride that is a multiple of {} elements ({} bytes), but {} "
                           "gives it {}. Pad each {} to such a length.",
                           name, fault.access_bytes / transfer.fragment.element_bytes(),
                           fault.access_bytes, thread, fault.byte_offset,
                           transfer.order == Order::row ? "row" : "column");
    return fmt::format("{} needs {} to start at a multiple of {} bytes, but {} gives it {}, {} "
                       "from the start.",
                       name, transfer.lanes_give_lines ? "each row" : "its matrix",
                       fault.access_bytes, thread, place, counted(fault.byte_offset, "byte"));
}

std::string endless_wait_message(const Finding& finding, const Evidence& evidence,
                                 const PhaseState& phase) {
    std::vector<std::string> lacks;
    if (phase.arrivals > 0) lacks.push_back(counted(phase.arrivals, "more arrival"));
    if (phase.bytes > 0) lacks.push_back(counted(phase.bytes, "more byte") + " of copies");
    return fmt::format(
        "{} waited at an mbarrier for ever. For example, {} waits at {}, where {} ended, and the "
        "next {}.",
        threads_words(finding), thread_words(evidence.launch, finding.fault->party.thread),
        instruction_words(finding, evidence, finding.fault->party.instruction),
        counted(phase.completed, "phase") + (phase.completed == 1 ? " has" : " have"),
        phase.bytes < 0 ? fmt::format("got {} more than it expects", counted(-phase.bytes, "byte"))
                        : "expects " + listed(lacks));
}

std::string mbarrier_message(const Finding& finding, const Evidence& evidence,
                             const ptx::MbarrierRules& rules) {
    using enum ptx::MbarrierRules::Form;
    const Fault& fault = *finding.fault;
    const auto* phase = std::get_if<PhaseState>(&fault.detail);
    if (phase != nullptr && finding.kind == FindingKind::barrier_divergence)
        return endless_wait_message(finding, evidence, *phase);
    const bool arrives = rules.form == arrive || rules.form == arrive_drop || rules.form == copies;
    std::string deed = fmt::format("gives an mbarrier a count of {}, outside 1 to 1,048,575",
                                   number_words(fault.byte_offset));
    if (phase == nullptr)
        deed = rules.form == init
                   ? "makes an mbarrier outside shared memory"
                   : "uses an mbarrier that has not been initialized, or was overwritten";
    else if (rules.bulk)
        deed = fmt::format("asks a bulk copy for {}, which is no multiple of 16 below 1 MiB",
                           counted(fault.byte_offset, "byte"));
    else if (rules.form == expect_tx && fault.byte_offset < 1 << 20)
        deed = "tells an mbarrier of its bytes only after the last arrival, which may have ended "
               "the phase";
    else if (arrives && phase->arrivals >= fault.byte_offset)
        deed = "arrives at an mbarrier that has had all its arrivals, while the copies of that "
               "phase may still be in flight";
    else if (arrives)
        deed = fmt::format("arrives at an mbarrier whose phase expects {} more",
                           phase->arrivals == 0 ? "no" : "only " + number_words(phase->arrivals));
    return fmt::format("{} {}.", capitalized(thread_words(evidence.launch, fault.party.thread)),
                       deed);
}

bool awaits_copies(const ptx::Instruction& instruction) {
    return (instruction.is(ptx::Opcode::copies) && instruction.has("wait")) ||
           instruction.has("test_wait");
}

/// For when no wait has run yet.
std::string next_wait_words(const Finding& finding, const Evidence& evidence, const Party& copy) {
    const std::vector<ptx::Instruction>& code = evidence.program->code;
    auto wait = std::find_if(code.begin() + copy.instruction, code.end(), awaits_copies);
    if (wait == code.end()) wait = std::ranges::find_if(code, awaits_copies);
    if (wait == code.end()) return "The kernel never waits for that copy.";
    return fmt::format(
        "The copy is in flight until the wait at {}.",
        instruction_words(finding, evidence, static_cast<std::size_t>(wait - code.begin())));
}

} // namespace

std::optional<std::string> hardware_message(const Finding& finding, const Evidence& evidence,
                                            const std::string& place) {
    if (!finding.fault || evidence.program == nullptr ||
        finding.fault->party.instruction >= evidence.program->code.size())
        return std::nullopt;
    const ptx::Instruction& instruction = evidence.program->code[finding.fault->party.instruction];
    if (const auto rules = ptx::rules_of_mbarrier(instruction))
        return mbarrier_message(finding, evidence, *rules);
    if (instruction.is(ptx::Opcode::copies) && finding.kind == FindingKind::invalid_call)
        return fmt::format(
            "A copy of {} cannot read more than that, but {} gives it a source size of {}.",
            counted(finding.fault->access_bytes, "byte"),
            thread_words(evidence.launch, finding.fault->party.thread), finding.fault->byte_offset);
    // An unset variable is reported where it is first used.
    if (!instruction.is_warp_wide() || finding.kind == FindingKind::uninitialized_read)
        return std::nullopt;
    return finding.kind == FindingKind::barrier_divergence
               ? broken_warp_message(finding, evidence, ptx::common_name(instruction))
               : transfer_message(finding, evidence, instruction, place);
}

std::string copy_words(const Finding& finding, const Evidence& evidence, const CopyState& copy) {
    using enum CopyState::Stage;
    const Fault& fault = *finding.fault;
    const Party& copier =
        evidence.program->code[fault.party.instruction].has("pending") ? fault.party : *fault.other;
    if (copy.stage == unissued)
        return next_wait_words(finding, evidence, copier) +
               " A use of its target must come after such a wait, or before a barrier that the "
               "copy "
               "follows.";
    if (!copy.wait) return next_wait_words(finding, evidence, copier);
    const std::string wait = "The wait at " + instruction_words(finding, evidence, *copy.wait);
    if (copy.stage != handed_over && evidence.program->code[*copy.wait].is(ptx::Opcode::mbarrier))
        return wait + " is at an mbarrier that the copy was not given to.";
    switch (copy.stage) {
    case uncommitted: return wait + " does not cover the copy, which had not been committed.";
    case committed: return wait + " leaves the copy in flight, in one of the newest groups.";
    case awaited:
        return wait + " covers the copy for its own thread only. The others need a barrier after "
                      "that wait.";
    default: return wait + " has not seen the end of the phase that covers the copy.";
    }
}

} // namespace gridlens
