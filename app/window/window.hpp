// The window, as main() sees it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/case/case.hpp"
#include "core/engine/engine.hpp"
#include "core/workload/program.hpp"

namespace gridlens::window {

/// What the command line asked the window to start with.
struct Start {
    /// A lesson's name, or the path of a case, a bare .cu file or a saved run. Empty: a lesson.
    std::string target;
    /// Applies --set, --launch and the like to the target's case. May be empty; may throw Error.
    std::function<Case(Case)> adjust;
    std::vector<std::string> flags;        ///< nvcc's, for a bare .cu file
    std::optional<ProgramRequest> program; ///< for --run, in place of `target`
    std::shared_ptr<Engine> engine;
    Recording recording;
    std::chrono::seconds patience = default_patience; ///< for host code
    std::stop_token stop;                             ///< closes the window
};

/// Returns when the user closes the window. Throws Error, pointing to --check, if there is no
/// display or no OpenGL, and if the target cannot be opened.
void open(const Start& start);

/// The renderer and its version. Throws Error, saying what to do, if no window can be opened.
std::string describe_opengl();

} // namespace gridlens::window
