#include "core/diagnose/prover.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <list>
#include <set>
#include <utility>

#include "core/base/parallel.hpp"
#include "core/diagnose/confirmation.hpp"
#include "core/diagnose/variants.hpp"

namespace gridlens::diagnose {
namespace {

constexpr Effort usual_budget = 10e6;
constexpr double reruns_of_large_job = 4;
constexpr Effort compile_effort = 0.5e6, link_effort = 1e6;
constexpr Effort effort_of_copied_byte = 4, effort_of_lowered_instruction = 8;
/// The first compile is small, since it mostly has the fix. Later ones come two at a time.
constexpr Effort first_round_effort = 0.4e6, later_round_effort = 2.4e6;
constexpr std::size_t drafts_at_once = 2, trials_at_once = 8;
constexpr std::size_t max_confirmed_in_round = 12, max_proofs = 3;

constexpr double lead_over_rival = 1.5;
constexpr double cost_of_second_mistake = 2.5;
constexpr std::size_t max_first_halves = 3, max_halves = 10, max_second_halves = 250;

/// How far a run is from passing.
struct Distance {
    std::set<std::pair<FindingKind, std::string>> findings;
    std::int64_t bad_cells = 0;

    explicit Distance(const Execution& execution) {
        for (const Report* report : execution.reports()) {
            for (const Finding& finding : report->findings)
                findings.emplace(finding.kind, finding.memory);
            for (const CellResults& cells : report->results)
                bad_cells += cells.wrong + cells.unwritten;
        }
    }
};

/// From 0 to 2: the share of the findings that are gone, and that of the bad cells. Zero if a new
/// finding has come, but for wrong values, or what threads do that had not run before.
double headway(const Distance& before, const Distance& now) {
    const auto leaves_cells = [](const Distance& one) {
        return std::ranges::count(one.findings, FindingKind::unwritten,
                                  [](auto& finding) { return finding.first; }) > 0;
    };
    const bool covers_now = leaves_cells(before) && !leaves_cells(now);
    double left = 0;
    for (const auto& finding : now.findings) {
        if (before.findings.contains(finding))
            ++left;
        else if (finding.first != FindingKind::wrong_value && !covers_now)
            return 0;
    }
    return 1 - left / static_cast<double>(before.findings.size()) +
           static_cast<double>(std::max<std::int64_t>(before.bad_cells - now.bad_cells, 0)) /
               static_cast<double>(before.bad_cells + 1);
}

std::optional<Fix> together(const Fix& first, const Fix& second) {
    Fix both{.edits = first.edits,
             .lines = first.lines,
             .launch = first.launch + second.launch,
             .meaning =
                 std::min(first.meaning, second.meaning) + std::max(first.meaning, second.meaning),
             .suspect = first.edits.empty() ? second.suspect : first.suspect,
             .parts = {first, second}};
    both.edits.insert(both.edits.end(), second.edits.begin(), second.edits.end());
    both.lines.insert(both.lines.end(), second.lines.begin(), second.lines.end());
    const bool fit = first.suspect == second.suspect &&
                     first.suspect->execution.kind != Execution::Kind::program &&
                     second.parts.empty() && (first.launch.empty() || second.launch.empty()) &&
                     source::are_apart(both.edits);
    return fit ? std::optional(std::move(both)) : std::nullopt;
}

struct Candidate {
    const Fix* fix = nullptr;
    Builder::Draft draft;
    std::optional<Build> build; ///< kept if it passed the screen
    double headway = 0;
    Effort effort = 0;
};

struct Passed {
    const Fix* fix = nullptr;
    Confirmation how;

    [[nodiscard]] double score() const { return fix->cost + how.doubt + how.blemish; }
};

class Prover {
public:
    Prover(std::vector<Fix> fixes, const source::Code& code, const Builder& builder,
           const Control& control)
        : code_(code), builder_(builder), control_(control),
          fixes_(std::make_move_iterator(fixes.begin()), std::make_move_iterator(fixes.end())) {
        for (const Fix& fix : fixes_) {
            queue_.push_back(&fix);
            budget_ = std::max(budget_, reruns_of_large_job * screen_effort(fix));
        }
    }

