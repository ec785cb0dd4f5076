// The actions that apply a fix, and that undo and redo. Like the editor, they never change a
// built-in lesson, a read-only file, or one that another program has saved since.
#include <algorithm>

#include "app/window/model/actions.hpp"
#include "app/window/model/files.hpp"
#include "core/source/tokens.hpp"

namespace gridlens::window::act {
namespace {

constexpr const char* changed_since = "this file has changed since, so it stays as it is";

/// Writes nothing unless all the files may be written.
void rewrite(State& state, const std::vector<Rewrite>& rewrites) {
    std::optional<Edit>& edit = state.document.edit;
    for (const auto& [file, from, to] : rewrites) {
        const auto refuse = [&](const char* why) { throw Error({file.filename()}, why); };
        if (edit && (edit->showing || !edit->of_lesson) && has_unsaved_edit(state))
            refuse("save or discard your own edit first");
        if (is_read_only(file)) refuse("this file is read-only, so it stays as it is");
        if (read_file(file) != from) refuse(changed_since);
    }
    for (const auto& [file, from, to] : rewrites) {
        write_file(file, to);
        if (edit && edit->of_lesson)
            edit->text = editable_text(to);
        else
            edit.reset();
        ++state.files_revision;
    }
}

void restore(State& state, std::vector<Reversal>& from, std::vector<Reversal>& to) {
    if (from.empty()) return;
    for (const Rewrite& one : from.back().rewrites) {
        if (read_file(one.file) == one.from) continue;
        const std::filesystem::path name = one.file.filename();
        from.pop_back(); // or it would bar the way to the steps before it
        throw Error({name}, changed_since);
    }
    rewrite(state, from.back().rewrites);
    Reversal& step = to.emplace_back(std::move(from.back()));
    from.pop_back();
    std::swap(step.of, state.document.of);
    for (Rewrite& one : step.rewrites) std::swap(one.from, one.to);
    ++state.revision;
}

/// The lesson's other source that the change leads to.
Case with_prebuilt(Case of, const source::Change& change) {
    const auto other = std::ranges::find(
        of.prebuilt_others, source::without_layout(change.after()),
        [](const Prebuilt& one) { return source::without_layout(read_file(one.source)); });
    std::swap(of.source, other->source);
    std::swap(*of.prebuilt_ptx, other->ptx);
    std::swap(of.prebuilt_optimized_ptx, other->optimized_ptx);
    return of;
}

} // namespace

void apply_repair(State& state) {
    const std::optional<Cause> repair = repair_of(state);
    if (!repair) return;
    Document& document = state.document;
    Reversal step{document.of};
    if (document.of && document.of->prebuilt_ptx && !repair->changes.empty()) {
        document.of = with_prebuilt(*document.of, repair->changes[0]);
    } else {
        for (const source::Change& change : repair->changes)
            step.rewrites.push_back({change.file, change.before, change.after()});
        rewrite(state, step.rewrites);
        for (Rewrite& one : step.rewrites) std::swap(one.from, one.to);
    }
    if (const auto line = repair->launch ? repair->launch : repair->launch_with_changes)
        document.of->launch = {*line, {"the launch line"}};
    notify(state, step.rewrites.empty() ? "The fix is applied. Ctrl+Z undoes it."
                                        : step.rewrites[0].file.filename().string() +
                                              " is saved with the fix. Ctrl+Z undoes it.");
    document.before = state.main.outcome.value;
    document.undo.push_back(std::move(step));
    document.redo.clear();
    ++state.revision;
}

void undo(State& state) { restore(state, state.document.undo, state.document.redo); }
void redo(State& state) { restore(state, state.document.redo, state.document.undo); }

} // namespace gridlens::window::act
