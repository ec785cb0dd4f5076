#include "core/host/launch_list.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/check/findings.hpp"
#include "core/check/words.hpp"

namespace gridlens::host {
namespace {

constexpr std::size_t max_entries = 64;
constexpr std::int64_t max_kept_bytes = std::int64_t{1} << 30;
/// A loop that changes the shape of its launch gets this many entries.
constexpr int max_shapes_of_a_line = 8;

std::int64_t approximate_bytes(const Run& run) {
    constexpr std::int64_t bytes_per_element = 32; // both contents, marks, writers and results
    std::int64_t bytes = std::ssize(run.trace.threads) * std::int64_t{sizeof(ThreadRecord)};
    for (const Buffer& buffer : run.launch.buffers)
        bytes += buffer.layout.elements() * bytes_per_element;
    return bytes;
}

Run sketch_of(Run run) {
    Report& report = run.report;
    for (const CellResults& cells : std::exchange(report.results, {}))
        report.notes.push_back(fmt::format(
            "Cells of {}: {}.", run.launch.buffers[cells.buffer].name, tally_words(cells)));
    report.notes.emplace_back("Its buffers were not kept, to bound memory, so it has no pictures.");
    std::ranges::transform(report.findings, report.findings.begin(), detached);
    report.coordinates = {};
    run.launch.buffers.clear();
    run.launch.output.reset();
    run.trace = {.engine = run.trace.engine,
                 .device = run.trace.device,
                 .refusal = run.trace.refusal,
                 .kernel_seconds = run.trace.kernel_seconds};
    run.oracle.reset();
    return run;
}

std::string outcome_of(const Run& run) {
    std::string outcome = fmt::format("{} {} {}", run.program->symbol, to_string(run.origin.where),
                                      run.formula() ? run.formula()->text : "");
    outcome += name_of(run.report.verdict());
    for (const Finding& finding : run.report.findings)
        outcome += fmt::format(" {} {}", name_of(finding.kind), to_string(finding.where));
    return outcome;
}

} // namespace

std::optional<std::size_t> LaunchList::add(Run launch) {
    ++count_;
    Entry entry{std::move(launch)};
    const Run& run = entry.run;
    entry.outcome = outcome_of(run);
    std::vector<Finding>& findings = entry.run.report.findings;
    if (const auto found = std::ranges::find(findings, FindingKind::unwritten, &Finding::kind);
        found != findings.end()) {
        entry.unwritten = std::move(*found);
        findings.erase(found);
    }
    const bool refused = run.trace.refusal.has_value();
    if (!refused) kernels_that_ran_.insert(run.program->symbol);

    std::optional<std::size_t> index = folds_ ? fold(entry) : std::nullopt;
    // Launches with findings have as much room again, since they are what the user came for.
    const std::int64_t shares = findings.empty() ? 1 : 2;
    if (!index && std::ssize(entries_) < shares * std::int64_t{max_entries}) {
        index = entries_.size();
        entries_.push_back(std::move(entry));
        make_room();
    } else if (!index) {
        ++left_out_;
        for (const Finding& finding : findings) mistakes_.add(detached(finding));
        // It is a host function's last launch that leaves its results.
        if (!folds_ && findings.empty() && !entries_.back().run.report.failed()) {
            index = entries_.size() - 1;
            entries_.back() = std::move(entry);
            make_room();
        } else if (folds_ && !run.report.unjudged.empty()) {
            unlisted_unjudged_ = run.report.unjudged;
        }
    }
    if (refused) unseen_refusal_ = index;
    return index;
}

/// The newest launch stays whole, since what follows may yet blame it, and so does the first that
/// fails.
void LaunchList::make_room() {
    const auto fails = [](const Entry& entry) { return entry.run.report.failed(); };
    const auto first_failure = std::ranges::find_if(entries_, fails);
    std::int64_t bytes = 0;
    for (const Entry& entry : entries_) bytes += approximate_bytes(entry.run);
    for (const bool failing : {false, true})
        for (auto entry = std::prev(entries_.end());
             bytes > max_kept_bytes && entry != entries_.begin();) {
            --entry;
            if (fails(*entry) != failing || entry == first_failure ||
                kept_ == entry - entries_.begin() || entry->run.trace.threads.empty())
                continue;
            bytes -= approximate_bytes(entry->run);
            entry->run = sketch_of(std::move(entry->run));
        }
}

std::optional<std::size_t> LaunchList::fold(const Entry& entry) {
    const Launch& launch = entry.run.launch;
    int shapes = 0;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        Entry& earlier = entries_[index];
        if (earlier.outcome != entry.outcome) continue;
        const Launch& other = earlier.run.launch;
        const bool same_shape = other.grid == launch.grid && other.block == launch.block;
        if (!same_shape && ++shapes < max_shapes_of_a_line) continue;
        ++earlier.run.origin.repeats;
        earlier.varied |= !same_shape || other.arguments != launch.arguments;
        return index;
    }
    return std::nullopt;
}

void LaunchList::repeat(std::optional<std::size_t> entry) {
    ++count_;
    if (!entry) {
        ++left_out_;
        return;
    }
    Run& run = entries_[*entry].run;
    ++run.origin.repeats;
    if (run.trace.refusal) unseen_refusal_ = entry;
}

void LaunchList::blame_writer(const Allocation& allocation) {
    if (!allocation.writer || !allocation.writer->entry) return;
    Entry& entry = entries_[*allocation.writer->entry];
    // An entry shows its first launch. Where each did a share, that one left out other cells.
    if (entry.unwritten && !entry.run.is_sketch() && entry.unwritten->buffer == allocation.slot &&
        entry.run.report.cells()->unwritten == allocation.writer->unwritten_cells)
        entry.run.report.findings.push_back(*std::exchange(entry.unwritten, std::nullopt));
}

void LaunchList::refusal_seen() {
    if (unseen_refusal_) ++entries_[*std::exchange(unseen_refusal_, std::nullopt)].refusals_seen;
}

/// A program may try shapes until one is accepted.
void LaunchList::judge_refusal(Entry& entry, Ending ending) {
    Run& run = entry.run;
    if (entry.refusals_seen == 0) {
        run.report.notes.emplace_back(
            "The program ignores this error. Only cudaGetLastError() after the launch reports it; "
            "cudaDeviceSynchronize() does not.");
    } else if (entry.refusals_seen == entry.run.origin.repeats && ending == Ending::finished &&
               kernels_that_ran_.contains(run.program->symbol)) {
        for (const Finding& finding : std::exchange(run.report.findings, {}))
            run.report.notes.push_back(finding.message);
        run.report.notes.emplace_back(
            "That is no finding, since the program saw the error and ran the kernel in another "
            "shape.");
    }
}

void LaunchList::finish(Execution& execution) {
    execution.launch_count = count_;
    for (Entry& entry : entries_) {
        if (entry.run.trace.refusal) judge_refusal(entry, execution.ending);
        if (entry.unwritten && folds_)
            entry.run.report.notes.emplace_back(
                "The cells that this launch left out are no finding of its own: they may be "
                "another launch's share, or not needed.");
        if (entry.varied)
            entry.run.report.notes.emplace_back(
                "The repeats had other arguments or shapes. Each was checked, with the same "
                "outcome; the first is shown.");
        execution.launches.push_back(std::move(entry.run));
    }
    execution.host.unjudged = unlisted_unjudged_;
    if (left_out_ > 0)
        execution.host.notes.push_back(
            fmt::format("{} of the launches were checked but are not listed, being too many. Any "
                        "findings of theirs stand with the host's.",
                        number_words(left_out_)));
}

} // namespace gridlens::host
