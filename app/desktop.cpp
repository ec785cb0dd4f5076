#include "app/desktop.hpp"

#include "app/window/window.hpp"

namespace gridlens::app {

#ifdef GRIDLENS_WINDOW

void open_window(const Options& options, const std::stop_token& stop) {
    const bool runs_program = !options.program.sources.empty();
    window::open({.target = options.targets.empty() ? "" : options.targets.front(),
                  .adjust = [&](Case of) { return adjusted(std::move(of), options); },
                  .flags = compiler_flags(options),
                  .program = runs_program ? std::optional(program_request(options)) : std::nullopt,
                  .engine = choose_engine(options.engine).engine,
                  .recording = options.recording,
                  .patience = options.patience(),
                  .stop = stop});
}

std::string describe_desktop() { return window::describe_opengl(); }

#else

constexpr auto no_window = "this build of gridlens has no window. --check prints a report, --png "
                           "draws the heatmaps, and --save keeps a run to open elsewhere.";

void open_window(const Options&, const std::stop_token&) { throw Error(no_window); }

std::string describe_desktop() { throw Error(no_window); }

#endif

} // namespace gridlens::app
