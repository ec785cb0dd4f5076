#include "core/host/blame.hpp"

#include <cstring>

#include <fmt/format.h>

#include "core/inspect/arguments.hpp"

namespace gridlens::host {
namespace {

std::uint64_t address_of(const Fault& fault) {
    return (fault.buffer ? buffer_address(*fault.buffer) : 0) +
           static_cast<std::uint64_t>(fault.byte_offset);
}

/// The pointer argument that a wild access most likely started from.
std::optional<LaunchArgument> wild_argument(const Run& run, std::uint64_t address) {
    std::optional<LaunchArgument> nearest;
    for (const LaunchArgument& argument : arguments_of(*run.program, run.launch))
        if (argument.is(ptx::Type::Kind::pointer) && !argument.buffer(run.launch) &&
            address - argument.address() <
                (nearest ? address - nearest->address() : device_memory_bytes))
            nearest = argument;
    return nearest;
}

/// The buffer of structs or pointers that holds a host address a little below `address`.
std::optional<std::size_t> holder_of(const Launch& launch, std::uint64_t address) {
    constexpr std::uint64_t reach_bytes = 1 << 20;
    for (std::size_t slot = 0; slot < launch.buffers.size() && address > reach_bytes; ++slot) {
        const Buffer& buffer = launch.buffers[slot];
        if (!may_hold_pointers(buffer.layout.type)) continue;
        std::uint64_t word = 0;
        for (std::size_t at = 0; at + sizeof word <= buffer.content.size(); at += sizeof word) {
            std::memcpy(&word, &buffer.content[at], sizeof word);
            if (address - word < reach_bytes) return slot;
        }
    }
    return std::nullopt;
}

void blame_pointer(Machine& machine, const Call& call, const Run& run, const Fault& fault) {
    const std::string& kernel = run.launch.kernel;
    if (const auto argument = wild_argument(run, address_of(fault)))
        machine.mistakes.host_pointer_in_kernel(call, fault.kind, kernel, argument->name,
                                                argument->integer == 0);
    else if (const auto holder = holder_of(run.launch, address_of(fault)))
        machine.mistakes.stored_host_pointer(call, fault.kind, kernel,
                                             *machine.memory.slots()[*holder]);
}

void blame_content(Machine& machine, const Call& call, const Run& run, const Fault& fault) {
    const Allocation& allocation = *machine.memory.slots()[*fault.buffer];
    const bool junk = fault.kind == FindingKind::uninitialized_read;
    if (allocation.freed) {
        machine.mistakes.used_after_free(call, fault.party.writes ? Access::write : Access::read,
                                         allocation);
    } else if (junk && allocation.writer) {
        machine.mistakes.kernel_read_unwritten(call, run.launch.kernel, allocation);
        machine.launches.blame_writer(allocation);
    } else if (junk && allocation.last_fill) {
        machine.mistakes.filled_short(run.launch.kernel, allocation);
    }
}

/// For a read that races with a store, in a buffer that two parameters point into.
std::optional<std::string> aliasing_words(const Run& run, const Fault& fault) {
    if (fault.kind != FindingKind::write_race || !fault.buffer || !fault.other ||
        fault.party.writes == fault.other->writes)
        return std::nullopt;
    std::vector<std::string> names;
    for (const LaunchArgument& argument : arguments_of(*run.program, run.launch))
        if (argument.buffer(run.launch) == fault.buffer) names.push_back(argument.name);
    if (names.size() < 2) return std::nullopt;
    return fmt::format("{} and {} point into the same allocation, so threads read cells that "
                       "others overwrite. Give the result a buffer of its own.",
                       names[0], names[1]);
}

} // namespace

bool is_wild(const Fault& fault) {
    const bool stray = fault.kind == FindingKind::out_of_bounds_read ||
                       fault.kind == FindingKind::out_of_bounds_write;
    return stray && (fault.space == Space::none || (fault.buffer && fault.memory.empty()));
}

std::optional<Cause> blame_host(Machine& machine, const Call& call, const Run& run) {
    const std::vector<Finding>& findings = machine.execution.host.findings;
    const std::size_t known = findings.size();
    for (const Fault& fault : run.trace.faults) {
        if (is_wild(fault))
            blame_pointer(machine, call, run, fault);
        else if (fault.buffer)
            blame_content(machine, call, run, fault);
    }
    if (findings.size() > known)
        return Cause{.message = findings.back().message, .lines = {findings.back().where}};
    for (const Fault& fault : run.trace.faults)
        if (std::optional<std::string> words = aliasing_words(run, fault))
            return Cause{.message = std::move(*words), .lines = {run.origin.where}};
    if (run.origin.library && run.report.failed())
        return Cause{.message = "The call's sizes or leading dimensions do not fit its buffers.",
                     .lines = {run.origin.where}};
    return std::nullopt;
}

} // namespace gridlens::host
