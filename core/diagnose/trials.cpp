#include "core/diagnose/trials.hpp"

#include <algorithm>
#include <cmath>

#include "core/case/buffers.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/engine/limits.hpp"
#include "core/workload/junk.hpp"
#include "core/workload/long_sums.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t max_trial_threads = 1 << 19, max_trial_cells = 1 << 18;
/// The most multiply-adds of a shape that is run once more for the proof, if it did not run in full
/// before.
constexpr double max_rerun_work = 1 << 28;
/// Host code that waits for a result never ends if a wrong fix keeps that from coming.
constexpr std::chrono::seconds trial_patience{2};
constexpr Effort process_effort = 25000;

std::int64_t most_cells(const Launch& launch) {
    std::int64_t most = 1;
    for (const Buffer& buffer : launch.buffers) most = std::max(most, buffer.layout.cells());
    return most;
}

/// Plenty for the shape, though an endless loop soon ends.
std::uint64_t trial_step_budget(const Launch& launch) {
    std::int64_t side = 1;
    for (const Buffer& buffer : launch.buffers)
        side = std::max({side, buffer.layout.rows(), buffer.layout.columns()});
    side = std::min<std::int64_t>(side, 4096);
    const std::int64_t share =
        most_cells(launch) * side / std::max<std::int64_t>(launch.threads(), 1);
    return static_cast<std::uint64_t>(2048 + 64 * side + 8 * share);
}

/// Without a formula, the launch is taken for a product of its buffers.
double multiply_adds(const Run& run) {
    double work = 1;
    if (const Formula* formula = run.formula()) {
        for (const Formula::Index& index : formula->indices)
            work *= static_cast<double>(index.extent);
        return std::max(work, 16 * static_cast<double>(most_cells(run.launch)));
    }
    const auto cells = static_cast<double>(most_cells(run.launch));
    return cells * std::sqrt(cells);
}

Effort effort_of(const Trace& trace, const ptx::Program& program, const Launch& launch) {
    constexpr Effort of_launch = 100, of_instruction = 1, of_step = 0.001, of_fault = 0.04,
                     of_byte = 0.004, of_thread = 0.02;
    Effort effort = of_launch + of_instruction * static_cast<double>(program.code.size()) +
                    of_step * static_cast<double>(trace.profile.steps) +
                    of_thread * static_cast<double>(trace.threads.size());
    for (const Fault& fault : trace.faults) effort += of_fault * static_cast<double>(fault.count);
    for (const Buffer& buffer : launch.buffers)
        effort += of_byte * static_cast<double>(buffer.content.size());
    return effort;
}

/// Counts the work of the launches that pass through it, and keeps a wrong fix from running wild.
class Meter final : public Engine {
public:
    Meter(Engine& inner, std::int64_t most_threads) : inner_(inner), most_threads_(most_threads) {}

    [[nodiscard]] Architecture architecture() const override { return inner_.architecture(); }
    std::int64_t pitch_bytes(std::int64_t line) override { return inner_.pitch_bytes(line); }

    Trace run(const ptx::Program& program, const Launch& launch, const Recording& /*asked*/,
              const Control& control) override {
        if (!refused_trace(program, launch) && launch.threads() > most_threads_)
            throw Error("the launch has too many threads for a trial");
        Trace trace = inner_.run(program, launch,
                                 {.variables = false,
                                  .step_budget = trial_step_budget(launch),
                                  .streamlining = Streamlining::never},
                                 control);
        effort += effort_of(trace, program, launch);
        return trace;
    }

    Effort effort = 0;

private:
    Engine& inner_;
    std::int64_t most_threads_;
};

std::ptrdiff_t judged_launches(const Execution& execution) {
    return std::ranges::count_if(execution.launches, &Run::is_judged);
}

std::int64_t written_cells(const Execution& execution) {
    std::int64_t written = 0;
    for (const Run& run : execution.launches)
        if (const CellResults* cells = run.report.cells())
            written += cells->right + cells->wrong + cells->unchecked;
    return written;
}

void keep_to_corner(Launch& launch) {
    for (std::int64_t* blocks : {&launch.grid.x, &launch.grid.y, &launch.grid.z})
        *blocks = std::min<std::int64_t>(*blocks, 2);
}

void excuse_unwritten(Execution& execution) {
    for (Run& run : execution.launches)
        std::erase_if(run.report.findings, [](const Finding& finding) {
            return finding.kind == FindingKind::unwritten;
        });
}

} // namespace

bool Trial::refused() const {
    return execution && std::ranges::any_of(execution->launches, [](const Run& run) {
               return run.trace.refusal.has_value();
           });
}

Trials::Trials(const Task& own, const Execution& failed, const std::optional<Case>& family,
               const Setup& setup)
    : task(own), values_judged(judged_launches(failed) > 0 || !own.oracle->results.empty()),
      setup_(setup), engine_(cpu::make_engine()), kinds_(failed.finding_kinds()) {
    double work = 0;
    bool ran_in_full = true;
    Trial original{failed};
    for (const Run& run : failed.launches) {
        work += multiply_adds(run) * static_cast<double>(run.origin.repeats);
        ran_in_full &= !run.trace.refusal && !run.trace.cut_short;
        original.effort += effort_of(run.trace, *run.program, run.launch);
    }
    own_is_small_ = work <= max_probe_work;
    // What the user has waited for once, the proof may take again.
    if (work <= max_rerun_work || ran_in_full) {
        own_ = Site{Site::Weight::own, "", own.of, false, own};
        if (!own_is_small_ || failed.kind == Execution::Kind::program) {
            original.effort = std::max(original.effort, work / 500);
            own_->unchanged = std::move(original);
        }
    }
    if (failed.kind == Execution::Kind::kernel) {
        corner_ = Site{Site::Weight::telling, "", own.of, true, own};
        origin_ = failed.launches[0].origin.where;
    }
    if (family && !failed.launches.empty())
        add_sites(*family, failed.launches[failed.foremost_launch()]);
}

