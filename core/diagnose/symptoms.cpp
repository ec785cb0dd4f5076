#include "core/diagnose/symptoms.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/check/findings.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/geometry.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

using Symptoms = std::vector<Fix>;

/// What a symptom's cost says: how much room it leaves for the mistake to lie elsewhere.
constexpr double beyond_doubt = 0, likely = 1, from_dataflow = 2, modest = 3;

/// Its line and, inside a device function, that of the call.
std::vector<SourceLine> lines_at(const Run& run, std::uint32_t instruction) {
    const ptx::Location place = run.program->code[instruction].location;
    return {run.program->source_line(place),
            run.program->source_line({run.program->declared.file, place.called_from_line})};
}

void add_waits(const Suspect& suspect, Symptoms& out) {
    const Run& run = *suspect.run;
    for (const Finding& finding : run.report.findings)
        if (finding.kind == FindingKind::barrier_divergence && finding.other)
            out.push_back({finding.fault ? Mistake::barriers_apart : Mistake::exit_before_barrier,
                           likely,
                           {},
                           {std::to_string(finding.other->line),
                            counted(std::int64_t(finding.count), "thread")},
                           {finding.where, *finding.other}});
    const std::vector<ptx::Instruction>& code = run.program->code;
    for (const Fault* timeout : suspect.faults(FindingKind::timeout)) {
        const ptx::Instruction& back = code[timeout->party.instruction];
        for (std::uint32_t at = back.target;
             back.is(ptx::Opcode::bra) && at < timeout->party.instruction; ++at)
            if (code[at].is(ptx::Opcode::atom) ||
                (code[at].is(ptx::Opcode::ld) && code[at].has("volatile")))
                out.push_back({Mistake::endless_wait, likely, {}, {}, lines_at(run, at)});
    }
}

void add_copies(const Suspect& suspect, Symptoms& out) {
    const Run& run = *suspect.run;
    for (const Fault& fault : run.trace.faults) {
        if (const auto* phase = std::get_if<PhaseState>(&fault.detail)) {
            const bool bytes =
                phase->bytes != 0 && !run.program->code[fault.party.instruction].has("arrive");
            out.push_back({bytes ? Mistake::miscounted_bytes : Mistake::miscounted_arrivals,
                           beyond_doubt,
                           {},
                           {},
                           lines_at(run, fault.party.instruction)});
        }
        const auto* copy = std::get_if<CopyState>(&fault.detail);
        if (copy == nullptr || (fault.party.writes && fault.other->writes) ||
            copy->stage == CopyState::Stage::awaited || copy->stage == CopyState::Stage::unissued)
            continue;
        Fix& symptom = out.emplace_back(
            Fix{Mistake::copy_in_flight,
                likely,
                {},
                {std::to_string(fault.party.where.line), std::to_string(fault.other->where.line)},
                {fault.party.where, fault.other->where}});
        if (copy->wait) symptom.lines.push_back(lines_at(run, *copy->wait)[0]);
    }
}

void add_layouts(const Suspect& suspect, Symptoms& out) {
    const Run& run = *suspect.run;
    // The low half of a pointer is only an offset, which lands at the start of a narrow window.
    for (const Fault* fault : suspect.faults(FindingKind::shared_out_of_bounds))
        if (const std::int64_t low_half = fault->byte_offset + std::int64_t{ptx::narrow_origin};
            low_half >= 0 && low_half < run.launch.max_shared_bytes)
            out.push_back({Mistake::unconverted_pointer,
                           beyond_doubt,
                           {},
                           {},
                           lines_at(run, fault->party.instruction)});
    for (const Fault* fault : suspect.faults(FindingKind::misaligned, FindingKind::padding_read,
                                             FindingKind::padding_write)) {
        const std::vector<SourceLine> lines = lines_at(run, fault->party.instruction);
        // With wrong values as well, the pointer or the stride is likelier to be a slip.
        if (run.program->code[fault->party.instruction].is_warp_wide() &&
            suspect.found_only(FindingKind::misaligned))
            out.push_back({Mistake::misaligned_fragment, likely, {}, {}, lines});
        if (!fault->buffer) continue;
        const Layout& layout = run.launch.buffers[*fault->buffer].layout;
        const std::string apart = counted(layout.pitch_elements, "element");
        const std::int64_t width = fault->access_bytes / bytes_of(layout.type);
        if (fault->kind != FindingKind::misaligned)
            out.push_back({Mistake::padding_entered,
                           from_dataflow,
                           {},
                           {name_words(fault->memory), line_noun(layout), apart},
                           lines});
        // Only if the access is a whole number of vectors into its line is the line's start to
        // blame.
        else if (width > 1 && layout.rank() > 1 &&
                 fault->byte_offset % layout.pitch_bytes() % fault->access_bytes == 0)
            out.push_back({Mistake::misaligned_vector,
                           likely,
                           {},
                           {std::to_string(width), name_words(fault->memory),
                            std::to_string(fault->access_bytes), line_noun(layout), apart},
                           lines});
    }
}

