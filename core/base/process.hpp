// Child processes: started without a shell, and never outliving their owner.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/confinement.hpp"
#include "core/base/control.hpp"

namespace gridlens {

/// Both ends close on exec, so a child gets one only through Command::descriptors.
struct Pipe {
    Pipe();

    Descriptor reader;
    Descriptor writer;
};

struct Command {
    std::filesystem::path program;                  ///< PATH is not searched
    std::vector<std::string> arguments;             ///< after the program's own name
    std::filesystem::path folder;                   ///< empty: ours
    std::map<std::string, std::string> environment; ///< set on top of ours
    /// From a number in the child to a descriptor of ours: {1, 1} shares our standard output.
    /// Those of 0, 1 and 2 that are not named are /dev/null.
    std::map<int, int> descriptors;
    /// Host code that is confined gets nothing of our environment.
    std::optional<Confinement> confinement;
};

struct Exit {
    int status = 0; ///< what the child passed to exit()
    int signal = 0; ///< not zero if a signal ended it

    [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0; }
};

/// A child and all that it starts. They are killed when this object is destroyed, and when gridlens
/// dies in any way. They have a session of their own, so Ctrl-C does not reach them, yet they can
/// read a terminal that they were given. Every method may be called from any thread.
class Process {
public:
    /// Throws Error if the program cannot be started.
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    [[nodiscard]] int id() const { return id_; }
    void kill() const;
    /// Nothing while the child runs.
    [[nodiscard]] std::optional<Exit> poll() const;
    /// A stop kills the child and throws Cancelled.
    Exit wait(const Control& control) const;

private:
    int id_ = 0;
    Descriptor lifeline_;
};

struct Finished {
    Exit exit;
    std::string output; ///< standard output and error, as far as the first megabyte
};

/// Runs a command to its end. A stop kills it and throws Cancelled.
Finished run_process(Command command, const Control& control);

/// The first executable of this name on PATH.
std::optional<std::filesystem::path> find_on_path(const std::string& name);

} // namespace gridlens
