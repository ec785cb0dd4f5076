// The shapes at which a failure is tried again, and the runs there, with a count of their work.
#pragma once

#include <deque>

#include "core/diagnose/probes.hpp"
#include "core/workload/task.hpp"

namespace gridlens::diagnose {

/// Work is reckoned in microseconds of one core, from counts alone.
using Effort = double;

/// What runs in place of the user's code. An empty one changes nothing.
struct Build {
    std::function<SharedWorkload(const Task&, const Control&)> workload;
    LaunchFix in_launch;
};

struct Trial {
    std::optional<Execution> execution; ///< unset if it could not be run
    Effort effort = 0;

    [[nodiscard]] bool failed() const { return execution && execution->failed(); }
    [[nodiscard]] bool refused() const;
};

struct Site {
    enum class Weight : std::uint8_t {
        own,      ///< the user's own shape
        required, ///< one that the author must have meant
        guessed,  ///< one that is required if a program's sizes were guessed right
        telling,  ///< one that a better fix passes at, though the right one may not
        distant,  ///< one with a long size, which only a kernel with a limit of its own fails at
    };
    Weight weight = Weight::required;
    std::string name; ///< "M = 3, N = 5"
    Case of;
    /// Only the first blocks run, so cells may stay unwritten. It is for a launch that cannot be
    /// made smaller.
    bool corner = false;
    std::optional<Task> task;       ///< made on first use
    std::optional<Trial> unchanged; ///< likewise
};

class Trials {
public:
    /// `failed` came of `own`. `family` is the same as a case, to run at other sizes; for a launch
    /// of a program it is only a guess. The arguments must outlive the trials.
    Trials(const Task& own, const Execution& failed, const std::optional<Case>& family,
           const Setup& setup);
    Trials(const Trials&) = delete;
    Trials& operator=(const Trials&) = delete;

    const Task& task;
    /// Otherwise any change that makes the kernel do less would pass.
    const bool values_judged;

    /// The cheapest site that shows the failure, where a fix is tried first. Null if there is none.
    Site* screen();
    /// Null if the user's own shape is too large to run again, even once.
    Site* own() { return own_ ? &*own_ : nullptr; }
    /// Whether it is small enough for every fix that gets past the screen.
    [[nodiscard]] bool own_is_small() const { return own_is_small_; }
    /// The other shapes, the cheapest first.
    std::deque<Site>& sites() { return sites_; }
    /// By size: a shape that is long in that one alone.
    std::map<std::string, Site>& stretched_sites() { return stretched_; }

    const Trial& unchanged(Site& site);
    /// Several threads may run at a site that was used before.
    Trial run(Site& site, const Build& build);
    /// Starting a host function takes far longer than its kernels do. So a kernel that stands in
    /// for one of them first runs by itself: if it has a fault there, this gives the effort spent.
    [[nodiscard]] std::optional<Effort> faults_alone(const Site& site, const Build& build) const;
    /// Whether the trial has no finding, and has got there by doing no less than the unchanged one.
    bool passes(Site& site, const Trial& trial);

private:
    void add_sites(const Case& family, const Run& run);
    Site* find_screen();

    const Setup& setup_;
    std::unique_ptr<Engine> engine_;
    std::optional<Site> own_, corner_;
    bool own_is_small_ = false;
    std::vector<FindingKind> kinds_;
    std::deque<Site> sites_;
    std::map<std::string, Site> stretched_;
    SourceLine origin_; ///< of the launch
    std::vector<Site*> smaller_;
    std::optional<Site*> screen_;
};

} // namespace gridlens::diagnose
