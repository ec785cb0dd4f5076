// Everything that the user can ask for, as changes to the State. Any of them may throw Error.
#pragma once

#include "app/window/model/state.hpp"

namespace gridlens::window::act {

// Documents. Each asks first if an edit would be lost.

/// A lesson's name, or the path of a case, a bare .cu file or a saved run.
void open(State& state, const std::string& target);
void open_lesson(State& state, const Lesson& lesson, std::size_t step);
void open_program(State& state, const ProgramRequest& request);
void choose_file_to_open(State& state);
/// Opens the drafted case, with the user's changes to its text, after saving it or not.
void accept_draft(State& state, const std::string& toml, bool saving);
void quit(State& state);

// Lessons.

void go_to_step(State& state, std::size_t step);
/// Reveals the answer, or else goes on to the next step or lesson.
void go_forward(State& state);
void go_back(State& state);
void answer(State& state, std::size_t choice);
/// Asks, and then deletes the answer to the exercise.
void start_exercise_over(State& state);
/// Keeps the sizes that the user has changed.
void choose_variant(State& state, std::size_t variant);
/// The lesson's variant number `variant` at the shape that is shown.
Case variant_case(const State& state, std::size_t variant);

// The case. `continues` joins a change to the one before, as in a drag, so that one undo takes
// both.

bool has_rows(const BufferSpec& buffer);
bool is_pitched(const Case& of);
/// Also of a launch line that is half typed.
bool calls_host_function(const Case& of);
/// Applies the command line's flags. As with a slider, another shape gets random values.
void adjust_case(State& state, const std::function<Case(Case)>& adjust);
/// The case with the source `to` wherever it had `from`, for the code under test or the reference.
Case with_source(Case of, const std::filesystem::path& from, const std::filesystem::path& to);
void change_case(State& state, Case of, bool continues);
void set_sizes(State& state, const std::vector<Size>& sizes, bool continues);
void set_pitched(State& state, bool pitched);
void set_launch(State& state, const std::string& line, bool continues);
/// Makes the edit of repair_of(), in the source or in the launch line.
void apply_repair(State& state);
void undo(State& state);
void redo(State& state);
void run_again(State& state);
void cancel(State& state);

// The source.

void begin_edit(State& state, const std::filesystem::path& file);
void type_text(State& state, const std::string& text);
void save_edit(State& state);
void save_edit_as(State& state);
void discard_edit(State& state);
/// Writes the edit to a new file in the configuration folder, for when there is no time to ask.
std::filesystem::path rescue_edit(const State& state);
/// True if nothing would be lost. Otherwise asks, and does `then` if the user agrees.
bool may_leave(State& state, const Action& then);

// Views.

/// In place of any diagram.
void show(State& state, const ViewChoice& view);
/// One of the selected block's, by its name.
void show_diagram(State& state, const std::string& name);
/// `launch` may be the_host. The choice lasts through changes of the case.
void show_launch(State& state, std::size_t launch);
/// Selects a finding of a launch that is not shown yet.
void show_finding(State& state, std::size_t launch, std::size_t finding);
/// One of result_names(), in the launch that left it.
void show_result(State& state, const std::string& name);
void show_slice(State& state, std::int64_t slice);
void step_slice(State& state, int direction);
void show_side_by_side(State& state, bool side_by_side);
void look(State& state, const viz::Camera& camera);
/// Compares with the last picture before a change, or else with the lesson's other variant.
void toggle_comparison(State& state);
void keep_picture(State& state);
/// Holds on to the launch that is shown, and goes to the slice of the selection.
void select(State& state, const Selection& selection);
/// Selects the next cell or thread in some direction.
void move_selection(State& state, Cell by);
void point_at(State& state, const SourceLine& line);
void open_panel(State& state, Panel panel);
void toggle_presenting(State& state);
void configure(State& state, const Settings& settings);
void notify(State& state, std::string text);
/// Closes whatever dialog is open.
void dismiss(State& state);

// Playback.

/// Moves the playhead by one stride, forward or back, and on into the next block.
void advance(State& state, int direction);
/// The same, and pauses.
void step_playback(State& state, int direction);
void play_or_pause(State& state);

// Exports.

/// Asks for a file name, then writes what `content` makes to it, off the UI thread.
void export_file(State& state, const std::string& title, const std::string& extension,
                 const std::function<std::string(const Control&)>& content);
void export_png(State& state);
void export_page(State& state);
void export_case(State& state);
/// Of a whole program, the launch that is shown.
void export_run(State& state);
/// Not before the search for causes is over.
bool can_export_run(const State& state);

/// The selected finding, or else the whole report, as plain text.
std::string report_text(const State& state);

/// Sets one plain member of the state.
template <typename Value>
Action set(Value State::* member, Value value) {
    return [member, value = std::move(value)](State& state) { state.*member = value; };
}

} // namespace gridlens::window::act
