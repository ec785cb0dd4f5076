#include "core/diagnose/inquiry.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/case/expression.hpp"
#include "core/check/findings.hpp"
#include "core/check/words.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/engine/limits.hpp"
#include "core/workload/long_sums.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t max_trial_threads = 1 << 19;
/// Host code that waits for a result never ends if a wrong fix keeps that from coming.
constexpr std::chrono::seconds trial_patience{2};

/// What a trial with tensor cores, copies or mbarriers costs cannot be reckoned from its code.
constexpr int search_seconds = 6;

std::set<FindingKind> kinds_in(const Run& run) {
    std::set<FindingKind> kinds;
    for (const Finding& finding : run.report.findings) kinds.insert(finding.kind);
    return kinds;
}

std::int64_t longest_side(const Launch& launch) {
    std::int64_t longest = 1;
    for (const Buffer& buffer : launch.buffers)
        longest = std::max({longest, buffer.layout.rows(), buffer.layout.columns()});
    return longest;
}

std::int64_t most_cells(const Launch& launch) {
    std::int64_t most = 1;
    for (const Buffer& buffer : launch.buffers) most = std::max(most, buffer.layout.cells());
    return most;
}

std::uint64_t trial_step_budget(const Launch& launch) {
    const std::int64_t side = std::min<std::int64_t>(longest_side(launch), 4096);
    const std::int64_t share =
        most_cells(launch) * side / std::max<std::int64_t>(launch.threads(), 1);
    return static_cast<std::uint64_t>(2048 + 128 * side + 8 * share);
}

/// Without a formula, the launch is taken for a product of its buffers.
double multiply_adds(const Task& task, const Launch& launch) {
    double work = 1;
    if (const std::optional<Formula>& formula = task.oracle->formula) {
        for (const Formula::Index& index : formula->indices)
            work *= static_cast<double>(index.extent);
        return work;
    }
    const auto cells = static_cast<double>(most_cells(launch));
    return cells * std::sqrt(cells);
}

/// A change that makes the findings go away by leaving cells unwritten is no fix.
bool writes_less(const Run& changed, const Run& before) {
    return !changed.is_judged() && changed.report.cells() && before.report.cells() &&
           changed.report.cells()->unwritten > before.report.cells()->unwritten;
}

std::optional<LaunchLine> own_launch_line(const Case& of) {
    if (of.launch.text.empty()) return std::nullopt;
    LaunchLine line = parse_launch_line(of.launch);
    return line.calls_host_function() ? std::nullopt : std::optional(std::move(line));
}

/// Of the launches from the same line as `original`, the first that fails, or else the last.
std::optional<std::size_t> counterpart(const Execution& execution, const Run& original) {
    std::optional<std::size_t> found;
    for (std::size_t launch = 0; launch < execution.launches.size(); ++launch) {
        const Run& run = execution.launches[launch];
        if (run.origin.where != original.origin.where ||
            (execution.kind != Execution::Kind::kernel &&
             run.program->symbol != original.program->symbol))
            continue;
        found = launch;
        if (run.report.failed()) break;
    }
    return found;
}

} // namespace

Run in_focus(const Execution& execution, std::size_t launch) {
    Run run = execution.launches[launch];
    for (const Report* other : execution.reports())
        if (other != &execution.launches[launch].report)
            std::ranges::transform(other->findings, std::back_inserter(run.report.findings),
                                   detached);
    return run;
}

Fix with_launch_line(std::string line) { return {.launch_line = std::move(line)}; }

Fix with_launch(std::function<void(Launch&)> change) { return {.in_launch = {std::move(change)}}; }

Fix with_grid(Dim3 grid) {
    return with_launch([grid](Launch& launch) { launch.grid = grid; });
}

Fix with_program(ptx::Program program) {
    return {.in_launch = {
                .program = [program = std::move(program)](const Launch&) { return program; }}};
}

Fix within_turns(Fix change, std::uint64_t step_budget) {
    change.in_launch.step_budget = [step_budget](const Launch&) { return step_budget; };
    return change;
}

std::string Proof::words() const {
    std::string text = values_checked ? "passes at " : "has no findings at ";
    if (!own_shape)
        text += counted(others_passed, "smaller shape");
    else if (others_passed == 0)
        text += "this shape";
    else
        text += "this shape and at " + counted(others_passed, "other");
    return firm() ? text : fmt::format("{}, though not at {}", text, failed_at);
}

