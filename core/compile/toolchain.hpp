// Which nvcc gridlens uses, and with which host compiler.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/control.hpp"

namespace gridlens {

struct Toolchain {
    std::filesystem::path nvcc;
    std::filesystem::path host_compiler; ///< empty: nvcc looks for gcc on PATH
    std::string origin;                  ///< for people: "named by GRIDLENS_NVCC", "on PATH"
};

/// $GRIDLENS_NVCC, else the nvcc that built gridlens, else one beside the program, else one on
/// PATH. Runs nothing. Throws Error, saying how to get nvcc, if there is none.
Toolchain find_toolchain();

/// The folders of the shared libraries that a program built with the toolchain may load.
std::vector<std::filesystem::path> library_folders(const Toolchain& toolchain);

/// All that the toolchain itself reads and runs. Only the usual folders of each prefix are among
/// them, since users keep files of their own in places such as /usr/src.
std::vector<std::filesystem::path> tool_folders(const Toolchain& toolchain);

/// Such as "13.0.88", after compiling an empty kernel to see that the host compiler fits. Throws
/// Error with nvcc's own words if it does not.
std::string try_toolchain(const Control& control);

/// For CPLUS_INCLUDE_PATH: the user's own, and the headers of the toolchain's conda environment,
/// such as CuTe's.
std::string header_path(const Toolchain& toolchain);

} // namespace gridlens
