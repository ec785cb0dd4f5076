// The user's files with some edits, in a temporary folder. The originals are only read.
#pragma once

#include "core/base/files.hpp"
#include "core/source/code.hpp"
#include "core/workload/program.hpp"

namespace gridlens::diagnose {

/// The files keep their places relative to each other, so their #include lines hold.
class Workcopy {
public:
    Workcopy(const source::Code& code, const source::Edits& edits);

    [[nodiscard]] std::filesystem::path path_of(const std::filesystem::path& original) const;

    /// The same, but compiled from the copies.
    [[nodiscard]] Case redirected(Case of) const;
    [[nodiscard]] ProgramRequest redirected(ProgramRequest request) const;

private:
    void redirect_includes(std::vector<std::string>& flags,
                           const std::filesystem::path& base) const;

    TemporaryFolder folder_;
    std::vector<std::filesystem::path> copies_;
};

} // namespace gridlens::diagnose
