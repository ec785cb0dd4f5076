#include "core/diagnose/confirmation.hpp"

#include <cmath>
#include <utility>

#include "core/base/parallel.hpp"
#include "core/diagnose/suspect.hpp"
#include "core/diagnose/usefulness.hpp"

namespace gridlens::diagnose {
namespace {

constexpr double cost_of_failing_elsewhere = 6, cost_of_steady_test = 3, cost_of_idle_threads = 3,
                 cost_of_telling_failure = 1, cost_of_distant_failure = 2,
                 cost_of_spare_threads = 4, cost_of_spare_steps = 1;

/// Many kernels are meant for few shapes, and then even the right fix fails at most. So does one
/// that passes by chance, but that is seldom the edit of a common slip.
bool is_plain(const Fix& fix) {
    constexpr double most = 5.5;
    return fix.cost < most && fix.launch.empty() && fix.parts.empty();
}

class Confirmer {
public:
    Confirmer(const Fix& fix, const Build& build)
        : fix_(fix), build_(build), trials_(fix.suspect->trials),
          result_{.proof = {.values_checked = trials_.values_judged}} {}

    Confirmation at_all_shapes(bool in_full) && {
        std::vector<Site*> others;
        for (Site& site : trials_.sites())
            if (site.weight == Site::Weight::required || !fix_.edits.empty())
                others.push_back(&site);
        const bool own_last = !trials_.own_is_small() && in_full && trials_.own() != nullptr;
        result_.holds = (!trials_.own_is_small() || holds_at({trials_.own()})) &&
                        holds_at(others) && (!fails_mostly() || is_plain(fix_)) && keeps_paths() &&
                        (!own_last || holds_at({trials_.own()}));
        if (failures_ > 0) result_.doubt += cost_of_failing_elsewhere * (fails_mostly() ? 1.5 : 1);
        return result_;
    }

private:
    [[nodiscard]] bool fails_mostly() const { return 2 * failures_ > result_.proof.others_passed; }

    bool holds_at(const std::vector<Site*>& sites) {
        std::vector<Trial> runs(sites.size());
        const auto run = [&](std::size_t index) {
            runs[index] = trials_.run(*sites[index], build_);
            if (!fix_.edits.empty()) trials_.unchanged(*sites[index]);
        };
        // A lone one may be large, and then needs the pool itself.
        sites.size() == 1 ? run(0) : parallel_for(sites.size(), run);
        for (const Trial& trial : runs) result_.effort += trial.effort;
        for (std::size_t index = 0; index < sites.size(); ++index)
            if (!holds_at(*sites[index], runs[index])) return false;
        return true;
    }

    bool holds_at(Site& site, const Trial& trial) {
        const bool is_own = site.weight == Site::Weight::own;
        if (trials_.passes(site, trial)) {
            result_.proof.own_shape |= is_own;
            result_.proof.others_passed += is_own ? 0 : 1;
            if (!fix_.edits.empty() && site.unchanged->execution)
                compare(*site.unchanged->execution, *trial.execution, is_own);
            return true;
        }
        if (is_own) return false;
        // A launch line that is only good for small sizes says nothing against a fix elsewhere.
        const Trial& before = trials_.unchanged(site);
        if (!before.execution || (before.refused() && fix_.launch.empty())) return true;
        if (site.weight == Site::Weight::telling)
            result_.blemish += std::exchange(telling_failure_, 0);
        else if (site.weight == Site::Weight::distant)
            result_.doubt += std::exchange(distant_failure_, 0);
        else if (site.weight == Site::Weight::guessed)
            result_.blemish += cost_of_telling_failure;
        else if (++failures_ == 1)
            result_.proof.failed_at = site.name;
        return before.failed() || site.weight != Site::Weight::required;
    }

    void compare(const Execution& before, const Execution& after, bool is_own) {
        Usefulness old, now;
        old.add(before);
        now.add(after);
        before_.add(before);
        after_.add(after);
        narrowed_ += now.tally().unreached > old.tally().unreached ? 1 : -1;
        if (!is_own) return;
        if (2 * useful_threads(after) <= useful_threads(before) ||
            2 * useful_blocks(after) <= useful_blocks(before))
            result_.doubt += cost_of_idle_threads;
        // A grid or a loop that goes much too far also covers all.
        const auto growth = [&](auto measure) {
            const auto sum = [&](const Execution& execution) {
                double total = 1;
                for (const Run& run : execution.launches)
                    total += static_cast<double>(measure(run));
                return total;
            };
            return std::log(std::max(sum(after) / sum(before), 1.0));
        };
        result_.blemish +=
            cost_of_spare_threads * growth([](const Run& run) { return run.launch.threads(); }) +
            cost_of_spare_steps * growth([](const Run& run) { return run.trace.profile.steps; });
    }

    bool keeps_paths() {
        const Usefulness::Tally old = before_.tally(), now = after_.tally();
        if (now.steady_tests - old.steady_tests > std::max(now.tests - old.tests, 0))
            result_.doubt += cost_of_steady_test;
        if (old.tests == 0) return true;
        return now.unreached <= old.unreached && narrowed_ <= 0 &&
               (now.tests >= old.tests || takes_away(fix_));
    }

    const Fix& fix_;
    const Build& build_;
    Trials& trials_;
    Confirmation result_;
    Usefulness before_, after_;
    /// Each counts once.
    double telling_failure_ = cost_of_telling_failure, distant_failure_ = cost_of_distant_failure;
    int failures_ = 0;
    int narrowed_ = 0; ///< the shapes at which less code is reached, less those at which it is not
};

} // namespace

Confirmation confirm(const Fix& fix, const Build& build, bool in_full) {
    return Confirmer(fix, build).at_all_shapes(in_full);
}

} // namespace gridlens::diagnose
