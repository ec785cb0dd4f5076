// The actions that take something out of the window, as a file or as text.
#include <fmt/format.h>

#include "app/page/page.hpp"
#include "app/window/model/actions.hpp"
#include "core/archive/archive.hpp"
#include "core/infer/to_case.hpp"
#include "viz/png.hpp"

namespace gridlens::window::act {
namespace {

namespace fs = std::filesystem;

using Writer = std::function<void(const fs::path&, const Control&)>;

void export_with(State& state, const std::string& title, const std::string& extension,
                 const Writer& write) {
    const Document& document = state.document;
    const fs::path stem =
        document.lesson ? fs::path(document.lesson->lesson.name) : fs::path(document.title).stem();
    state.file_request = {title, true, fs::current_path() / (stem.string() + extension),
                          [write](State& later, const fs::path& file) {
                              later.chore = std::make_shared<Chore>([=](const Control& control) {
                                  write(file, control);
                                  return "Saved " + file.string();
                              });
                          }};
}

/// The verdict is that of the whole, so it says which part the picture is of.
std::string caption_of(const Outcome& outcome) {
    std::string verdict = status_of(*outcome.checked).line();
    if (outcome.execution().kind == Execution::Kind::kernel) return verdict;
    return fmt::format("{} (shown: {})", verdict,
                       launch_words(outcome.execution(), outcome.launch));
}

void copy_out(const fs::path& from, const fs::path& to) {
    const std::string content = read_file(from);
    if (fs::exists(to) && read_file(to) != content)
        throw Error({to.string()}, "the source would replace this file");
    write_file(to, content);
}

void export_drawing(State& state) {
    export_file(state, "Export the diagram", ".png",
                [drawing = state.drawing.value, title = state.document.title,
                 camera = state.diagram_camera, dark = state.settings.dark](const Control&) {
                    const viz::Exhibit exhibit{&drawing->scene, drawing->overlay.highlights,
                                               drawing->overlay.legend_in(drawing->scene), camera};
                    return viz::exhibits_png({&exhibit, 1}, {title, drawing->caption},
                                             dark ? viz::dark_palette() : viz::light_palette());
                });
}

} // namespace

void export_file(State& state, const std::string& title, const std::string& extension,
                 const std::function<std::string(const Control&)>& content) {
    export_with(state, title, extension, [content](const fs::path& file, const Control& control) {
        write_file(file, content(control));
    });
}

void export_png(State& state) {
    if (state.drawing.value) return export_drawing(state);
    const std::shared_ptr<const Picture> main = state.main.picture.value;
    const std::shared_ptr<const Picture> twin = state.twin.picture.value;
    const Overlay overlay = overlay_of(state) != nullptr ? *overlay_of(state) : Overlay{};
    viz::Caption caption{state.document.title, caption_of(*main->outcome)};
    if (twin) {
        const auto [left, right] = comparison_names(state);
        caption.summary = fmt::format("Left, {}: {}\nRight, {}: {}", left,
                                      caption_of(*twin->outcome), right, caption.summary);
    }
    export_file(state, "Export the picture", ".png",
                [=, camera = state.camera, dark = state.settings.dark](const Control&) {
                    std::vector<viz::Exhibit> exhibits;
                    if (twin) exhibits.push_back({.scene = &twin->scene, .camera = camera});
                    exhibits.push_back(
                        {&main->scene, overlay.highlights, overlay.legend_in(main->scene), camera});
                    return viz::exhibits_png(exhibits, caption,
                                             dark ? viz::dark_palette() : viz::light_palette());
                });
}

void export_page(State& state) {
    const SharedOutcome& outcome = state.main.outcome.value;
    export_file(state, "Export a page for a browser", ".html",
                [check = state.main.check.value, title = state.document.title,
                 first = outcome ? Part{outcome->launch} : Part{}](const Control& control) {
                    return page::run_page(title, *check, "", first, control);
                });
}

void export_case(State& state) {
    const Document& document = state.document;
    if (document.program) {
        export_with(state, "Save this launch as a case", ".toml",
                    [outcome = state.main.outcome.value,
                     flags = document.program->flags](const fs::path& file, const Control&) {
                        write_file(file, to_toml(infer::to_case(outcome->run, flags, file)));
                    });
        return;
    }
    // A lesson's source lies in the cache or in a temporary folder, so it gets a lasting copy.
    const fs::path folder = document.of->source.parent_path();
    const bool passing =
        document.of->prebuilt_ptx || (state.scratch && folder == state.scratch->path());
    const std::optional<fs::path> built_in = document.lesson && document.lesson->lesson.built_in
                                                 ? std::optional(document.lesson->lesson.folder)
                                                 : std::nullopt;
    export_with(state, "Save the case", ".toml",
                [shown = *document.of, passing, built_in](const fs::path& file, const Control&) {
                    Case of = shown;
                    of.file = file;
                    if (passing) {
                        of = with_source(std::move(of), shown.source,
                                         fs::path(file).replace_extension(".cu"));
                        copy_out(shown.source, of.source);
                    }
                    // So do its reference and its arrays.
                    const auto keep = [&](fs::path& input) {
                        if (input.parent_path() != built_in) return;
                        const fs::path copy = file.parent_path() / (file.stem().string() + "-" +
                                                                    input.filename().string());
                        copy_out(std::exchange(input, copy), copy);
                    };
                    keep(of.reference_source.path);
                    for (BufferSpec& buffer : of.buffers) keep(buffer.file.path);
                    write_file(file, to_toml(of));
                });
}

void export_run(State& state) {
    const SharedOutcome& outcome = state.main.outcome.value;
    export_with(state, "Save the run", ".gridlens",
                [check = state.main.check.value, launch = outcome ? outcome->launch : 0,
                 saved = state.document.saved_run](const fs::path& file, const Control& control) {
                    // The sources that a saved run names are not on this machine.
                    if (!saved.empty()) return write_file(file, read_file(saved));
                    const auto& [of, execution, sweep] = check->latest();
                    const bool of_program = execution.kind == Execution::Kind::program;
                    save_run(file, of, of_program ? excerpt(execution, launch) : execution,
                             control);
                });
}

bool can_export_run(const State& state) {
    const Derived<Check>& check = state.main.check;
    return check.begun() && !check.busy && (is_up_to_date(state) || !state.document.program);
}

std::string report_text(const State& state) {
    if (const Failure* failure = run_failure(state))
        return without_own_folders(state, failure->message);
    if (const SharedOutcome& outcome = state.main.outcome.value) {
        const std::vector<Finding>& findings = outcome->run.report.findings;
        if (state.selection.scope == Scope::finding && state.selection.finding < findings.size())
            return findings[state.selection.finding].message;
    }
    return report_words(*checked_of(state));
}

} // namespace gridlens::window::act
