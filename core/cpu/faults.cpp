#include "core/cpu/faults.hpp"

namespace gridlens::cpu {
namespace {

void name_memory(Fault& fault, std::uint32_t window, const ptx::Program& program,
                 const Launch& launch) {
    if (window >= first_region_window) {
        const ptx::Region& region = program.regions[window - first_region_window];
        fault.space = region.space;
        fault.memory = region.name;
        fault.memory_bytes = size_bytes_of(region, launch);
    } else if (window >= first_buffer_window) {
        fault.space = Space::global;
        fault.buffer = window - first_buffer_window;
        fault.memory = launch.buffers[*fault.buffer].name;
        fault.memory_bytes = launch.buffers[*fault.buffer].layout.size_bytes();
    }
}

} // namespace

Party party_of(const Actor& actor, const ptx::Program& program) {
    return {actor.thread, actor.instruction,
            program.source_line(program.code[actor.instruction].location), actor.writes};
}

std::int64_t size_bytes_of(const ptx::Region& region, const Launch& launch) {
    return region.dynamic ? launch.dynamic_shared_bytes : region.size_bytes;
}

void FaultLog::add(const Incident& incident, std::string_view text) {
    Entry& entry = entries_[{incident.actor.instruction, incident.kind, incident.window}];
    if (incident.visit != 0 && incident.visit == entry.last_visit) return;
    entry.last_visit = incident.visit;
    entry.count += incident.count;
    if (incident.actor.thread >= entry.example.actor.thread) return;
    entry.example = incident;
    entry.text = text;
}

void FaultLog::take(FaultLog& other) {
    for (auto& [key, entry] : other.entries_) {
        entry.example.count = entry.count;
        entry.example.visit = 0;
        add(entry.example, entry.text);
    }
    other.clear();
}

void FaultLog::clear() { entries_.clear(); }

std::vector<Fault> FaultLog::faults(const ptx::Program& program, const Launch& launch) const {
    std::vector<Fault> all;
    for (const auto& [key, entry] : entries_) {
        const Incident& example = entry.example;
        Fault& fault = all.emplace_back(Fault{.kind = key.kind,
                                              .count = entry.count,
                                              .party = party_of(example.actor, program),
                                              .byte_offset = example.byte_offset,
                                              .access_bytes = example.access_bytes,
                                              .text = entry.text,
                                              .detail = example.detail});
        if (example.other) fault.other = party_of(*example.other, program);
        name_memory(fault, key.window, program, launch);
    }
    return all;
}

} // namespace gridlens::cpu
