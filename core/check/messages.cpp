// message_for() of words.hpp: one function for each family of findings.
#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/check/hardware_words.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"

namespace gridlens {
namespace {

std::string count_words(const Finding& finding, std::string_view noun) {
    return counted(static_cast<std::int64_t>(finding.count), noun);
}

std::string refusal_message(const Refusal& refusal, const Launch& launch) {
    using enum Refusal::Limit;
    const auto too_many = [&](std::string_view what, std::string_view unit) {
        const std::string limit = refusal.asked < 1
                                      ? "it must be at least 1"
                                      : "the limit is " + number_words(refusal.allowed);
        return fmt::format(
            "{} {}, and {}", what,
            unit.empty() ? number_words(refusal.asked) : counted(refusal.asked, unit), limit);
    };
    const Dim3 block = launch.block;
    std::string reason;
    switch (refusal.limit) {
    case threads_per_block:
        reason = too_many(fmt::format("a block of {} x {} x {} has", block.x, block.y, block.z),
                          "thread");
        break;
    case block_x: reason = too_many("blockDim.x is", ""); break;
    case block_y: reason = too_many("blockDim.y is", ""); break;
    case block_z: reason = too_many("blockDim.z is", ""); break;
    case grid_x: reason = too_many("gridDim.x is", ""); break;
    case grid_y: reason = too_many("gridDim.y is", ""); break;
    case grid_z: reason = too_many("gridDim.z is", ""); break;
    case shared_bytes: reason = too_many("the shared memory of a block takes", "byte"); break;
    case launch_bounds:
        reason = too_many("a block has", "thread") + " by the kernel's __launch_bounds__";
        break;
    case constant_bytes: reason = too_many("the file's constant memory takes", "byte"); break;
    case registers:
        reason = too_many("a block has", "thread") +
                 fmt::format(", since ptxas gives each {} registers. Use smaller blocks, or "
                             "__launch_bounds__({}) to make it use fewer",
                             launch.registers, refusal.asked);
        break;
    }
    return fmt::format("A GPU would refuse this launch, so no thread ran: {}.", reason);
}

std::string cells_message(const Finding& finding, const Evidence& evidence) {
    const CellResults& cells = *evidence.report.cells_of(finding.buffer);
    const Buffer& buffer = evidence.launch.buffers[cells.buffer];
    const Layout& layout = buffer.layout;
    const bool unwritten = finding.kind == FindingKind::unwritten, one = finding.count == 1;
    const auto count = static_cast<std::int64_t>(finding.count);
    const Example& first = finding.examples.front();

    std::string region;
    if (count == (unwritten ? cells.unwritten : cells.wrong))
        region = region_words(layout, cells, unwritten ? CellState::unwritten : CellState::wrong);
    if (unwritten && region.empty() && count < layout.cells())
        region = "the first is " + cell_words(buffer, *first.cell);
    if (!region.empty()) region = " (" + region + ")";
    const std::string subject =
        fmt::format("{} of {} of {}", number_words(count), counted(layout.cells(), "cell"),
                    name_words(buffer.name));
    if (unwritten)
        return fmt::format("{} {} never written{}.", subject, one ? "was" : "were", region);

    const Number value =
        load_number(layout.type, evidence.trace.buffers[cells.buffer].content.span(),
                    layout.element_at(*first.cell));
    const std::string writer =
        first.thread == no_thread
            ? ""
            : ", written by " + thread_words(evidence.launch, first.thread) + ",";
    return fmt::format("{} {} wrong{}. {}{} is {} and should be {}.", subject, one ? "is" : "are",
                       region, cell_words(buffer, *first.cell), writer,
                       value_words(value, layout.type),
                       value_words(cells.expected[layout.number_of(*first.cell)], layout.type));
}

/// The declaration of the shared, local or constant array that a fault is in, if it is known.
const ptx::Region* array_of(const Fault& fault, const Evidence& evidence) {
    if (evidence.program == nullptr) return nullptr;
    for (const ptx::Region& region : evidence.program->regions)
        if (region.space == fault.space && region.name == fault.memory &&
            region.element_bytes > 0 &&
            (region.dynamic ||
             (region.size_bytes == fault.memory_bytes && !region.extents.empty())))
            return &region;
    return nullptr;
}

/// Where the example landed: "C[4][0]", "tile[16][3]" or "byte 64 of scratch".
std::string place_words(const Finding& finding, const Evidence& evidence) {
    const Fault& fault = *finding.fault;
    if (fault.buffer)
        return cell_words(evidence.launch.buffers[*fault.buffer], *finding.examples.front().cell);
    if (fault.space == Space::none)
        return fmt::format("address {:#x}", static_cast<std::uint64_t>(fault.byte_offset));
    const ptx::Region* array = array_of(fault, evidence);
    if (array == nullptr)
        return fmt::format("byte {} of {}", fault.byte_offset, name_words(fault.memory));

    std::int64_t rest = fault.byte_offset / array->element_bytes;
    std::string inner;
    for (std::size_t axis = array->extents.size(); axis > 1 && array->extents[axis - 1] > 0;
         --axis) {
        inner.insert(0, fmt::format("[{}]", rest % array->extents[axis - 1]));
        rest /= array->extents[axis - 1];
    }
    return fmt::format("{}[{}]{}", fault.memory, rest, inner);
}

/// "C, which has 4 rows of 4"
std::string extent_words(const Fault& fault, const Evidence& evidence) {
    if (fault.buffer) {
        const Layout& layout = evidence.launch.buffers[*fault.buffer].layout;
        if (layout.rank() > 2)
            return fmt::format("{}, which is {}", name_words(fault.memory),
                               fmt::join(layout.extents, " by "));
        return fmt::format("{}, which has {}", name_words(fault.memory),
                           layout.rank() == 1 ? counted(layout.columns(), "cell")
                                              : counted(layout.rows(), "row") + " and " +
                                                    counted(layout.columns(), "column"));
    }
    if (fault.space == Space::none) return "every buffer";
    const ptx::Region* array = array_of(fault, evidence);
    if (array == nullptr)
        return fmt::format("{}, which has {}", name_words(fault.memory),
                           counted(fault.memory_bytes, "byte"));
    if (array->dynamic)
        return fmt::format("{}, for which the launch asks {}", name_words(fault.memory),
                           counted(fault.memory_bytes, "byte"));
    std::string declared = fault.memory;
    for (const std::int64_t extent : array->extents) declared += fmt::format("[{}]", extent);
    return "the array " + declared;
}

/// What is wrong with the accesses, to follow "12 reads".
std::string offence_words(const Finding& finding, const Evidence& evidence) {
    const Fault& fault = *finding.fault;
    switch (finding.kind) {
    case FindingKind::padding_read:
    case FindingKind::padding_write: {
        const Layout& layout = evidence.launch.buffers[*fault.buffer].layout;
        return fmt::format("landed in the padding of {}, whose {}s hold {} but lie {} apart",
                           name_words(fault.memory), layout.order == Order::row ? "row" : "column",
                           counted(layout.line_length(), "cell"),
                           counted(layout.pitch_elements, "element"));
    }
    case FindingKind::input_overwritten:
        return fmt::format("landed in {}, which is only an input", name_words(fault.memory));
    case FindingKind::misaligned:
        return fmt::format("of {} needed an address that is a multiple of {}",
                           name_words(fault.memory), counted(fault.access_bytes, "byte"));
    case FindingKind::uninitialized_read:
        return fmt::format("of {} took a value that nothing had written", name_words(fault.memory));
    default: break;
    }
    if (fault.byte_offset < 0 || fault.byte_offset + fault.access_bytes > fault.memory_bytes)
        return "landed outside " + extent_words(fault, evidence);
    return fmt::format("landed in {}, which {}", name_words(fault.memory),
                       fault.space == Space::local ? "is local memory and takes no atomics"
                                                   : "cannot be written in that way");
}

std::string harm_words(const Fault& fault) {
    return fault.text.empty() ? "" : fmt::format(" Other junk there changes {}.", fault.text);
}

/// For an undefined value that comes from no memory.
std::string unset_message(const Finding& finding, const Evidence& evidence) {
    const Fault& fault = *finding.fault;
    if (fault.space == Space::local)
        return "This line uses a variable that was never set." + harm_words(fault);
    return fmt::format("{} took a value from a lane that had left or was not in the mask. For "
                       "example, {} takes one from lane {}.{}",
                       count_words(finding, "shuffle"),
                       thread_words(evidence.launch, fault.party.thread), fault.byte_offset,
                       harm_words(fault));
}

std::string access_message(const Finding& finding, const Evidence& evidence) {
    const Fault& fault = *finding.fault;
    // One line can both read and write, and these kinds do not tell the two apart.
    const bool mixed = finding.kind == FindingKind::misaligned ||
                       finding.kind == FindingKind::shared_out_of_bounds;
    const bool writes = fault.party.writes && finding.kind != FindingKind::uninitialized_read;
    const std::string_view noun = writes ? "write" : "read";
    std::string place = place_words(finding, evidence);
    if (finding.kind == FindingKind::misaligned)
        place += fmt::format(", {} from the start", counted(fault.byte_offset, "byte"));
    return fmt::format(
        "{} {}. For example, {} {}s {}.{}", count_words(finding, mixed ? "access" : noun),
        offence_words(finding, evidence), thread_words(evidence.launch, fault.party.thread), noun,
        place, harm_words(fault));
}

std::string race_message(const Finding& finding, const Evidence& evidence) {
    const Fault& fault = *finding.fault;
    const auto deed = [&](const Party& party, std::string_view place) {
        const ptx::Instruction unknown;
        const bool known = evidence.program && party.instruction < evidence.program->code.size();
        const ptx::Instruction& access =
            known ? evidence.program->code[party.instruction] : unknown;
        std::string_view verb = party.writes ? "writes" : "reads";
        if (access.has("pending")) verb = "copies to";
        if (access.has("mbarrier")) verb = party.writes ? "initializes the mbarrier in" : "uses";
        return fmt::format("{} {} {} at {}", thread_words(evidence.launch, party.thread), verb,
                           place, line_words(party.where, finding.where));
    };
    const bool other_known = fault.other && fault.other->thread != no_thread;
    const std::string example =
        deed(fault.party, place_words(finding, evidence)) + ", and " +
        (other_known ? deed(*fault.other, "it") : "another thread touches it");
    if (const auto* copy = std::get_if<CopyState>(&fault.detail); copy && evidence.program)
        return fmt::format("{} to {} raced with an asynchronous copy. For example, {}. {}",
                           count_words(finding, "access"), name_words(fault.memory), example,
                           copy_words(finding, evidence, *copy));
    return fmt::format(
        "{} to {} raced with another thread's. For example, {}, with {} between them.",
        count_words(finding, "access"), name_words(fault.memory), example,
        finding.kind == FindingKind::shared_race ? "no barrier" : "no order");
}

std::string barrier_message(const Finding& finding, const Evidence& evidence) {
    const Example& first = finding.examples.front();
    const std::string thread = thread_words(evidence.launch, first.thread);
    const std::string here = line_words(finding.where, finding.where);
    if (!finding.other)
        return fmt::format("{} waited at {} for threads that never came. The first is {}.",
                           count_words(finding, "thread"), here, thread);
    const std::string there = line_words(*finding.other, finding.where);
    if (!finding.fault)
        return fmt::format("{} left the kernel at {}, before the barrier at {}, and others then "
                           "read shared cells that nobody had written. The first to leave is {}.",
                           count_words(finding, "thread"), here, there, thread);
    return fmt::format("Threads of one block wait at different barriers: {} at {}, and {} at {}.",
                       thread, here, thread_words(evidence.launch, first.other_thread), there);
}

std::string assertion_message(const Finding& finding, const Evidence& evidence) {
    const Fault& fault = *finding.fault;
    return fmt::format("{} {}. The first is {}.", count_words(finding, "thread"),
                       fault.text.empty() ? "stopped at a trap"
                                          : "failed assert(" + fault.text + ")",
                       thread_words(evidence.launch, fault.party.thread));
}

std::string timeout_message(const Finding& finding, const Evidence& evidence) {
    if (!finding.fault) return "The kernel did not finish, and was stopped.";
    const auto turns = std::min<std::uint64_t>(evidence.trace.step_budget, INT64_MAX);
    return fmt::format("The kernel was stopped: {} was still in this loop after {}.",
                       thread_words(evidence.launch, finding.fault->party.thread),
                       counted(static_cast<std::int64_t>(turns), "turn"));
}

} // namespace

std::string message_for(const Finding& finding, const Evidence& evidence) {
    using enum FindingKind;
    const std::string place = finding.kind == misaligned ? place_words(finding, evidence) : "";
    if (auto message = hardware_message(finding, evidence, place)) return *std::move(message);
    switch (finding.kind) {
    case launch_refused: return refusal_message(*evidence.trace.refusal, evidence.launch);
    case unwritten:
    case wrong_value: return cells_message(finding, evidence);
    case write_race:
    case shared_race: return race_message(finding, evidence);
    case barrier_divergence: return barrier_message(finding, evidence);
    case assertion: return assertion_message(finding, evidence);
    case timeout: return timeout_message(finding, evidence);
    case uninitialized_read:
        return (finding.memory.empty() && !finding.buffer ? unset_message
                                                          : access_message)(finding, evidence);
    case out_of_bounds_read:
    case out_of_bounds_write:
    case padding_read:
    case padding_write:
    case input_overwritten:
    case misaligned:
    case shared_out_of_bounds: return access_message(finding, evidence);
    case partial_copy:
    case invalid_call: break; // the host's doing, which no trace shows
    }
    return std::string(title_of(finding.kind)) + ".";
}

} // namespace gridlens
