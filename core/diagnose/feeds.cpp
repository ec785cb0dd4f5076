// misfeed_in() and lines_of_misfeed() of symptoms.hpp.
#include <algorithm>
#include <ranges>
#include <set>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/symptoms.hpp"
#include "core/inspect/dataflow.hpp"

namespace gridlens::diagnose {
namespace {

using Route = std::vector<ptx::CodeIndex>;

std::vector<BufferCell> fed_cells(const TracedCell& traced) {
    std::vector<BufferCell> cells;
    cells.reserve(traced.fed.size());
    for (const Feed& feed : traced.fed) cells.push_back(feed.from);
    return cells;
}

/// The output cell whose inputs are exactly those that fed this one.
std::optional<Cell> rightful_owner(const Run& run, const TracedCell& traced) {
    // A host function's launch may number its buffers otherwise than the formula does.
    if (!run.formula() || !std::ranges::equal(run.oracle->buffers, run.launch.buffers, {},
                                              &Buffer::name, &Buffer::name))
        return std::nullopt;
    const Formula& formula = *run.formula();
    const std::vector<Buffer>& buffers = run.launch.buffers;
    std::map<std::size_t, std::int64_t> values; // by index of the formula
    for (const Formula::Term& term : formula.terms)
        for (const Formula::Factor& factor : term.factors) {
            const auto feed = std::ranges::find(traced.fed, factor.buffer,
                                                [](const Feed& one) { return one.from.buffer; });
            if (feed == traced.fed.end()) return std::nullopt;
            const Indices indices = buffers[factor.buffer].layout.indices_of(feed->from.cell);
            for (std::size_t axis = indices.size(); axis-- > 0;)
                values.emplace(factor.indices[axis], indices[axis]);
        }
    Indices indices;
    for (const std::size_t index : formula.output.indices) indices.push_back(values[index]);
    const Layout& layout = buffers[formula.output.buffer].layout;
    const Cell owner = layout.cell_of(indices);
    const bool fits =
        layout.contains(owner) && cells_due(formula, buffers, owner) == fed_cells(traced);
    return fits ? std::optional(owner) : std::nullopt;
}

class Misfeed {
public:
    Misfeed(const Run& run, TracedCell traced) : run_(run), traced_(std::move(traced)) {}

    [[nodiscard]] std::optional<Fix> symptom() const {
        if (!traced_.knows_due) return unread_input();
        if (!traced_.complete || traced_.fed.empty()) return std::nullopt;
        if (!traced_.unexpected.empty()) return foreign();
        const auto again = std::ranges::max_element(traced_.fed, {}, &Feed::times);
        const auto once = std::ranges::min_element(traced_.fed, {}, &Feed::times);
        // A square takes every cell twice, and a reference may take one any number of times.
        if (run_.formula() && again->times > 1 && (once->times != 2 || !traced_.missing.empty())) {
            std::vector<BufferCell> cells;
            for (const Feed& one : traced_.fed)
                if (one.times > 1) cells.push_back(one.from);
            return by_way_of(Mistake::repeated_terms, cells, route_of(again->from));
        }
        if (!traced_.missing.empty()) {
            const auto kin = std::ranges::find(traced_.fed, traced_.missing.front().buffer,
                                               [](const Feed& one) { return one.from.buffer; });
            return by_way_of(
                Mistake::dropped_terms, traced_.missing,
                route_of((kin == traced_.fed.end() ? traced_.fed.front() : *kin).from));
        }
        if (traced_.fed_by_junk || traced_.arithmetic.empty()) return std::nullopt;
        const std::vector<SourceLine> lines = lines_of(traced_.arithmetic);
        return Fix{Mistake::miscomputed, 0, {}, {name_of(traced_.cell), lines_words(lines)}, lines};
    }

    [[nodiscard]] std::vector<SourceLine> lines() const {
        std::set<std::size_t> buffers;
        for (const auto* cells : {&traced_.unexpected, &traced_.missing})
            for (const BufferCell& cell : *cells) buffers.insert(cell.buffer);
        if (!traced_.knows_due || !traced_.complete || buffers.empty()) return {};
        std::set<ptx::CodeIndex> steps(traced_.arithmetic.begin(), traced_.arithmetic.end());
        for (std::size_t feed = 0; feed < traced_.fed.size(); ++feed)
            if (buffers.erase(traced_.fed[feed].from.buffer) > 0)
                steps.insert(traced_.routes[feed].begin(), traced_.routes[feed].end());
        if (!buffers.empty()) return {}; // one that fed nothing has left no trail
        std::set<SourceLine> lines;
        for (const ptx::CodeIndex at : steps)
            lines.insert(run_.program->source_line(run_.program->code[at].location));
        return {lines.begin(), lines.end()};
    }

private:
    [[nodiscard]] std::string name_of(Cell cell) const {
        return cell_words(run_.launch.buffers[*run_.launch.output], cell);
    }

