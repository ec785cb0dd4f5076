// Slips in a kernel's arithmetic, found by correcting the compiled kernel and running it again.
#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "core/base/parallel.hpp"
#include "core/check/phrases.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/diagnose/edits/address.hpp"
#include "core/diagnose/edits/corrections.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/inspect/dataflow.hpp"

namespace gridlens::diagnose {
namespace {

/// Fixed, so that the search stops at the same correction on any number of cores.
constexpr std::size_t batch_size = 16;
constexpr std::size_t max_first_halves = 3;
constexpr double rival_effort = 80e3;
/// Many a wrong correction loops for ever, but a right one may loop longer than the mistake did.
constexpr std::uint64_t spare_turns = 64;

using Slice = std::vector<bool>;

/// About how many loop turns the busiest thread takes, by finding a budget that it stays within.
std::uint64_t loop_turns(Inquiry& inquiry, Site& site) {
    const std::uint64_t most = inquiry.unchanged(site)->trace.step_budget;
    if (inquiry.unchanged(site)->trace.cut_short) return most / 32;
    for (std::uint64_t turns = 16; turns < most; turns *= 2)
        if (const auto run = inquiry.attempt(site, within_turns({}, turns));
            run && !run->trace.cut_short)
            return turns;
    return most;
}

/// A rough cost of a run in microseconds, from counts alone. Faults take the engine's slow path.
double effort_of(const Run& run, std::uint64_t turns) {
    double faults = 0;
    for (const Fault& fault : run.trace.faults) faults += static_cast<double>(fault.count);
    const auto steps = static_cast<double>(run.trace.cut_short ? run.trace.step_budget : turns);
    const auto threads = static_cast<double>(run.launch.threads() + 16 * run.launch.grid.count());
    double per_turn = 0.02;
    for (const ptx::Instruction& instruction : run.program->code) {
        if (instruction.is_barrier()) per_turn = std::max(per_turn, 0.035);
        if (instruction.is_warp_wide()) per_turn = std::max(per_turn, 0.2);
        if (instruction.is(Opcode::atom, Opcode::mbarrier))
            per_turn = 0.4; // lanes take turns, and may spin
    }
    return 40 + 0.4 * static_cast<double>(run.program->code.size()) + per_turn * threads * steps +
           0.04 * faults;
}

/// Higher is nearer to passing.
std::int64_t merit_of(const Run& run) {
    if (run.trace.cut_short || !run.report.cells()) return -1000;
    return run.report.cells()->right - std::ssize(run.trace.faults);
}

/// The accesses by which input cells came to a wrong output cell, split by whether their buffer
/// gave it the right ones.
struct Deliveries {
    std::set<CodeIndex> wrong;
    std::set<CodeIndex> right;
};

Deliveries deliveries_in(const Run& run, const Control& control) {
    const std::optional<Cell> wrong = first_wrong_cell(run);
    if (!wrong) return {};
    Dataflow dataflow(run, control);
    const TracedCell traced = trace_result(dataflow, run, *wrong, control);
    std::set<std::size_t> misread;
    for (const auto* cells : {&traced.missing, &traced.unexpected})
        for (const BufferCell& cell : *cells) misread.insert(cell.buffer);
    for (const Feed& feed : traced.fed)
        if (feed.times > 1) misread.insert(feed.from.buffer);
    Deliveries deliveries;
    for (std::size_t feed = 0; feed < traced.fed.size() && !misread.empty(); ++feed)
        (misread.contains(traced.fed[feed].from.buffer) ? deliveries.wrong : deliveries.right)
            .insert(traced.routes[feed].begin(), traced.routes[feed].end());
    for (const CodeIndex at : std::set(deliveries.right))
        if (deliveries.wrong.erase(at) > 0) deliveries.right.erase(at); // both went this way
    return deliveries;
}

bool same_sort(const Correction& one, const Correction& other) {
    return std::ranges::equal(one, other, [](const Edit& a, const Edit& b) {
        const auto names_size = [](const Edit& edit) {
            return edit.leaf.kind == Leaf::Kind::parameter;
        };
        const auto is_number = [](const Edit& edit) {
            return edit.leaf.kind == Leaf::Kind::number;
        };
        return a.kind == b.kind && names_size(a) == names_size(b) && is_number(a) == is_number(b);
    });
}

bool removes(const Correction& correction) { return correction.front().kind == Edit::Kind::keep; }

/// Whether a word that grows with the sizes gives way to one that does not. At small shapes, a
/// constant is often large enough.
bool stops_growth(const CodeMap& code, const Correction& correction) {
    const auto grows = [](const Leaf& leaf) {
        return leaf.kind == Leaf::Kind::parameter || leaf.name.starts_with("%nctaid");
    };
    return std::ranges::any_of(correction, [&](const Edit& edit) {
        return edit.kind == Edit::Kind::replace && !grows(edit.leaf) &&
               grows(leaf_at(code, edit.use).value_or(Leaf{}));
    });
}

class SlipSearch {
public:
    explicit SlipSearch(Inquiry& inquiry)
        : inquiry_(inquiry), screen_(*inquiry.screen()), failure_(*inquiry.unchanged(screen_)),
          turns_(loop_turns(inquiry, screen_)) {
        for (const Fault& fault : failure_.trace.faults) {
            const Slice slice = inquiry.code.slice(fault.party.instruction);
            const bool stray = fault.kind >= FindingKind::out_of_bounds_read &&
                               fault.kind <= FindingKind::padding_write;
            (stray ? must_change_ : suspects_).push_back(slice);
            if (fault.other) suspects_.push_back(inquiry.code.slice(fault.other->instruction));
        }
        if (has_finding(failure_, {FindingKind::unwritten}))
            for (const CodeIndex at :
                 accesses_to(inquiry.code, *failure_.launch.output, failure_.launch))
                if (stores(inquiry.code[at])) suspects_.push_back(inquiry.code.slice(at));
    }

