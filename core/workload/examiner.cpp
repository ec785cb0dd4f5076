#include "core/workload/examiner.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/check/cells.hpp"
#include "core/check/judge.hpp"
#include "core/check/notes.hpp"
#include "core/check/words.hpp"
#include "core/infer/crop.hpp"
#include "core/infer/share.hpp"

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

/// Says what the launch was held to, in the run that is shown.
void describe(Held& held, bool waived) {
    Run& shown = held.exposure ? *held.exposure : held.run;
    add_shapes_sentence(shown);
    if (shown.trace.refusal || shown.trace.cut_short) return;
    shown.origin.inferred.push_back(
        fmt::format("Values were checked against {}, {}.", shown.oracle->text, held.grounds));
    if (held.exposure)
        shown.origin.inferred.push_back(fmt::format(
            "{} What follows is the same launch on random inputs.",
            infer::fits_whole(held.run)
                ? "The program's inputs are so regular that its values come out right."
                : "On the program's inputs, rounding cannot be told from a dropped term."));
    if (waived)
        shown.report.waived = written_buffers(shown.trace).size() > 1;
    else
        add_other_results(shown);
}

/// A triangle of a product may be all that is meant, or the work of a wrong guard.
void doubt_cells_left_out(Run& run, std::span<const Run> launches) {
    if (!run.formula() || !run.is_judged() || run.report.failed() || run.origin.repeats > 1) return;
    const CellResults& cells = *run.report.cells();
    const auto writes_too = [&](const Run& other) {
        // One that wrote all that this one did has done the same job, and no share of it.
        return &other != &run &&
               std::ranges::count(written_buffers(other.trace), cells.buffer) > 0 &&
               !writes_within(run.trace.buffers[cells.buffer].writes,
                              other.trace.buffers[cells.buffer].writes);
    };
    if (cells.unwritten == 0 || std::ranges::any_of(launches, writes_too)) return;
    run.report.unjudged.push_back(fmt::format(
        "This launch left out {} of {}, and no other has them as its share. If all are due, add "
        "--expect '{}'. {}",
        counted(cells.unwritten, "cell"), name_words(run.launch.buffers[cells.buffer].name),
        run.formula()->text, infer::waiver_for(run)));
}

} // namespace

ProgramExaminer::ProgramExaminer(const ProgramRequest& request, const Setup& setup)
    : request_(request),
      setup_{setup.engine,
             setup.recording,
             {setup.control.stop,
              [this, control = setup.control](std::string_view stage, double fraction) {
                  control.progress(fmt::format("{}: {}", kernel_, stage), fraction);
              }}},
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

infer::Layouts ProgramExaminer::settle_shapes(Run& run) const {
    infer::Layouts shapes = infer::given_shapes(run.launch, request_.shapes, sizes_of(run));
    run = infer::reshaped(infer::reshaped(run, infer::guess_shapes(run, sizes_of(run))), shapes);
    run.launch.output = most_written_buffer(run.trace);
    return shapes;
}

std::optional<Held> ProgramExaminer::hold(const Run& run, const Expectation* formula,
                                          const infer::Layouts& shapes) {
    return formula != nullptr ? holder_.hold_to(*formula, run, shapes)
                              : holder_.infer_for(run, shapes);
}

std::optional<Held> ProgramExaminer::hold_cropped(const Run& run, const Expectation* formula) {
    if (!run.trace.faults.empty() || !run.launch.output) return std::nullopt;
    std::optional<Launch> launch = infer::cropped(run);
    if (!launch) return std::nullopt;
    // Inputs that are too large for a result that is not look just like sums that stop early.
    const std::size_t output = *run.launch.output;
    if (formula == nullptr && !run.origin.library &&
        launch->buffers.size() == run.launch.buffers.size() &&
        launch->buffers[output].layout.cells() == run.launch.buffers[output].layout.cells())
        return std::nullopt;
    Run part = traced({run.program, run.compilation, std::move(*launch), run.origin}, {}, setup_);
    if (!part.trace.faults.empty() || (formula != nullptr && !formula->buffers_in(part.launch)))
        return std::nullopt;
    try {
        const infer::Layouts shapes = settle_shapes(part);
        std::optional<Held> held = hold(part, formula, shapes);
        if (held) held->grounds += ", for the parts of the allocations that the launch works on";
        return held;
    } catch (const Error&) { // what the user gave is for the whole allocations then
        return std::nullopt;
    }
}

host::Examined ProgramExaminer::examine(Run bound) {
    kernel_ = bound.launch.kernel;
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

    const infer::Layouts shapes = settle_shapes(run);
    for (const Buffer& buffer : run.launch.buffers) {
        shapes_unused_.erase(buffer.name);
        if (!buffer.name.empty()) names_seen_.insert(buffer.name);
    }

    const Expectation* formula = given != nullptr && !given->waives() ? given : nullptr;
    const bool infers = formula == nullptr && !waived && run.launch.output && !run.trace.cut_short;
    std::optional<Held> held, part;
    try {
        if (formula != nullptr || infers) held = hold(run, formula, shapes);
    } catch (const Error&) {
        part = hold_cropped(run, formula);
        if (!part) throw;
    }
    // A call of cuBLAS states its sizes, so what it leaves out is no part of its result.
    const bool misfit = !held || (run.origin.library && held->run.report.cells()->unwritten > 0);
    if (!part && (formula != nullptr ? has_wrong_values(held->run) : infers && misfit))
        part = hold_cropped(run, formula);
    if (!part && held) {
        const Run& shown = held->exposure ? *held->exposure : held->run;
        const bool unwritten_are_due = shown.report.cells()->unwritten > 0 &&
                                       (formula != nullptr || infer::grid_falls_short(shown));
        describe(*held, waived);
        return {std::move(held->run), std::move(held->exposure), unwritten_are_due};
    }

    const bool unwritten_are_due = !part && infers && infer::grid_is_rounded_down(run);
    run = judged_without_formula(run, waived, infer::remedy_for(run, likely_order(run)));
    if (run.origin.library) run.report.unjudged.clear(); // its kernel is ours
    add_shapes_sentence(run);
    if (part) describe(*part, waived);
    return {std::move(run), part ? std::optional(part->exposure.value_or(part->run)) : std::nullopt,
            unwritten_are_due};
}

void ProgramExaminer::reconsider(std::vector<Run>& launches) const {
    const bool any_stores = std::ranges::any_of(launches, has_stored);
    for (Run& run : launches) {
        if (run.is_sketch()) continue;
        const Expectation* given = expectation_for(run.launch);
        // A kernel that only warms the device up, or prints, is no result of the program's.
        const bool waived = given != nullptr && given->waives();
        const bool harmless = run.launch.buffers.empty()
                                  ? any_stores || waived
                                  : any_stores && waived && given->names_kernel();
        if (harmless && !has_stored(run)) {
            std::ranges::move(std::exchange(run.report.unjudged, {}),
                              std::back_inserter(run.report.notes));
            run.report.waived = true;
        }

        if (given == nullptr || waived) doubt_cells_left_out(run, launches);

        // Sums that stop early are no mistake if another launch adds the rest.
        if (!run.formula() || !has_wrong_values(run) || (given && !waived)) continue;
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
