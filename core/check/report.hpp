// The judgement of one launch, as typed data. core/check/words.hpp turns it into sentences.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/oracle/oracle.hpp"
#include "core/source/change.hpp"
#include "core/trace/trace.hpp"

namespace gridlens {

/// Each is its own exit status.
enum class Verdict : std::uint8_t {
    pass,
    fail,
    error,     ///< it could not be checked
    unchecked, ///< no finding, but some result's values were not judged
};

/// Of two verdicts, the one that holds for both.
constexpr Verdict worse(Verdict a, Verdict b) {
    for (const Verdict verdict : {Verdict::error, Verdict::fail, Verdict::unchecked})
        if (a == verdict || b == verdict) return verdict;
    return Verdict::pass;
}

enum class CellState : std::uint8_t {
    right,
    wrong,
    unwritten,
    unchecked, ///< written, but nothing can tell whether rightly
};

/// One result, cell by cell. The arrays are in the order of Layout::number_of().
struct CellResults {
    std::size_t buffer = 0;
    SharedArray<CellState> states;
    /// 1 where a race touched the cell or the shared memory of the block that wrote it, so that its
    /// value is luck. Empty if there was no race.
    SharedArray<std::uint8_t> raced;
    Values expected;              ///< empty if nothing says what it should hold
    SharedArray<float> tolerance; ///< of the wrong cells; empty if `expected` is
    std::int64_t right = 0, wrong = 0, unwritten = 0, unchecked = 0;
};

struct Example {
    ThreadId thread = no_thread;
    ThreadId other_thread = no_thread; ///< the other side of a race
    std::optional<Cell> cell;          ///< outside the matrix for padding and stray accesses
};

/// Everything of one kind that one source line did to one piece of memory.
struct Finding {
    FindingKind kind{};
    std::uint64_t count = 0;
    std::string memory;                ///< the name of the buffer or array; empty if there is none
    std::optional<std::size_t> buffer; ///< set for one of the launch's buffers
    SourceLine where;                  ///< line 0 if no one line did it
    std::optional<SourceLine> other;   ///< the other side of a race, or the other barrier
    std::vector<Example> examples;     ///< the first three at most
    std::optional<Fault> fault;        ///< the details of the first example, if an engine saw it
    std::string message;
};

/// Why the findings came about.
struct Cause {
    std::string message;
    bool proven = false; ///< its fix was compiled and passed; otherwise it is inferred
    std::optional<std::string> launch; ///< a launch line that passes
    std::vector<SourceLine> lines;     ///< three at most
    std::string diff;                  ///< the fix, as a unified diff; empty if there is none
    /// The same as data, for the sources, and the launch line that they call for, if any. A saved
    /// run has neither.
    std::vector<source::Change> changes;
    std::optional<std::string> launch_with_changes;
    std::string hint; ///< the message without the fix; empty in a saved run
};

/// The kernel's own variables that hold the row and the column of each thread's store, as indices
/// into Trace::variables. They are recognized by their values.
struct OwnCoordinates {
    std::optional<std::size_t> row;
    std::optional<std::size_t> column;
};

struct Report {
    std::vector<CellResults> results; ///< one that has bad cells comes first
    std::vector<Finding> findings;
    std::vector<Cause> causes;
    std::vector<std::string> notes;    ///< what is legal but odd
    std::vector<std::string> unjudged; ///< which values were not judged, and the line to add
    bool waived = false;               ///< the user asked for the accesses alone
    OwnCoordinates coordinates;

    /// The result that pictures show. Null if there is none.
    [[nodiscard]] const CellResults* cells() const {
        return results.empty() ? nullptr : results.data();
    }
    [[nodiscard]] const CellResults* cells_of(std::optional<std::size_t> buffer) const {
        const auto found = std::ranges::find_if(
            results, [&](const CellResults& cells) { return cells.buffer == buffer; });
        return found == results.end() ? nullptr : &*found;
    }
    [[nodiscard]] bool failed() const { return !findings.empty(); }
    [[nodiscard]] Verdict verdict() const {
        return failed() ? Verdict::fail : unjudged.empty() ? Verdict::pass : Verdict::unchecked;
    }
};

} // namespace gridlens
