#include "core/workload/holding.hpp"

#include <fmt/format.h>

#include "core/infer/share.hpp"
#include "core/infer/slip.hpp"
#include "core/workload/probe.hpp"

namespace gridlens {
namespace {

using infer::fits_whole;
using infer::has_wrong_values;

constexpr const char* all_fit =
    "inferred because every cell that was written fits it, on random inputs too";

std::string request_of(const Run& run) {
    return run.program->symbol + launch_words(*run.program, run.launch) + shapes_sentence(run);
}

auto unwritten_in(const Run& judged) { return judged.report.cells()->unwritten; }

} // namespace

Order likely_order(const Run& run) { return run.origin.library ? Order::column : Order::row; }

Held Holder::hold_to(const Expectation& given, const Run& run, const infer::Layouts& shapes) {
    const std::vector<Size> sizes = sizes_among(arguments_of(*run.program, run.launch));
    const infer::Reading reading = given.reading_of(run, shapes);
    Held held{infer::judged_by(run, reading, setup_.control, sizes), "as given"};
    if (run.trace.refusal || run.trace.cut_short || has_wrong_values(held.run) ||
        (fits_whole(held.run) && settled_.contains(request_of(run))))
        return held;

    std::vector<std::size_t> inputs;
    for (std::size_t buffer = 0; buffer < run.launch.buffers.size(); ++buffer)
        if (held.run.formula()->reads(buffer)) inputs.push_back(buffer);
    const std::optional<Run> again = probe(held.run, inputs, Purpose::hold, setup_);
    if (!again) return held;
    Run random = infer::judged_by(*again, reading, setup_.control, sizes);
    // A cell that is to have zero added to it is right without being written.
    const bool hides_gaps = unwritten_in(random) > unwritten_in(held.run);
    if (fits_whole(random) && !hides_gaps) settled_[request_of(run)] = reading;
    if (has_wrong_values(random) || hides_gaps || fits_whole(random) != fits_whole(held.run))
        held.exposure = std::move(random);
    return held;
}

std::optional<Held> Holder::infer_for(const Run& run, const infer::Layouts& shapes) {
    const Control& control = setup_.control;
    const std::string request = request_of(run);
    if (const auto known = settled_.find(request); known != settled_.end()) {
        if (!known->second) return std::nullopt;
        if (Run held = infer::judged_by(run, *known->second, control); fits_whole(held))
            return Held{std::move(held), all_fit};
    }
    const infer::Candidates own = infer::candidates_for(run, shapes, likely_order(run));
    if (own.fitting.empty() && own.products.empty()) return std::nullopt;
    const std::optional<Run> random = probe(run, buffers_feeding(run), Purpose::infer, setup_);
    if (!random) return std::nullopt;

    const infer::Candidates found = infer::candidates_for(*random, shapes, likely_order(run));
    if (auto fit = infer::first_that_fits(*random, found.fitting, control)) {
        infer::Reading reading = std::move(fit->first);
        const auto due = infer::grid_falls_short(fit->second) ? unwritten_in(fit->second) : 0;
        fit.reset(); // two judged runs at once would take the most memory
        Held held{infer::judged_by(run, reading, control), all_fit};
        if (has_wrong_values(held.run)) return std::nullopt;
        if (!fits_whole(held.run) || due > unwritten_in(held.run))
            held.exposure = infer::judged_by(*random, reading, control);
        settled_[request] = std::move(reading);
        return held;
    }

    const auto slip =
        run.origin.library || !seeks_slips_
            ? std::nullopt
            : infer::find_slip(*random, found.products, setup_.engine, control.silent());
    if (!slip) {
        settled_[request] = std::nullopt;
        return std::nullopt;
    }
    Held held{
        infer::judged_by(run, slip->reading, control),
        fmt::format("inferred because one small change at {} makes the kernel compute just that",
                    to_string(slip->where))};
    if (!has_wrong_values(held.run))
        held.exposure = infer::judged_by(*random, slip->reading, control);
    return held;
}

} // namespace gridlens
