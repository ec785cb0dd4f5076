// All that the window shows. Panels only read it; actions change what the user has asked for, and
// the session derives the rest.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/shown/verdict.hpp"
#include "app/window/model/diagrams.hpp"
#include "app/window/model/inspection.hpp"
#include "app/window/model/job.hpp"
#include "app/window/model/listing.hpp"
#include "app/window/model/playback.hpp"
#include "app/window/model/proposal.hpp"
#include "app/window/model/settings.hpp"
#include "app/window/model/shape_map.hpp"
#include "app/window/model/thread_list.hpp"
#include "app/window/model/traffic.hpp"
#include "core/base/files.hpp"
#include "core/lesson/course.hpp"
#include "viz/arrange.hpp"

namespace gridlens::window {

struct State;

/// May throw Error, which the user is then told.
using Action = std::function<void(State&)>;
using Panel = LessonPanel;

struct OpenLesson {
    Lesson lesson;
    std::size_t variant = 0;
    std::size_t step = 0;
    bool revealed = false;             ///< the step's prediction has been answered or skipped
    std::optional<std::size_t> choice; ///< what was answered

    [[nodiscard]] const LessonStep& current() const { return lesson.steps[step]; }
};

/// A source file that is being edited in the window.
struct Edit {
    std::filesystem::path file;
    std::string on_disk; ///< when the edit began, to notice a newer file
    std::string text;
    bool of_lesson = false;       ///< it runs from a copy, and only "Save as" keeps it
    bool is_first_answer = false; ///< to an exercise: it is saved as the learner's own file
    bool showing = true;
};

struct Rewrite {
    std::filesystem::path file;
    std::string from, to;
};

/// What an undo or a redo brings back.
struct Reversal {
    std::optional<Case> of;
    std::vector<Rewrite> rewrites;
};

/// What is open: a lesson or a case file, which have `of`; a saved run; or a whole program.
struct Document {
    int serial = 0;
    std::string title;
    std::optional<Case> of;
    std::optional<OpenLesson> lesson;
    std::filesystem::path saved_run;
    std::optional<ProgramRequest> program;
    Part part;
    std::optional<Failure> unreadable; ///< why the case file, as last saved, is no case
    std::vector<Reversal> undo, redo;
    std::optional<Edit> edit;
    SharedOutcome before; ///< the last picture before an edit or a repair, or one that was kept
    bool count_reads = false;
    bool has_view = false;      ///< one has been chosen, by the user or for the first finding
    int outdated_revision = -1; ///< of a program: its files have changed since this one ran
};

enum class Comparison : std::uint8_t { none, variant, before };

/// A question that must be answered before anything else is done. It can always be dismissed.
struct Question {
    struct Answer {
        std::string label;
        Action then;
    };
    std::string title, text;
    std::vector<Answer> answers;
};

struct FileRequest {
    std::string title;
    bool saving = false;
    std::filesystem::path suggestion; ///< for opening, the folder to start in
    std::function<void(State&, const std::filesystem::path&)> then;
};

/// Something slow to do once, such as an export. It returns what to tell the user.
using Chore = std::function<std::string(const Control&)>;

struct Notice {
    std::string text;
    std::chrono::steady_clock::time_point until;
};

/// How to look at a tensor. What the user has not said follows the selection and the findings.
struct SliceChoice {
    std::optional<bool> side_by_side;
    std::optional<std::int64_t> slice;
};

struct Side {
    Derived<Check> check;
    Derived<Outcome> outcome;
    Derived<Picture> picture;
};

struct State {
    // What the user has asked for.
    Settings settings;
    Course course;
    Document document;
    int revision = 0;       ///< rises whenever the document must be run again
    int files_revision = 0; ///< rises whenever one of its files changes
    ViewChoice view;
    SliceChoice slices;
    viz::Camera camera;
    Comparison comparison = Comparison::none;
    Selection selection;
    std::optional<SourceLine> pointed_line;
    Panel panel = Panel::findings;
    Playhead playhead;
    DiagramChoice diagram;
    viz::Camera diagram_camera;
    ThreadQuery thread_query;
    ShapeQuery shape_query;
    bool presenting = false;
    bool showing_right_column = true;
    bool showing_help = false;
    std::optional<Question> question;
    std::optional<FileRequest> file_request;
    std::filesystem::path importing;       ///< a bare .cu file whose case is being drafted
    std::vector<std::string> import_flags; ///< nvcc's, from the command line
    std::size_t imported_kernel = 0;
    std::function<Case(Case)> adjust; ///< the command line's flags, while they wait for a draft
    std::optional<Notice> notice;
    std::shared_ptr<const Chore> chore;
    std::shared_ptr<TemporaryFolder> scratch; ///< holds the copy of a lesson's edited source
    bool cancelling = false;
    bool quitting = false;

    // What the session derives from that. From `replay` on, they exist only while their panel is
    // open.
    Side main, twin;
    Derived<Proposal> proposal;
    Derived<std::vector<Listing>> listings;
    Derived<std::string> chore_report;
    Derived<LoggedBlock> block; ///< the selection's, or the first
    Derived<Inspection> inspection;
    Derived<Replay> replay;
    Derived<Still> still;
    Derived<Traffic> traffic;
    Derived<Diagrams> diagrams;
    Derived<Drawing> drawing; ///< it takes the place of the matrices
    Derived<ThreadList> thread_list;
    Derived<ShapeMap> shape_map;
};

/// Whether a lesson's prediction still hides the picture and the findings.
bool veiled(const State& state);
bool has_unsaved_edit(const State& state);
/// What the last good check came to, with its causes once they are known. May be null.
const Checked* checked_of(const State& state);
/// Whether the main outcome is of the document as it is now.
bool is_up_to_date(const State& state);
/// Whether a launch is shown, and not only the results of host code.
bool shows_launch(const State& state);
/// Why the picture is not of the source as it now stands. Empty if it is.
std::string why_picture_is_old(const State& state);
/// The causes to tell: those of a program's shown launch, or else all.
std::vector<Cause> causes_of(const State& state);
/// The chosen view, if the outcome has such a one.
ViewChoice view_of(const State& state, const Outcome& outcome);
/// The slice of the main outcome that is shown when only one is. It must have a stepped tensor.
std::int64_t current_slice(const State& state);
/// Unset if all are shown.
std::optional<std::int64_t> shown_slice(const State& state);
/// The first cause with a fix that can be applied, once those of the current run are known.
std::optional<Cause> repair_of(const State& state);
/// What is drawn over the main picture. May be null.
const Overlay* overlay_of(const State& state);

/// Why the document could not be run. Null if it could.
const Failure* run_failure(const State& state);
/// `text` without the folders that mean nothing to the user: a built-in lesson's, and its copy's.
std::string without_own_folders(const State& state, std::string text);
/// The variant that a lesson's switch and its comparison lead to.
std::size_t other_variant(const OpenLesson& open);

Status status_of(const State& state);
/// The work that the user is most likely waiting for. Null if there is none.
const Standing* busiest(const State& state);
std::string window_title(const State& state);
/// "bug" and "fixed", or "before" and "now": the twin's name and the main picture's.
std::pair<std::string, std::string> comparison_names(const State& state);

} // namespace gridlens::window
