#include "app/window/model/state.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace gridlens::window {

bool veiled(const State& state) {
    const std::optional<OpenLesson>& lesson = state.document.lesson;
    return lesson && lesson->current().prediction && !lesson->revealed;
}

bool has_unsaved_edit(const State& state) {
    const std::optional<Edit>& edit = state.document.edit;
    return edit && edit->text != editable_text(edit->on_disk);
}

const Checked* checked_of(const State& state) {
    return state.main.check.value ? &state.main.check.value->latest() : nullptr;
}

bool is_up_to_date(const State& state) {
    return state.main.check.begun() && state.main.outcome.current();
}

bool shows_launch(const State& state) {
    return state.main.outcome.value && state.main.outcome.value->launch != the_host;
}

std::string why_picture_is_old(const State& state) {
    const Document& document = state.document;
    const Derived<Check>& check = state.main.check;
    if (!state.main.picture.value) return {};
    if (has_unsaved_edit(state) && (document.edit->showing || !document.edit->of_lesson))
        return "This picture is from before your edit. Ctrl+S saves that.";
    if (document.outdated_revision == state.revision)
        return "The program has changed since this picture. F5 runs it again.";
    if (run_failure(state) != nullptr)
        return "This picture is old: the latest change could not run.";
    if ((check.cancelled && !check.partial) || state.main.outcome.cancelled)
        return "This picture is old: the latest run was cancelled.";
    const Standing* work = busiest(state);
    const bool is_awaited =
        work == &check || work == &state.main.outcome || work == &state.main.picture;
    return is_awaited ? "This picture is old: a new one is on its way." : "";
}

std::vector<Cause> causes_of(const State& state) {
    const Checked* checked = checked_of(state);
    if (checked == nullptr) return {};
    const Execution& execution = checked->execution;
    if (execution.kind != Execution::Kind::program || !execution.host.causes.empty())
        return execution.causes();
    const SharedOutcome& outcome = state.main.outcome.value;
    if (!outcome || outcome->checked != state.main.check.value->found) return {};
    return execution.launches[outcome->launch].report.causes;
}

ViewChoice view_of(const State& state, const Outcome& outcome) {
    const bool needs_launch = state.view.view != "image" && state.view.view != "launches";
    return outcome.launch == the_host && needs_launch ? ViewChoice{"result"} : state.view;
}

std::int64_t current_slice(const State& state) {
    const Outcome& outcome = *state.main.outcome.value;
    const viz::Subject& subject = *outcome.subject;
    const std::int64_t slice = state.slices.slice.value_or(
        slice_of(outcome, state.selection)
            .value_or(subject.troubled.empty() ? 0 : subject.troubled.front()));
    return std::clamp(slice, {0}, subject.slicings[*subject.stepped].count() - 1);
}

std::optional<std::int64_t> shown_slice(const State& state) {
    const SharedOutcome& outcome = state.main.outcome.value;
    if (!outcome || !outcome->subject->stepped) return std::nullopt;
    // A pixel's channels belong together, and so do all slices of an input that feed one matrix.
    const viz::Slicing& output = outcome->subject->slicing();
    if (state.slices.side_by_side.value_or(output.by_channel() || !output.is_tensor()))
        return std::nullopt;
    return current_slice(state);
}

std::optional<Cause> repair_of(const State& state) {
    if (veiled(state) || !state.main.check.current()) return std::nullopt;
    for (const Cause& cause : causes_of(state))
        if (!cause.changes.empty() || (cause.launch && state.document.of)) return cause;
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
         std::initializer_list<const Standing*>{&state.main.check, &state.main.outcome})
        if (standing->failure) return &*standing->failure;
    return nullptr;
}

Status status_of(const State& state) {
    const SharedOutcome& outcome = state.main.outcome.value;
    const std::string leftover = outcome ? "showing the last good picture" : "";
    if (state.document.title.empty()) return {Tone::neutral, "Nothing is open"};
    if (veiled(state)) return {Tone::neutral, "Predict first"};
    if ((state.main.check.cancelled && !state.main.check.partial) || state.main.outcome.cancelled)
        return {Tone::neutral, "Cancelled", "F5 runs it again"};
    if (run_failure(state) != nullptr) return {Tone::broken, "Could not run", leftover};
    if (const Checked* checked = checked_of(state)) return status_of(*checked);
    return {Tone::neutral, "Running"};
}

const Standing* busiest(const State& state) {
    const auto noticed = std::chrono::steady_clock::now() - std::chrono::milliseconds(250);
    for (const Standing* standing : std::initializer_list<const Standing*>{
             &state.main.check, &state.main.outcome, &state.main.picture, &state.twin.check,
             &state.chore_report, &state.block, &state.inspection, &state.thread_list})
        if (standing->busy && !standing->partial && standing->busy_since < noticed) return standing;
    return nullptr;
}

std::string window_title(const State& state) {
    const Document& document = state.document;
    std::string name = (has_unsaved_edit(state) ? "*" : "") + document.title;
    if (const std::optional<OpenLesson>& open = document.lesson)
        name += fmt::format(" ({}, step {})", open->lesson.variants[open->variant].name,
                            open->step + 1);
    std::vector<std::string> sizes;
    if (const Checked* checked = checked_of(state))
        for (const Size& size : checked->execution.sizes)
            sizes.push_back(fmt::format("{}={}", size.name, size.value));
    const Status status = status_of(state);
    const bool running = busiest(state) == &state.main.check;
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
