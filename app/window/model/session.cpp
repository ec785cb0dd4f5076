#include "app/window/model/session.hpp"

#include "app/window/model/actions.hpp"
#include "app/window/model/bookmark.hpp"
#include "app/window/model/exercise.hpp"
#include "app/window/model/files.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/workload/task.hpp"
#include "viz/views.hpp"

namespace gridlens::window {
namespace {

using std::chrono::milliseconds;

/// Work that ends within this is in the same frame as the change that caused it.
constexpr milliseconds same_frame{4};

std::string last_lesson(const State& state) {
    const std::vector<Lesson>& lessons = state.course.lessons;
    const auto last = std::ranges::find(lessons, state.settings.lesson, &Lesson::name);
    return (last == lessons.end() ? lessons.front() : *last).name;
}

void reload_case(State& state) {
    Document& document = state.document;
    document.unreadable.reset();
    try {
        act::change_case(state, load_case(document.of->file), false);
    } catch (const Error& error) {
        document.unreadable = failure_from(error);
    }
}

/// Whether the file holds what the last fix, undo or redo put there, which has then run.
bool is_as_rewritten(const Document& document, const std::filesystem::path& file) {
    for (const std::vector<Reversal>* steps : {&document.undo, &document.redo})
        for (const Rewrite& rewrite :
             steps->empty() ? std::vector<Rewrite>{} : steps->back().rewrites)
            if (rewrite.file == file && exists(file) && read_file(file) == rewrite.from)
                return true;
    return false;
}

CheckRequest request_for(const State& state) {
    const Document& document = state.document;
    if (exercise_of(state) != nullptr) return exercise_request(state);
    return document.of ? CheckRequest{*document.of} : CheckRequest{*document.program};
}

} // namespace

Session::Session(const Start& start, Settings settings, std::function<void()> wake)
    : engine_(start.engine), recording_(start.recording), host_patience_(start.patience),
      wake_(std::move(wake)) {
    state_.settings = std::move(settings);
    state_.course = load_course();
    std::string target = start.program ? start.program->sources.front().string() : start.target;
    const std::string bookmark = take_bookmark(target);
    if (std::optional<ProgramRequest> program = start.program) {
        program->sources.front() = target;
        act::open_program(state_, *program);
    } else {
        act::open(state_, target.empty() ? last_lesson(state_) : target);
    }
    go_to_bookmark(state_, bookmark);
    act::adjust_case(state_, start.adjust);
    if (!state_.importing.empty()) state_.adjust = start.adjust;
    state_.import_flags = start.flags;
    if (!state_.course.errors.empty()) act::notify(state_, state_.course.errors.front());
}

void Session::perform(const Action& action) {
    try {
        action(state_);
    } catch (const std::runtime_error& error) { // Error, and those of the file system
        state_.question = {"That did not work", error.what()};
    }
    news_ = true;
}

void Session::collect(auto& job, milliseconds patience) {
    news_ = job.collect(patience) || news_;
    busy_ = busy_ || job.busy();
}

void Session::for_each_job(auto visit) {
    [&](auto&... jobs) {
        (visit(jobs), ...);
    }(check_, twin_check_, outcome_, twin_outcome_, picture_, twin_picture_, listings_, block_,
      inspection_, replay_, still_, traffic_, diagrams_, drawing_, thread_list_, shape_map_);
}

auto Session::setups(bool count_reads) const {
    Recording recording = recording_;
    recording.count_reads = recording.count_reads || count_reads;
    return [engine = engine_, recording, patience = host_patience_](const Control& control) {
        return Setup{*engine, recording, control, patience};
    };
}

bool Session::update() {
    if (std::exchange(document_serial_, state_.document.serial) != state_.document.serial)
        for_each_job([](auto& job) { job.drop(); });
    if (std::exchange(state_.cancelling, false)) {
        for_each_job([](auto& job) { job.cancel(); });
        chore_.cancel();
    }
    busy_ = false;
    follow_files();
    follow_clock();
    derive_check();
    derive_outcome();
    derive_picture(picture_, state_.main, same_frame);
    derive_twin();
    derive_picture(twin_picture_, state_.twin, {});
    derive_listings();
    derive_inspection();
    derive_studies();
    derive_diagrams();
    derive_errands();
    return std::exchange(news_, false);
}

bool Session::busy() const { return busy_; }

milliseconds Session::patience() const {
    return milliseconds(state_.playhead.playing ? 20 : busy_ ? 80 : 250);
}

void Session::follow_files() {
    Document& document = state_.document;
    const std::vector<std::filesystem::path> changed = watch_.changed(files_to_watch(state_));
    if (changed.empty()) return;

    news_ = true;
    ++state_.files_revision;
    // An untouched edit would go stale. A dialog may be about it, though.
    if (document.edit && !has_unsaved_edit(state_) && !state_.file_request && !state_.question)
        act::discard_edit(state_);
    // Host code runs only when the user says so.
    if (document.program &&
        !std::ranges::all_of(changed, std::bind_front(is_as_rewritten, std::cref(document))))
        document.outdated_revision = state_.revision;
    if (!document.of) return;
    if (is_up_to_date(state_)) document.before = state_.main.outcome.value;
    ++state_.revision;
    if (std::ranges::count(changed, document.of->file) > 0) reload_case(state_);
}

void Session::follow_clock() {
    const auto now = std::chrono::steady_clock::now();
    if (state_.notice && state_.notice->until < now) {
        state_.notice.reset();
        news_ = true;
    }
    if (state_.playhead.playing && now >= next_stride_ && state_.still.current()) {
        next_stride_ = now + milliseconds(state_.playhead.stride == Stride::line ? 180 : 600);
        perform([](State& state) { act::advance(state, 1); });
    }
}

void Session::derive_check() {
    const Document& document = state_.document;
    if (!document.saved_run.empty()) {
        check_.want({state_.revision, false}, [file = document.saved_run](const Control& control) {
            return reopen(file, control);
        });
    } else if (document.of || document.program) {
        // A program has the user's rights, so a change of view does not run it.
        check_.want({state_.revision, document.of && document.count_reads},
                    [request = request_for(state_), setup = setups(document.count_reads)](
                        const Control& control, const std::function<void(Check)>& show) {
                        return check_in_stages(request, setup(control), show);
                    });
    }
    collect(check_, same_frame);
    note_progress(state_);
}

void Session::derive_outcome() {
    const Shared<Check>& check = state_.main.check.value;
    const Part& part = state_.document.part;
    if (check && launch_to_show(check->found->execution, part))
        outcome_.want({check->found, part}, [found = check->found, part](const Control&) {
            return make_outcome(found, part);
        });
    else
        outcome_.drop();
    collect(outcome_, same_frame);
    if (state_.main.outcome.value && !std::exchange(state_.document.has_view, true))
        state_.view = {std::string(viz::view_for(state_.main.outcome.value->run.report).name)};
}

void Session::derive_twin() {
    const Document& document = state_.document;
    if (state_.comparison == Comparison::variant && document.lesson)
        twin_check_.want({state_.revision, document.count_reads},
                         [of = act::variant_case(state_, other_variant(*document.lesson)),
                          setup = setups(document.count_reads)](const Control& control) {
                             // Nothing tells the causes of a twin, so they are not sought.
                             return Check{
                                 std::make_shared<Checked>(of, run_case(of, setup(control)))};
                         });
    else
        twin_check_.drop();
    collect(twin_check_);

    SharedChecked other = state_.twin.check.value ? state_.twin.check.value->found : nullptr;
    Part part = document.part;
    if (state_.comparison == Comparison::before && document.before) {
        other = document.before->checked;
        if (part == Part{}) part.launch = document.before->launch;
    }
    if (other && launch_to_show(other->execution, part))
        twin_outcome_.want({other, part},
                           [other, part](const Control&) { return make_outcome(other, part); });
    else
        twin_outcome_.drop();
    collect(twin_outcome_);
}

void Session::derive_picture(PictureJob& job, const Side& side, milliseconds patience) {
    if (const SharedOutcome outcome = side.outcome.value) {
        const ViewChoice view = view_of(state_, *outcome);
        const std::optional<std::int64_t> slice = shown_slice(state_);
        job.want({outcome, view, slice},
                 [=](const Control&) { return make_picture(outcome, view, slice); });
    } else {
        job.drop();
    }
    collect(job, patience);
}

void Session::derive_listings() {
    const std::vector<std::string> names = source_names(state_);
    const bool is_saved = !state_.document.saved_run.empty();
    const Shared<Check> saved = is_saved ? state_.main.check.value : nullptr;
    if (saved || !is_saved)
        listings_.want({state_.files_revision, names, saved}, [names, saved](const Control&) {
            return list_sources(names, saved ? &saved->saved_sources : nullptr);
        });
    collect(listings_);
}

void Session::derive_inspection() {
    const SharedOutcome outcome = state_.main.outcome.value;
    const Selection selection = state_.selection;
    const ThreadId thread = outcome ? focus_of(*outcome, selection).thread : no_thread;
    const bool studied = state_.panel == Panel::playback || state_.panel == Panel::traffic ||
                         state_.panel == Panel::diagrams;
    if (shows_launch(state_) && !outcome->run.trace.threads.empty() &&
        (thread != no_thread || studied)) {
        const std::int64_t block =
            thread == no_thread ? 0 : thread / outcome->run.launch.block.count();
        block_.want({outcome, block}, [outcome, block](const Control& control) {
            return LoggedBlock{outcome,
                               cpu::log_block(*outcome->run.program, outcome->run.launch, block,
                                              control, !outcome->run.trace.cut_short)};
        });
    } else {
        block_.drop();
    }
    collect(block_, same_frame);

    if (!outcome || selection.scope == Scope::nothing) {
        inspection_.drop();
    } else if (thread == no_thread || !state_.block.busy) {
        const SharedBlock block =
            thread != no_thread && state_.block.current() ? state_.block.value : nullptr;
        inspection_.want({outcome, selection, block}, [=](const Control& control) {
            return inspect_selection(*outcome, selection, block.get(), control);
        });
    }
    collect(inspection_, same_frame);
}

void Session::derive_studies() {
    const SharedOutcome outcome = state_.main.outcome.value;
    const SharedBlock block = state_.block.value;
    const auto is_open = [&](Panel panel) { return state_.panel == panel && !veiled(state_); };

    if (is_open(Panel::playback) && block)
        replay_.want({block},
                     [block](const Control& control) { return make_replay(block, control); });
    else
        replay_.drop();
    collect(replay_, same_frame);

    if (const auto replay = state_.replay.value)
        still_.want({replay, state_.playhead.moment},
                    [replay, moment = state_.playhead.moment](const Control& control) {
                        return make_still(*replay, moment, control);
                    });
    else
        still_.drop();
    collect(still_, same_frame);

    if (is_open(Panel::traffic) && block)
        traffic_.want({block},
                      [block](const Control& control) { return make_traffic(*block, control); });
    else
        traffic_.drop();
    collect(traffic_);

    if (is_open(Panel::threads) && shows_launch(state_))
        thread_list_.want({outcome, state_.thread_query},
                          [outcome, query = state_.thread_query](const Control& control) {
                              return list_threads(outcome, query, control);
                          });
    else
        thread_list_.drop();
    collect(thread_list_);

    if (const std::optional<Case>& of = state_.document.of; is_open(Panel::shapes) && of)
        shape_map_.want({shape_map_key(*of, state_.shape_query), state_.files_revision},
                        [of = *of, query = state_.shape_query, setup = setups(false)](
                            const Control& control, const std::function<void(ShapeMap)>& show) {
                            return map_shapes(of, query, setup(control), show);
                        });
    else
        shape_map_.drop();
    collect(shape_map_);
}

void Session::derive_diagrams() {
    const SharedBlock block = state_.block.value;
    if (state_.panel == Panel::diagrams && !veiled(state_) && block)
        diagrams_.want({block}, [block](const Control&) { return make_diagrams(block); });
    else
        diagrams_.drop();
    collect(diagrams_, same_frame);

    if (const auto diagrams = state_.diagrams.value) {
        const ThreadId thread = focus_of(*diagrams->block->outcome, state_.selection).thread;
        drawing_.want({diagrams, state_.diagram, thread},
                      [diagrams, choice = state_.diagram, thread](const Control&) {
                          return make_drawing(*diagrams, choice, thread);
                      });
    } else {
        drawing_.drop();
    }
    collect(drawing_, same_frame);
}

void Session::derive_errands() {
    if (state_.importing.empty())
        proposal_.drop();
    else
        proposal_.want({state_.importing, state_.imported_kernel, state_.files_revision},
                       [blank = blank_case(state_.importing, state_.import_flags),
                        kernel = state_.imported_kernel](const Control& control) {
                           return propose(blank, kernel, control);
                       });
    collect(proposal_);

    if (!state_.chore) return;
    chore_.want({state_.chore},
                [chore = state_.chore](const Control& control) { return (*chore)(control); });
    collect(chore_);
    const Derived<std::string>& report = state_.chore_report;
    if (report.busy) return;
    if (report.failure) state_.question = {"Nothing was saved", report.failure->message};
    if (report.current()) act::notify(state_, *report.value);
    state_.chore.reset();
    chore_.drop();
}

} // namespace gridlens::window
