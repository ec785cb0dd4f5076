#include "core/compile/toolchain.hpp"

#include <cstdlib>
#include <set>

#include <unistd.h>

#include "core/base/process.hpp"
#include "core/base/text.hpp"
#include "core/compile/nvcc.hpp"

namespace gridlens {
namespace {

bool is_program(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// A conda environment has its own host compiler, which is on no PATH until it is activated.
Toolchain toolchain_at(const std::filesystem::path& found, std::string origin) {
    // nvcc looks for the rest of the toolkit beside the name that it was started by.
    std::filesystem::path nvcc = std::filesystem::canonical(found);
    if (nvcc.filename() != "nvcc") nvcc = std::filesystem::absolute(found); // a link to ccache
    const std::filesystem::path host = nvcc.parent_path() / "x86_64-conda-linux-gnu-g++";
    return {nvcc, is_program(host) ? host : "", std::move(origin)};
}

std::vector<std::filesystem::path> below_prefixes(const Toolchain& toolchain,
                                                  std::initializer_list<const char*> names) {
    std::set<std::filesystem::path> prefixes{"/", "/usr", "/usr/local"};
    const auto on_path = toolchain.host_compiler.empty() ? find_on_path("gcc") : std::nullopt;
    for (const std::filesystem::path& tool :
         {toolchain.nvcc, on_path.value_or(toolchain.host_compiler)})
        if (is_program(tool))
            for (const std::filesystem::path& name : {tool, std::filesystem::canonical(tool)})
                prefixes.insert(name.parent_path().parent_path());
    std::vector<std::filesystem::path> folders{"/etc/ld.so.cache"};
    for (const std::filesystem::path& prefix : prefixes)
        for (const char* name : names) folders.push_back(prefix / name);
    return folders;
}

} // namespace

std::vector<std::filesystem::path> library_folders(const Toolchain& toolchain) {
    return below_prefixes(toolchain, {"lib", "lib64", "x86_64-conda-linux-gnu"});
}

std::vector<std::filesystem::path> tool_folders(const Toolchain& toolchain) {
    return below_prefixes(toolchain, {"bin", "include", "lib", "lib64", "libexec", "nvvm",
                                      "targets", "x86_64-conda-linux-gnu"});
}

std::string header_path(const Toolchain& toolchain) {
    std::vector<std::string> folders;
    if (const char* given = std::getenv("CPLUS_INCLUDE_PATH"); given != nullptr && *given != '\0')
        folders.emplace_back(given);
    if (const auto prefix = toolchain.host_compiler.parent_path().parent_path();
        !prefix.empty() && std::filesystem::exists(prefix / "conda-meta"))
        folders.push_back(prefix / "include");
    return joined(folders, ":");
}

Toolchain find_toolchain() {
    if (const char* named = std::getenv("GRIDLENS_NVCC"); named != nullptr && *named != '\0') {
        const std::filesystem::path nvcc = find_on_path(named).value_or(named);
        if (!is_program(nvcc))
            throw Error("GRIDLENS_NVCC names " + nvcc.string() +
                        ", which is not a program. Set it to the path of nvcc, or unset it.");
        return toolchain_at(nvcc, "named by GRIDLENS_NVCC");
    }
    if (is_program(GRIDLENS_BUILD_NVCC) && is_program(GRIDLENS_BUILD_HOST_COMPILER))
        return {GRIDLENS_BUILD_NVCC, GRIDLENS_BUILD_HOST_COMPILER, "the one that built gridlens"};
    std::error_code ignored;
    const auto self = std::filesystem::read_symlink("/proc/self/exe", ignored);
    if (const auto beside = self.parent_path() / "nvcc"; !self.empty() && is_program(beside))
        return toolchain_at(beside, "beside gridlens");
    // Where pip puts NVIDIA's wheel, seen from gridlens's own.
    if (const auto wheel = self.parent_path() / "../../nvidia/cu13/bin/nvcc"; is_program(wheel))
        return toolchain_at(wheel, "from NVIDIA's wheel");
    if (const auto nvcc = find_on_path("nvcc")) return toolchain_at(*nvcc, "on PATH");
    throw Error("nvcc was not found, and gridlens needs it to compile a kernel. It works without a "
                "GPU. Install it (micromamba install -c conda-forge cuda-nvcc), then put it on "
                "PATH or set GRIDLENS_NVCC to its path.");
}

std::string try_toolchain(const Control& control) {
    Nvcc nvcc({});
    const std::filesystem::path source = nvcc.folder() / "empty.cu";
    write_file(source, "__global__ void empty() {}\n");
    nvcc.run({"-ptx", nvcc.wrap(source), "-o", "empty.ptx"}, control);
    // The PTX opens with a comment that ends "release 13.0, V13.0.88".
    const std::string ptx = read_file(nvcc.folder() / "empty.ptx");
    const std::size_t mark = ptx.find(", V");
    if (mark == std::string::npos) return "of unknown version";
    return ptx.substr(mark + 3, ptx.find('\n', mark) - mark - 3);
}

} // namespace gridlens
