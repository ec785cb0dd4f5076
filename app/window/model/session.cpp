#include "app/window/model/session.hpp"

#include "app/window/model/actions.hpp"
#include "app/window/model/bookmark.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/diagnose/causes.hpp"

namespace gridlens::window {
namespace {

using std::chrono::milliseconds;

/// Work that ends within this is in the same frame as the change that caused it.
constexpr milliseconds same_frame{4};

std::vector<std::string> source_names(const State& state) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    };
    const Document& document = state.document;
    const SharedOutcome& outcome = state.main.outcome.value;
    if (document.of) add(document.of->source.string());
    if (outcome && (!document.of || outcome->of->source == document.of->source))
        std::ranges::for_each(outcome->run.program->files, add);
    if (document.program)
        for (const std::filesystem::path& source : document.program->sources) add(source.string());
    if (const Failure* failure = run_failure(state))
        for (const Failure::Mark& mark : failure->marks)
            if (std::filesystem::path(mark.where.file).extension() != ".toml") add(mark.where.file);
    return names;
}

/// A saved run brings its own sources, and the files of this machine are not read for it.
std::vector<Listing> list_sources(const std::vector<std::string>& names, const SavedRun* saved) {
    std::vector<Listing> listings;
    for (const std::string& name : names) {
        std::error_code unreadable;
        if (saved != nullptr) {
            if (saved->sources.contains(name))
                listings.push_back(list_source(name, saved->sources.at(name)));
        } else if (std::filesystem::is_regular_file(name, unreadable)) {
            listings.push_back(list_source(name, read_file(name)));
        }
    }
    return listings;
}

std::size_t first_failing(const capture::Result& program) {
    const auto found = std::ranges::find_if(
        program.launches, [](const auto& launch) { return launch.run.report.failed(); });
    return found == program.launches.end()
               ? 0
               : static_cast<std::size_t>(found - program.launches.begin());
}

void show_first_launch(State& state, const capture::Result& program) {
    const std::optional<std::size_t> asked = std::exchange(state.document.asked_launch, {});
    if (asked && *asked < program.launches.size())
        state.document.launch = *asked;
    else
        act::show_launch(state, first_failing(program));
}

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

} // namespace

Session::Session(const Start& start, Settings settings, std::function<void()> wake)
    : engine_(start.engine), recording_(start.recording), wake_(std::move(wake)) {
    state_.settings = std::move(settings);
    state_.course = load_course();
    std::string target = start.program ? start.program->sources.front().string() : start.target;
    const std::string bookmark = take_bookmark(target);
    if (std::optional<capture::Request> program = start.program) {
        program->sources.front() = target;
        act::open_program(state_, *program);
    } else {
        act::open(state_, target.empty() ? last_lesson(state_) : target);
    }
    go_to_bookmark(state_, bookmark);
    act::adjust_case(state_, start.adjust);
    if (!state_.importing.empty()) state_.adjust = start.adjust;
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
    }(program_, saved_, run_, twin_run_, picture_, twin_picture_, listings_, causes_, block_,
      inspection_, replay_, still_, traffic_, thread_list_, shape_map_);
}

