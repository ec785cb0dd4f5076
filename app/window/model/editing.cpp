// The actions that edit a source in place. They never change a built-in lesson, never overwrite a
// newer file, and never drop an edit without a question.
#include <fmt/format.h>

#include "app/window/model/actions.hpp"
#include "app/window/model/exercise.hpp"
#include "app/window/model/files.hpp"

namespace gridlens::window::act {
namespace {

namespace fs = std::filesystem;

std::string edited_content(const Edit& edit) { return in_style_of(edit.on_disk, edit.text); }

/// The first of kernel-1.cu, kernel-2.cu and so on that does not exist.
fs::path unused_name(const fs::path& file) {
    for (int number = 1;; ++number) {
        fs::path name = file.parent_path() / fmt::format("{}-{}{}", file.stem().string(), number,
                                                         file.extension().string());
        if (!fs::exists(name)) return name;
    }
}

/// Undo leaves what was typed, so the cases that it keeps get the new source too. Otherwise it
/// could lead back to a temporary copy, where the next edit would be saved and lost.
void run_from(State& state, const fs::path& old, const Case& replacement) {
    Document& document = state.document;
    if (old == replacement.source) return;
    const auto redirect = [&](Case& of) {
        if (of.source == old) {
            of.prebuilt_ptx = of.defines.empty() ? replacement.prebuilt_ptx : std::nullopt;
            of.prebuilt_optimized_ptx = replacement.prebuilt_optimized_ptx;
            of.prebuilt_others = replacement.prebuilt_others;
        }
        of = with_source(std::move(of), old, replacement.source);
    };
    redirect(*document.of);
    for (std::vector<Reversal>* steps : {&document.undo, &document.redo})
        for (Reversal& step : *steps) {
            redirect(*step.of);
            std::erase_if(step.rewrites, [&](const Rewrite& one) { return one.file == old; });
        }
    document.before = state.main.outcome.value;
    ++state.revision;
}

void save_in_place(State& state, const Action& then);

void ask_where_to_save(State& state, const Action& then) {
    const Edit& edit = *state.document.edit;
    const auto save = [then](State& later, const fs::path& file) {
        Document& document = later.document;
        std::error_code is_new;
        if (fs::equivalent(file, document.edit->file, is_new)) return save_in_place(later, then);
        write_file(file, edited_content(*document.edit));
        if (const std::optional<Case>& of = document.of) {
            const fs::path old = document.edit->of_lesson ? of->source : document.edit->file;
            if (old == of->source || old == of->reference_source.path)
                run_from(later, old, {.source = file});
        }
        document.edit.reset();
        notify(later, "Saved " + file.string());
        if (then) then(later);
    };
    fs::path name = edit.of_lesson || edit.is_first_answer
                        ? fs::current_path() / edit.file.filename()
                        : edit.file;
    if (fs::exists(name)) name = unused_name(name);
    state.file_request = {"Save the source as", true, name, save};
}

void save_first_answer(State& state, const Action& then) {
    Document& document = state.document;
    // Another window may have made one meanwhile.
    if (fs::exists(answer_file(state))) return ask_where_to_save(state, then);
    fs::create_directories(answer_file(state).parent_path());
    write_file(answer_file(state), edited_content(*document.edit));
    document.edit.reset();
    document.of = with_answer(state, *document.of);
    document.undo.clear();
    document.redo.clear();
    state.pointed_line = {document.of->source, exercise_of(state)->line};
    ++state.revision;
    if (then) then(state);
}

/// Saves to the edit's own file and does `then`, unless that file is not the edit's to replace.
void save_in_place(State& state, const Action& then) {
    const Edit& edit = *state.document.edit;
    const auto refuse = [&](const char* title, const char* text) {
        state.question = {
            edit.file.filename().string() + title,
            text,
            {{"Save my edit as…", [then](State& later) { ask_where_to_save(later, then); }},
             {"Discard my edit", [then](State& later) {
                  discard_edit(later);
                  if (then) then(later);
              }}}};
    };
    if (edit.is_first_answer) return save_first_answer(state, then);
    if (edit.of_lesson || is_read_only(edit.file))
        return refuse(" is read-only", "The edit can be kept in a file of its own.");
    if (fs::exists(edit.file) && read_file(edit.file) != edit.on_disk)
        return refuse(" has changed", "Another program saved this file after you began to edit it. "
                                      "gridlens will not overwrite the newer file.");
    write_file(edit.file, edited_content(edit));
    state.document.edit.reset();
    if (then) then(state);
}

} // namespace

void begin_edit(State& state, const fs::path& file) {
    Document& document = state.document;
    if (document.edit) {
        document.edit->showing = true;
        return;
    }
    std::string content = read_file(file);
    if (!is_editable(content))
        throw Error({file.string()}, "this is not UTF-8 text, so it needs another editor");
    std::string text = editable_text(content);
    const bool is_gap =
        exercise_of(state) != nullptr && file == document.lesson->current().of.source;
    const bool of_lesson = document.lesson && document.lesson->lesson.built_in &&
                           file.parent_path() == document.lesson->lesson.folder;
    document.edit = {file, std::move(content), std::move(text), of_lesson && !is_gap, is_gap};
}

void type_text(State& state, const std::string& text) {
    if (state.document.edit) state.document.edit->text = text;
}

void save_edit(State& state) {
    Edit& edit = *state.document.edit;
    if (!has_unsaved_edit(state)) return discard_edit(state);
    if (!edit.of_lesson) return save_in_place(state, {});
    if (!state.scratch) state.scratch = std::make_shared<TemporaryFolder>();
    const fs::path copy = state.scratch->path() / edit.file.filename();
    write_file(copy, edited_content(edit));
    edit.showing = false;
    run_from(state, fs::path(state.document.of->source), {.source = copy});
}

void save_edit_as(State& state) { ask_where_to_save(state, {}); }

void discard_edit(State& state) {
    Document& document = state.document;
    if (document.edit && document.edit->of_lesson)
        run_from(state, fs::path(document.of->source),
                 document.lesson->lesson.variants[document.lesson->variant].of);
    document.edit.reset();
}

fs::path rescue_edit(const State& state) {
    const Edit& edit = *state.document.edit;
    const fs::path folder = config_folder() / "unsaved";
    fs::create_directories(folder);
    fs::path file = unused_name(folder / edit.file.filename());
    write_file(file, edited_content(edit));
    return file;
}

bool may_leave(State& state, const Action& then) {
    if (!has_unsaved_edit(state)) {
        discard_edit(state);
        return true;
    }
    const Edit& edit = *state.document.edit;
    const auto keep = edit.of_lesson ? ask_where_to_save : save_in_place;
    state.question = {
        "Keep your edit of " + edit.file.filename().string() + "?",
        edit.of_lesson ? "A built-in lesson never changes, so the edit is kept only "
                         "if you save it as a file of your own."
                       : "It has not been saved.",
        {{edit.of_lesson ? "Save as…" : "Save", [keep, then](State& later) { keep(later, then); }},
         {"Discard", [then](State& later) {
              discard_edit(later);
              then(later);
          }}}};
    return false;
}

} // namespace gridlens::window::act
