// One view of an outcome, and what is drawn over it.
#pragma once

#include "app/shown/outcome.hpp"
#include "core/inspect/cell.hpp"
#include "core/lesson/lesson.hpp"

namespace gridlens {

struct ViewChoice {
    std::string view = "coverage"; ///< a viz::View's name, if no variable is chosen
    std::string variable;

    bool operator==(const ViewChoice&) const = default;
};

ViewChoice view_of(const LessonStep& step);

struct Picture {
    SharedOutcome outcome;
    viz::Scene scene;
    bool of_threads = false; ///< its spots are threads, where they would otherwise be cells
    std::optional<std::int64_t> slice; ///< unset if all are shown
};

Picture make_picture(SharedOutcome outcome, const ViewChoice& choice,
                     std::optional<std::int64_t> slice);

/// What is drawn over the matrices, and its part of the legend.
struct Overlay {
    std::vector<viz::Highlight> highlights;
    std::vector<viz::LegendEntry> legend;

    /// The entries for what `scene` has a place to show.
    [[nodiscard]] std::vector<viz::LegendEntry> legend_in(const viz::Scene& scene) const;
    /// Leaves out cells of buffers that the subject lacks. An empty `meaning` stays out of the
    /// legend.
    void add_cells(const viz::Subject& subject, std::span<const BufferCell> cells,
                   viz::Emphasis emphasis, const std::string& meaning);
    /// What fed a cell, rightly or wrongly, and what ought to have.
    void add_history(const viz::Subject& subject, const CellHistory& history);
    /// Threads, where a view shows the launch.
    void add_threads(const viz::Subject& subject, std::span<const ThreadId> threads,
                     viz::Emphasis emphasis, const std::string& meaning);
};

} // namespace gridlens