/// Only if the cells beyond the grid are all the unwritten ones is the grid to blame.
void add_short_grid(const Run& run, Symptoms& out) {
    if (run.report.cells() == nullptr || run.report.cells()->unwritten == 0) return;
    Covers covers;
    add_covers(run, covers);
    const Layout& layout = run.launch.buffers[run.report.cells()->buffer].layout;
    std::vector<std::optional<Cover>> best;
    std::int64_t reached = layout.cells();
    for (std::size_t axis = 0; axis < 2; ++axis) {
        best.push_back(covers[axis].empty() ? std::nullopt : std::optional(covers[axis].front()));
        if (!best.back()) continue;
        const std::int64_t length = best.back()->length_in(layout);
        const std::int64_t blocks = axis == 0 ? run.launch.grid.x : run.launch.grid.y;
        reached = reached / length * std::min(length, blocks * best.back()->step);
    }
    if (layout.cells() - reached != run.report.cells()->unwritten) return;
    const bool swapped = best[0] && best[1] &&
                         run.launch.grid.y == cdiv(best[0]->length_in(layout), best[0]->step) &&
                         run.launch.grid.x == cdiv(best[1]->length_in(layout), best[1]->step);
    out.push_back({swapped ? Mistake::grid_swapped : Mistake::grid_short,
                   likely,
                   {},
                   span_terms(run, best),
                   {run.origin.where}});
}

void add_launch(const Suspect& suspect, Symptoms& out) {
    add_short_grid(*suspect.run, out);
    const std::vector<const Fault*> races = suspect.faults(FindingKind::write_race);
    if (!races.empty() && !reads_special(*suspect.run->program, "%tid"))
        out.push_back({Mistake::serial_kernel, beyond_doubt, {}, {}, {races[0]->party.where}});
    // Threads that differ only in an unused y are idle or harmless unless they race.
    if (std::optional<Fix> flaw = block_flaw(suspect);
        flaw && (flaw->mistake != Mistake::block_has_y || !races.empty())) {
        flaw->cost = likely;
        out.push_back(std::move(*flaw));
    }
}

std::string hint_for(const Finding& finding) {
    const Fault& fault = *finding.fault;
    if (fault.space == Space::none)
        return "Its pointer is null, or leads to no memory of the GPU: check where that comes "
               "from.";
    if (finding.kind == FindingKind::uninitialized_read)
        return std::string(advice_for(finding.kind));
    if (fault.space == Space::local) return "Compare its index with the length of the array.";
    if (finding.kind == FindingKind::shared_out_of_bounds)
        return "Compare its index with the array's extents, and those with the block's size.";
    if (!fault.other) return std::string(advice_for(finding.kind));
    if (fault.other->instruction == fault.party.instruction)
        return "Another thread stores to the same cell there: check that the index gives each "
               "thread cells of its own.";
    return fmt::format("Another thread {} the same cell on line {}. Either an index or a test is "
                       "wrong, or one of the two must wait for the other: {}.",
                       fault.other->writes ? "stores to" : "reads", fault.other->where.line,
                       finding.kind == FindingKind::shared_race
                           ? "even the lanes of one warp need a __syncwarp()"
                           : "a barrier does that only within a block");
}

/// ", which has `row` = 3 and `col` = 29", or nothing if the kernel has no such variables.
std::string coordinate_words(const Run& run, ThreadId thread) {
    std::vector<std::string> held;
    for (const auto& index : {run.report.coordinates.row, run.report.coordinates.column})
        if (const VariableTrace* variable = index ? &run.trace.variables[*index] : nullptr;
            variable != nullptr && variable->values[thread] != unassigned)
            held.push_back(fmt::format("`{}` = {}", variable->name, variable->values[thread]));
    return held.empty() ? "" : ", which has " + listed(held);
}

void add_first_access(const Suspect& suspect, Symptoms& out) {
    const Run& run = *suspect.run;
    for (const Finding& finding : run.report.findings) {
        if (!finding.fault || finding.where.line == 0 ||
            !run.program->code[finding.fault->party.instruction].accesses_memory())
            continue;
        const Party& party = finding.fault->party;
        Fix& symptom = out.emplace_back(
            Fix{Mistake::bad_access,
                modest,
                {},
                {thread_words(run.launch, party.thread) + coordinate_words(run, party.thread),
                 hint_for(finding)},
                lines_at(run, party.instruction)});
        if (finding.other) symptom.lines.push_back(*finding.other);
    }
    if (suspect.found_only(FindingKind::unwritten, FindingKind::wrong_value))
        out.push_back({Mistake::unexplained, modest});
}

} // namespace

std::optional<Fix> symptom_of(const Suspect& suspect, const Control& control) {
    Symptoms symptoms;
    for (const auto add : {add_waits, add_copies, add_layouts, add_launch, add_first_access})
        add(suspect, symptoms);
    const auto best = std::ranges::min_element(symptoms, {}, &Fix::cost);
    if (suspect.trials.own_is_small() && (best == symptoms.end() || best->cost > from_dataflow))
        if (std::optional<Fix> misfeed = misfeed_in(*suspect.run, control)) return misfeed;
    return best == symptoms.end() ? std::nullopt : std::optional(*best);
}

} // namespace gridlens::diagnose