bool has_finding(const Run& run, std::initializer_list<FindingKind> kinds) {
    return std::ranges::any_of(run.report.findings, [&](const Finding& finding) {
        return std::ranges::count(kinds, finding.kind) > 0;
    });
}

bool finds_only(const Run& run, std::initializer_list<FindingKind> kinds) {
    return std::ranges::all_of(run.report.findings, [&](const Finding& finding) {
        return std::ranges::count(kinds, finding.kind) > 0;
    });
}

std::optional<Cell> first_wrong_cell(const Run& run) {
    for (const Finding& finding : run.report.findings)
        if (finding.kind == FindingKind::wrong_value && finding.buffer &&
            finding.buffer == run.launch.output)
            return finding.examples.front().cell;
    return std::nullopt;
}

const Fault* first_fault(const Run& run, std::initializer_list<FindingKind> kinds) {
    for (const Fault& fault : run.trace.faults)
        if (std::ranges::count(kinds, fault.kind) > 0) return &fault;
    return nullptr;
}

Inquiry::Inquiry(const Task& task, const Run& failed, const Setup& given)
    : of(task.of), line(own_launch_line(of)), run(failed), setup(given),
      control(given.control.silent()), code(*failed.program), probes(of, run.launch, code),
      values_judged(!task.oracle->results.empty() && run.launch.output), task_(task),
      engine_(cpu::make_engine()) {
    // A slip in optimized code could not be told in the user's words.
    if (failed.program->optimized) effort_left = 0;
    if (std::ranges::any_of(failed.program->code, [](const ptx::Instruction& instruction) {
            return instruction.is_warp_wide() || instruction.is(Opcode::mbarrier) ||
                   instruction.has("pending");
        }))
        deadline_.emplace(control.stop, search_seconds);
    const bool few_threads = run.trace.refusal || run.launch.threads() <= max_trial_threads;
    if (few_threads && multiply_adds(task, run.launch) <= max_probe_work) {
        own_ = Site{of, probes.own(), task};
        // A captured launch may have findings that were held back, or that the host has added.
        if (run.trace.engine == "cpu" && !run.trace.cut_short && !of.launch.text.empty())
            own_->unchanged = run;
    }
    for (const Shape& shape : probes.varied(!own_)) sites_.push_back(site_at(shape));
}

Site Inquiry::site_at(const Shape& shape) const {
    return {case_at(of, probes.sizes(), shape), shape};
}

const Run* Inquiry::unchanged(Site& site) {
    if (!site.unchanged) site.unchanged = attempt(site, {});
    return site.unchanged ? &*site.unchanged : nullptr;
}

std::optional<Run> Inquiry::attempt(Site& site, const Fix& change) {
    control.throw_if_stopped();
    Fix fix = change;
    LaunchFix& inner = fix.in_launch;
    inner.where = run.origin.where;
    if (!line) inner.symbol = run.program->symbol;
    inner.max_threads = max_trial_threads;
    if (!inner.step_budget) inner.step_budget = trial_step_budget;
    if (eased && !inner.program) inner.program = [&](const Launch&) { return *run.program; };
    const Setup trial{*engine_,
                      {.variables = false},
                      {deadline_ ? deadline_->token() : control.stop},
                      trial_patience};
    try {
        trial.control.throw_if_stopped();
        if (!site.task) site.task = task_of(site.of, trial);
        Execution execution = run_task(*site.task, fix, trial);
        if (auto exact = on_whole_numbers(*site.task, execution, trial, fix))
            execution = std::move(exact->second);
        const std::optional<std::size_t> launch = counterpart(execution, run);
        // A result that cannot be told from a wrong one proves nothing.
        const Verdict verdict = execution.verdict();
        if (!launch || verdict == Verdict::error ||
            (verdict == Verdict::unchecked && values_judged &&
             execution.oracle->results.size() == execution.results().size()))
            return std::nullopt;
        return in_focus(execution, *launch);
    } catch (const Error&) { // a change may well make a case invalid
        return std::nullopt;
    } catch (const Cancelled&) {
        control.throw_if_stopped();
        throw Error("the search for a cause has used up its time");
    }
}

double Inquiry::trial_effort(double launch_effort) const {
    constexpr double process_effort = 400, call_effort = 100;
    if (!calls_host_function()) return launch_effort;
    return process_effort + static_cast<double>(launches) * (call_effort + launch_effort);
}

