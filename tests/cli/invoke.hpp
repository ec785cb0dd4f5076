// Runs the real program, as a script would.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "core/base/process.hpp"

namespace gridlens::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Invocation {
    int status = -1;
    std::string output; ///< standard output and error
    Json report;        ///< null if none was written

    [[nodiscard]] bool says(std::string_view text) const {
        return output.find(text) != std::string::npos;
    }
};

Invocation invoke(const Words& arguments,
                  const std::map<std::string, std::string>& environment = {});

/// With --check, an engine and --json. Causes take compiles, so only --diff asks for them.
Invocation check(Words arguments, const std::string& engine = "cpu",
                 const std::map<std::string, std::string>& environment = {});

/// A folder for a test's own files.
class Scratch {
public:
    [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }

    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view content) const {
        write_file(path(name), content);
        return path(name);
    }

private:
    TemporaryFolder folder_;
};

} // namespace gridlens::test
