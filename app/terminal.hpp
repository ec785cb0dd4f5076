// Where the words for people go, with a line of progress while they wait.
#pragma once

#include <chrono>
#include <cstdio>
#include <mutex>
#include <string_view>

#include "app/text.hpp"

namespace gridlens::app {

/// May be used from several threads.
class Terminal {
public:
    explicit Terminal(std::FILE* stream);
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    /// Empty text, which takes colour if the stream is a terminal and NO_COLOR is not set.
    [[nodiscard]] Text text() const { return Text(colour_); }
    void print(const Text& text);
    /// Throws Error if some text was lost, unless its reader had left, as `head` does.
    void require_written() const;

    /// Shown on standard error if that is a terminal, once the work has lasted long enough to miss.
    /// It says how long the stage will still take, and goes when the stage is complete.
    void progress(std::string_view stage, double fraction);

private:
    void erase_progress();

    std::FILE* stream_;
    bool colour_;
    bool wants_progress_;
    std::mutex mutex_;
    int write_error_ = 0;
    bool progress_shown_ = false;
    std::chrono::steady_clock::time_point next_progress_;
    std::string stage_;
    std::chrono::steady_clock::time_point stage_start_;
};

} // namespace gridlens::app
