// Keeps a child process that runs other people's code from the user's files, sockets and processes.
// Landlock limits the files that it can open, and a seccomp filter the system calls.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <linux/filter.h>

#include "core/base/descriptor.hpp"

namespace gridlens {

struct Confinement {
    enum class Role : std::uint8_t {
        host_code, ///< may compute, and use the descriptors that it was given
        compiler,  ///< may also start the programs that it can read
    };
    Role role = Role::host_code;
    std::vector<std::filesystem::path> readable; ///< files, and folders with all that they hold
    std::filesystem::path writable;              ///< a folder, or empty
    std::uint64_t memory_bytes = 0;
};

/// A confinement, made ready before fork() so that the child needs only system calls to enter it.
class Jail {
public:
    /// `program` is the very pointer that the child will pass to execve(), the one call of it that
    /// host code is allowed. Throws Error, saying why, if this system cannot confine a process.
    Jail(const Confinement& confinement, const char* program);

    /// For the child, before it takes over any descriptor's number. These set errno if they fail.
    [[nodiscard]] bool limit_files_and_memory() const;
    /// For the child, as its last step before execve().
    [[nodiscard]] bool limit_system_calls();

private:
    Descriptor ruleset_;
    std::vector<sock_filter> filter_;
    std::uint64_t memory_bytes_;
};

/// Throws Error, saying why, if this system cannot confine a process.
void require_confinement();

} // namespace gridlens
