// Runs the programs of tests/host/scenes, each of which is built once.
#pragma once

#include <map>
#include <string>

#include "core/base/text.hpp"
#include "core/workload/program.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::test {

/// `arguments` are separated by spaces.
inline ProgramRequest scene(const std::string& file, std::string_view arguments) {
    ProgramRequest request{.sources = {"tests/host/scenes/" + file},
                           .output = host::Output::collected};
    for (const std::string_view argument : split(arguments, ' '))
        request.arguments.emplace_back(argument);
    return request;
}

inline Execution play(const ProgramRequest& request, const Setup& setup = on_cpu()) {
    static std::map<std::filesystem::path, host::Executable> built;
    const std::filesystem::path& source = request.sources.front();
    if (!built.contains(source)) built[source] = host::build_program({source}, {}, {});
    return run_program(built[source], request, setup);
}

} // namespace gridlens::test
