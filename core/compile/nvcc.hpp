// Runs nvcc on a user's files. nvcc hands its arguments to a shell, so no text of the user's may be
// among them: macros and paths go into wrapper files, and folders are reached through links.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/confinement.hpp"
#include "core/base/control.hpp"
#include "core/base/embedded.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/compile/options.hpp"
#include "core/compile/toolchain.hpp"
#include "core/ptx/module.hpp"

namespace gridlens {

/// nvcc refused the source. what() holds nvcc's own text, with the user's file names, and where()
/// is the place of the first error.
class CompileError : public Error {
public:
    struct Diagnostic {
        SourceLine where;
        std::string message;
    };

    explicit CompileError(const std::string& output);

    /// The errors that nvcc gave a line for, in its order.
    [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

private:
    std::vector<Diagnostic> diagnostics_;
};

/// The files that went into a wrapper.
struct Inclusions {
    std::vector<std::filesystem::path> user;       ///< as messages show them; the source is first
    std::vector<std::filesystem::path> library;    ///< the toolkit's and the system's
    std::map<std::string, std::string> user_files; ///< for ptx::Compiled
};

/// A private folder in which nvcc runs. It goes, with all that nvcc made, when this object does.
class Nvcc {
public:
    /// Errors in the text after a source are reported in a file of this name.
    static constexpr std::string_view epilogue_name = "<launch>";

    /// Where unpack() puts files. Those are neither the user's nor the toolkit's.
    static constexpr std::string_view own_folder = "gridlens-own";

    /// Throws Error if there is no nvcc.
    explicit Nvcc(CompileOptions options);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

    void unpack(std::span<const EmbeddedFile> files) const;

    /// Writes a file that holds the options' macros, includes `source` and ends with `epilogue`.
    /// Returns its name, for run(): "unit0.cu", then "unit1.cu". Throws Error for a file that is
    /// plainly not C++.
    std::string wrap(const std::filesystem::path& source, std::string_view epilogue = {});

    /// `arguments` must be gridlens's own words; paths among them are relative to folder(). The
    /// architecture, the host compiler and the options are added. Returns what nvcc printed.
    /// Throws CompileError.
    /// It makes code that a GPU can run only with "--resource-usage" among the arguments.
    // NOLINTNEXTLINE(modernize-use-nodiscard): it seldom prints anything
    std::string run(std::vector<std::string> arguments, const Control& control) const;

    /// As run(), with the wrapper added. Returns the PTX.
    [[nodiscard]] std::string compile_device_code(const std::string& wrapper,
                                                  std::vector<std::string> arguments,
                                                  const Control& control) const;

    /// What ptxas gives each thread of each kernel, by symbol.
    [[nodiscard]] std::map<std::string, int> count_registers(std::string_view ptx,
                                                             const Control& control) const;

    /// What a wrapper included, once compile_device_code() has compiled it.
    [[nodiscard]] Inclusions inclusions(const std::string& wrapper) const;

private:
    /// If `text` begins with a path as nvcc sees it, the same with the path as the user named it.
    [[nodiscard]] std::string shown(std::string_view text) const;
    [[nodiscard]] std::string with_user_names(std::string_view output) const;
    [[nodiscard]] std::optional<Confinement> confinement() const;
    [[nodiscard]] bool may_read(const std::filesystem::path& file) const;

    Toolchain toolchain_;
    CompileOptions options_;
    TemporaryFolder folder_;
    std::vector<std::filesystem::path> sources_;
};

} // namespace gridlens
