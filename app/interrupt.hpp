// Ends a check early and tidily on Ctrl-C.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <thread>

namespace gridlens::app {

/// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that the stack unwinds and takes
/// child processes and temporary files with it. A second signal kills at once. Make only one.
class Interrupt {
public:
    Interrupt();
    /// If a signal came, the process dies of it here, so that a shell's loop ends too.
    ~Interrupt();
    Interrupt(const Interrupt&) = delete;
    Interrupt& operator=(const Interrupt&) = delete;

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::jthread listener_;
};

} // namespace gridlens::app