    /// Dearer than a short search, but it orders a long one better.
    void suspect_feeds() {
        const Deliveries deliveries = deliveries_in(failure_, inquiry_.control);
        for (const CodeIndex at : deliveries.wrong) suspects_.push_back(inquiry_.code.slice(at));
        for (const CodeIndex at : deliveries.right) innocents_.push_back(inquiry_.code.slice(at));
    }

    /// In the order in which to try them, without those that cannot reach every stray access.
    [[nodiscard]] Tier ordered(const std::vector<Tier>& tiers) const {
        std::multimap<std::size_t, const Correction*> ranked;
        for (std::size_t tier = 0; tier < tiers.size(); ++tier)
            for (const Correction& correction : tiers[tier]) {
                const auto touches = [&](const Slice& slice) {
                    return std::ranges::any_of(
                        correction, [&](const Edit& edit) { return slice[edit.use.at]; });
                };
                if (!std::ranges::all_of(must_change_, touches) || uses_absent_axis(correction))
                    continue;
                const bool suspect = suspects_.empty() || std::ranges::any_of(suspects_, touches);
                const bool innocent = std::ranges::any_of(innocents_, touches);
                ranked.emplace(2 * tier + (suspect && !innocent ? 0 : 5), &correction);
            }
        Tier all;
        for (const auto& [rank, correction] : ranked) all.push_back(*correction);
        return all;
    }

    /// Whether one was proven before the effort left fell to `reserve`.
    bool tries(const Tier& corrections, double reserve) {
        for (std::size_t start = 0; start < corrections.size() && inquiry_.effort_left > reserve;
             start += batch_size) {
            const auto batch =
                std::span(corrections)
                    .subspan(start, std::min(batch_size, corrections.size() - start));
            std::vector<std::optional<Run>> runs(batch.size());
            parallel_for(batch.size(),
                         [&](std::size_t index) { runs[index] = screened(batch[index]); });
            for (std::size_t index = 0; index < batch.size(); ++index)
                if (runs[index] && weighs(batch[index], *runs[index])) {
                    seek_rival(std::span(corrections).subspan(start + index + 1));
                    return true;
                }
        }
        return false;
    }

