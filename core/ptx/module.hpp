// A compiled source file: lists its kernels, and makes a Program of any one of them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/program.hpp"

namespace gridlens::ptx {

/// What nvcc made of a source file.
struct Compiled {
    std::string ptx;    ///< from nvcc -G
    std::string source; ///< the source's path, as messages should show it
    /// The user's own files, the source among them: from the path in a `.file` directive to the
    /// path that messages show. Any other file is a library's.
    std::map<std::string, std::string> user_files;
    std::map<std::string, int> registers; ///< of each kernel by its symbol, if ptxas was asked
};

struct KernelInfo {
    std::string name; ///< demangled, with namespaces and template arguments: "ops::tiled<16>"
    std::string symbol;
    SourceLine declared;
    std::vector<Parameter> parameters;
};

class Module {
public:
    /// Throws Error if the text is not PTX. Instructions are judged only by program().
    explicit Module(const Compiled& compiled);

    [[nodiscard]] const std::vector<KernelInfo>& kernels() const;

    /// The kernel whose address a `__device__` pointer variable is initialized with, or nothing.
    /// That is how a wrapper tells which entry a template's instantiation became.
    [[nodiscard]] const KernelInfo* kernel_in_variable(std::string_view variable) const;

    /// A variable of the file. Pointers in its initializer have values only in a Program.
    [[nodiscard]] std::optional<Region> variable(std::string_view symbol) const;

    /// Of all the file's __constant__ variables.
    [[nodiscard]] std::int64_t constant_bytes() const;

    /// Throws Error if the kernel can reach something that cannot be lowered.
    [[nodiscard]] Program program(std::string_view symbol) const;

    /// Whether the kernel is so large, with its calls inlined, that only an optimized build of it
    /// runs at a bearable speed. Libraries of templates such as CuTe make it so.
    [[nodiscard]] bool is_unwieldy(std::string_view symbol) const;
    /// The kernel's code from such a build, with the names and types that only this one has.
    [[nodiscard]] Program program(std::string_view symbol, const Compiled& optimized) const;

private:
    struct Parts;
    std::shared_ptr<const Parts> parts_;
};

} // namespace gridlens::ptx
