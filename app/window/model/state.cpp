#include "app/window/model/state.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

/// After a race, another run may count otherwise.
std::string tally_of(const CellResults& cells) {
    return tally_words(cells) + (cells.raced.empty() ? "" : ", this time");
}

Status run_status(const Run& run, const capture::Result* program) {
    const Report& report = run.report;
    const std::size_t findings = report.findings.size() + (program ? program->findings.size() : 0);
    const std::string tally = report.cells() ? tally_of(*report.cells()) : "";
    if (findings > 0)
        return {Tone::bad, counted(static_cast<std::int64_t>(findings), "finding"), tally};
    if (program != nullptr && program->failed()) return {Tone::bad, "Another launch fails", tally};
    if (program != nullptr && !program->passed())
        return {Tone::broken, "Not fully checked", program->incomplete};
    return {Tone::good, "No findings", run.formula() ? tally : "values were not checked"};
}

} // namespace

bool veiled(const State& state) {
    const std::optional<OpenLesson>& lesson = state.document.lesson;
    return lesson && lesson->current().prediction && !lesson->revealed;
}

bool has_unsaved_edit(const State& state) {
    const std::optional<Edit>& edit = state.document.edit;
    return edit && edit->text != editable_text(edit->on_disk);
}

std::optional<std::string> repair_of(const State& state) {
    if (!state.document.of || veiled(state) || !state.main.outcome.current() ||
        !state.causes.current())
        return std::nullopt;
    for (const Cause& cause : *state.causes.value)
        if (cause.launch) return cause.launch;
    return std::nullopt;
}

const Overlay* overlay_of(const State& state) {
    if (state.still.value) return &state.still.value->overlay;
    return state.inspection.value ? &state.inspection.value->overlay : nullptr;
}

std::string without_own_folders(const State& state, std::string text) {
    if (state.scratch) replace_all(text, (state.scratch->path() / "").string(), "");
    if (const auto& open = state.document.lesson; open && open->lesson.built_in)
        replace_all(text, (open->lesson.folder / "").string(), "");
    return text;
}

const Failure* run_failure(const State& state) {
    if (state.document.unreadable) return &*state.document.unreadable;
    for (const Standing* standing :
         std::initializer_list<const Standing*>{&state.program, &state.saved, &state.main.outcome})
        if (standing->failure) return &*standing->failure;
    return nullptr;
}

Status status_of(const State& state) {
    const SharedOutcome& outcome = state.main.outcome.value;
    const capture::Result* program = state.program.value.get();
    const std::string leftover = outcome ? "showing the last good picture" : "";
    if (state.document.title.empty()) return {Tone::neutral, "Nothing is open"};
    if (veiled(state)) return {Tone::neutral, "Predict first"};
    if (state.main.outcome.cancelled || state.program.cancelled || state.saved.cancelled)
        return {Tone::neutral, "Cancelled", "F5 runs it again"};
    if (run_failure(state) != nullptr) return {Tone::broken, "Could not run", leftover};
    if (outcome) return run_status(outcome->run, program);
    if (program != nullptr && program->launches.empty()) return run_status({}, program);
    return {Tone::neutral, "Running"};
}

const Standing* busiest(const State& state) {
    const auto noticed = std::chrono::steady_clock::now() - std::chrono::milliseconds(250);
    for (const Standing* standing : std::initializer_list<const Standing*>{
             &state.program, &state.saved, &state.main.outcome, &state.main.picture,
             &state.twin.outcome, &state.chore_report, &state.block, &state.inspection,
             &state.thread_list})
        if (standing->busy && standing->busy_since < noticed) return standing;
    return nullptr;
}

std::string window_title(const State& state) {
    const Document& document = state.document;
    std::string name = (has_unsaved_edit(state) ? "*" : "") + document.title;
    if (const std::optional<OpenLesson>& open = document.lesson)
        name += fmt::format(" ({}, step {})", open->lesson.variants[open->variant].name,
                            open->step + 1);
    std::vector<std::string> sizes;
    if (const SharedOutcome& outcome = state.main.outcome.value; outcome && outcome->of)
        for (const Size& size : outcome->of->sizes)
            sizes.push_back(fmt::format("{}={}", size.name, size.value));
    const Status status = status_of(state);
    const bool running = busiest(state) == &state.main.outcome;
    std::vector<std::string> parts{name, joined(sizes, " "), running ? "Running" : status.headline,
                                   running ? "" : status.detail, "gridlens"};
    std::erase(parts, "");
    return joined(parts, " - ");
}

std::size_t other_variant(const OpenLesson& open) {
    return (open.variant + 1) % open.lesson.variants.size();
}

std::pair<std::string, std::string> comparison_names(const State& state) {
    const std::optional<OpenLesson>& open = state.document.lesson;
    if (state.comparison != Comparison::variant || !open) return {"before", "now"};
    return {open->lesson.variants[other_variant(*open)].name,
            open->lesson.variants[open->variant].name};
}

} // namespace gridlens::window
