// The actions that change only what is shown.
#include "app/window/model/actions.hpp"
#include "viz/views.hpp"

namespace gridlens::window::act {
namespace {

/// A place in one picture means nothing in another launch's, or another result's.
void forget_place(State& state) {
    state.selection = {};
    state.pointed_line.reset();
    state.slices.slice.reset();
    state.camera = {};
    state.playhead = {};
}

} // namespace

void show(State& state, const ViewChoice& view) {
    // These have arrangements of their own, in which a place in the others means nothing.
    for (const char* own : {"memory", "image", "launches"})
        if ((view.view == own) != (state.view.view == own)) state.camera = {};
    state.view = view;
    state.document.has_view = true;
    if (state.panel == Panel::diagrams) state.panel = Panel::findings;
    if (viz::find_view(view.view)->needs_read_counts) state.document.count_reads = true;
}

void show_diagram(State& state, const std::string& name) {
    state.panel = Panel::diagrams;
    state.diagram = {.name = name, .labels = state.diagram.labels};
    state.diagram_camera = {};
    state.pointed_line.reset();
}

void show_launch(State& state, std::size_t launch) {
    state.document.part.launch = launch;
    forget_place(state);
}

void show_finding(State& state, std::size_t launch, std::size_t finding) {
    show_launch(state, launch);
    state.selection = {.scope = Scope::finding, .finding = finding};
}

void show_result(State& state, const std::string& name) {
    state.document.part = {.result = name};
    forget_place(state);
}

void show_slice(State& state, std::int64_t slice) {
    if (!shown_slice(state)) state.camera = {};
    state.slices = {false, slice};
}

void step_slice(State& state, int direction) {
    const viz::Subject& subject = *state.main.outcome.value->subject;
    const std::int64_t next = current_slice(state) + (shown_slice(state) ? direction : 0);
    show_slice(state, std::clamp(next, {0}, subject.slicings[*subject.stepped].count() - 1));
}

void show_side_by_side(State& state, bool side_by_side) {
    state.slices.side_by_side = side_by_side;
    state.camera = {};
}

void look(State& state, const viz::Camera& camera) { state.camera = camera; }

void toggle_comparison(State& state) {
    const Document& document = state.document;
    show(state, state.view);
    if (state.comparison != Comparison::none)
        state.comparison = Comparison::none;
    else if (document.before)
        state.comparison = Comparison::before;
    else if (document.lesson && document.lesson->lesson.variants.size() > 1)
        state.comparison = Comparison::variant;
    else
        keep_picture(state);
}

void keep_picture(State& state) {
    state.document.before = state.main.outcome.value;
    state.comparison = Comparison::before;
    notify(state, "This picture is kept on the left. Change something to compare.");
}

void select(State& state, const Selection& selection) {
    if (const SharedOutcome& outcome = state.main.outcome.value) {
        if (outcome->execution().kind != Execution::Kind::kernel)
            state.document.part.launch = outcome->launch;
        if (outcome->subject->stepped)
            state.slices.slice = slice_of(*outcome, selection).value_or(current_slice(state));
    }
    state.selection = selection;
    state.pointed_line.reset();
}

void move_selection(State& state, Cell by) {
    const SharedOutcome& outcome = state.main.outcome.value;
    if (!outcome || !outcome->subject->output) return;
    const Focus focus = focus_of(*outcome, state.selection);
    const viz::Subject& subject = *outcome->subject;
    const std::int64_t slice = subject.stepped ? current_slice(state) : 0;
    const std::size_t buffer =
        focus.cell && !state.selection.thread ? focus.cell->buffer : *subject.output;
    if (subject.launch.buffers[buffer].layout.rank() == 1 && subject.fold > 0)
        by = {0, by.row * subject.fold + by.column};
    if (state.selection.thread && focus.thread != no_thread && subject.map.slices > 0) {
        const viz::LaunchMap& map = subject.map;
        const Cell size =
            state.selection.scope == Scope::block ? map.plane.block_size() : map.plane.tile;
        const viz::SliceBox from = map.box_of(focus.thread);
        const ThreadId next = map.thread_at(
            {from.box.first + Cell{by.row * size.row, by.column * size.column}, from.slice});
        if (next != no_thread)
            select(state, thread_selection(subject.launch, next, state.selection.scope));
        return;
    }
    const viz::Slicing& slicing = subject.slicings[buffer];
    viz::Site next{.slice = subject.follows(buffer) ? slice : 0};
    if (focus.cell && focus.cell->buffer == buffer) {
        next = slicing.site_of(focus.cell->cell);
        next.at = next.at + by;
    }
    if (slicing.matrix().contains(next.at))
        select(state, cell_selection(subject.launch, {buffer, slicing.cell_at(next)}));
    if (state.panel == Panel::findings) state.panel = Panel::inspector;
}

void point_at(State& state, const SourceLine& line) { state.pointed_line = line; }

void open_panel(State& state, Panel panel) {
    state.panel = panel;
    state.playhead.playing = false;
    state.showing_right_column = true;
}

void toggle_presenting(State& state) {
    state.presenting = !state.presenting;
    if (state.presenting) notify(state, "The arrows step. Escape leaves.");
}

void configure(State& state, const Settings& settings) { state.settings = within_limits(settings); }

void notify(State& state, std::string text) {
    const std::chrono::milliseconds reading_time(2500 + 40 * text.size());
    state.notice = {std::move(text), std::chrono::steady_clock::now() + reading_time};
}

void dismiss(State& state) {
    if (state.question)
        state.question.reset();
    else if (state.file_request)
        state.file_request.reset();
    else if (state.showing_help)
        state.showing_help = false;
    else
        state.importing.clear();
}

} // namespace gridlens::window::act