    /// From the load on.
    [[nodiscard]] Route route_of(const BufferCell& cell) const {
        const auto feed = std::ranges::find(traced_.fed, cell, &Feed::from);
        const Route& route = traced_.routes[static_cast<std::size_t>(feed - traced_.fed.begin())];
        return {route.rbegin(), route.rend()};
    }

    /// In a function, the line of the call says more.
    [[nodiscard]] std::vector<SourceLine> lines_of(const Route& route) const {
        const ptx::Program& program = *run_.program;
        Cause lines;
        for (const ptx::CodeIndex at : route) {
            const ptx::Location place = program.code[at].location;
            add_lines(lines, {program.source_line(place.called_from_line == 0
                                                      ? place
                                                      : ptx::Location{program.declared.file,
                                                                      place.called_from_line})});
        }
        return lines.lines;
    }

    [[nodiscard]] Fix by_way_of(Mistake mistake, const std::vector<BufferCell>& cells,
                                Route route) const {
        // A store on the way only puts the value where a load then chooses it.
        std::ranges::stable_partition(
            route, [&](ptx::CodeIndex at) { return !stores(run_.program->code[at]); });
        const std::vector<SourceLine> lines = lines_of(route);
        return {
            mistake,
            0,
            {},
            {name_of(traced_.cell), cells_words(run_.launch.buffers, cells), lines_words(lines)},
            lines};
    }

    /// Where nothing says which cells are due, those that no thread reads are a lead.
    [[nodiscard]] std::optional<Fix> unread_input() const {
        if (!traced_.complete || !run_.trace.faults.empty() || run_.report.cells()->unwritten > 0)
            return std::nullopt;
        std::vector<BufferCell> fed, unread;
        for (const Feed& feed : traced_.fed) {
            const std::size_t buffer = feed.from.buffer;
            const bool is_new = fed.empty() || fed.back().buffer != buffer;
            fed.push_back(feed.from);
            const Layout& layout = run_.launch.buffers[buffer].layout;
            for (std::int64_t number = 0; is_new && number < layout.cells(); ++number)
                if (const Cell cell = layout.cell_numbered(static_cast<std::size_t>(number));
                    marks_at(layout, run_.trace.buffers[buffer], layout.element_at(cell)) == 0)
                    unread.push_back({buffer, cell});
        }
        if (unread.empty()) return std::nullopt;
        Fix symptom = by_way_of(
            Mistake::unread_input, fed,
            route_of(std::ranges::find(fed, unread.front().buffer, &BufferCell::buffer)[0]));
        symptom.terms.push_back(cells_words(run_.launch.buffers, unread));
        return symptom;
    }

    [[nodiscard]] Fix foreign() const {
        const Route route = route_of(traced_.unexpected.back());
        const std::vector<SourceLine> ends = lines_of({route.front(), route.back()});
        const std::string load = std::to_string(ends.front().line);
        if (const auto owner = rightful_owner(run_, traced_))
            return {
                Mistake::misplaced_value,
                0,
                {},
                {name_of(traced_.cell), name_of(*owner), load, std::to_string(ends.back().line)},
                ends};
        Fix symptom = by_way_of(Mistake::foreign_terms, traced_.unexpected, route);
        const auto shuffle = std::ranges::find(route, ptx::Opcode::shfl, [&](ptx::CodeIndex at) {
            return run_.program->code[at].opcode;
        });
        if (shuffle == route.end()) return symptom;
        symptom.mistake = Mistake::mixed_by_shuffle;
        symptom.terms.back() = load;
        symptom.lines = lines_of({*shuffle, route.front()});
        return symptom;
    }

    const Run& run_;
    TracedCell traced_;
};

std::optional<Misfeed> first_misfeed(const Run& run, const Control& control) try {
    std::optional<Cell> wrong;
    for (const Finding& finding : run.report.findings) {
        // With a race, what fed a cell is luck. An overrun tile has a line of its own to blame.
        if (finding.fault &&
            (is_race(*finding.fault) || finding.kind == FindingKind::shared_out_of_bounds))
            return std::nullopt;
        if (!wrong && finding.kind == FindingKind::wrong_value && finding.buffer &&
            finding.buffer == run.launch.output)
            wrong = finding.examples.front().cell;
    }
    if (!wrong) return std::nullopt;
    Dataflow dataflow(run, control);
    return Misfeed(run, trace_result(dataflow, run, *wrong, control));
} catch (const Error&) { // the CPU engine cannot follow it
    return std::nullopt;
}

} // namespace

std::optional<Fix> misfeed_in(const Run& run, const Control& control) {
    const std::optional<Misfeed> misfeed = first_misfeed(run, control);
    return misfeed ? misfeed->symptom() : std::nullopt;
}

std::vector<SourceLine> lines_of_misfeed(const Run& run, const Control& control) {
    const std::optional<Misfeed> misfeed = first_misfeed(run, control);
    return misfeed ? misfeed->lines() : std::vector<SourceLine>{};
}

} // namespace gridlens::diagnose