    /// The corrections that did most good by themselves, each joined with each of `seconds`.
    [[nodiscard]] Tier completions(const Tier& seconds) const {
        Tier joined;
        for (const auto& [merit, first] : first_halves_ | std::views::take(max_first_halves))
            for (const Correction& second : seconds) {
                const auto overlaps = [&](const Edit& edit) {
                    return std::ranges::any_of(
                        first, [&](const Edit& done) { return done.use.at == edit.use.at; });
                };
                // Take enough away, and some threads do all the work while the others idle.
                if (std::ranges::any_of(second, overlaps) || (removes(first) && removes(second)))
                    continue;
                Correction& both = joined.emplace_back(first);
                both.insert(both.end(), second.begin(), second.end());
            }
        return joined;
    }

    [[nodiscard]] MaybeCause cause() const {
        if (!best_) return std::nullopt;
        const Cause slip = worded(inquiry_.code, best_->first);
        if (slip.lines.empty()) return std::nullopt;
        const Proof& proof = best_->second;
        Cause cause = mended(slip.message, proof);
        if (!proof.firm())
            cause.message =
                fmt::format("Look at {}. No whole fix was found, but with a small change "
                            "there the kernel {}.",
                            lines_words(std::span(slip.lines).first(1)), proof.words());
        if (!rival_.empty()) {
            const Cause other = worded(inquiry_.code, rival_);
            cause.message += " Another correction does as well: " + other.message;
            add_lines(cause,
                      {slip.lines.front(), inquiry_.code.lines(rival_.front().use.at).front()});
        }
        add_lines(cause, slip.lines);
        // At one shape alone, any size of the same value would have done as well.
        cause.proven &= best_->second.others_passed > 0;
        return cause;
    }

private:
    [[nodiscard]] Fix change_for(const Correction& correction) const {
        return {.in_launch = {.program = [&](const Launch&) {
                    return corrected(inquiry_.code, correction);
                }}};
    }

    [[nodiscard]] std::optional<Run> screened(const Correction& correction) const {
        return inquiry_.attempt(screen_,
                                within_turns(change_for(correction), 3 * turns_ + spare_turns));
    }

    /// Along an axis that the launch lacks, a built-in variable is a strange way to write 0 or 1.
    [[nodiscard]] bool uses_absent_axis(const Correction& correction) const {
        const Launch& launch = inquiry_.run.launch;
        const bool flat_grid = launch.grid.y == 1 && !inquiry_.code.reads_special("%ctaid.y");
        return launch.block.y == 1 && std::ranges::any_of(correction, [&](const Edit& edit) {
                   return edit.leaf.name.ends_with(flat_grid ? "id.y" : "tid.y");
               });
    }

    /// A kernel with a fast path and a slow one passes if the faulty one is never taken.
    [[nodiscard]] bool shuts_off_a_path(const Correction& correction) const {
        const std::vector<CodeIndex> accesses =
            accesses_to(inquiry_.code, *failure_.launch.output, failure_.launch);
        const auto elsewhere = [&](CodeIndex at) {
            return inquiry_.code.line(at) != inquiry_.code.line(accesses.front());
        };
        if (std::ranges::none_of(accesses, elsewhere) || !inquiry_.subject()) return false;
        const auto storing_lines = [&](const ptx::Program& program) {
            std::set<int> lines;
            for (const Step& step :
                 cpu::log_block(program, inquiry_.subject()->launch, 0, inquiry_.control).steps)
                if (stores(program.code[step.instruction]) && !step.threads.empty())
                    lines.insert(program.code[step.instruction].location.line);
            return lines;
        };
        return !failure_.trace.cut_short &&
               !std::ranges::includes(storing_lines(corrected(inquiry_.code, correction)),
                                      storing_lines(inquiry_.code.program()));
    }

