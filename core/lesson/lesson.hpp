// A lesson: a folder of ordinary cases, and the steps that walk a learner through them.
// docs/teaching.md describes the files.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.hpp"
#include "core/lesson/claim.hpp"
#include "core/sweep/sweep.hpp"

namespace gridlens {

inline constexpr std::string_view lesson_file_name = "lesson.toml";

/// What the matrices show.
enum class LessonView : std::uint8_t {
    coverage,
    memory,
    result,
    blocks, ///< the owner of each cell, by block
    warps,
    lanes,
    variable, ///< LessonStep::variable, over the threads
    reads,    ///< how often each input cell was read
    image,
    launches,
};

/// What is open beside the matrices.
enum class LessonPanel : std::uint8_t {
    findings,
    source,
    inspector, ///< the selected cell or thread
    playback,  ///< the selected block, with its shared tiles
    traffic,   ///< sectors and bank conflicts, line by line
    threads,   ///< the table of thread records
    shapes,    ///< the map of passing and failing shapes
    diagrams,  ///< one of the block's, in place of the matrices
};

inline constexpr auto lesson_panel_names = std::to_array<std::string_view>(
    {"findings", "source", "inspector", "playback", "traffic", "threads", "shapes", "diagrams"});

/// What the cells of a fragment say.
enum class FragmentLabels : std::uint8_t { registers, lanes, values };

inline constexpr auto fragment_label_names =
    std::to_array<std::string_view>({"registers", "lanes", "values"});

/// One of a lesson's cases, such as "bug" or "fixed".
struct LessonVariant {
    std::string name;
    Case of;
};

/// Asked before the step's picture and findings are shown.
struct Prediction {
    std::string question;
    std::vector<std::string> choices;
    std::size_t right = 0; ///< index into `choices`
    std::string answer;    ///< shown with the picture, whatever was chosen
};

/// The step's source has a gap, which the learner fills in.
struct Exercise {
    std::size_t solution = 0; ///< a variant
    int line = 0;             ///< the first that says TODO
    std::vector<SweepAxis>
        sweep; ///< an answer must pass at these shapes; none for the default sweep
};

/// A step stands alone: it takes nothing over from the one before. Its texts are paragraphs parted
/// by "\n\n", with code between backticks.
struct LessonStep {
    std::string title;
    std::string text;
    std::size_t variant = 0;
    Case of; ///< the variant's case at the step's sizes
    LessonView view = LessonView::coverage;
    std::string variable;
    std::optional<bool> side_by_side; ///< for the slices of a tensor
    LessonPanel panel = LessonPanel::findings;
    std::string diagram; ///< an inspect::Diagram's name
    FragmentLabels labels = FragmentLabels::registers;
    std::optional<Cell> cell;         ///< the output cell to select
    std::optional<ThreadName> thread; ///< or the thread
    std::optional<Prediction> prediction;
    std::optional<Exercise> exercise;
    std::vector<Claim> claims;
    SourceLine where;
};

struct Lesson {
    std::string name; ///< the folder's
    std::string title;
    std::string text;
    std::string chapter;
    std::int64_t order = 0; ///< its place in the course
    std::filesystem::path folder;
    bool built_in = false;               ///< its files are copies that must not be edited
    std::vector<LessonVariant> variants; ///< never empty; the first is the lesson's own case
    std::vector<LessonStep> steps;       ///< never empty
};

/// Reads `folder`/lesson.toml and its cases. Throws Error, with the file and line, for a mistake.
Lesson load_lesson(const std::filesystem::path& folder);

} // namespace gridlens
