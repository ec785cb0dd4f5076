// Runs the programs of tests/capture/scenes, each of which is built once.
#pragma once

#include <map>
#include <set>
#include <string>

#include "core/base/text.hpp"
#include "core/check/words.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/host/build.hpp"

namespace gridlens::capture {

/// `arguments` are separated by spaces.
inline Request scene(const std::string& file, std::string_view arguments) {
    Request request{.sources = {"tests/capture/scenes/" + file}, .output = Output::collected};
    for (const std::string_view argument : split(arguments, ' '))
        request.arguments.emplace_back(argument);
    return request;
}

inline Result play(const Request& request, Engine& engine = *cpu::make_engine()) {
    static std::map<std::filesystem::path, Executable> built;
    const std::filesystem::path& source = request.sources.front();
    if (!built.contains(source)) built[source] = build_program(request, {});
    return run_executable(built[source], request, engine, {});
}

/// Of the host's findings and the launches', in alphabetical order.
inline std::set<std::string> kinds_in(const Result& result) {
    std::set<std::string> kinds;
    for (const Finding& finding : result.findings) kinds.emplace(name_of(finding.kind));
    for (const CapturedLaunch& launch : result.launches)
        for (const Finding& finding : launch.run.report.findings)
            kinds.emplace(name_of(finding.kind));
    return kinds;
}

/// "pass", "error", or the kinds of finding.
inline std::string verdict_of(const Result& result) {
    const std::set<std::string> kinds = kinds_in(result);
    if (result.failed()) return joined({kinds.begin(), kinds.end()}, " ");
    return result.passed() ? "pass" : "error";
}

} // namespace gridlens::capture
