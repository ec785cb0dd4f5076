// What a launch did: a few words for each element and each thread, never one for each access.
// Both engines make the same trace, except for values and examples that a race decides.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/error.hpp"
#include "core/trace/finding_kind.hpp"
#include "core/trace/launch.hpp"
#include "core/trace/shared_array.hpp"
#include "core/trace/thread_records.hpp"

namespace gridlens {

/// The arrays hold one entry for each element of the layout, padding included.
struct BufferTrace {
    SharedArray<std::byte> content; ///< after the launch
    /// `mark` bits. Unlike the others it starts layout.margin_elements() before the buffer and
    /// ends as far past it.
    SharedArray<std::uint8_t> marks;
    // These three are empty if nothing stored to the buffer.
    SharedArray<std::uint32_t> writes;
    SharedArray<ThreadId> lowest_writer; ///< no_thread where `writes` is 0
    SharedArray<ThreadId> highest_writer;
    SharedArray<std::uint32_t> reads; ///< empty unless Recording::count_reads
};

/// Zero for an element beyond the margin.
inline std::uint8_t marks_at(const Layout& layout, const BufferTrace& trace, std::int64_t element) {
    const auto index = static_cast<std::size_t>(element + layout.margin_elements());
    return index < trace.marks.size() ? trace.marks[index] : 0;
}

enum class Space : std::uint8_t { none, shared, local, constant, parameter, global };

/// One thread at one instruction.
struct Party {
    ThreadId thread = no_thread;
    std::uint32_t instruction = 0; ///< index into ptx::Program::code
    SourceLine where;
    bool writes = false;
};

/// How far an asynchronous copy had got when another access raced with it.
struct CopyState {
    enum class Stage : std::uint8_t {
        unissued,    ///< the other access came first
        uncommitted, ///< it was in no group yet
        committed,
        handed_over, ///< to an mbarrier
        awaited,     ///< by its own thread
    };
    Stage stage{};
    /// The last wait before then, as an index into ptx::Program::code: the other thread's at an
    /// mbarrier, and else the copying thread's.
    std::optional<std::uint32_t> wait;
};

/// What the phase of an mbarrier still lacks.
struct PhaseState {
    std::int64_t arrivals = 0;
    std::int64_t bytes = 0;      ///< below zero if more came than were expected
    std::uint32_t completed = 0; ///< phases before it
};

/// Only for a fault's message, which is saved in its place.
using FaultDetail = std::variant<std::monostate, CopyState, PhaseState>;

/// Everything of one kind that one instruction did to one piece of memory, with an example: the
/// first time that the lowest thread did it.
struct Fault {
    FindingKind kind{};
    std::uint64_t count = 0; ///< accesses for a memory fault, and otherwise threads
    Party party;
    std::optional<Party> other; ///< the other side of a race, or a thread at another barrier

    Space space = Space::none;         ///< none: no memory is involved, or the pointer was wild
    std::optional<std::size_t> buffer; ///< set for one of the launch's buffers
    std::string memory;                ///< the name of the buffer, array or variable
    std::int64_t memory_bytes = 0;     ///< its size
    std::int64_t byte_offset = 0;      ///< where the example landed in it; a wild pointer's value
    std::int64_t access_bytes = 0; ///< the access's width; if misaligned, the alignment it needs
    /// An assertion's condition, or what an undefined value went on to change.
    std::string text;
    FaultDetail detail;
};

/// Threads that left the kernel while others of their block went on to a barrier. That is legal;
/// it is barrier divergence only if a block that lost threads then reads unwritten shared memory.
struct EarlyExit {
    std::uint64_t threads = 0;
    Party exit;    ///< the lowest such thread, at the branch or return by which it left
    Party barrier; ///< a thread at the barrier that it missed
};

/// An integer variable of the kernel, as each thread held it at its first store to a buffer, or at
/// its exit if it made none.
struct VariableTrace {
    std::string name;
    SourceLine declared;
    SharedArray<std::int64_t> values; ///< by ThreadId; `unassigned` where it had no value
};

/// A limit of the GPU that the launch exceeds, so that nothing ran.
struct Refusal {
    enum class Limit : std::uint8_t {
        threads_per_block,
        block_x,
        block_y,
        block_z,
        grid_x,
        grid_y,
        grid_z,
        shared_bytes,
        launch_bounds,
        constant_bytes,
        registers, ///< `asked` and `allowed` count threads
    };
    Limit limit{};
    std::int64_t asked = 0; ///< below 1 for an empty grid or block
    std::int64_t allowed = 0;
};

/// What a launch cost on the CPU engine, and where it went. It is the same on every machine.
struct Profile {
    static constexpr std::uint8_t held = 1, failed = 2;

    std::uint64_t steps = 0; ///< instructions, each counted once for every thread that ran it
    /// By instruction: what came of its guard, if it has one and some thread got there.
    std::vector<std::uint8_t> guards;

    void add(const Profile& other) {
        steps += other.steps;
        guards.resize(std::max(guards.size(), other.guards.size()));
        for (std::size_t at = 0; at < other.guards.size(); ++at) guards[at] |= other.guards[at];
    }
};

struct Trace {
    std::string engine; ///< "cpu" or "gpu"
    std::string device; ///< for people: "2 cores", or the GPU's name
    /// If set, no thread ran: `threads` is empty and the buffers are as they were.
    std::optional<Refusal> refusal;
    std::vector<BufferTrace> buffers; ///< in the order of Launch::buffers
    ThreadRecords threads;
    std::vector<VariableTrace> variables;
    std::vector<Fault> faults;
    /// Reads of undefined values that turned out to change nothing. An engine leaves them among
    /// `faults`; see core/workload/junk.hpp.
    std::vector<Fault> harmless;
    std::optional<EarlyExit> early_exit;
    /// A timeout or a deadlock ended the launch, so some threads did not finish.
    bool cut_short = false;
    std::uint64_t step_budget = 0;
    std::string printed; ///< the kernel's printf output, in the order of the threads
    bool printed_truncated = false;
    std::map<std::string, std::vector<std::byte>> globals; ///< __device__ variables afterwards
    double kernel_seconds = 0;
    Profile profile; ///< empty on the GPU engine, and in a saved run
};

inline bool is_race(const Fault& fault) {
    return fault.kind == FindingKind::write_race || fault.kind == FindingKind::shared_race;
}

/// Whether every element that `some` has a write for has one in `others` too.
inline bool writes_within(const SharedArray<std::uint32_t>& some,
                          const SharedArray<std::uint32_t>& others) {
    return std::ranges::equal(some, others,
                              [](auto ours, auto theirs) { return ours == 0 || theirs != 0; });
}

bool was_read(const Trace& trace, std::size_t buffer);

} // namespace gridlens