auto Session::runner_of(Case of) const {
    Recording recording = recording_;
    recording.count_reads = recording.count_reads || state_.document.count_reads;
    return [of = std::move(of), engine = engine_, recording](const Control& control) {
        return make_outcome(run_case(of, *engine, recording, control), of);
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
    derive_runs();
    derive_twin();
    derive_words();
    derive_inspection();
    derive_studies();
    derive_errands();
    return std::exchange(news_, false);
}

bool Session::busy() const { return busy_; }

milliseconds Session::patience() const {
    return milliseconds(state_.playhead.playing ? 20 : busy_ ? 80 : 250);
}

void Session::follow_files() {
    Document& document = state_.document;
    std::vector<std::filesystem::path> files;
    if (document.of) files = {document.of->source, document.of->file};
    if (document.program) files = document.program->sources;
    if (!state_.importing.empty()) files.push_back(state_.importing);
    if (document.saved_run.empty()) {
        for (const std::string& name : source_names(state_)) files.emplace_back(name);
        if (const SharedOutcome& outcome = state_.main.outcome.value)
            files.insert(files.end(), outcome->run.sources.begin(), outcome->run.sources.end());
    }
    const std::vector<std::filesystem::path> changed = watch_.changed(files);
    if (changed.empty()) return;

    news_ = true;
    ++state_.files_revision;
    // An untouched edit would go stale. A dialog may be about it, though.
    if (document.edit && !has_unsaved_edit(state_) && !state_.file_request && !state_.question)
        act::discard_edit(state_);
    // Host code runs only when the user says so.
    if (document.program) return act::notify(state_, "The program has changed. F5 runs it again.");
    if (!document.of) return;
    if (state_.main.outcome.current()) document.before = state_.main.outcome.value;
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

void Session::derive_runs() {
    Document& document = state_.document;
    const int revision = state_.revision;
    if (document.of) {
        run_.want({revision, document.count_reads, nullptr, 0}, runner_of(*document.of));
    } else if (document.program) {
        program_.want({revision},
                      [request = *document.program, engine = engine_](const Control& control) {
                          return capture::run_program(request, *engine, control);
                      });
        const auto earlier = state_.program.value;
        collect(program_);
        const auto program = state_.program.value;
        if (program != earlier) show_first_launch(state_, *program);
        if (program && !program->launches.empty())
            run_.want({0, false, program, document.launch},
                      [program, launch = document.launch](const Control&) {
                          return make_outcome(program->launches[launch].run, std::nullopt);
                      });
        else
            run_.drop();
    } else if (!document.saved_run.empty()) {
        saved_.want({revision}, [file = document.saved_run](const Control& control) {
            return load_run(file, control);
        });
        collect(saved_);
        if (const auto saved = state_.saved.value)
            run_.want({0, false, saved, 0},
                      [saved](const Control&) { return make_outcome(saved->run, std::nullopt); });
    }
    collect(run_, same_frame);

    if (const SharedOutcome outcome = state_.main.outcome.value)
        picture_.want({outcome, state_.view}, [outcome, view = state_.view](const Control&) {
            return make_picture(outcome, view);
        });
    else
        picture_.drop();
    collect(picture_, same_frame);
}

void Session::derive_twin() {
    const Document& document = state_.document;
    if (state_.comparison == Comparison::variant && document.lesson) {
        twin_run_.want({state_.revision, document.count_reads, nullptr},
                       runner_of(act::variant_case(state_, other_variant(*document.lesson))));
    } else if (state_.comparison == Comparison::before && document.before) {
        twin_run_.want({0, false, document.before},
                       [before = document.before](const Control&) { return *before; });
    } else {
        twin_run_.drop();
        twin_picture_.drop();
    }
    collect(twin_run_);
    if (const SharedOutcome outcome = state_.twin.outcome.value)
        twin_picture_.want({outcome, state_.view}, [outcome, view = state_.view](const Control&) {
            return make_picture(outcome, view);
        });
    collect(twin_picture_);
}

void Session::derive_words() {
    const std::vector<std::string> names = source_names(state_);
    listings_.want({state_.files_revision, names, state_.saved.value},
                   [names, saved = state_.saved.value](const Control&) {
                       return list_sources(names, saved.get());
                   });
    collect(listings_);

    // Explaining takes many re-runs, so it waits until a drag has come to rest.
    const SharedOutcome outcome = state_.main.outcome.value;
    if (!outcome || !outcome->run.report.failed() || state_.main.outcome.busy)
        causes_.drop();
    else
        causes_.want({outcome}, [outcome](const Control& control) {
            const Run& run = outcome->run;
            if (!run.report.causes.empty()) return run.report.causes;
            return outcome->of ? explain(*outcome->of, run, control) : explain(run, control);
        });
    collect(causes_);
}

void Session::derive_inspection() {
    const SharedOutcome outcome = state_.main.outcome.value;
    const Selection selection = state_.selection;
    const ThreadId thread = outcome ? focus_of(*outcome, selection).thread : no_thread;
    const bool studied = state_.panel == Panel::playback || state_.panel == Panel::traffic;
    if (outcome && !outcome->run.trace.refusal && (thread != no_thread || studied)) {
        const std::int64_t block =
            thread == no_thread ? 0 : thread / outcome->run.launch.block.count();
        block_.want({outcome, block}, [outcome, block](const Control& control) {
            return LoggedBlock{outcome, cpu::log_block(*outcome->run.program, outcome->run.launch,
                                                       block, control)};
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
        replay_.want({block}, [block](const Control&) { return make_replay(block); });
    else
        replay_.drop();
    collect(replay_, same_frame);

    if (const auto replay = state_.replay.value)
        still_.want({replay, state_.playhead.moment},
                    [replay, moment = state_.playhead.moment](const Control&) {
                        return make_still(*replay, moment);
                    });
    else
        still_.drop();
    collect(still_, same_frame);

    if (is_open(Panel::traffic) && block)
        traffic_.want({block}, [block](const Control&) { return make_traffic(*block); });
    else
        traffic_.drop();
    collect(traffic_);

    if (is_open(Panel::threads) && outcome)
        thread_list_.want({outcome, state_.thread_query},
                          [outcome, query = state_.thread_query](const Control& control) {
                              return list_threads(outcome, query, control);
                          });
    else
        thread_list_.drop();
    collect(thread_list_);

    if (const std::optional<Case>& of = state_.document.of; is_open(Panel::shapes) && of)
        shape_map_.want({shape_map_key(*of, state_.shape_query), state_.files_revision},
                        [of = *of, query = state_.shape_query, engine = engine_](
                            const Control& control, const std::function<void(ShapeMap)>& show) {
                            return map_shapes(of, query, *engine, control, show);
                        });
    else
        shape_map_.drop();
    collect(shape_map_);
}

void Session::derive_errands() {
    if (state_.importing.empty())
        proposal_.drop();
    else
        proposal_.want({state_.importing, state_.imported_kernel, state_.files_revision},
                       [source = state_.importing, kernel = state_.imported_kernel](
                           const Control& control) { return propose(source, kernel, control); });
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