void Trials::add_sites(const Case& family, const Run& run) {
    using enum Site::Weight;
    const Probes probes(family, run.launch, *run.program);
    const auto site_at = [&](const Shape& shape, Site::Weight weight) {
        return Site{weight, describe(probes.sizes(), shape),
                    case_at(family, probes.sizes(), shape)};
    };
    const bool is_guess = task.of.launch.text.empty();
    std::vector<Shape> shapes = probes.varied(!own_is_small_);
    for (const Shape& shape : shapes) {
        sites_.push_back(site_at(shape, is_guess && own_ ? guessed : required));
        // A kernel may have limits that the case keeps within, so no size may grow.
        if (2 * probes.work(shape) <= probes.work(probes.own()) &&
            (!own_is_small_ || std::ranges::equal(shape, probes.own(), std::less_equal())))
            smaller_.push_back(&sites_.back());
    }
    for (const Shape& shape : probes.ragged())
        if (std::ranges::count(shapes, shape) == 0) sites_.push_back(site_at(shape, telling));
    for (const Shape& shape : probes.distant())
        sites_.push_back(
            site_at(shape, !is_guess && std::ranges::equal(shape, probes.own(), std::less_equal())
                               ? required
                               : distant));
    for (std::size_t axis = 0; axis < probes.sizes().size(); ++axis)
        stretched_[probes.sizes()[axis]] = site_at(probes.stretched(axis), telling);
}

Site* Trials::screen() {
    if (!screen_) screen_ = find_screen();
    return *screen_;
}

Site* Trials::find_screen() {
    Site* alike = nullptr;
    for (Site* site : smaller_) {
        if (!unchanged(*site).failed()) continue;
        const std::vector<FindingKind> there = site->unchanged->execution->finding_kinds();
        if (std::ranges::is_permutation(there, kinds_)) return site;
        if (alike == nullptr && std::ranges::count(kinds_, there.front()) > 0) alike = site;
    }
    if (own_is_small_) return unchanged(*own_).failed() ? &*own_ : nullptr;
    if (alike != nullptr) return alike;
    return corner_ && unchanged(*corner_).failed() ? &*corner_ : own();
}

std::optional<Effort> Trials::faults_alone(const Site& site, const Build& build) const {
    const std::vector<Run>& launches = site.unchanged->execution->launches;
    const auto first = std::ranges::find(launches, build.in_launch.symbol,
                                         [](const Run& run) { return run.program->symbol; });
    if (first == launches.end() || first->is_sketch()) return std::nullopt;
    Meter meter(*engine_, max_trial_threads);
    try {
        const Trace trace =
            meter.run(*build.in_launch.program, first->launch, {}, setup_.control.silent());
        if (std::ranges::all_of(trace.faults, reads_junk)) return std::nullopt;
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the whole would end there too
    }
    return meter.effort;
}

const Trial& Trials::unchanged(Site& site) {
    if (!site.unchanged) site.unchanged = run(site, {});
    return *site.unchanged;
}

Trial Trials::run(Site& site, const Build& build) {
    setup_.control.throw_if_stopped();
    const bool large = site.weight == Site::Weight::own && !own_is_small_;
    Meter meter(large ? setup_.engine : *engine_, large ? max_threads : max_trial_threads);
    // With a budget of its own, which the meter replaces, a loop gets no second chance.
    const Setup setup{meter,
                      {.step_budget = 0},
                      setup_.control.silent(),
                      large ? setup_.patience : trial_patience};
    Trial trial;
    try {
        if (!site.task) {
            for (const Buffer& buffer : lay_out_buffers(site.of, *engine_))
                if (buffer.layout.cells() > max_trial_cells) return trial;
            site.task = task_of(site.of, {*engine_, {}, setup.control});
        }
        Task changed = *site.task;
        if (build.workload) changed.workload = build.workload(changed, setup.control);
        LaunchFix fix = build.in_launch;
        if (site.corner) {
            fix.of_launch = keep_to_corner;
            fix.where = origin_;
        }
        trial.execution = run_task(changed, fix, setup);
        if (auto exact = on_whole_numbers(changed, *trial.execution, setup, fix))
            trial.execution = std::move(exact->second);
        if (site.corner) excuse_unwritten(*trial.execution);
        if (trial.execution->kind != Execution::Kind::kernel) meter.effort += process_effort;
    } catch (const Error&) { // a fix may well make a case invalid
        trial.execution.reset();
    }
    trial.effort = large && site.unchanged ? site.unchanged->effort : meter.effort;
    return trial;
}

bool Trials::passes(Site& site, const Trial& trial) {
    if (!trial.execution) return false;
    const Execution& now = *trial.execution;
    if (now.failed() || now.verdict() == Verdict::error) return false;
    const bool of_program = now.kind == Execution::Kind::program;
    if (values_judged && !of_program && !site.corner)
        // A result that cannot be told from a wrong one proves nothing.
        return now.verdict() == Verdict::pass || now.oracle->results.size() < now.results().size();
    const std::optional<Execution>& before = unchanged(site).execution;
    // A program could also lose that finding by no longer asking for its result.
    if (before && of_program && std::ranges::count(kinds_, FindingKind::unwritten) > 0 &&
        written_cells(now) == written_cells(*before))
        return false;
    return !before || (written_cells(now) >= written_cells(*before) &&
                       judged_launches(now) >= judged_launches(*before) &&
                       now.launch_count >= before->launch_count);
}

} // namespace gridlens::diagnose