bool Inquiry::passes(Site& site, const Fix& change) {
    const std::optional<Run> trial = attempt(site, change);
    return trial && !trial->report.failed() &&
           !(site.unchanged && writes_less(*trial, *site.unchanged));
}

Site* Inquiry::screen() {
    if (!screen_) screen_ = find_screen();
    return *screen_;
}

Site* Inquiry::find_screen() {
    const std::set<FindingKind> kinds = kinds_in(run);
    Site* alike = nullptr;
    for (Site& site : sites_) {
        if (own_ && 2 * probes.work(site.shape) > probes.work(own_->shape)) break;
        // A kernel may have limits that the case keeps within, so no size may grow.
        if (own_ && !std::ranges::equal(site.shape, own_->shape, std::less_equal())) continue;
        const Run* there = unchanged(site);
        if (!there || !there->report.failed()) continue;
        if (kinds_in(*there) == kinds) return &site;
        if (!alike && kinds.contains(there->report.findings.front().kind)) alike = &site;
    }
    if (!own_) return alike;
    const Run* again = unchanged(*own_);
    return again && again->report.failed() ? &*own_ : nullptr;
}

const Run* Inquiry::subject() {
    if (own_) return &run;
    return screen() ? unchanged(*screen()) : nullptr;
}

std::optional<Proof> Inquiry::prove(const Fix& change) {
    Site* first = screen();
    if (!first || !passes(*first, change)) return std::nullopt;
    if (own_ && first != &*own_ && !passes(*own_, change)) return std::nullopt;
    Proof proof{.own_shape = own_.has_value(), .values_checked = values_judged};
    std::vector<Site*> passed;
    bool spoils = false;
    for (Site& site : sites_) {
        if (&site == first || passes(site, change)) {
            passed.push_back(&site);
            continue;
        }
        // A launch line that is only good for small sizes says nothing against a fix elsewhere.
        const Run* there = run.trace.refusal ? nullptr : unchanged(site);
        if (!run.trace.refusal && (!there || there->trace.refusal)) continue;
        spoils |= there && !there->report.failed();
        if (++proof.others_failed == 1) proof.failed_at = describe(probes.sizes(), site.shape);
    }
    proof.others_passed = static_cast<int>(passed.size());
    if (!proof.firm() && !spoils)
        proof.promising = 2 * proof.others_failed <= std::ranges::count_if(passed, [&](Site* site) {
                              return unchanged(*site) && site->unchanged->report.failed();
                          });
    return proof;
}

void Inquiry::stretch(Proof& proof, const Fix& change) {
    if (!proof.firm()) return;
    for (const Shape& shape : probes.distant()) {
        Site site = site_at(shape);
        const std::optional<Run> trial = attempt(site, change);
        if (!trial || trial->trace.refusal || !trial->report.failed()) continue;
        proof.others_failed = 1;
        proof.failed_at = describe(probes.sizes(), shape);
        proof.promising = true;
        return;
    }
}

bool Inquiry::passes_here(const Fix& change) { return own_ && screen() && passes(*own_, change); }

bool Inquiry::accepted(const Fix& change) {
    if (own_) return true; // prove() ran it
    // With no room for a thread, a launch that a GPU would refuse is the only one that is no Error.
    Fix fix = change;
    fix.in_launch.max_threads = 0;
    try {
        run_task(task_, fix, {*engine_, {}, control});
        return false;
    } catch (const TooManyThreads&) {
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::vector<std::string> Inquiry::shape_texts(std::size_t buffer) const {
    const Buffer& bound = run.launch.buffers[buffer];
    std::vector<std::string> texts{"1"};
    if (const auto spec = std::ranges::find(of.buffers, bound.name, &BufferSpec::name);
        spec != of.buffers.end())
        for (const Expression& extent : parse_shape(spec->shape)) texts.push_back(extent.text);
    else
        for (const std::int64_t extent : bound.layout.extents)
            texts.push_back(std::to_string(extent));
    return texts;
}

std::string Inquiry::rows_text(std::size_t buffer) const { return shape_texts(buffer).rbegin()[1]; }

std::string Inquiry::columns_text(std::size_t buffer) const { return shape_texts(buffer).back(); }

std::string Inquiry::cells_text(std::size_t buffer) const {
    return product_text(shape_texts(buffer));
}

} // namespace gridlens::diagnose
