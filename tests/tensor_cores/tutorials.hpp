// Kernels that were written with no regard to the engines, each with one slip to plant in it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/case/case.hpp"
#include "core/case/toml.hpp"

namespace gridlens::test {

inline std::vector<std::filesystem::path> tutorial_folders() {
    std::vector<std::filesystem::path> folders;
    for (const auto& entry : std::filesystem::directory_iterator("tests/tensor_cores/tutorials"))
        folders.push_back(entry.path());
    std::ranges::sort(folders);
    return folders;
}

struct Slip {
    Case of;
    std::set<std::string> findings; ///< the least that must be reported
};

/// Writes the slipped kernel into `scratch`.
inline Slip planted(const std::filesystem::path& tutorial, const std::filesystem::path& scratch) {
    const toml::table slip = parse_toml(read_file(tutorial / "slip.toml"), tutorial);
    std::string source = read_file(tutorial / "kernel.cu");
    replace_all(source, slip["right"].ref<std::string>(), slip["wrong"].ref<std::string>());
    write_file(scratch / "kernel.cu", source);
    Slip made{parse_case(read_file(tutorial / "case.toml"), scratch / "case.toml")};
    for (const toml::node& kind : *slip["findings"].as_array())
        made.findings.insert(kind.ref<std::string>());
    return made;
}

} // namespace gridlens::test
