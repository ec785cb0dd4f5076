#include "tests/cli/invoke.hpp"

#include <algorithm>

namespace gridlens::test {

Invocation invoke(const Words& arguments, const std::map<std::string, std::string>& environment) {
    const Finished finished = run_process({GRIDLENS_PROGRAM, arguments, {}, environment}, {});
    return {finished.exit.signal == 0 ? finished.exit.status : -finished.exit.signal,
            finished.output};
}

Invocation check(Words arguments, const std::string& engine,
                 const std::map<std::string, std::string>& environment) {
    const Scratch scratch;
    const std::string file = scratch.path("report.json");
    arguments.insert(arguments.begin(), {"--check", "--engine", engine, "--json", file});
    if (std::ranges::count(arguments, "--diff") == 0)
        arguments.insert(arguments.begin(), "--no-causes");
    Invocation invocation = invoke(arguments, environment);
    if (std::filesystem::exists(file)) invocation.report = Json::parse(read_file(file));
    return invocation;
}

} // namespace gridlens::test
