#include "viz/subject.hpp"

#include <cmath>

namespace gridlens::viz {
namespace {

std::optional<std::size_t> output_of(const Subject& subject) {
    if (subject.report.cells()) return subject.report.cells()->buffer;
    if (subject.launch.output) return subject.launch.output;
    for (std::size_t buffer = 0; buffer < subject.trace.buffers.size(); ++buffer)
        if (!subject.trace.buffers[buffer].writes.empty()) return buffer;
    return std::nullopt;
}

std::optional<std::size_t> stepped_of(const Subject& subject) {
    if (subject.slicing().is_tensor()) return subject.output;
    for (const std::size_t buffer : shown_buffers(subject))
        if (subject.slicings[buffer].is_tensor()) return buffer;
    return std::nullopt;
}

bool blames_unwritten(const Report& report) {
    return std::ranges::count(report.findings, FindingKind::unwritten, &Finding::kind) > 0;
}

std::vector<std::int64_t> troubled_slices(const Subject& subject) {
    if (!subject.stepped || !subject.report.failed()) return {};
    std::vector<bool> bad(static_cast<std::size_t>(subject.slicings[*subject.stepped].count()));
    const auto add = [&](std::size_t buffer, Cell cell) {
        const std::int64_t slice = subject.slicings[buffer].site_of(cell).slice;
        bad[static_cast<std::size_t>(std::clamp<std::int64_t>(slice, 0, std::ssize(bad) - 1))] =
            true;
    };
    const bool unwritten_is_bad = blames_unwritten(subject.report);
    for (const CellResults& cells : subject.report.results) {
        if (!subject.follows(cells.buffer)) continue;
        for (std::size_t number = 0; number < cells.states.size(); ++number)
            if (cells.states[number] == CellState::wrong ||
                (cells.states[number] == CellState::unwritten && unwritten_is_bad) ||
                (!cells.raced.empty() && cells.raced[number] != 0))
                add(cells.buffer,
                    subject.launch.buffers[cells.buffer].layout.cell_numbered(number));
    }
    for (const Finding& finding : subject.report.findings)
        for (const Example& example : finding.examples)
            if (example.cell && finding.buffer && *finding.buffer < subject.slicings.size() &&
                subject.follows(*finding.buffer))
                add(*finding.buffer, *example.cell);
    std::vector<std::int64_t> slices;
    for (std::size_t slice = 0; slice < bad.size(); ++slice)
        if (bad[slice]) slices.push_back(static_cast<std::int64_t>(slice));
    return slices;
}

/// So that the vectors, one above the other, come out about square. One that is no longer than a
/// matrix beside it stays in line with that.
std::int64_t fold_of(const Subject& subject) {
    std::int64_t side = 16, longest = 0, total = 0;
    for (const std::size_t buffer : shown_buffers(subject)) {
        const Cell size = subject.slicings[buffer].matrix().end;
        const bool is_vector = subject.launch.buffers[buffer].layout.rank() == 1;
        total += is_vector ? size.column : 0;
        longest = std::max(longest, is_vector ? size.column : 0);
        side = std::max(side, is_vector ? 0 : std::max(size.row, size.column));
    }
    if (longest <= side) return 0;
    return std::int64_t{1} << std::max(
               4L, std::lround(std::log2(1.5 * static_cast<double>(total)) / 2));
}

} // namespace

const Slicing& Subject::slicing() const {
    static const Slicing none;
    return output ? slicings[*output] : none;
}

SharedSubject make_subject(Launch launch, Trace trace, Report report,
                           std::shared_ptr<const Execution> execution, std::size_t number) {
    Subject subject{.launch = std::move(launch),
                    .trace = std::move(trace),
                    .report = std::move(report),
                    .execution = std::move(execution),
                    .number = number};
    subject.output = output_of(subject);
    subject.slicings = slicings_of(subject.launch.buffers);
    subject.map = subject.output
                      ? fit_launch_map(subject.launch, subject.trace, subject.report.coordinates,
                                       *subject.output, subject.slicing())
                      : LaunchMap{conventional_map(subject.launch)};
    subject.fold = fold_of(subject);
    subject.stepped = stepped_of(subject);
    subject.troubled = troubled_slices(subject);
    return std::make_shared<const Subject>(std::move(subject));
}

SharedSubject at_slice(const SharedSubject& subject, std::int64_t slice) {
    if (!subject->stepped) return subject;
    Subject narrowed = *subject;
    narrowed.slice = std::clamp(slice, {0}, subject->slicings[*subject->stepped].count() - 1);
    return std::make_shared<const Subject>(std::move(narrowed));
}

std::vector<std::size_t> shown_buffers(const Subject& subject) {
    std::vector<std::size_t> shown;
    for (std::size_t buffer = 0; buffer < subject.launch.buffers.size(); ++buffer)
        if (subject.launch.buffers[buffer].layout.cells() > 0) shown.push_back(buffer);
    return shown;
}

ThreadId writer_of(const Subject& subject, std::size_t buffer, Site site) {
    const SharedArray<ThreadId>& writers = subject.trace.buffers[buffer].lowest_writer;
    if (writers.empty() || !subject.slicings[buffer].matrix().contains(site.at)) return no_thread;
    return writers[static_cast<std::size_t>(subject.element_at(buffer, site))];
}

std::int64_t block_at(const Subject& subject, Site site) {
    const ThreadId thread = subject.map.slices > 0 ? subject.map.thread_at(site)
                                                   : writer_of(subject, *subject.output, site);
    return thread == no_thread ? -1 : thread / subject.launch.block.count();
}

std::vector<SliceBox> places_of(const Subject& subject, std::span<const ThreadId> threads) {
    std::vector<Site> sites;
    if (subject.map.slices == 0) {
        const Layout& layout = subject.launch.buffers[*subject.output].layout;
        const SharedArray<ThreadId>& writers = subject.trace.buffers[*subject.output].lowest_writer;
        for (std::size_t element = 0; element < writers.size(); ++element) {
            const ThreadId writer = writers[element];
            if (writer < threads.front() || writer > threads.back() ||
                !std::ranges::binary_search(threads, writer))
                continue;
            if (const Cell cell = layout.cell_at(static_cast<std::int64_t>(element));
                layout.contains(cell))
                sites.push_back(subject.slicing().site_of(cell));
        }
        return boxes_of(std::move(sites));
    }
    constexpr Cell largest_tile{32, 32};
    constexpr std::int64_t most_slices = 1024;
    for (const ThreadId thread : threads) {
        auto [box, slice] = subject.map.box_of(thread);
        box = overlap(box, {box.first, box.first + largest_tile});
        for (std::int64_t row = box.first.row; row < box.end.row; ++row)
            for (std::int64_t column = box.first.column; column < box.end.column; ++column)
                sites.push_back({{row, column}, slice});
    }
    std::vector<SliceBox> places;
    for (const auto& [box, first] : boxes_of(std::move(sites)))
        for (std::int64_t slice = 0; slice < std::min(subject.map.reach(), most_slices); ++slice)
            places.push_back({box, first + slice});
    return places;
}

bool is_missed(const Subject& subject, std::size_t buffer, Cell cell) {
    const CellResults* cells = subject.report.cells_of(buffer);
    if (cells == nullptr) return buffer == subject.launch.output;
    return cells->states[subject.launch.buffers[buffer].layout.number_of(cell)] ==
           CellState::unwritten;
}

std::string missed_words(const Subject& subject) {
    return blames_unwritten(subject.report) || subject.trace.refusal || subject.trace.cut_short
               ? "never written"
               : "not written by this launch";
}

bool holds_junk(const Subject& subject, std::size_t buffer, std::int64_t element) {
    const SharedArray<std::uint32_t>& writes = subject.trace.buffers[buffer].writes;
    return subject.launch.buffers[buffer].is_uninitialized(element) &&
           (writes.empty() || writes[static_cast<std::size_t>(element)] == 0);
}

} // namespace gridlens::viz
