// Builds a user's host code against the stand-in runtime. A CUDA function that the stand-in lacks
// becomes one that reports its name when it is called.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/base/process.hpp"
#include "core/compile/compile.hpp"

namespace gridlens::host {

/// What HostLines has looked up in one executable, over all its runs.
struct KnownLines {
    std::mutex mutex;
    std::map<std::uint64_t, SourceLine> by_address;
};

struct Executable {
    std::shared_ptr<const Descriptor> image; ///< the file, which is in memory
    bool trusted = false;                    ///< it is the user's own program
    /// The device code of each CUDA file, in the order in which the program registers them.
    std::vector<std::shared_ptr<const Compilation>> units;
    std::vector<std::filesystem::path> sources;
    std::map<std::string, std::string> user_files; ///< as in ptx::Compiled
    Architecture architecture = default_architecture;
    std::shared_ptr<KnownLines> known_lines = std::make_shared<KnownLines>();

    /// Returns the path under which the command finds the file.
    std::filesystem::path hand_to(Command& command) const;
};

/// `sources` are .cu, .cpp and .c files, one of them with main(). Only C is compiled anew if
/// nothing has changed. Throws Error.
Executable build_program(const std::vector<std::filesystem::path>& sources,
                         const CompileOptions& options, const Control& control);

/// The job's epilogue defines `__wrap_main`, which stands for main(). Goes through the caches of
/// compile(), and throws what that does. Optimized code is quicker, but its lines are less exact.
Executable build_function(CompileJob job, bool optimized, const Control& control);

} // namespace gridlens::host