    std::optional<Proven> search() && {
        for (Effort allowance = first_round_effort;;) {
            control_.progress("looking for the cause", std::min(spent_ / budget_, 1.0));
            std::ranges::stable_sort(passed_, {}, &Passed::score);
            const bool goes_on = !queue_.empty() && spent_ < budget_ &&
                                 (passed_.empty() || passed_[0].fix->cost + passed_[0].how.doubt >
                                                         queue_.front()->cost);
            if (goes_on) {
                if (try_next(allowance)) allowance = later_round_effort;
            } else if (passed_.empty() || proofs_ == max_proofs) {
                return std::nullopt;
            } else if (std::optional<Proven> proven = prove(passed_[0])) {
                return proven;
            } else {
                passed_.erase(passed_.begin());
                std::vector<Candidate> again = std::exchange(put_off_, {});
                if (!again.empty()) sort_out(again);
            }
        }
    }

private:
    static Effort screen_effort(const Fix& fix) {
        return fix.suspect->trials.screen()->unchanged->effort;
    }

    /// A fix that changes both the kernel's parameters and the launch cannot stand in for the
    /// kernel.
    [[nodiscard]] bool needs_draft(const Fix& fix) const {
        return !builder_.is_ready(fix) && (fix.launch.empty() || !fix.parts.empty());
    }

    [[nodiscard]] Effort draft_effort(const Fix& fix) const {
        Effort effort = 0;
        for (const source::Definition* copied : copied_for(fix, code_))
            effort += effort_of_copied_byte * static_cast<double>(copied->text.size());
        if (fix.suspect->in_host) return effort;
        return effort + effort_of_lowered_instruction *
                            static_cast<double>(fix.suspect->run->program->code.size());
    }

    /// Takes the next fixes of one suspect, or else one that needs no draft. Says which it was.
    bool try_next(Effort allowance) {
        const Fix* first = queue_.front();
        std::vector<Candidate> round;
        if (!needs_draft(*first)) {
            queue_.pop_front();
            if (!builder_.is_ready(*first)) spent_ += compile_effort;
            round.push_back({first, [this, first] { return builder_.build(*first); }});
            sort_out(round);
            return false;
        }
        // Another suspect's fixes must not wait for far less likely ones.
        const auto rival = std::ranges::find_if(
            queue_, [&](const Fix* fix) { return fix->suspect != first->suspect; });
        const double most = rival == queue_.end() ? HUGE_VAL : (*rival)->cost + lead_over_rival;
        std::erase_if(queue_, [&, left = allowance](const Fix* fix) mutable {
            if (left <= 0 || fix->cost > most || fix->suspect != first->suspect ||
                !needs_draft(*fix))
                return false;
            const Effort effort = draft_effort(*fix);
            spent_ += effort;
            left -= effort + screen_effort(*fix);
            round.push_back({fix});
            return true;
        });
        draft(round, allowance > first_round_effort && round.size() > 64 ? drafts_at_once : 1);
        sort_out(round);
        return true;
    }

    /// nvcc is waited for outside the pool, which the window needs for its pictures.
    void draft(std::span<Candidate> round, std::size_t compiles) {
        std::vector<std::future<void>> running;
        for (std::size_t left = compiles; left > 0; --left) {
            const std::span<Candidate> share = round.first(round.size() / left);
            round = round.subspan(share.size());
            spent_ += compile_effort + (share[0].fix->suspect->in_host ? link_effort : 0);
            running.push_back(std::async(std::launch::async, [this, share] {
                std::vector<const Fix*> fixes;
                for (const Candidate& candidate : share) fixes.push_back(candidate.fix);
                for (auto candidate = share.begin(); Builder::Draft& made : builder_.drafts(fixes))
                    (candidate++)->draft = std::move(made);
            }));
        }
        for (std::future<void>& compile : running) compile.get();
    }

    static void screen(Candidate& candidate) {
        Trials& trials = candidate.fix->suspect->trials;
        Site& site = *trials.screen();
        std::optional<Build> build = candidate.draft();
        if (!build) return;
        if (const std::optional<Effort> effort = trials.faults_alone(site, *build)) {
            candidate.effort = *effort;
            return;
        }
        const Trial trial = trials.run(site, *build);
        candidate.effort = trial.effort;
        if (trials.passes(site, trial))
            candidate.build = std::move(build);
        else if (trial.failed())
            candidate.headway =
                headway(Distance(*site.unchanged->execution), Distance(*trial.execution));
    }

