// What a user may ask of the compiler, and the flags of nvcc that say it.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/trace/architecture.hpp"

namespace gridlens {

struct CompileOptions {
    std::vector<std::filesystem::path> include_folders;
    std::vector<std::string> directives; ///< "#define BX 8" and "#undef DEBUG", in order
    std::string standard;                ///< "c++17"; empty for nvcc's default
    std::optional<Architecture> architecture;
    std::optional<int> max_registers;
    /// Set for a source that is not trusted: nvcc is confined, and can read only these files of
    /// the user's.
    std::optional<std::vector<std::filesystem::path>> readable;
};

/// From "sm_80". Throws Error at `where` for anything else, and for one that is too old.
Architecture parse_architecture(std::string_view name, const SourceLine& where);

/// How many of `words` the first one takes up with its value, if parse_flags() knows it. Else 0.
std::size_t flag_length(std::span<const std::string> words);

/// Reads the flags that decide what is compiled, and passes over those that cannot change a
/// verdict. Folders are relative to `base`. Throws Error at `where` for any other flag.
CompileOptions parse_flags(const std::vector<std::string>& flags, const std::filesystem::path& base,
                           const SourceLine& where);

/// Flags that mean in a case file in `folder` what `flags` mean in the current one.
std::vector<std::string> flags_for_folder(const std::vector<std::string>& flags,
                                          const std::filesystem::path& folder);

} // namespace gridlens
