#include "core/workload/examiner.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/check/cells.hpp"
#include "core/check/judge.hpp"
#include "core/check/notes.hpp"
#include "core/check/words.hpp"
#include "core/infer/share.hpp"
#include "core/workload/probe.hpp"

namespace gridlens {
namespace {

using infer::has_wrong_values;

/// A kernel that sets up the formula's inputs often has the same parameters as the one it is for.
bool only_fills(const Trace& trace, std::span<const std::size_t> buffers) {
    // Under -G, a chained assignment reads back what it has stored.
    const auto only_read = [](std::uint8_t marks) {
        return (marks & (mark::read | mark::written)) == mark::read;
    };
    bool stored = false;
    for (const std::size_t buffer : buffers) {
        if (buffer == buffers.front()) continue;
        const BufferTrace& input = trace.buffers[buffer];
        if (std::ranges::any_of(input.marks, only_read)) return false;
        stored = stored || !input.writes.empty();
    }
    return stored;
}

Run with_inputs_unprotected(Run run) {
    for (Buffer& buffer : run.launch.buffers) buffer.read_only = false;
    std::erase_if(run.trace.faults,
                  [](const Fault& fault) { return fault.kind == FindingKind::input_overwritten; });
    return run;
}

Order likely_order(const Run& run) { return run.origin.library ? Order::column : Order::row; }

std::vector<Size> sizes_of(const Run& run) {
    return sizes_among(arguments_of(*run.program, run.launch));
}

Run judged_without_formula(Run run, bool waived, std::string remedy) {
    for (Buffer& buffer : run.launch.buffers) buffer.output = false;
    run.oracle = std::make_shared<Oracle>(Oracle{.waived = waived, .remedy = std::move(remedy)});
    return judged(std::move(run));
}

void add_shapes_sentence(Run& run) {
    if (std::string shapes = shapes_sentence(run); !shapes.empty())
        run.origin.inferred.push_back(std::move(shapes));
}

/// A formula speaks of one buffer, and a program does not say which others are scratch memory.
void add_other_results(Run& run) {
    std::vector<std::string> others;
    for (const std::size_t index : written_buffers(run.trace))
        if (index != run.launch.output) others.push_back(run.launch.buffers[index].name);
    if (!others.empty())
        run.report.unjudged.push_back(unjudged_words(std::move(others), infer::waiver_for(run)));
}

/// A triangle of a product may be all that is meant, or the work of a wrong guard.
void doubt_cells_left_out(Run& run, std::span<const Run> launches) {
    if (!run.is_judged() || run.report.failed() || run.origin.repeats > 1) return;
    const CellResults& cells = *run.report.cells();
    const auto writes_too = [&](const Run& other) {
        return &other != &run && std::ranges::count(written_buffers(other.trace), cells.buffer) > 0;
    };
    if (cells.unwritten == 0 || std::ranges::any_of(launches, writes_too)) return;
    run.report.unjudged.push_back(fmt::format(
        "No launch wrote {} of {}. If all are due, add --expect '{}'. {}",
        counted(cells.unwritten, "cell"), name_words(run.launch.buffers[cells.buffer].name),
        run.formula()->text, infer::waiver_for(run)));
}

} // namespace

ProgramExaminer::ProgramExaminer(const ProgramRequest& request, const Setup& setup)
    : request_(request), setup_{setup.engine, setup.recording, setup.control.silent()},
      expectations_(request.expectations.begin(), request.expectations.end()) {
    for (const Phrase& shape : request.shapes) shapes_unused_.insert(infer::shaped_name(shape));
    // A waiver for all kernels gives way to any formula.
    std::ranges::stable_sort(expectations_, {}, [](const Expectation& one) {
        return std::pair(!one.names_kernel(), one.waives());
    });
}

const Expectation* ProgramExaminer::expectation_for(const Launch& launch) const {
    const auto found = std::ranges::find_if(
        expectations_, [&](const Expectation& one) { return one.buffers_in(launch).has_value(); });
    return found == expectations_.end() ? nullptr : &*found;
}

ProgramExaminer::Held ProgramExaminer::hold_to(const Expectation& given, const Run& run,
                                               const infer::Layouts& shapes) const {
    const infer::Reading reading = given.reading_of(run, shapes);
    Held held{infer::judged_by(run, reading, setup_.control, sizes_of(run)), "as given"};
    std::vector<std::size_t> inputs;
    for (std::size_t buffer = 0; buffer < run.launch.buffers.size(); ++buffer)
        if (held.run.formula()->reads(buffer)) inputs.push_back(buffer);
    if (run.trace.refusal || run.trace.cut_short || has_wrong_values(held.run) ||
        !are_bland(held.run, inputs))
        return held;
    if (const std::optional<Run> again = probe(held.run, inputs, Draw::any, setup_))
        if (Run random = infer::judged_by(*again, reading, setup_.control, sizes_of(run));
            has_wrong_values(random))
            held.exposure = std::move(random);
    return held;
}

/// Where the program's inputs prove little, or a kernel is accused, random inputs have the last
/// word.
std::optional<ProgramExaminer::Held>
ProgramExaminer::infer_for(const Run& run, const infer::Layouts& shapes) const {
    const auto inferred = [&](const Run& from) {
        return infer::infer_formula(from, shapes, likely_order(run), setup_.control);
    };
    const std::optional<infer::Inference> own = inferred(run);
    if (!own) return std::nullopt;
    Held as_it_ran{own->run, "inferred because " + own->grounds};
    const bool accused = has_wrong_values(own->run);
    const std::vector<std::size_t> inputs = buffers_feeding(run);
    if (!accused && !are_bland(run, inputs)) return as_it_ran;
    const std::optional<Run> again = probe(run, inputs, Draw::whole_if_whole, setup_);
    if (!again) return accused ? std::nullopt : std::optional(as_it_ran);

    const std::optional<infer::Inference> random = inferred(*again);
    if (!random) return std::nullopt;
    Held held{infer::judged_by(run, random->reading, setup_.control),
              "inferred because " + random->grounds};
    if (!has_wrong_values(random->run))
        return has_wrong_values(held.run) ? std::nullopt : std::optional(held);
    if (!has_wrong_values(held.run)) held.exposure = random->run;
    return held;
}

host::Examined ProgramExaminer::examine(Run bound) {
    const Expectation* given = expectation_for(bound.launch);
    const std::vector<std::size_t> mentioned =
        given != nullptr ? *given->buffers_in(bound.launch) : std::vector<std::size_t>();
    for (const std::size_t buffer : mentioned)
        bound.launch.buffers[buffer].read_only = buffer != mentioned.front();
    Run run = traced(std::move(bound), {}, setup_);
    if (!mentioned.empty() && only_fills(run.trace, mentioned)) {
        run = with_inputs_unprotected(std::move(run));
        given = nullptr;
    }
    used_.insert(given);
    bool waived = false;
    for (const Expectation& one : expectations_)
        if (one.waives() && one.buffers_in(run.launch)) {
            used_.insert(&one);
            waived = true;
        }

    const infer::Layouts shapes = infer::given_shapes(run.launch, request_.shapes, sizes_of(run));
    run = infer::reshaped(infer::reshaped(run, infer::guess_shapes(run, sizes_of(run))), shapes);
    run.launch.output = most_written_buffer(run.trace);
    for (const Buffer& buffer : run.launch.buffers) {
        shapes_unused_.erase(buffer.name);
        if (!buffer.name.empty()) names_seen_.insert(buffer.name);
    }

    const bool has_formula = given != nullptr && !given->waives();
    const bool infers = !has_formula && !waived && run.launch.output && !run.trace.cut_short;
    std::optional<Held> held = has_formula ? hold_to(*given, run, shapes)
                               : infers    ? infer_for(run, shapes)
                                           : std::nullopt;
    if (!held) {
        run = judged_without_formula(run, waived, infer::remedy_for(run, likely_order(run)));
        add_shapes_sentence(run);
        const bool unwritten_are_due = infers && infer::grid_is_rounded_down(run);
        return {std::move(run), std::nullopt, unwritten_are_due};
    }

    Run& shown = held->exposure ? *held->exposure : held->run;
    add_shapes_sentence(shown);
    if (run.trace.refusal || run.trace.cut_short) return {std::move(held->run)};
    shown.origin.inferred.push_back(
        fmt::format("Values were checked against {}, {}.", shown.formula()->text, held->grounds));
    if (held->exposure)
        shown.origin.inferred.emplace_back(
            "The program's inputs are so uniform that its values come "
            "out right. What follows is the same launch on random inputs.");
    if (waived)
        shown.report.waived = written_buffers(run.trace).size() > 1;
    else
        add_other_results(shown);
    const bool unwritten_are_due = held->run.report.cells()->unwritten > 0 &&
                                   (has_formula || infer::grid_falls_short(held->run));
    return {std::move(held->run), std::move(held->exposure), unwritten_are_due};
}

void ProgramExaminer::reconsider(std::vector<Run>& launches) const {
    const bool any_stores = std::ranges::any_of(launches, has_stored);
    for (Run& run : launches) {
        const Expectation* given = expectation_for(run.launch);
        // A kernel that only warms the device up, or prints, is no result of the program's.
        const bool harmless =
            run.launch.buffers.empty() || (given && given->waives() && given->names_kernel());
        if (any_stores && harmless && !has_stored(run)) {
            std::ranges::move(std::exchange(run.report.unjudged, {}),
                              std::back_inserter(run.report.notes));
            run.report.waived = true;
        }

        if (given == nullptr || given->waives()) doubt_cells_left_out(run, launches);

        // Sums that stop early are no mistake if another launch adds the rest.
        if (!has_wrong_values(run) || (given && !given->waives())) continue;
        const auto other = std::ranges::find_if(
            launches, [&](const Run& one) { return infer::shares_sums(run, one); });
        if (other == launches.end()) continue;
        run = judged_without_formula(run, false,
                                     fmt::format("This launch shares its sums with {}. {}",
                                                 other->launch.kernel, infer::waiver_for(run)));
        run.origin.inferred.resize(1); // the shapes
    }
}

std::string ProgramExaminer::unused() const {
    const std::string known =
        fmt::format("The kernels' buffers are {}.", fmt::join(names_seen_, ", "));
    for (const Expectation& one : expectations_) {
        if (used_.contains(&one)) continue;
        if (one.waives())
            return fmt::format("No launch is of the kernel in --expect '{}'.", one.text());
        return fmt::format("No launch has all the buffers of {}, so it was not checked. {}",
                           one.text(), known);
    }
    if (!shapes_unused_.empty())
        return fmt::format("No launch has a buffer named {}, which was given a shape. {}",
                           *shapes_unused_.begin(), known);
    return "";
}

} // namespace gridlens
