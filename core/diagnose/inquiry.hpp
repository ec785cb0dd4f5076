// One failed run under investigation, and the means to try a change to it and prove that it works.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/deadline.hpp"
#include "core/case/launch_line.hpp"
#include "core/diagnose/edits/code.hpp"
#include "core/diagnose/probes.hpp"
#include "core/workload/task.hpp"

namespace gridlens::diagnose {

Fix with_launch_line(std::string line);
Fix with_launch(std::function<void(Launch&)> change);
Fix with_grid(Dim3 grid);
Fix with_program(ptx::Program program);
/// In place of a budget that is plenty for the shape, though an endless loop soon ends.
Fix within_turns(Fix change, std::uint64_t step_budget);

/// The task at one shape.
struct Site {
    Case of;
    Shape shape;
    std::optional<Task> task;     ///< made on first use
    std::optional<Run> unchanged; ///< likewise
};

/// One launch of an execution, with the findings of the others and of the host after its own. Those
/// have no buffer, fault or examples.
Run in_focus(const Execution& execution, std::size_t launch);

/// How a change that mends the failure fared at other shapes.
struct Proof {
    bool own_shape = false; ///< false if the case's own shape was too large to run again
    int others_passed = 0;
    int others_failed = 0;
    std::string failed_at; ///< the first shape that still fails
    bool values_checked = false;
    /// For a change that is not firm: it spoils no shape, and mends more than luck would.
    bool promising = false;

    [[nodiscard]] bool firm() const { return others_failed == 0; }
    /// "passes at this shape and at 8 others"
    [[nodiscard]] std::string words() const;
};

bool has_finding(const Run& run, std::initializer_list<FindingKind> kinds);
bool finds_only(const Run& run, std::initializer_list<FindingKind> kinds);
/// Of the result that the run's report shows.
std::optional<Cell> first_wrong_cell(const Run& run);
const Fault* first_fault(const Run& run, std::initializer_list<FindingKind> kinds);

class Inquiry {
public:
    /// `failed` is in focus. The arguments must outlive the inquiry.
    Inquiry(const Task& task, const Run& failed, const Setup& given);

    const Case& of;
    /// Set if the case launches the kernel itself, so that a fix may change its line or its
    /// buffers.
    const std::optional<LaunchLine> line;
    const Run& run;
    const Setup& setup; ///< the user's, for a re-run that may be as large as the first
    const Control control;
    const CodeMap code;
    const Probes probes;
    /// Otherwise any change that makes the kernel do less would pass.
    const bool values_judged;

    [[nodiscard]] bool calls_host_function() const { return !line && !of.launch.text.empty(); }

    /// The cheapest site that shows the failure: where a change is tried first. Null if no small
    /// run on the CPU shows it, and then nothing can be proven.
    Site* screen();

    /// Null if it is too large to run again.
    Site* own_site() { return own_ ? &*own_ : nullptr; }

    /// The user's own run if it is small enough to look into, else the screen's. May be null.
    const Run* subject();

    /// The varied shapes, cheapest first.
    std::deque<Site>& sites() { return sites_; }
    [[nodiscard]] Site site_at(const Shape& shape) const;

    /// Null if the unchanged case cannot be run there.
    const Run* unchanged(Site& site);

    /// Nothing if it cannot be run. Several threads may attempt at a site that was used before.
    /// Throws Error once the search is out of time.
    std::optional<Run> attempt(Site& site, const Fix& change);
    bool passes(Site& site, const Fix& change);

    /// Nothing unless the change passes at the screen and at the case's own shape.
    std::optional<Proof> prove(const Fix& change);

    /// For a change that is meant for the case's own shape alone.
    bool passes_here(const Fix& change);
    /// Holds a proven change to shapes far larger than those of prove(), one size at a time.
    void stretch(Proof& proof, const Fix& change);

    /// Whether a GPU would accept the changed launch at the case's own shape, however large.
    bool accepted(const Fix& change);

    /// A buffer's columns, a slice's rows, or all its cells: in terms of the sizes if the case has
    /// it.
    [[nodiscard]] std::string rows_text(std::size_t buffer) const;
    [[nodiscard]] std::string columns_text(std::size_t buffer) const;
    [[nodiscard]] std::string cells_text(std::size_t buffer) const;

    /// What a trial costs if the launch in focus takes `launch_effort`. Host code
    /// starts a process, and may launch many times.
    [[nodiscard]] double trial_effort(double launch_effort) const;

    /// Microseconds that the searches may still spend, as reckoned from instructions and threads.
    double effort_left = 1.6e6;
    std::int64_t launches = 1; ///< in the execution that `run` is a part of
    /// The case is the user's with one mistake put aside, which may be in the run's program.
    bool eased = false;

private:
    [[nodiscard]] std::vector<std::string> shape_texts(std::size_t buffer) const;
    Site* find_screen();

    const Task& task_;
    std::unique_ptr<Engine> engine_;
    std::optional<Site> own_; ///< unset if it is too large
    std::deque<Site> sites_;
    std::optional<Site*> screen_;
    std::optional<Deadline> deadline_;
};

} // namespace gridlens::diagnose