    /// Where a tile is filled on one line and used on another, either can be made to fit the other.
    void seek_rival(std::span<const Correction> rest) {
        const CodeMap& code = inquiry_.code;
        if (std::ranges::count(code.program().regions, Space::shared, &ptx::Region::space) == 0)
            return;
        const Correction& found = best_->first;
        double effort = rival_effort;
        for (const Correction& other : rest) {
            const int line = code.line(other.front().use.at);
            if (!same_sort(found, other) || line == code.line(found.front().use.at) ||
                line != code.line(other.back().use.at) ||
                found.front().leaf.kind == Leaf::Kind::parameter)
                continue;
            const std::optional<Run> run = screened(other);
            if (!run) return;
            effort -= inquiry_.trial_effort(effort_of(*run, turns_));
            if (effort < 0) return;
            const auto proof =
                !run->report.failed() ? inquiry_.prove(change_for(other)) : std::nullopt;
            if (proof && proof->firm()) {
                rival_ = other;
                return;
            }
        }
    }

    bool weighs(const Correction& correction, const Run& run) {
        const double effort = inquiry_.trial_effort(effort_of(run, turns_));
        inquiry_.effort_left -= effort;
        if (merit_of(run) > merit_of(failure_)) first_halves_.emplace(merit_of(run), correction);
        if (run.report.failed()) return false;
        std::optional<Proof> proof = inquiry_.prove(change_for(correction));
        if (proof && stops_growth(inquiry_.code, correction))
            inquiry_.stretch(*proof, change_for(correction));
        inquiry_.effort_left -= effort * (proof ? 30 : 4);
        if (!proof || !(proof->firm() || proof->promising) || shuts_off_a_path(correction))
            return false;
        if (!best_ || proof->others_failed < best_->second.others_failed)
            best_ = {correction, *proof};
        return proof->firm();
    }

    Inquiry& inquiry_;
    Site& screen_;
    const Run& failure_;
    std::uint64_t turns_;
    std::vector<Slice> must_change_;
    std::vector<Slice> suspects_;
    std::vector<Slice> innocents_;
    std::multimap<std::int64_t, Correction, std::greater<>> first_halves_;
    std::optional<std::pair<Correction, Proof>> best_;
    Correction rival_; ///< empty unless another line can be corrected instead
};

/// Without a formula, every correction that makes the kernel do less would pass. So would any that
/// merely silences an assertion.
bool can_search(Inquiry& inquiry) {
    return inquiry.values_judged && !inquiry.run.trace.refusal &&
           !has_finding(inquiry.run, {FindingKind::assertion}) && inquiry.screen() &&
           inquiry.unchanged(*inquiry.screen())->launch.output;
}

bool passes_when_square(Inquiry& inquiry) {
    if (inquiry.probes.sizes().size() < 2) return false;
    const Shape square = inquiry.probes.square();
    if (inquiry.probes.work(square) > max_probe_work) return false;
    Site site = inquiry.site_at(square);
    return inquiry.passes(site, {});
}

} // namespace

MaybeCause likely_slip(Inquiry& inquiry) {
    if (!can_search(inquiry)) return std::nullopt;
    SlipSearch search(inquiry);
    const double reserve = inquiry.effort_left / 2;
    if (!search.tries(search.ordered({likely_corrections(inquiry.code)}), reserve) &&
        passes_when_square(inquiry))
        search.tries(search.ordered({size_pairs(inquiry.code)}), reserve);
    return search.cause();
}

MaybeCause any_slip(Inquiry& inquiry) {
    if (!can_search(inquiry)) return std::nullopt;
    // With every value right, the arithmetic is as it was meant, and a far-fetched change to it
    // would only step round the finding.
    const Report& report = inquiry.run.report;
    const bool all_right = report.cells()->wrong + report.cells()->unwritten == 0;
    if (all_right && finds_only(inquiry.run, {FindingKind::shared_race})) return std::nullopt;
    SlipSearch search(inquiry);
    search.suspect_feeds();
    const std::vector<Tier> tiers = other_corrections(inquiry.code);
    if (search.tries(search.ordered(tiers), inquiry.effort_left / 4)) return search.cause();

    // There may be two mistakes, or one that was made twice.
    Tier common = likely_corrections(inquiry.code);
    search.tries(common, inquiry.effort_left * 3 / 4);
    common.insert(common.end(), tiers[0].begin(), tiers[0].end());
    common.insert(common.end(), tiers[1].begin(), tiers[1].end());
    search.tries(search.ordered({search.completions(common)}), 0);
    return search.cause();
}

} // namespace gridlens::diagnose
