// The actions that take something out of the window, as a file or as text.
#include <fmt/format.h>

#include "app/window/model/actions.hpp"
#include "core/base/text.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/causes.hpp"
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

} // namespace

void export_file(State& state, const std::string& title, const std::string& extension,
                 const std::function<std::string(const Control&)>& content) {
    export_with(state, title, extension, [content](const fs::path& file, const Control& control) {
        write_file(file, content(control));
    });
}

void export_png(State& state) {
    const std::shared_ptr<const Picture> main = state.main.picture.value;
    const std::shared_ptr<const Picture> twin = state.twin.picture.value;
    const Overlay overlay = overlay_of(state) != nullptr ? *overlay_of(state) : Overlay{};
    viz::Caption caption{state.document.title, summary_of(main->outcome->run.report)};
    if (twin) {
        const auto [left, right] = comparison_names(state);
        caption.summary =
            fmt::format("Left, {}: {}\nRight, {}: {}", left, summary_of(twin->outcome->run.report),
                        right, caption.summary);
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

void export_case(State& state) {
    const Document& document = state.document;
    if (document.program) {
        export_with(state, "Save this launch as a case", ".toml",
                    [launch = state.program.value->launches[document.launch],
                     request = *document.program](const fs::path& file, const Control&) {
                        write_file(file, to_toml(capture::to_case(launch, request, file)));
                    });
        return;
    }
    // A lesson's source lies in the cache or in a temporary folder, so it gets a lasting copy.
    const fs::path folder = document.of->source.parent_path();
    const bool passing =
        document.of->prebuilt_ptx || (state.scratch && folder == state.scratch->path());
    export_with(state, "Save the case", ".toml",
                [shown = *document.of, passing](const fs::path& file, const Control&) {
                    Case of = shown;
                    of.file = file;
                    if (passing) {
                        of.source = fs::path(file).replace_extension(".cu");
                        const std::string source = read_file(shown.source);
                        if (fs::exists(of.source) && read_file(of.source) != source)
                            throw Error({of.source.string()}, "the source would replace this file");
                        write_file(of.source, source);
                    }
                    write_file(file, to_toml(of));
                });
}

void export_run(State& state) {
    export_with(state, "Save the run", ".gridlens",
                [outcome = state.main.outcome.value,
                 causes = state.causes](const fs::path& file, const Control& control) {
                    Run run = outcome->run;
                    run.report.causes =
                        causes.current() ? *causes.value : explain(*outcome->of, run, control);
                    save_run(file, *outcome->of, run, control);
                });
}

std::string report_text(const State& state) {
    if (const Failure* failure = run_failure(state))
        return without_own_folders(state, failure->message);
    const Report& report = state.main.outcome.value->run.report;
    if (state.selection.scope == Scope::finding && state.selection.finding < report.findings.size())
        return report.findings[state.selection.finding].message;
    std::vector<std::string> lines{summary_of(report)};
    if (state.causes.current())
        for (const Cause& cause : *state.causes.value) {
            lines.push_back(cause.message);
            if (cause.launch) lines.push_back("This launch passes: " + *cause.launch);
        }
    if (state.program.value)
        for (const Finding& finding : state.program.value->findings)
            lines.push_back(finding.message);
    for (const Finding& finding : report.findings) lines.push_back(finding.message);
    lines.insert(lines.end(), report.notes.begin(), report.notes.end());
    return joined(lines, "\n");
}

} // namespace gridlens::window::act
