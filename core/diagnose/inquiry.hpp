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

#include "core/check/run.hpp"
#include "core/diagnose/code.hpp"
#include "core/diagnose/probes.hpp"

namespace gridlens::diagnose {

/// What to do differently. Each part may be empty.
struct Change {
    std::function<void(Case&)> of_case;
    std::function<void(Launch&)> of_launch;
    std::function<ptx::Program(const Launch&)> program;
    /// Loop turns for a thread. Unset: plenty for the shape, though an endless loop soon ends.
    std::optional<std::uint64_t> step_budget;
};

Change with_launch_line(std::string line);
Change with_grid(Dim3 grid);
Change with_program(ptx::Program program);

/// The case at one shape. A launch without a case has only its own site, with no `of`.
struct Site {
    std::optional<Case> of;
    Shape shape;
    std::optional<Prepared> prepared; ///< made on first use
    std::optional<Run> unchanged;     ///< likewise
};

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
const Fault* first_fault(const Run& run, std::initializer_list<FindingKind> kinds);

class Inquiry {
public:
    /// The arguments must outlive it. `of_case` is null for a launch that has no case.
    Inquiry(const Case* of_case, const Run& failed, const Control& given);

    const Case* const of;
    const Run& run;
    const Control control;
    const CodeMap code;
    const std::optional<Probes> probes; ///< unset without a case

    /// The cheapest site that shows the failure: where a change is tried first. Null if no small
    /// run on the CPU shows it, and then nothing can be proven.
    Site* screen();

    /// The user's own run if it is small enough to look into, else the screen's. May be null.
    const Run* subject();

    /// The varied shapes, cheapest first.
    std::deque<Site>& sites() { return sites_; }
    [[nodiscard]] Site site_at(const Shape& shape) const;

    /// Null if the unchanged case cannot be run there.
    const Run* unchanged(Site& site);

    /// Nothing if it cannot be run. Several threads may attempt at a site that was used before.
    std::optional<Run> attempt(Site& site, const Change& change);
    bool passes(Site& site, const Change& change);

    /// Nothing unless the change passes at the screen and at the case's own shape.
    std::optional<Proof> prove(const Change& change);

    /// Holds a proven change to shapes far larger than those of prove(), one size at a time.
    void stretch(Proof& proof, const Change& change);

    /// Whether a GPU would accept the changed launch at the case's own shape, however large.
    bool accepted(const Change& change);

    /// A buffer's rows or columns in terms of the sizes, or as a number without a case.
    [[nodiscard]] std::string rows_text(std::size_t buffer) const;
    [[nodiscard]] std::string columns_text(std::size_t buffer) const;

    /// Microseconds that the searches may still spend, as reckoned from instructions and threads.
    double effort_left = 1.6e6;
    /// The case is the user's with one mistake put aside, which may be in the run's program.
    bool eased = false;

private:
    [[nodiscard]] std::vector<std::string> shape_texts(std::size_t buffer) const;
    Site* find_screen();

    std::unique_ptr<Engine> engine_;
    std::optional<Site> own_; ///< unset if it is too large
    std::deque<Site> sites_;
    std::optional<Site*> screen_;
};

} // namespace gridlens::diagnose
