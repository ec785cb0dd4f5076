// What can be said when no fix was found: how the cells that fed the output differ from those due.
#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/address.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/inspect/dataflow.hpp"

namespace gridlens::diagnose {
namespace {

/// How far the reads of one buffer move, in elements: for each row of the output, for each of its
/// columns, and for each step of the sum. Unset where that is not the same each time.
using Strides = std::array<std::optional<std::int64_t>, 3>;

std::vector<std::int64_t> elements_in(const Run& run, std::size_t buffer,
                                      const std::vector<BufferCell>& cells) {
    std::vector<std::int64_t> elements;
    for (const BufferCell& cell : cells)
        if (cell.buffer == buffer)
            elements.push_back(run.launch.buffers[buffer].layout.element_at(cell.cell));
    std::ranges::sort(elements);
    return elements;
}

std::optional<std::int64_t> even_step(const std::vector<std::int64_t>& values) {
    if (values.size() < 3) return std::nullopt;
    for (std::size_t at = 2; at < values.size(); ++at)
        if (values[at] - values[at - 1] != values[1] - values[0]) return std::nullopt;
    return values[1] - values[0];
}

std::vector<BufferCell> fed_cells(const TracedCell& traced) {
    std::vector<BufferCell> cells;
    cells.reserve(traced.fed.size());
    for (const Feed& feed : traced.fed) cells.push_back(feed.from);
    return cells;
}

/// The first three cells down the output's first column, and the first three along its first row.
using Corner = std::array<std::vector<TracedCell>, 2>;

Corner trace_corner(const Run& run, const Control& control) {
    Dataflow dataflow(run, control);
    const Layout& layout = run.launch.buffers[*run.launch.output].layout;
    Corner corner;
    for (std::int64_t step = 0; step < 3; ++step) {
        if (step < layout.rows())
            corner[0].push_back(trace_result(dataflow, run, {step, 0}, control));
        if (step < layout.columns())
            corner[1].push_back(trace_result(dataflow, run, {0, step}, control));
    }
    return corner;
}

Strides fit_strides(const Run& run, const Corner& corner, std::size_t buffer, bool due) {
    const auto elements = [&](const TracedCell& traced) {
        return elements_in(run, buffer, due ? traced.due : fed_cells(traced));
    };
    const std::vector<std::int64_t> origin = elements(corner[0].front());
    Strides strides{std::nullopt, std::nullopt, even_step(origin)};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        std::vector<std::int64_t> starts;
        for (const TracedCell& traced : corner[axis])
            if (const auto own = elements(traced); !own.empty() && own.size() == origin.size())
                starts.push_back(own.front());
        strides[axis] = even_step(starts);
    }
    return strides;
}

/// The size that has this value, which is unique since the shape's sizes all differ.
std::string stride_name(const Inquiry& inquiry, const Site& site, std::int64_t stride) {
    const auto found = std::ranges::find(site.shape, stride);
    if (found == site.shape.end()) return std::to_string(stride);
    return inquiry.probes.sizes()[static_cast<std::size_t>(found - site.shape.begin())];
}

std::string due_words(const Inquiry& inquiry, const Run& run, std::size_t buffer,
                      std::int64_t stride) {
    const auto& [name, layout] =
        std::tie(run.launch.buffers[buffer].name, run.launch.buffers[buffer].layout);
    if (stride == 0) return "it should stay in place";
    if (stride != layout.pitch_elements) return "it should move by " + std::to_string(stride);
    if (layout.padded()) return fmt::format("it should move by {}'s pitch", name_words(name));
    return fmt::format("{}'s {}s are {} long", name_words(name), line_noun(layout),
                       layout.order == Order::row ? inquiry.columns_text(buffer)
                                                  : inquiry.rows_text(buffer));
}

/// A load's line, and those that compute a stride or a variable of its address.
std::vector<SourceLine> address_lines(const CodeMap& code, CodeIndex access) {
    std::vector<SourceLine> lines = code.lines(access);
    for (const Summand& summand : summands_of(code, access))
        if (summand.stride) lines.push_back(code.lines(summand.stride->steps.at).front());
    for (const Summand& summand : summands_of(code, access))
        for (const CodeIndex from :
             code.definitions(summand.stride ? summand.stride->steps : summand.value))
            if (code.variable_set_by(from, from)) lines.push_back(code.lines(from).front());
    return lines;
}

MaybeCause stride_at(const Inquiry& inquiry, const Site& site, const Run& run) {
    const Corner corner = trace_corner(run, inquiry.control);
    const TracedCell& origin = corner[0].front();
    const Buffer& output = run.launch.buffers[*run.launch.output];
    const std::array<std::string, 3> steps{"row of " + name_words(output.name),
                                           (output.layout.rank() == 1 ? "cell of " : "column of ") +
                                               name_words(output.name),
                                           "step of the sum"};
    // From one output cell to the next, a stray store looks just like a stray load.
    const bool stores_astray =
        has_finding(run, {FindingKind::unwritten, FindingKind::out_of_bounds_write,
                          FindingKind::padding_write});
    for (std::size_t feed = 0; feed < origin.fed.size(); ++feed) {
        const std::size_t buffer = origin.fed[feed].from.buffer;
        const std::vector<CodeIndex>& route = origin.routes[feed];
        // Through shared memory or a shuffle, it is not plain which of several indices is wrong.
        const auto direct = [&](const std::vector<CodeIndex>& other) {
            return other.back() != route.back() || other.size() == 2;
        };
        if ((feed > 0 && origin.fed[feed - 1].from.buffer == buffer) ||
            !std::ranges::all_of(origin.routes, direct))
            continue;
        const Strides real = fit_strides(run, corner, buffer, false);
        const Strides due = fit_strides(run, corner, buffer, true);
        for (std::size_t axis = stores_astray ? 2 : 0; axis < steps.size(); ++axis) {
            if (!real[axis] || !due[axis] || real[axis] == due[axis]) continue;
            Cause cause{.message =
                            fmt::format("At {}, line {} moves along {} by {} for each {}, but {}.",
                                        describe(inquiry.probes.sizes(), site.shape),
                                        inquiry.code.line(route.back()),
                                        name_words(run.launch.buffers[buffer].name),
                                        stride_name(inquiry, site, *real[axis]), steps[axis],
                                        due_words(inquiry, run, buffer, *due[axis]))};
            add_lines(cause, address_lines(inquiry.code, route.back()));
            add_lines(cause, inquiry.code.lines(route.front()));
            return cause;
        }
    }
    return std::nullopt;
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

/// One wrong cell, and the words for what is wrong with its feeds.
class Misfeed {
public:
    Misfeed(const Inquiry& inquiry, const Run& run, TracedCell traced)
        : code_(inquiry.code), run_(run), traced_(std::move(traced)),
          name_(cell_words(run.launch.buffers[*run.launch.output], traced_.cell)) {}

    [[nodiscard]] MaybeCause cause() const {
        if (!traced_.knows_due || !traced_.complete || traced_.fed.empty()) return std::nullopt;
        if (!traced_.unexpected.empty()) {
            const auto owner = rightful_owner(run_, traced_);
            return owner ? misplaced(*owner) : foreign();
        }
        const auto again = std::ranges::max_element(traced_.fed, {}, &Feed::times);
        const auto once = std::ranges::min_element(traced_.fed, {}, &Feed::times);
        // A square takes every cell twice, and a reference may take one any number of times.
        if (run_.formula() && again->times > 1 && (once->times != 2 || !traced_.missing.empty()))
            return repeated(static_cast<std::size_t>(again - traced_.fed.begin()));
        return traced_.missing.empty() ? miscomputed() : dropped();
    }

private:
    [[nodiscard]] std::string words(const std::vector<BufferCell>& cells) const {
        return cells_words(run_.launch.buffers, cells);
    }

    [[nodiscard]] const std::vector<CodeIndex>& route_of(const BufferCell& cell) const {
        const auto feed = std::ranges::find(traced_.fed, cell, &Feed::from);
        return traced_.routes[static_cast<std::size_t>(feed - traced_.fed.begin())];
    }

    [[nodiscard]] Cause misplaced(Cell owner) const {
        const std::vector<CodeIndex>& route = route_of(traced_.unexpected.front());
        const bool mirrored = owner == Cell{traced_.cell.column, traced_.cell.row};
        const int load = code_.line(route.back());
        const int store = code_.line(route.front());
        Cause cause{.message = fmt::format(
                        "{} gets the value that belongs in {}{}. An index is wrong {}.", name_,
                        cell_words(run_.launch.buffers[*run_.launch.output], owner),
                        mirrored ? ", with row and column exchanged" : "",
                        load == store ? fmt::format("in an address that line {} uses", load)
                                      : fmt::format("on the way from the load on line {} to the "
                                                    "store on line {}",
                                                    load, store))};
        add_lines(cause, {code_.lines(route.front()).front(), code_.lines(route.back()).front()});
        for (const CodeIndex at : route) add_lines(cause, code_.lines(at));
        add_lines(cause, address_lines(code_, route.back()));
        return cause;
    }

    [[nodiscard]] Cause foreign() const {
        const std::vector<CodeIndex>& route = route_of(traced_.unexpected.back());
        const auto shuffle =
            std::ranges::find_if(route, [&](CodeIndex at) { return code_[at].is(Opcode::shfl); });
        Cause cause{.message = fmt::format("{} is fed by {}, which it should not read.", name_,
                                           words(traced_.unexpected))};
        if (shuffle != route.end()) {
            cause.message += fmt::format(
                " Other threads load them on line {}, and the shuffle on line {} mixes them in.",
                code_.line(route.back()), code_.line(*shuffle));
            add_lines(cause, {code_.lines(*shuffle).front(), code_.lines(route.back()).front()});
        } else if (traced_.missing.empty() && !traced_.arithmetic.empty()) {
            cause.message += " It gets all its own terms too, so its sum runs too far or does not "
                             "start from zero.";
            add_lines(cause, code_.lines(traced_.arithmetic.back()));
        } else {
            // A fragment passes through the thread's own memory after its load, which chooses
            // nothing.
            auto again = std::ranges::find_if(route, [&](CodeIndex at) {
                return code_[at].has("fragment") && !stores(code_[at]);
            });
            const bool is_fragment = again != route.end();
            if (!is_fragment && route.size() > 2) again = route.end() - 3;
            cause.message += fmt::format(
                " They are loaded on line {}{}.", code_.line(route.back()),
                again < route.end() - 1
                    ? fmt::format(" and taken from memory again on line {}", code_.line(*again))
                    : "");
            if (is_fragment)
                cause.message += " Check that fragment's addresses, stride and layout.";
            if (again != route.end()) add_lines(cause, {code_.lines(*again).back()});
        }
        if (!traced_.missing.empty())
            cause.message += fmt::format(" It never gets {}.", words(traced_.missing));
        add_lines(cause, address_lines(code_, route.back()));
        return cause;
    }

    [[nodiscard]] Cause repeated(std::size_t feed) const {
        std::vector<BufferCell> cells;
        for (const Feed& one : traced_.fed)
            if (one.times > 1) cells.push_back(one.from);
        const std::vector<CodeIndex>& route = traced_.routes[feed];
        const CodeIndex last_use = route[route.size() > 2 ? route.size() - 3 : route.size() - 1];
        // Where it comes in a second time is not known, so the whole way is given.
        Cause cause;
        add_lines(cause, {code_.lines(route.back()).back(), code_.lines(last_use).back()});
        for (const CodeIndex at : traced_.arithmetic) add_lines(cause, {code_.lines(at).back()});
        cause.message = fmt::format(
            "Part of the sum is repeated: {} counts {} more than once{}. They come by way of {}.",
            name_, words(cells),
            traced_.missing.empty() ? "" : ", and never gets " + words(traced_.missing),
            lines_words(cause.lines));
        add_lines(cause, address_lines(code_, route.back()));
        return cause;
    }

    [[nodiscard]] Cause dropped() const {
        const std::size_t buffer = traced_.missing.front().buffer;
        const auto kin =
            std::ranges::find(traced_.fed, buffer, [](const Feed& one) { return one.from.buffer; });
        const std::vector<CodeIndex>& route =
            route_of((kin == traced_.fed.end() ? traced_.fed.front() : *kin).from);
        Cause cause{.message = fmt::format("Part of the sum is dropped: {} never gets {}.", name_,
                                           words(traced_.missing))};
        // Most terms are dropped by never being loaded, so the load and its loops come first.
        for (const CodeIndex at : route | std::views::reverse) {
            for (const CodeIndex branch : code_.branches_around(at))
                if (code_.ends_loop(branch) && cause.lines.size() < 2)
                    add_lines(cause, {code_.lines(branch).front()});
            if (at == route.back()) add_lines(cause, {code_.lines(at).front()});
        }
        cause.message +=
            fmt::format(" The terms that it does get come by way of {}.", lines_words(cause.lines));
        return cause;
    }

    [[nodiscard]] MaybeCause miscomputed() const {
        if (traced_.fed_by_junk || traced_.arithmetic.empty()) return std::nullopt;
        Cause cause;
        for (const CodeIndex at : traced_.arithmetic) add_lines(cause, code_.lines(at));
        cause.message =
            fmt::format("{} is fed by exactly the right cells, so what is wrong is how they "
                        "are paired or combined ({}), or {}.",
                        name_, lines_words(cause.lines),
                        run_.formula() ? "the formula in `expect`" : "the reference");
        return cause;
    }

    const CodeMap& code_;
    const Run& run_;
    TracedCell traced_;
    std::string name_;
};

std::string hint_for(const Finding& finding) {
    const Fault& fault = *finding.fault;
    if (fault.space == Space::none)
        return "Its pointer is null, or leads to no memory of the GPU: check where that comes "
               "from.";
    if (fault.space == Space::local) return "Compare its index with the length of the array.";
    if (finding.kind == FindingKind::shared_out_of_bounds)
        return "Compare its index with the array's extents, and those with the block's size.";
    if (fault.other && fault.other->instruction == fault.party.instruction)
        return "Another thread stores to the same cell there: check that the index gives each "
               "thread "
               "cells of its own.";
    if (fault.other)
        return fmt::format(
            "Another thread {} the same cell on line {}. Either an index or a test is "
            "wrong, or one of the two must wait for the other: {}.",
            fault.other->writes ? "stores to" : "reads", fault.other->where.line,
            finding.kind == FindingKind::shared_race
                ? "even the lanes of one warp need a __syncwarp()"
                : "a barrier does that only within a block");
    return std::string(advice_for(finding.kind));
}

/// With a race, what fed a cell is luck. An overrun tile has a line of its own to blame.
bool has_steady_feeds(const Run& run) {
    return first_wrong_cell(run) &&
           !has_finding(run, {FindingKind::shared_race, FindingKind::write_race,
                              FindingKind::shared_out_of_bounds});
}

} // namespace

MaybeCause wrong_stride(Inquiry& inquiry) {
    if (!has_steady_feeds(inquiry.run)) return std::nullopt;
    for (Site& site : inquiry.sites()) {
        if (std::set(site.shape.begin(), site.shape.end()).size() < site.shape.size()) continue;
        if (const Run* run = inquiry.unchanged(site); run && has_steady_feeds(*run))
            return stride_at(inquiry, site, *run);
    }
    return std::nullopt;
}

MaybeCause wrong_feeds(Inquiry& inquiry) {
    const Run* run = inquiry.subject();
    if (!run || !has_steady_feeds(*run)) return std::nullopt;
    Dataflow dataflow(*run, inquiry.control);
    MaybeCause cause =
        Misfeed(inquiry, *run,
                trace_result(dataflow, *run, *first_wrong_cell(*run), inquiry.control))
            .cause();
    if (cause && run != &inquiry.run)
        cause->message += fmt::format(" That is at {}.",
                                      describe(inquiry.probes.sizes(), inquiry.screen()->shape));
    return cause;
}

MaybeCause first_bad_access(Inquiry& inquiry) {
    const auto& findings = inquiry.run.report.findings;
    const auto first = std::ranges::find_if(
        findings, [](const Finding& finding) { return finding.fault && finding.where.line > 0; });
    const CodeMap& code = inquiry.code;
    if (first != findings.end() && code[first->fault->party.instruction].accesses_memory()) {
        Cause cause{.message = fmt::format(
                        "No fix was found. The first bad access is on line {}, by {}. {}",
                        first->where.line,
                        thread_words(inquiry.run.launch, first->fault->party.thread),
                        hint_for(*first))};
        add_lines(cause, {first->where, first->other.value_or(SourceLine{})});
        add_lines(cause, address_lines(code, first->fault->party.instruction));
        return cause;
    }
    if (!inquiry.run.report.cells() ||
        !finds_only(inquiry.run, {FindingKind::unwritten, FindingKind::wrong_value}))
        return std::nullopt;
    const std::size_t output = inquiry.run.report.cells()->buffer;
    for (const CodeIndex at : accesses_to(code, output, inquiry.run.launch)) {
        if (!stores(code[at])) continue;
        Cause cause{.message = fmt::format("No fix was found, and no access is out of place by "
                                           "itself. {} is stored on line {}.",
                                           name_words(inquiry.run.launch.buffers[output].name),
                                           code.line(at))};
        add_lines(cause, address_lines(code, at));
        return cause;
    }
    return std::nullopt;
}

} // namespace gridlens::diagnose
