#include "core/diagnose/inquiry.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/case/expression.hpp"
#include "core/check/words.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/engine/limits.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t max_trial_threads = 1 << 19;

std::set<FindingKind> kinds_in(const Run& run) {
    std::set<FindingKind> kinds;
    for (const Finding& finding : run.report.findings) kinds.insert(finding.kind);
    return kinds;
}

std::int64_t longest_side(const Launch& launch) {
    std::int64_t longest = 1;
    for (const Buffer& buffer : launch.buffers)
        longest = std::max({longest, buffer.layout.rows, buffer.layout.columns});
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
double multiply_adds(const Prepared& prepared) {
    double work = 1;
    if (prepared.formula) {
        for (const Formula::Index& index : prepared.formula->indices)
            work *= static_cast<double>(index.extent);
        return work;
    }
    const auto cells = static_cast<double>(most_cells(prepared.launch));
    return cells * std::sqrt(cells);
}

/// A change that makes the findings go away by leaving cells unwritten is no fix.
bool writes_less(const Run& changed, const Run& before) {
    return !changed.formula && changed.report.cells && before.report.cells &&
           changed.report.cells->unwritten > before.report.cells->unwritten;
}

} // namespace

Change with_launch_line(std::string line) {
    return {.of_case = [line = std::move(line)](Case& of) { of.launch.text = line; }};
}

Change with_grid(Dim3 grid) {
    return {.of_launch = [grid](Launch& launch) { launch.grid = grid; }};
}

Change with_program(ptx::Program program) {
    return {.program = [program = std::move(program)](const Launch&) { return program; }};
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

const Fault* first_fault(const Run& run, std::initializer_list<FindingKind> kinds) {
    for (const Fault& fault : run.trace.faults)
        if (std::ranges::count(kinds, fault.kind) > 0) return &fault;
    return nullptr;
}

Inquiry::Inquiry(const Case* of_case, const Run& failed, const Control& given)
    : of(of_case), run(failed), control(given.silent()), code(*failed.program),
      probes(of ? std::optional<Probes>(std::in_place, *of, run.launch, code) : std::nullopt),
      engine_(cpu::make_engine()) {
    const bool few_threads = run.trace.refusal || run.launch.threads() <= max_trial_threads;
    if (few_threads && multiply_adds(run) <= max_probe_work) {
        own_ = Site{.shape = probes ? probes->own() : Shape{}, .prepared = run};
        if (of) own_->of = *of;
        if (run.trace.engine == "cpu" && !run.trace.cut_short && of) own_->unchanged = run;
    }
    if (probes)
        for (const Shape& shape : probes->varied(!own_)) sites_.push_back(site_at(shape));
}

Site Inquiry::site_at(const Shape& shape) const {
    return {.of = case_at(*of, probes->sizes(), shape), .shape = shape};
}

const Run* Inquiry::unchanged(Site& site) {
    if (!site.unchanged) site.unchanged = attempt(site, {});
    return site.unchanged ? &*site.unchanged : nullptr;
}

std::optional<Run> Inquiry::attempt(Site& site, const Change& change) {
    control.throw_if_stopped();
    try {
        Run trial;
        if (change.of_case) {
            if (!site.of) return std::nullopt;
            Case changed = *site.of;
            change.of_case(changed);
            trial = {prepare(changed, *engine_, control)};
        } else {
            if (!site.prepared) site.prepared = prepare(*site.of, *engine_, control);
            trial = {*site.prepared};
        }
        if (eased) trial.program = run.program;
        if (change.of_launch) change.of_launch(trial.launch);
        if (change.program)
            trial.program = std::make_shared<ptx::Program>(change.program(trial.launch));
        if (!refused_trace(*trial.program, trial.launch) &&
            trial.launch.threads() > max_trial_threads)
            return std::nullopt;
        const Recording recording{.variables = false,
                                  .step_budget =
                                      change.step_budget.value_or(trial_step_budget(trial.launch))};
        trial.trace = engine_->run(*trial.program, trial.launch, recording, control);
        trial.report = judge(trial.launch, trial.formula, trial.trace, control);
        return trial;
    } catch (const Error&) { // a change may well make a case invalid
        return std::nullopt;
    }
}

bool Inquiry::passes(Site& site, const Change& change) {
    const std::optional<Run> trial = attempt(site, change);
    return trial && trial->report.passed() &&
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
        if (own_ && 2 * probes->work(site.shape) > probes->work(own_->shape)) break;
        // A kernel may have limits that the case keeps within, so no size may grow.
        if (own_ && !std::ranges::equal(site.shape, own_->shape, std::less_equal())) continue;
        const Run* there = unchanged(site);
        if (!there || there->report.passed()) continue;
        if (kinds_in(*there) == kinds) return &site;
        if (!alike && kinds.contains(there->report.findings.front().kind)) alike = &site;
    }
    if (!own_) return alike;
    const Run* again = unchanged(*own_);
    return again && !again->report.passed() ? &*own_ : nullptr;
}

const Run* Inquiry::subject() {
    if (own_) return &run;
    return screen() ? unchanged(*screen()) : nullptr;
}

std::optional<Proof> Inquiry::prove(const Change& change) {
    Site* first = screen();
    if (!first || !passes(*first, change)) return std::nullopt;
    if (own_ && first != &*own_ && !passes(*own_, change)) return std::nullopt;
    Proof proof{.own_shape = own_.has_value(), .values_checked = run.formula.has_value()};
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
        spoils |= there && there->report.passed();
        if (++proof.others_failed == 1) proof.failed_at = describe(probes->sizes(), site.shape);
    }
    proof.others_passed = static_cast<int>(passed.size());
    if (!proof.firm() && !spoils)
        proof.promising = 2 * proof.others_failed <= std::ranges::count_if(passed, [&](Site* site) {
                              return unchanged(*site) && !site->unchanged->report.passed();
                          });
    return proof;
}

void Inquiry::stretch(Proof& proof, const Change& change) {
    if (!probes || !proof.firm()) return;
    for (const Shape& shape : probes->distant()) {
        Site site = site_at(shape);
        const std::optional<Run> trial = attempt(site, change);
        if (!trial || trial->trace.refusal || trial->report.passed()) continue;
        proof.others_failed = 1;
        proof.failed_at = describe(probes->sizes(), shape);
        proof.promising = true;
        return;
    }
}

bool Inquiry::accepted(const Change& change) {
    if (own_) return true; // prove() ran it
    try {
        Case changed = *of;
        change.of_case(changed);
        const Prepared prepared = prepare(changed, *engine_, control);
        return !refused_trace(*prepared.program, prepared.launch);
    } catch (const Error&) {
        return false;
    }
}

std::vector<std::string> Inquiry::shape_texts(std::size_t buffer) const {
    const Buffer& bound = run.launch.buffers[buffer];
    if (!of) return {std::to_string(bound.layout.rows), std::to_string(bound.layout.columns)};
    std::vector<std::string> texts;
    const auto spec = std::ranges::find(of->buffers, bound.name, &BufferSpec::name);
    for (const Expression& extent : parse_shape(spec->shape)) texts.push_back(extent.text);
    if (texts.size() == 1) texts.insert(texts.begin(), "1");
    return texts;
}

std::string Inquiry::rows_text(std::size_t buffer) const { return shape_texts(buffer).front(); }

std::string Inquiry::columns_text(std::size_t buffer) const { return shape_texts(buffer).back(); }

} // namespace gridlens::diagnose