    void sort_out(std::span<Candidate> round) {
        const std::size_t known = halves_.size();
        const std::size_t at_once =
            screen_effort(*round[0].fix) > first_round_effort ? 1 : trials_at_once;
        for (std::size_t confirmed = 0; !round.empty() && spent_ < 1.5 * budget_;) {
            const std::span<Candidate> some = round.first(std::min(at_once, round.size()));
            round = round.subspan(some.size());
            parallel_for(some.size(), [&](std::size_t index) { screen(some[index]); });
            for (const Candidate& candidate : some) {
                spent_ += candidate.effort;
                if (candidate.headway > 0 && candidate.fix->parts.empty())
                    halves_.emplace_back(candidate.headway, candidate.fix);
                if (!candidate.build) continue;
                if (is_outdone(*candidate.fix) || confirmed == max_confirmed_in_round) {
                    put_off_.push_back(candidate);
                    continue;
                }
                const Confirmation how = confirm(*candidate.fix, *candidate.build, false);
                spent_ += how.effort;
                if (!how.holds) continue;
                passed_.push_back({candidate.fix, how});
                ++confirmed;
            }
            if (confirmed == max_confirmed_in_round ||
                (!round.empty() && is_outdone(*round[0].fix))) {
                put_off_.insert(put_off_.end(), round.begin(), round.end());
                return;
            }
        }
        if (passed_.empty() && halves_.size() > known) add_pairs();
    }

    [[nodiscard]] bool is_outdone(const Fix& fix) const {
        return std::ranges::any_of(passed_,
                                   [&](const Passed& one) { return one.score() <= fix.cost; });
    }

    /// Nearly any smaller index stays in bounds, so such headway counts only along with more of it.
    /// One that changes no value and yet does good is surely half of the answer.
    void add_pairs() {
        std::ranges::stable_sort(halves_, std::greater{}, [](const auto& half) {
            return half.first - half.second->cost / 20;
        });
        const auto add = [&](const Fix& first, const Fix& second, double cost) {
            std::optional<Fix> both = together(first, second);
            if (!both || &first == &second || !paired_.insert(both->meaning).second) return;
            both->cost = cost + cost_of_second_mistake;
            const Fix* kept = &fixes_.emplace_back(std::move(*both));
            queue_.insert(std::ranges::upper_bound(queue_, kept->cost, {}, &Fix::cost), kept);
        };
        const auto best = std::span(halves_).first(std::min(halves_.size(), max_halves));
        for (const auto& [gain, first] : best)
            for (const auto& [other_gain, second] : best)
                add(*first, *second, (first->cost + second->cost) / 2 + 1 - gain - other_gain);
        for (const auto& [gain, first] : halves_) {
            const bool surely = !changes_values(*first) || gain > 1.2;
            if (!surely || first_halves_.size() == max_first_halves ||
                !first_halves_.insert(first->mistake).second)
                continue;
            auto second = fixes_.begin();
            for (std::size_t count = 0; count < max_second_halves && second != fixes_.end();
                 ++count, ++second)
                add(*first, *second, second->cost);
        }
    }

    std::optional<Proven> prove(const Passed& passed) {
        const Fix& fix = *passed.fix;
        if (!needs_draft(fix) && fix.suspect->trials.own_is_small())
            return Proven{fix, passed.how.proof};
        ++proofs_;
        const std::optional<Build> build = builder_.build(fix);
        const Confirmation again = build ? confirm(fix, *build, true) : Confirmation{};
        if (!again.holds || (!again.proof.own_shape && again.proof.others_passed == 0))
            return std::nullopt;
        return Proven{fix, again.proof};
    }

    const source::Code& code_;
    const Builder& builder_;
    const Control& control_;
    std::list<Fix> fixes_;
    std::deque<const Fix*> queue_;
    std::vector<Passed> passed_;
    std::vector<Candidate> put_off_; ///< drafted, and wanted only if a better one is not proven
    std::vector<std::pair<double, const Fix*>> halves_; ///< with their headway
    std::set<Mistake> first_halves_;
    std::set<std::string> paired_;
    Effort budget_ = usual_budget, spent_ = 0;
    std::size_t proofs_ = 0;
};

} // namespace

std::optional<Proven> prove_best(std::vector<Fix> fixes, const source::Code& code,
                                 const Builder& builder, const Control& control) {
    return Prover(std::move(fixes), code, builder, control).search();
}

} // namespace gridlens::diagnose
