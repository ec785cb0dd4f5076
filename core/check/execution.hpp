// All that a workload did: one kernel's launch, a host function's, or a whole program's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/check/run.hpp"

namespace gridlens {

/// How host code came to its end.
enum class Ending : std::uint8_t {
    finished,    ///< a function returned, or a program exited with status 0
    failed,      ///< it exited otherwise
    crashed,     ///< by a signal
    hung,        ///< stopped for taking too long, or at a kernel that did not end
    unsupported, ///< stopped at a call or a kernel that gridlens cannot run
};

/// A result, wherever it was judged.
struct ResultView {
    const Buffer& buffer;
    std::span<const std::byte> content;
    const CellResults& cells;
    const Run* writer; ///< the launch that left it so; null if the host code did
};

/// Each finding and each result stands once: with a launch, or else in `host`.
struct Execution {
    enum class Kind : std::uint8_t { kernel, host_function, program };

    Kind kind = Kind::kernel;
    std::string call; ///< the case's launch line; empty for a program
    std::vector<Size> sizes;
    std::vector<std::filesystem::path> sources; ///< and the user's headers that they include

    /// The case's buffers as they began, and their content and writes at the end. A program has
    /// none.
    std::vector<Buffer> buffers;
    std::vector<BufferTrace> after;
    SharedOracle oracle; ///< for those

    std::vector<Run> launches;
    std::int64_t launch_count = 0; ///< all that ran; a note says so if `launches` leaves some out
    Report host;                   ///< its results are among `buffers`
    Ending ending = Ending::finished;
    /// Why the check is not whole, for people: how the host code ended if it did not finish, or
    /// that it launched nothing. Empty if all was checked.
    std::string incomplete;
    std::string output; ///< the last megabyte that the host code printed, if that was collected

    /// A finding stands even if the check is not whole.
    [[nodiscard]] Verdict verdict() const;
    [[nodiscard]] bool failed() const { return verdict() == Verdict::fail; }
    /// Whether the user waived some values, so that a pass reads "accesses only".
    [[nodiscard]] bool waived() const;

    /// Those of the launches in order, and then the host's.
    [[nodiscard]] std::vector<const Report*> reports() const;
    /// Without repeats, the host's first.
    [[nodiscard]] std::vector<FindingKind> finding_kinds() const;
    /// Without repeats.
    [[nodiscard]] std::vector<std::string> unjudged() const;
    /// Proven ones first.
    [[nodiscard]] std::vector<Cause> causes() const;
    /// Of a case: one that has bad cells comes first.
    [[nodiscard]] std::vector<ResultView> results() const;
    /// The launch to look at first: one with a proven cause or a finding, or else the last of a
    /// host function that stores.
    [[nodiscard]] std::size_t foremost_launch() const;
};

/// Leaves of each cause what is wrong and where, and nothing of its fix.
void withhold_fixes(Execution& execution);

} // namespace gridlens
