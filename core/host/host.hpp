// Runs a user's host code in a child process, against a stand-in CUDA runtime. Finds the mistakes
// in its calls, and hands each launch to an examiner.
#pragma once

#include <chrono>
#include <functional>

#include "core/case/case.hpp"
#include "core/check/execution.hpp"
#include "core/engine/engine.hpp"
#include "core/host/build.hpp"

namespace gridlens::host {

/// What a host function may allocate, beyond twice the size of its buffers.
inline constexpr std::uint64_t host_function_memory_bytes = std::uint64_t{4} << 30;
/// The time of its kernels is not on its account, so a loop of launches needs a limit of its own.
inline constexpr std::int64_t max_host_function_launches = 20'000;

/// Where the host code's output goes, its kernels' printf included.
enum class Output : std::uint8_t {
    inherited,      ///< to our own standard output and error
    standard_error, ///< all to our standard error, which leaves standard output to the JSON
    collected,      ///< into Execution::output; the code gets no input
};

/// What a host function is given.
struct FunctionCall {
    /// A number or a pointer.
    struct Word {
        std::uint64_t bits = 0;
        bool pointer = false; ///< `bits` is an address as a kernel's launch would have it
    };

    std::vector<Buffer> buffers;
    Pointers pointers = Pointers::device;
    std::vector<Word> words;
    /// An access just past a host array crashes. With this, one just before it does instead.
    bool guards_starts = false;
    /// With this, cells that nothing wrote are copied back as this word, and are no finding.
    std::optional<Junk> junk_copied_back;
};

struct Start {
    std::vector<std::string> arguments; ///< of a program
    std::optional<FunctionCall> call;   ///< set for a host function, which runs confined
    Output output = Output::collected;
    /// How long the host code may run. The time of its kernels and waiting for input do not count.
    std::chrono::seconds patience{};
    std::optional<std::size_t> kept_launch; ///< an entry that keeps its buffers, however large
    bool confined = false; ///< of a program: it may read the working folder, and write no file
};

struct Examined {
    Run run; ///< with its trace and its report
    /// To be reported in its place: the same launch on inputs that show what the program's hide.
    std::optional<Run> exposure;
    bool unwritten_are_due = false; ///< the cells left unwritten were surely meant to be written
};

/// Gets a launch with its memory, and runs it. May throw Error, which ends the host code.
using Examiner = std::function<Examined(Run)>;

/// Whatever happens after the start is in the result. Of a host function, the results are not
/// judged yet. `engine` gives the pitch.
Execution run_host_code(const Executable& executable, const Start& start, const Examiner& examine,
                        Engine& engine, const Control& control);

} // namespace gridlens::host
