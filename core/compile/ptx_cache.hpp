// What nvcc made of a source, kept on disk together with the state of every file that it rests on.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/compile/nvcc.hpp"
#include "core/ptx/module.hpp"

namespace gridlens {

/// A file as it was at the time of a compile.
struct Witness {
    std::filesystem::path file;
    std::string state;
};

struct CacheEntry {
    ptx::Compiled compiled;
    std::string executable; ///< if the host code was built too
    /// nvcc's complaint, in place of PTX, if the source is sound and only its epilogue is not.
    std::string epilogue_error;
    std::vector<std::filesystem::path> sources;
    /// By content: the user's files, and each place where a new header would hide one in use.
    std::vector<Witness> user;
    /// By size and time: the toolkit's and the system's headers, of which there are hundreds.
    std::vector<Witness> library;

    [[nodiscard]] bool user_files_unchanged() const;
};

/// The size and time of a file, or nothing if it does not exist.
std::string stamp_of(const std::filesystem::path& file);

/// Fills in the entry's sources and witnesses. If a file has changed since `marker` was written,
/// nvcc may have seen other content, so its witness gets a state that no file has.
void take_witnesses(CacheEntry& entry, const Inclusions& inclusions, const CompileOptions& options,
                    const std::filesystem::path& marker);

/// Nothing if the entry is missing, damaged or out of date.
std::optional<CacheEntry> load_cached(const std::string& key);

/// Does nothing where the cache cannot be written: that only costs time.
void store_cached(const std::string& key, const CacheEntry& entry);

} // namespace gridlens
