// From a source file to its kernels, running nvcc only when something that it reads has changed.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/control.hpp"
#include "core/compile/nvcc.hpp"
#include "core/ptx/module.hpp"

namespace gridlens {

/// A compiled source. Safe to use from several threads.
class Compilation {
public:
    /// Gives the same source as it is built for use: optimized, and with its registers counted.
    using Optimizer = std::function<ptx::Compiled(const Control&)>;

    Compilation(ptx::Compiled compiled, std::vector<std::filesystem::path> sources,
                Optimizer optimizer, std::string executable = {});

    [[nodiscard]] const ptx::Compiled& compiled() const { return compiled_; }
    [[nodiscard]] const ptx::Module& module() const { return module_; }
    /// The source, and the user's headers that it includes.
    [[nodiscard]] const std::vector<std::filesystem::path>& sources() const { return sources_; }

    /// What the job's HostBuild made, if it has one.
    [[nodiscard]] const std::string& executable() const { return executable_; }

    /// The kernel that instance_epilogue() named, or null.
    [[nodiscard]] const ptx::KernelInfo* instance() const;

    /// Module::program() with the alignment of split vectors restored, made once for each kernel.
    [[nodiscard]] std::shared_ptr<const ptx::Program> program(const std::string& symbol,
                                                              const Control& control) const;
    /// What an optimized build of the kernel takes for each thread. Zero if that is not known.
    [[nodiscard]] int registers(const std::string& symbol, const Control& control) const;

    /// The optimized PTX, if some program has needed it.
    [[nodiscard]] ptx::Compiled optimized() const;

private:
    /// For the thread whose turn it is.
    const ptx::Compiled& optimize(const Control& control) const;

    ptx::Compiled compiled_;
    ptx::Module module_;
    std::vector<std::filesystem::path> sources_;
    Optimizer optimizer_;
    std::string executable_;
    mutable std::timed_mutex turn_;
    mutable ptx::Compiled optimized_;
    mutable std::map<std::string, std::shared_ptr<const ptx::Program>> programs_;
};

/// What to make of a source's host code.
struct HostBuild {
    std::span<const EmbeddedFile> files; ///< what `link` rests on
    std::vector<std::string> arguments;  ///< for nvcc, when it compiles the source
    /// Returns the bytes of an executable, or of an object that is to be linked with others.
    std::string (*link)(const Nvcc& nvcc, const std::string& object, const Control& control);
};

struct CompileJob {
    std::filesystem::path source;
    CompileOptions options;
    std::string epilogue; ///< C++ of ours that follows the source
    std::optional<HostBuild> host;
};

/// An epilogue that instantiates a kernel such as "tiled<16>".
std::string instance_epilogue(const std::string& kernel);

/// The source compiles, but the epilogue does not. what() is nvcc's first complaint, with no place.
class EpilogueError : public Error {
public:
    using Error::Error;
};

/// `nvcc -G`, through a cache in memory and one on disk. Safe to call from several threads and
/// processes. Throws CompileError, EpilogueError or Error.
std::shared_ptr<const Compilation> compile(const CompileJob& job, const Control& control);

/// Takes PTX that plain nvcc made earlier of a file with the name of the job's source.
/// `optimized_ptx` may be empty for a source with no vector types.
std::shared_ptr<const Compilation> adopt_ptx(const CompileJob& job, std::string_view ptx,
                                             std::string_view optimized_ptx);

} // namespace gridlens
